//! The downloads: one table, a month's workbook, and everything of the whole firm.

use super::{Head, Tab, pages};
use crate::app::{ActionResult, NotFound};
use crate::close::books::sheets::Sheet;
use crate::close::books::{self, Scope, download};
use crate::close::workbook::CONTENT_TYPE;
use crate::fiscal::Period;
use crate::fiscal::calendar::Month;
use crate::limits::heavy;
use crate::web::console::{Reply, RequestContext};

pub fn csv(context: &RequestContext) -> ActionResult<Reply> {
    let month = Head::read(context, Tab::Statement)?.month;
    let topic = context.query.parse("table").ok_or(NotFound)?;
    let currency = context.query.given("currency");
    let deferred_at = pages::deferred_at(context, month)?;
    let _turn = heavy::take_turn();
    context.app.try_read(|db| {
        let scope = &Scope::of(db, context.company(), month)?;
        let account = scope.account(currency);
        if account.is_none() && currency.is_some() {
            return Err(NotFound.into());
        }
        let sheet = Sheet { scope, topic, language: context.language, account, deferred_at };
        let mut bytes = Vec::new();
        sheet.write_csv(db, &mut bytes)?;
        Ok(Reply::file(&sheet.file_name(), "text/csv; charset=utf-8", bytes))
    })
}

pub fn workbook(context: &RequestContext) -> ActionResult<Reply> {
    let month = Head::read(context, Tab::Statement)?.month;
    let company = context.company();
    let _turn = heavy::take_turn();
    let bytes =
        context.read(|db| books::workbook(db, &Scope::of(db, company, month)?, context.language, month.last_day()))?;
    let name = format!("{}-{month}-{}.xlsx", company.settings.slug, context.t("books-title").to_lowercase());
    Ok(Reply::file(&name, CONTENT_TYPE, bytes))
}

/// Of the user's companies, for the period in `?period=` or else last month.
pub fn firm(context: &RequestContext) -> ActionResult<Reply> {
    let period = match context.query.given("period") {
        Some(typed) => typed.parse()?,
        None => Period::month(Month::of(context.today()).plus(-1)),
    };
    let in_use = context.chosen_companies()?.into_iter().filter(|company| !company.is_archived);
    let companies: Vec<_> = in_use.cloned().collect();
    let app = context.app.clone();
    let language = context.language;
    let place = context.start_stream()?;
    Ok(Reply::stream(&download::file_name(period), "application/zip", place, move |out| {
        download::write(&app, &companies, period, language, out)?;
        Ok(())
    }))
}
