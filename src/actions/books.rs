//! The settings of a company's books, and the summary for its owner.

use super::companies;
use crate::app::{ActionResult, App, Company};
use crate::fiscal::books::Bookkeeping;
use crate::fiscal::calendar::Month;
use crate::refusal::Refusal;
use crate::store::access::audit;
use crate::store::closing::{closings, summaries};
use crate::work::{mailer, owner_summary};

pub fn change_settings(
    app: &App,
    actor: &str,
    company: &Company,
    change: impl FnOnce(&mut Bookkeeping),
) -> ActionResult<()> {
    companies::update(app, actor, company.id, "books_changed", |settings| {
        change(&mut settings.policy.books);
        Ok(())
    })?;
    Ok(())
}

/// `seen` is how often it had been asked for when the person's page was drawn.
pub fn send_summary(app: &App, actor: &str, company: &Company, month: Month, seen: i64) -> ActionResult<()> {
    company.refuse_if_archived()?;
    if company.policy().books.owner_email.is_none() {
        return Err(Refusal::OwnerEmailMissing.into());
    }
    app.try_write(|db| {
        if !closings::is_signed_off(db, company.id, month)? {
            return Err(Refusal::SummaryNeedsSignOff.into());
        }
        if mailer::settings(db)?.is_none() {
            return Err(Refusal::SummaryNeedsMail.into());
        }
        let requests = summaries::get(db, company.id, month)?.map_or(0, |mailing| mailing.requests);
        super::check_version(requests, Some(seen))?;
        owner_summary::ask(db, company, month)?;
        audit::record(db, actor, Some(company.id), "summary_asked", &month.to_string())?;
        Ok(())
    })
}
