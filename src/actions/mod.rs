//! What a person can do, written once for the console, the CLI and the API. Each action writes the audit trail.
//!
//! `actor` is who to record: a user's e-mail address, or `cli`. Whether they may act is the caller's to check.
//! A request that cannot be granted fails with `ActionError::Refused`.

pub mod backups;
pub mod books;
pub mod carry_over;
pub mod checkup;
pub mod close;
pub mod companies;
pub mod connections;
pub mod credit_links;
pub mod credits;
pub mod decisions;
pub mod doctor;
pub mod documents;
pub mod drafts;
pub mod findings;
pub mod fix;
pub mod forecast;
pub mod history;
pub mod keys;
pub mod links;
pub mod mail;
pub mod offboarding;
pub mod people;
pub mod products;
pub mod readiness;
pub mod rehearsal;
pub mod release;
pub mod removal;
pub mod replace;
pub mod report;
pub mod returns;
pub mod review;
pub mod saft;
pub mod second_factor;
pub mod selftest;
pub mod series;
pub mod sign_in;
pub mod sign_in_codes;
pub mod start_date;
pub mod subscriptions;
pub mod support;
pub mod takeover;
pub mod taxes;
mod terms;
pub mod throttle;
pub mod tokens;
pub mod webhooks;
pub mod withholding;

use crate::app::{ActionError, ActionResult};
use crate::fiscal::text;
use crate::refusal::Refusal;
use crate::store::{self, CompanyId, Db};

/// Of a typed value that a refusal repeats.
const MAX_QUOTED_CHARS: usize = 60;
const MAX_NOTE_CHARS: usize = 500;

/// Acts on each item, and returns those that were refused.
/// If all were, the first refusal is the answer, unless they had only changed meanwhile.
pub fn for_each<T>(items: &[T], act: impl Fn(&T) -> ActionResult<()>) -> ActionResult<Vec<&T>> {
    let mut passed_over = Vec::new();
    let mut first_refusal = None;
    for item in items {
        match act(item) {
            Ok(()) => continue,
            Err(ActionError::Refused(Refusal::ChangedMeanwhile)) => {}
            Err(ActionError::Refused(refusal)) => first_refusal = first_refusal.or(Some(refusal)),
            Err(error) => return Err(error),
        }
        passed_over.push(item);
    }
    match first_refusal {
        Some(refusal) if passed_over.len() == items.len() => Err(refusal.into()),
        _ => Ok(passed_over),
    }
}

/// A reason that a person must give.
fn note(typed: &str) -> Result<String, Refusal> {
    let note = text::clean(typed);
    if note.is_empty() {
        return Err(Refusal::NoteMissing);
    }
    if note.chars().count() > MAX_NOTE_CHARS {
        return Err(Refusal::NoteTooLong { limit: MAX_NOTE_CHARS });
    }
    Ok(note)
}

/// `seen` is the version on the page that the person acted from. It also makes a double click act once.
fn check_version(current: i64, seen: Option<i64>) -> Result<(), Refusal> {
    if seen.is_some_and(|seen| seen != current) {
        return Err(Refusal::ChangedMeanwhile);
    }
    Ok(())
}

/// For use inside a write, where a `Company` may be out of date.
fn refuse_if_archived(db: &Db, company: CompanyId) -> ActionResult<()> {
    if store::firm::removal::archived(db)?.contains(&company) {
        return Err(Refusal::CompanyArchived.into());
    }
    Ok(())
}
