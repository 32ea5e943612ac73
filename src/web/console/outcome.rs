//! How the sales and refunds that a person has just acted on stand now.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::RequestContext;
use crate::actions::drafts;
use crate::app::{ActionResult, Company};
use crate::fiscal::SkipReason;
use crate::fiscal::lifecycle::{CreditStatus, SaleState};
use crate::job_kind::JobKind;
use crate::queue::jobs;
use crate::store::access::audit::{self, AuditEntry};
use crate::store::billing::documents::{self, DocumentRow};
use crate::store::billing::refunds::{self, RefundRow};
use crate::store::billing::sales::{self, SaleRow};
use crate::store::review::problems;
use crate::store::review::worklist::Topic;
use crate::store::{CompanyId, Db};

/// Far more than one form acts on.
const MAX_ENTRIES: i64 = 20_000;

/// Each has the message `outcome-{name}`, which takes `$count`, and `$detail` for a single one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Outcome {
    Issued,
    Credited,
    Linked,
    Excluded,
    Dismissed,
    Draft,
    /// It is issued, and its receipt or its e-mail is still to go.
    FollowingUp,
    Waiting,
    AwaitsDeletion,
    /// It was to be excluded or linked, and its document came first.
    IssuedInstead,
    Skipped,
    Stopped,
}

impl Outcome {
    pub fn tone(self) -> Tone {
        match self {
            Self::Issued | Self::Credited | Self::Linked | Self::Excluded | Self::Dismissed => Tone::Good,
            Self::Draft | Self::FollowingUp | Self::Waiting | Self::AwaitsDeletion => Tone::Info,
            Self::IssuedInstead | Self::Skipped | Self::Stopped => Tone::Warn,
        }
    }

    pub fn is_awaited(self) -> bool {
        matches!(self, Self::FollowingUp | Self::Waiting | Self::AwaitsDeletion)
    }
}

/// A line for each outcome of what the user did between these two entries of the audit trail.
pub(super) fn say(context: &RequestContext, after: i64, last: i64) -> ActionResult<Vec<(Outcome, String)>> {
    context.read(|db| {
        let mut acts = Vec::new();
        audit::each_between(db, after, last.min(after.saturating_add(MAX_ENTRIES)), |act| acts.push(act))?;
        let mut seen = HashSet::new();
        acts.retain(|act| act.actor == context.actor() && seen.insert(act.subject.clone()));

        let mut tally: BTreeMap<Outcome, (usize, String)> = BTreeMap::new();
        for act in &acts {
            if let Some((outcome, detail)) = of_act(context, db, act)? {
                tally.entry(outcome).or_insert((0, detail)).0 += 1;
            }
        }
        let line = |(outcome, (count, detail))| {
            let text = context.t2(format!("outcome-{outcome}"), "count", count, "detail", detail);
            (outcome, text.trim_end().to_owned())
        };
        Ok(tally.into_iter().map(line).collect())
    })
}

fn of_act(context: &RequestContext, db: &Db, act: &AuditEntry) -> Result<Option<(Outcome, String)>> {
    let Some(company) = act.company_id.and_then(|id| context.company_by_id(id).ok()) else { return Ok(None) };
    let (outcome, detail) = if let Some(sale) = sales::find(db, company.id, &act.subject)? {
        of_sale(context, db, &sale, &act.action)?
    } else if let Some(refund) = refunds::find(db, company.id, &act.subject)? {
        of_refund(context, db, &refund)?
    } else {
        return Ok(None);
    };
    if outcome == Outcome::Waiting {
        return Ok(Some((outcome, why_it_waits(context, db, company)?.unwrap_or_default())));
    }
    Ok(Some((outcome, detail)))
}

fn of_sale(context: &RequestContext, db: &Db, sale: &SaleRow, action: &str) -> Result<(Outcome, String)> {
    let titles: Vec<String> = sale.state.reason_codes().iter().map(|code| code.title(context.language)).collect();
    let outcome = match &sale.state {
        SaleState::Issued => return of_issued(db, sale, action),
        SaleState::Withdrawing(request) if request.issues_nothing() => Outcome::AwaitsDeletion,
        SaleState::Pending | SaleState::Withdrawing(_) => Outcome::Waiting,
        SaleState::Draft if is_under_way(db, sale.company_id, JobKind::Issue, &sale.stripe_id)? => Outcome::Waiting,
        SaleState::Draft => Outcome::Draft,
        SaleState::Skipped(SkipReason::ExcludedByPerson) if action == "sale_excluded" => Outcome::Excluded,
        SaleState::Skipped(_) => Outcome::Skipped,
        SaleState::Review(_) | SaleState::FollowUpStuck(_) | SaleState::WithdrawalStuck(..) => Outcome::Stopped,
    };
    Ok((outcome, titles.join("; ")))
}

fn of_issued(db: &Db, sale: &SaleRow, action: &str) -> Result<(Outcome, String)> {
    let documents = documents::of_sale(db, sale.id)?;
    let is_by_hand = documents.standing_invoices().any(|invoice| invoice.by_hand);
    let outcome = match action {
        "sale_linked" if is_by_hand => Outcome::Linked,
        "sale_linked" | "sale_excluded" => Outcome::IssuedInstead,
        _ if documents.invoice_to_follow_up().is_some() => Outcome::FollowingUp,
        _ => Outcome::Issued,
    };
    Ok((outcome, numbers(documents.standing_invoices())))
}

fn of_refund(context: &RequestContext, db: &Db, refund: &RefundRow) -> Result<(Outcome, String)> {
    let is_under_way = is_under_way(db, refund.company_id, JobKind::Credit, &refund.stripe.id)?;
    let outcome = match (refund.credit.status(), refund.sale_id) {
        (CreditStatus::Issued, Some(sale)) => {
            return Ok((Outcome::Credited, numbers(documents::of_sale(db, sale)?.standing_notes_for(refund.id))));
        }
        (CreditStatus::Approved, _) if !is_under_way && drafts::held_note(db, refund)?.is_some() => Outcome::Draft,
        (CreditStatus::Approved, _) => Outcome::Waiting,
        (CreditStatus::Dismissed | CreditStatus::None, _) => Outcome::Dismissed,
        _ => Outcome::Stopped,
    };
    let why = refund.credit.reason().map(|reason| reason.code().title(context.language));
    Ok((outcome, why.unwrap_or_else(|| context.name("credit", refund.credit.status()))))
}

/// A draft's job stays in the table between its looks.
fn is_under_way(db: &Db, company: CompanyId, kind: JobKind, subject: &str) -> Result<bool> {
    jobs::is_due(db, company.into(), kind.into(), subject)
}

fn numbers<'a>(documents: impl Iterator<Item = &'a DocumentRow>) -> String {
    documents.map(DocumentRow::name).collect::<Vec<_>>().join(", ")
}

/// What keeps all the company's documents from being issued, in words.
pub(super) fn why_it_waits(context: &RequestContext, db: &Db, company: &Company) -> Result<Option<String>> {
    if !company.settings.active {
        return Ok(Some(context.t("preview-paused")));
    }
    let problem = problems::of_company(db, company.id)?.into_iter().next();
    Ok(problem.map(|code| format!("{}.", Topic::Problem(code).title(context.language))))
}

/// From best to worst.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Tone {
    #[default]
    Good,
    Info,
    Warn,
}
