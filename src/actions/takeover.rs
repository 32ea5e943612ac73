//! Data that may also be served elsewhere issues nothing, until a person confirms that the other server is off.

use anyhow::Result;
use jiff::Timestamp;

use crate::app::App;
use crate::fiscal::lifecycle::CreditEvent;
use crate::job_kind::JobKind;
use crate::machine::Machine;
use crate::queue::lanes;
use crate::store::access::audit;
use crate::store::billing::{refunds, restore_holds};
use crate::store::firm::{companies, installation, stored_times};
use crate::store::review::problems::{self, ProblemCode};
use crate::store::{CompanyId, Db, SERVER};
use crate::transitions::{self, Author};

pub(super) fn require(db: &Db) -> Result<()> {
    problems::raise(db, SERVER, ProblemCode::TakeoverUnconfirmed, None, "")
}

/// At each start: asks for a takeover if the data was last served from another machine.
pub fn check_machine(db: &Db, machine: &Machine) -> Result<()> {
    if installation::machine(db)?.differs_from(machine) {
        tracing::warn!("the data was last served from another machine");
        require(db)?;
    }
    installation::set_machine(db, machine)
}

/// Returns whether there was anything to confirm.
pub fn confirm(app: &App, actor: &str) -> Result<bool> {
    app.store.write(|db| {
        if !problems::awaits_takeover(db)? {
            return Ok(false);
        }
        // If the clock is fast, this shows it once it has been corrected.
        stored_times::note(db, db.now)?;
        record(db, db.now)?;
        hold_earlier_sales(db)?;
        for (company, _) in companies::revisions(db)? {
            lanes::release(db, company.into())?;
            JobKind::wake_periodic(db, company)?;
        }
        audit::record(db, actor, None, "took_over", "")?;
        Ok(true)
    })
}

/// Ends the wait for a takeover, which was confirmed at that time.
pub(super) fn record(db: &Db, time: Timestamp) -> Result<()> {
    for code in ProblemCode::AWAIT_TAKEOVER {
        problems::clear(db, SERVER, code, "")?;
    }
    installation::record_takeover(db, time)
}

/// For when it is not known what people decided up to now.
pub(super) fn hold_earlier_sales(db: &Db) -> Result<()> {
    for (company, _) in companies::revisions(db)? {
        hold_until_now(db, company)?;
    }
    Ok(())
}

pub(super) fn hold_until_now(db: &Db, company: CompanyId) -> Result<()> {
    hold_until(db, company, db.now)?;
    restore_holds::mark_unchecked(db, company)
}

/// The company's sales from before `until` are adopted or wait for a person, and its credit notes are proposed again.
pub(super) fn hold_until(db: &Db, company: CompanyId, until: Timestamp) -> Result<()> {
    restore_holds::hold_until(db, company, until)?;
    for refund in refunds::approved(db, company)? {
        transitions::refund::apply(db, refund.id, &CreditEvent::ApprovalLost, Author::MACHINE)?;
    }
    Ok(())
}
