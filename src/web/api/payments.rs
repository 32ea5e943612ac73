//! A payment's documents, and the PDF of one of them.

use actix_web::http::StatusCode;
use serde::Deserialize;

use super::{Call, Nothing, Reply};
use crate::actions;
use crate::actions::report::SaleReport;
use crate::app::ActionResult;
use crate::fiscal::text;
use crate::refusal::Refusal;
use crate::store::Db;
use crate::store::billing::documents;
use crate::store::billing::sales::{self, SaleRow};

fn find(db: &Db, call: &Call, id: &str) -> ActionResult<SaleRow> {
    let unknown = || Refusal::PaymentUnknown { id: text::fit(id, 80) };
    Ok(sales::find_by_any_id(db, call.company.id, id)?.ok_or_else(unknown)?)
}

pub(super) fn show(call: &Call, id: &str) -> ActionResult<Reply> {
    call.query::<Nothing>()?;
    let report = call.app.try_read(|db| {
        let sale = find(db, call, id)?;
        Ok(SaleReport::of(db, sale)?)
    })?;
    Ok(Reply::json(StatusCode::OK, &report))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Choice {
    number: Option<String>,
}

/// Of the invoice that stands for the payment, or of its document with the number given. Never of a draft.
pub(super) fn pdf(call: &Call, id: &str) -> ActionResult<Reply> {
    let wanted = call.query::<Choice>()?.number.map(|number| text::clean(&number));
    let documents = call.app.try_read(|db| {
        let sale = find(db, call, id)?;
        Ok(documents::of_sale(db, sale.id)?)
    })?;
    let document = match wanted {
        Some(wanted) => {
            documents.iter().find(|row| row.step.number().is_some_and(|own| own.eq_ignore_ascii_case(&wanted)))
        }
        None => documents.standing_invoices().next(),
    };
    let document = document.ok_or(Refusal::DocumentNotIssued)?;
    let body = actions::documents::pdf(call.app, &call.company, document)?;
    let name = document.name().replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
    Ok(Reply { status: StatusCode::OK, content_type: "application/pdf", file_name: Some(format!("{name}.pdf")), body })
}
