//! What a change of a company's choice about invoices on terms does to those that are open.

use anyhow::Result;

use crate::fiscal::Policy;
use crate::job_kind::JobKind;
use crate::store::billing::terms;
use crate::store::firm::setup;
use crate::store::review::findings::{self, FindingKind};
use crate::store::{CompanyId, Db};

/// Must run before `after` is saved, since it asks whether the company has been active under earlier settings.
pub(super) fn follow_change(db: &Db, company: CompanyId, before: &Policy, after: &Policy) -> Result<()> {
    if after.document.on_terms == before.document.on_terms {
        return Ok(());
    }
    let has_worked_otherwise = setup::was_ever_active(db, company)? || terms::chosen_at(db, company)?.is_some();
    if after.invoices_at_finalisation() && has_worked_otherwise {
        terms::set_chosen_now(db, company)?;
    }
    JobKind::SweepInvoices.wake(db, company, "", db.now)
}

/// For when the company's key can no longer read them.
pub(super) fn forget_open_invoices(db: &Db, company: CompanyId) -> Result<()> {
    for finding in findings::of_kind(db, company, FindingKind::InvoiceOnTerms)? {
        findings::close(db, company, finding.kind, &finding.subject)?;
    }
    Ok(())
}
