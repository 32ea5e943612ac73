//! Marking a return as filed, after a look at the figures that will be kept, and withdrawing the mark.

use askama::Template;

use super::period::sheets;
use super::sheet::Sheet;
use super::{chosen_kind, chosen_period, path, report, tab_path, title};
use crate::actions::returns::{self, Consent};
use crate::app::{ActionResult, NotFound};
use crate::close::returns::Returns;
use crate::fiscal::returns::ReturnKind;
use crate::web::console::{Reply, RequestContext};

#[derive(Template)]
#[template(path = "returns/file.html")]
struct FilePage<'a> {
    context: &'a RequestContext,
    report: &'a Returns,
    home: String,
    kind: ReturnKind,
    sheets: Vec<Sheet>,
    seen: String,
}

pub fn preview(context: &RequestContext) -> ActionResult<Reply> {
    let kind = chosen_kind(context)?;
    let period = kind.period_within(chosen_period(context)?);
    let report = &report(context, period)?;
    let home = path(context.company(), period);
    let sheets = sheets(context, report, kind)?;
    let seen = report.fingerprint(kind);
    context.page(&title(context, period), &FilePage { context, report, home, kind, sheets, seen })
}

pub fn mark(context: &RequestContext) -> ActionResult<Reply> {
    let (period, kind) = (chosen_period(context)?, chosen_kind(context)?);
    let consent =
        Consent { seen: Some(context.form.text("seen")), incomplete: context.form.given("incomplete").is_some() };
    returns::mark_filed(&context.app, context.actor(), context.company(), kind, period, &consent)?;
    Ok(Reply::done(&tab_path(context.company(), period, kind), "return_filed"))
}

pub fn withdraw(context: &RequestContext) -> ActionResult<Reply> {
    let (period, kind) = (chosen_period(context)?, chosen_kind(context)?);
    let seen = context.form.parse("seen").ok_or(NotFound)?;
    returns::withdraw(&context.app, context.actor(), context.company(), kind, period, Some(seen))?;
    Ok(Reply::done(&tab_path(context.company(), period, kind), "return_withdrawn"))
}
