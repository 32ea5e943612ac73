//! The pages for correcting one sale: editing its lines, linking documents made by hand, and replacing its document.

use askama::Template;

use super::{chosen, ticked};
use crate::actions::links::{self, Links};
use crate::actions::replace::{self, Original};
use crate::app::ActionResult;
use crate::fiscal::{EditedLine, Line, StatedTax, tax_rules};
use crate::store::billing::decisions;
use crate::store::billing::sales::SaleRow;
use crate::transitions::request::Progress;
use crate::web::console::companies::tax_options;
use crate::web::console::{Reply, RequestContext};
use crate::work::planning;

const SPARE_ROWS: usize = 2;

#[derive(Default)]
struct Row {
    description: String,
    quantity: String,
    gross: String,
    tax: String,
}

#[derive(Template)]
#[template(path = "sales/lines.html")]
struct Lines<'a> {
    v: &'a RequestContext,
    sale: SaleRow,
    /// Stripe's lines that cannot stand on a document, to be worked into the others.
    negative: Vec<Line>,
    rows: Vec<Row>,
    taxes: Vec<(String, String)>,
}

/// Starts from the earlier edit, or else from Stripe's lines with the taxes that the saved rules give them.
pub(super) fn lines(v: &RequestContext) -> ActionResult<Reply> {
    let sale = chosen(v)?;
    let company = v.company();
    let stripe = planning::read_sale(company, &sale)?;
    let row = |description: &str, quantity: i64, gross, tax: Option<StatedTax>| Row {
        description: description.to_owned(),
        quantity: quantity.max(1).to_string(),
        gross: v.typed_amount(gross, &sale.currency),
        tax: match tax {
            Some(StatedTax::ProviderTax(id)) => format!("tax:{id}"),
            Some(StatedTax::Exemption(code)) => format!("exemption:{code}"),
            None => String::new(),
        },
    };
    let from_stripe = |line: &Line| {
        let country = stripe.buyer.address.country.as_deref();
        let only = line.taxes.first().filter(|_| line.taxes.len() == 1);
        let rule = only.and_then(|tax| tax_rules::find(&company.policy().taxes, tax, line.product.as_deref(), country));
        row(
            line.description.as_deref().unwrap_or_default(),
            line.quantity,
            line.gross,
            rule.and_then(|rule| rule.outcome()),
        )
    };
    let mut rows: Vec<Row> = match v.read(|db| decisions::own(db, sale.id))?.lines {
        Some(edits) => edits
            .into_iter()
            .map(|EditedLine { description, quantity, gross, tax }| row(&description, quantity, gross, Some(tax)))
            .collect(),
        None => stripe.lines.iter().filter(|line| line.gross.is_positive()).map(from_stripe).collect(),
    };
    rows.resize_with(rows.len() + SPARE_ROWS, Row::default);
    let negative = stripe.lines.iter().filter(|line| line.gross.is_negative()).cloned().collect();
    let taxes = tax_options(v, &*company.catalog()?, None);
    v.page(&v.t("lines-title"), &Lines { v, sale: sale.clone(), negative, rows, taxes })
}

#[derive(Template)]
#[template(path = "sales/link.html")]
struct Link<'a> {
    v: &'a RequestContext,
    sale: SaleRow,
    /// What the provider has under the numbers typed.
    found: Option<Links>,
}

pub(super) fn link_form(v: &RequestContext) -> ActionResult<Reply> {
    v.page(&v.t("link-title"), &Link { v, sale: chosen(v)?, found: None })
}

pub(super) fn link(v: &RequestContext) -> ActionResult<Reply> {
    let sale = chosen(v)?;
    if ticked(v)? != [(sale.id, sale.version)] {
        return Ok(Reply::done_for(0, &v.sale_url(&sale), "queued"));
    }
    let found = links::read(&v.app, v.company(), &sale, v.form.text("numbers"))?;
    if v.form.given("confirmed").is_none() {
        return v.page(&v.t("link-title"), &Link { v, sale, found: Some(found) });
    }
    let accept_difference = v.form.given("accept_difference").is_some();
    let outcome = match links::link(&v.app, v.actor(), sale.id, Some(sale.version), found, accept_difference)? {
        Progress::Done => "linked",
        Progress::AwaitsDeletion => "awaits_deletion",
    };
    Ok(Reply::done(&v.sale_url(&sale), outcome))
}

#[derive(Template)]
#[template(path = "sales/replace.html")]
struct Replacement<'a> {
    v: &'a RequestContext,
    sale: SaleRow,
    originals: Vec<Original>,
    is_void: bool,
}

pub(super) fn replacement(v: &RequestContext) -> ActionResult<Reply> {
    let sale = chosen(v)?;
    let originals = replace::originals(&v.app, v.company(), &sale)?;
    let is_void = !originals.is_empty() && originals.iter().all(Original::is_void);
    v.page(&v.t("replace-title"), &Replacement { v, sale, originals, is_void })
}
