//! Signing a month off and reopening it, each after a page that shows what is at stake.

use askama::Template;

use super::sheet::Sheet;
use super::{chosen_month, path, report_for, tabs};
use crate::actions::close::{self, fingerprint};
use crate::app::ActionResult;
use crate::close::Report;
use crate::close::tables::Topic;
use crate::fiscal::calendar::Month;
use crate::refusal::Refusal;
use crate::store::closing::closings::{self, SignOff};
use crate::web::console::{Reply, RequestContext};

const SIGNED_TOPICS: [Topic; 3] = [Topic::Differences, Topic::Summary, Topic::Vat];

#[derive(Template)]
#[template(path = "close/sign.html")]
struct SignPage<'a> {
    context: &'a RequestContext,
    report: &'a Report,
    home: String,
    sheets: Vec<Sheet<'a>>,
    seen: String,
}

#[derive(Template)]
#[template(path = "close/reopen.html")]
struct ReopenPage<'a> {
    context: &'a RequestContext,
    month: Month,
    home: String,
    signed: SignOff,
}

fn title(context: &RequestContext, month: Month) -> String {
    format!("{} · {}", context.month(month), context.company().settings.name)
}

pub fn preview(context: &RequestContext) -> ActionResult<Reply> {
    let report = &report_for(context, &SIGNED_TOPICS)?;
    let sheets = tabs::sheets(context, report, &SIGNED_TOPICS)?;
    let home = path(context.company(), report.month);
    let seen = fingerprint(&report.figures);
    context.page(&title(context, report.month), &SignPage { context, report, home, sheets, seen })
}

pub fn sign_off(context: &RequestContext) -> ActionResult<Reply> {
    let month = chosen_month(context)?;
    let seen = Some(context.form.text("seen"));
    close::sign_off(&context.app, context.actor(), context.company(), month, seen, context.form.text("note"))?;
    Ok(Reply::done(&path(context.company(), month), "month_signed_off"))
}

pub fn ask_to_reopen(context: &RequestContext) -> ActionResult<Reply> {
    let month = chosen_month(context)?;
    let home = path(context.company(), month);
    let Some(signed) = context.read(|db| closings::get(db, context.company().id, month))? else {
        return Ok(Reply::redirect(&home));
    };
    context.page(&title(context, month), &ReopenPage { context, month, home, signed })
}

pub fn reopen(context: &RequestContext) -> ActionResult<Reply> {
    let month = chosen_month(context)?;
    let home = path(context.company(), month);
    let Some(signed) = context.read(|db| closings::get(db, context.company().id, month))? else {
        return Ok(Reply::nothing_done(&home));
    };
    if context.form.parse("seen") != Some(signed.signed_at.as_millisecond()) {
        return Err(Refusal::ChangedMeanwhile.into());
    }
    close::reopen(&context.app, context.actor(), context.company(), month)?;
    Ok(Reply::done(&home, "month_reopened"))
}
