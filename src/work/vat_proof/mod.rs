//! The proof of a buyer's VAT id that an EU reverse charge needs before it is issued.

pub(super) mod question;

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use super::{JobResult, Run};
use crate::fiscal::vat_proof::{VatNumber, VatVerdict};
use crate::fiscal::{Decisions, Party, Plan, Reason, Verdict};
use crate::job_kind::JobKind;
use crate::store::billing::sales::SaleRow;
use crate::store::billing::timeline::TimelineEvent;
use crate::store::billing::vat_checks::{self, VatCheck};
use crate::store::review::findings::{self, FindingKind};
use crate::store::{Db, SERVER, SaleId};
use crate::vault::Hash;

/// VIES's first answer or failure ends the wait. This bounds it behind a long line of other questions.
const MAX_WAIT: Duration = Duration::from_secs(10 * 60);

pub(super) enum Proof {
    /// It needs none, has one, or goes without because VIES cannot say.
    Settled,
    AwaitedUntil(Timestamp),
    Refused(Reason),
}

/// For a sale that is about to get a draft. It never calls VIES itself, so that the company's other sales go on.
pub(super) fn require(run: Run, sale: &SaleRow, plan: &Plan, party: &Party, decisions: &Decisions) -> JobResult<Proof> {
    let number = VatNumber::to_prove(plan, party);
    let number_hash = number.as_ref().map(|number| run.company.vat_number_hash(number));
    let mut earlier = run.read(|db| vat_checks::of_sale(db, sale.id))?;
    if let Some(check) = &earlier {
        let is_about_another_id = check.number_hash != number_hash;
        run.write(|db| clear_outdated(db, sale.id, is_about_another_id))?;
        if is_about_another_id {
            earlier = None;
        }
    }
    let (Some(number), Some(number_hash)) = (number, number_hash) else { return Ok(Proof::Settled) };
    if decisions.vat_id_evidence.is_some() {
        return Ok(Proof::Settled);
    }
    let now = run.app.now();
    if !earlier.is_some_and(|check| is_current(&check, sale, now)) {
        let of_stripe = run.company.stripe.vat_verdict(party.customer.as_deref(), &number)?;
        run.write(|db| begin(db, sale, &number, number_hash, of_stripe))?;
    }
    let Some(check) = run.read(|db| vat_checks::of_sale(db, sale.id))? else { return Ok(Proof::Settled) };
    let wait_ends_at = check.begun_at + MAX_WAIT;
    if check.is_awaited && (check.begun_at..wait_ends_at).contains(&run.app.now()) {
        return Ok(Proof::AwaitedUntil(wait_ends_at));
    }
    Ok(objection(&check).map_or(Proof::Settled, Proof::Refused))
}

/// Whether VIES has said no since the sale's draft was made.
pub(super) fn is_refused(db: &Db, sale: SaleId, decisions: &Decisions) -> Result<bool> {
    if decisions.vat_id_evidence.is_some() {
        return Ok(false);
    }
    Ok(vat_checks::of_sale(db, sale)?.is_some_and(|check| objection(&check).is_some()))
}

/// The planner's verdict on a past sale, as the check would change it today. Nothing is stored.
pub(super) fn rehearse(run: Run, planned: Verdict) -> JobResult<Verdict> {
    let Verdict::Issue(plan, party) = &planned else { return Ok(planned) };
    let Some(number) = VatNumber::to_prove(plan, party) else { return Ok(planned) };
    let of_stripe = run.company.stripe.vat_verdict(party.customer.as_deref(), &number)?;
    if of_stripe.as_ref().is_some_and(|verdict| verdict.is_proof_at(run.app.now())) {
        return Ok(planned);
    }
    let verdict = run.app.vies.recall_or_ask(&number).or(of_stripe);
    match verdict.as_ref().and_then(VatVerdict::objection) {
        Some(reason) => Ok(Verdict::Review(vec![reason])),
        None => Ok(planned),
    }
}

fn objection(check: &VatCheck) -> Option<Reason> {
    check.verdict.as_ref()?.objection()
}

/// Anything short of a proof is checked again once the sale has changed, as it does with a person's retry.
fn is_current(check: &VatCheck, sale: &SaleRow, now: Timestamp) -> bool {
    check.sale_version == sale.version || check.verdict.as_ref().is_some_and(|verdict| verdict.is_proof_at(now))
}

/// The sale is being planned afresh, so the document that VIES objected to is gone.
fn clear_outdated(db: &Db, sale: SaleId, is_about_another_id: bool) -> Result<()> {
    findings::close_of_sale(db, sale, FindingKind::VatIdInvalid)?;
    if is_about_another_id {
        findings::close_of_sale(db, sale, FindingKind::VatIdUnchecked)?;
        vat_checks::remove(db, sale)?;
    }
    Ok(())
}

/// Starts from what is known already, and asks VIES unless that is a proof.
fn begin(db: &Db, sale: &SaleRow, number: &VatNumber, number_hash: Hash, of_stripe: Option<VatVerdict>) -> Result<()> {
    let ours = vat_checks::latest_verdict(db, sale.company_id, number_hash)?;
    let known = VatVerdict::in_force([of_stripe, ours], db.now);
    vat_checks::begin(db, sale, number_hash)?;
    if let Some(verdict) = &known {
        if verdict.is_proof_at(db.now) {
            return record(db, sale.id, verdict);
        }
        vat_checks::set_verdict(db, sale.id, verdict)?;
    }
    vat_checks::open_question(db, sale.id, number)?;
    JobKind::VatCheck.wake(db, SERVER, &sale.id.0.to_string(), sale.arose_at)
}

/// The history keeps every verdict, also after the sale has gone to another buyer.
fn record(db: &Db, sale: SaleId, verdict: &VatVerdict) -> Result<()> {
    vat_checks::set_verdict(db, sale, verdict)?;
    findings::close_of_sale(db, sale, FindingKind::VatIdUnchecked)?;
    TimelineEvent::VatIdChecked
        .entry()
        .with("checker", verdict.checker)
        .with("validity", verdict.validity)
        .with("consultation", verdict.consultation.as_deref().unwrap_or("none"))
        .add(db, sale)
}
