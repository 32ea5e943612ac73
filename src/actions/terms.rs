//! What a person's choices do to the invoices on terms that are open.

use anyhow::Result;

use crate::fiscal::{Doubt, Policy};
use crate::job_kind::JobKind;
use crate::store::billing::restore_holds::{self, Hold};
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

/// The usual explanation of an open invoice is that it was invoiced by hand, and there is no sale to link that to yet.
pub(super) fn hold_explained(db: &Db, invoice: &str) -> Result<()> {
    if restore_holds::is_held(db, invoice)? {
        return Ok(());
    }
    let hold = Hold { stripe_id: invoice.to_owned(), doubt: Doubt::ExplainedWhileOpen, documents: String::new() };
    restore_holds::add(db, &hold)
}

/// For when the company's key can no longer read them.
pub(super) fn forget_open_invoices(db: &Db, company: CompanyId) -> Result<()> {
    for finding in findings::of_kind(db, company, FindingKind::InvoiceOnTerms)? {
        findings::close(db, company, finding.kind, &finding.subject)?;
    }
    Ok(())
}
