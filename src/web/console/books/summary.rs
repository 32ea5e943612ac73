//! The summary for the company's owner: what it says, who gets it, and whether it went.

use askama::Template;

use super::{Head, Tab};
use crate::actions::books;
use crate::app::ActionResult;
use crate::close::books::summary::Summary;
use crate::fiscal::books::Bookkeeping;
use crate::limits::heavy;
use crate::store::closing::closings;
use crate::store::closing::summaries::{self, Delivery, Mailing};
use crate::web::console::{Field, Reply, RequestContext};
use crate::words::Language;
use crate::work::mailer;

#[derive(Template)]
#[template(path = "books/summary.html")]
struct SummaryPage<'a> {
    context: &'a RequestContext,
    head: &'a Head<'a>,
    settings: &'a Bookkeeping,
    summary: Summary,
    mailing: Option<Mailing>,
    is_signed_off: bool,
    has_mail: bool,
}

impl SummaryPage<'_> {
    fn requests(&self) -> i64 {
        self.mailing.as_ref().map_or(0, |mailing| mailing.requests)
    }

    fn can_send(&self) -> bool {
        let is_waiting = self.mailing.as_ref().is_some_and(|mailing| mailing.delivery == Delivery::Due);
        self.context.can_write() && self.is_signed_off && self.has_mail && !is_waiting
    }

    fn state(&self, mailing: &Mailing) -> String {
        let context = self.context;
        context.t1(format!("summary-state-{}", mailing.delivery), "time", context.time(mailing.changed_at))
    }

    fn email_field(&self) -> Field<'_> {
        self.context.field("owner_email", "summary-email").kind("email").values(&self.settings.owner_email)
    }

    fn language_field(&self) -> Field<'_> {
        let options = self.context.options("language", [Language::Pt, Language::En]);
        self.context.field("owner_language", "summary-language").select(options).value(self.settings.owner_language)
    }
}

pub fn show(context: &RequestContext) -> ActionResult<Reply> {
    let head = &Head::read(context, Tab::Summary)?;
    let company = context.company();
    let _turn = heavy::take_turn();
    let page = context.read(|db| {
        Ok(SummaryPage {
            context,
            head,
            settings: &company.policy().books,
            summary: Summary::of(db, company, head.month)?,
            mailing: summaries::get(db, company.id, head.month)?,
            is_signed_off: closings::is_signed_off(db, company.id, head.month)?,
            has_mail: mailer::settings(db)?.is_some(),
        })
    })?;
    context.page(&head.title(), &page)
}

pub fn save(context: &RequestContext) -> ActionResult<Reply> {
    let head = Head::read(context, Tab::Summary)?;
    books::change_settings(&context.app, context.actor(), context.company(), |settings| {
        settings.owner_email = context.form.given("owner_email").map(str::to_owned);
        settings.owner_language = context.form.parse("owner_language").unwrap_or(settings.owner_language);
    })?;
    Ok(Reply::done(&head.here(), "saved"))
}

pub fn send(context: &RequestContext) -> ActionResult<Reply> {
    let head = Head::read(context, Tab::Summary)?;
    let seen = context.form.parse("seen").unwrap_or_default();
    books::send_summary(&context.app, context.actor(), context.company(), head.month, seen)?;
    Ok(Reply::done(&head.here(), "summary_queued"))
}
