//! The job that asks VIES about one sale's buyer, and asks again for as long as it cannot say.

use std::time::Duration;

use anyhow::Result;

use crate::app::{App, Company};
use crate::fiscal::lifecycle::SaleState;
use crate::fiscal::vat_proof::{Validity, VatNumber, VatVerdict};
use crate::job_kind::JobKind;
use crate::queue::{Job, Next};
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::vat_checks::{self, VatCheck};
use crate::store::billing::{decisions, documents};
use crate::store::review::findings::{self, FindingKind, NewFinding};
use crate::store::{Db, SaleId};
use crate::vies::NoVerdict;
use crate::words::Args;

const MAX_INTERVAL: Duration = Duration::from_secs(6 * 3600);
/// VIES answers for today only, so a later answer says little about the day of the sale.
const MAX_ASKING_TIME: Duration = Duration::from_secs(7 * 24 * 3600);

type Answer = Result<VatVerdict, NoVerdict>;

pub(in crate::work) fn run(app: &App, job: &Job) -> Result<Next> {
    let id = SaleId(job.subject.parse()?);
    let Some(number) = app.store.read(|db| vat_checks::question(db, id))? else { return Ok(Next::Done) };
    let sale = app.store.read(|db| sales::get(db, id))?;
    let company = app.company(sale.company_id)?;

    // Another sale to the same buyer may have got its proof while this one waited.
    let known = app.store.read(|db| vat_checks::latest_verdict(db, company.id, company.vat_number_hash(&number)))?;
    let answer = match known {
        Some(verdict) if verdict.is_proof_at(app.now()) => Ok(verdict),
        _ => ask(app, &company, &number)?,
    };
    app.store.write(|db| {
        // A person may have corrected the buyer meanwhile. That wakes this job again if it has to.
        if vat_checks::question(db, id)?.as_ref() != Some(&number) {
            return Ok(Next::Done);
        }
        let Some(check) = vat_checks::of_sale(db, id)? else { return Ok(Next::Done) };
        if check.is_awaited {
            vat_checks::end_wait(db, id)?;
            JobKind::Issue.wake(db, company.id, &sale.stripe_id, sale.arose_at)?;
        }
        conclude(db, &sale, &check, answer, app.vies.pause())
    })
}

/// Asks in the company's name, or without it if VIES refuses that, and keeps the findings about both up to date.
fn ask(app: &App, company: &Company, number: &VatNumber) -> Result<Answer> {
    let mut answer = app.vies.ask(number, company.policy().tax_id.as_deref());
    let is_requester_refused = answer == Err(NoVerdict::RequesterRefused);
    if is_requester_refused {
        answer = app.vies.ask(number, None);
    }
    app.store.write(|db| {
        if is_requester_refused || answer.is_ok() {
            let kind = FindingKind::ViesRequesterRefused;
            let finding = NewFinding::new(company.id, kind, "", company.today(), Args::new());
            findings::set(db, is_requester_refused, &finding)?;
        }
        let is_blocked = answer == Err(NoVerdict::ServerBlocked);
        if is_blocked || answer.is_ok() {
            findings::set_for_server(db, is_blocked, FindingKind::ViesBlocked, Args::new())?;
        }
        Ok(())
    })?;
    Ok(answer)
}

fn conclude(db: &Db, sale: &SaleRow, check: &VatCheck, answer: Answer, first_interval: Duration) -> Result<Next> {
    let waited = db.now.duration_since(check.begun_at).unsigned_abs();
    match answer {
        Ok(verdict) => {
            super::record(db, sale.id, &verdict)?;
            if verdict.validity != Validity::Valid && has_own_invoice(db, sale)? {
                report(db, sale, FindingKind::VatIdInvalid)?;
            }
        }
        Err(cause) if cause == NoVerdict::NumberBlocked || waited >= MAX_ASKING_TIME => {
            // With an earlier "no" the sale is in review, and an excluded or linked one does not rest on the id.
            let is_to_be_issued = sales::get(db, sale.id)?.state == SaleState::Pending;
            if check.verdict.is_none() && (is_to_be_issued || has_own_invoice(db, sale)?) {
                report(db, sale, FindingKind::VatIdUnchecked)?;
            }
        }
        Err(cause) => {
            tracing::info!(%cause, "VIES gave no verdict");
            return Ok(Next::Again(db.now + waited.min(MAX_INTERVAL).max(first_interval)));
        }
    }
    vat_checks::close_question(db, sale.id)?;
    Ok(Next::Done)
}

/// A draft counts too.
fn has_own_invoice(db: &Db, sale: &SaleRow) -> Result<bool> {
    let documents = documents::of_sale(db, sale.id)?;
    Ok(documents.current_invoices().any(|invoice| !invoice.by_hand && !invoice.is_cancelled()))
}

/// Unless a person has vouched for the id.
fn report(db: &Db, sale: &SaleRow, kind: FindingKind) -> Result<()> {
    if decisions::own(db, sale.id)?.vat_id_evidence.is_some() {
        return Ok(());
    }
    let finding = NewFinding::new(sale.company_id, kind, &sale.stripe_id, sale.tax_point, Args::new());
    findings::open(db, &NewFinding { sale_id: Some(sale.id), ..finding })
}
