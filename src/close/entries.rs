//! Every payment, refund and dispute of a month, each with its documents or its reason.

use anyhow::Result;
use jiff::civil::Date;
use serde::Serialize;

use crate::app::Company;
use crate::fiscal::lifecycle::CreditState;
use crate::fiscal::{Cents, Reason, ReasonCode, Reversal, SkipReason, withholding};
use crate::store::billing::rates;
use crate::store::billing::refunds::RefundRow;
use crate::store::billing::timeline::{self, TimelineEvent};
use crate::store::closing::months::{self, Dispute, IssuedDocument, MonthSale};
use crate::store::review::findings::{self, FindingKind};
use crate::store::{Db, RefundId, SaleId};

/// Each has the message `close-outcome-{name}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::Display, strum::EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Documented,
    /// Its documents exceed it by the income tax that the buyer withheld.
    Withheld,
    /// Its documents have another total, by a person's choice or explanation.
    Accepted,
    /// Skipped, excluded, dismissed or explained.
    NoneNeeded,
    /// A refund that is pending or has failed, which counts in no total.
    NotPaid,
    Open,
    /// Its documents have another total, and nothing on record says why.
    Differs,
    DisputeOpen,
    DisputeWon,
    DisputeLost,
}

#[derive(Serialize)]
pub struct Entry {
    pub id: String,
    #[serde(skip)]
    pub sale_id: Option<SaleId>,
    pub day: Date,
    pub currency: String,
    pub amount: Cents,
    /// At the sale's own rate. `None` without one.
    pub euros: Option<Cents>,
    pub outcome: Outcome,
    pub reason: Option<ReasonCode>,
    /// What the person who decided wrote, with their name.
    pub note: Option<String>,
    /// A finding about it was explained, and `note` is that explanation.
    #[serde(skip)]
    pub is_explained: bool,
    pub documents: Vec<String>,
    pub document_date: Option<Date>,
    pub documented: Cents,
    /// The part of `documented` that the buyer kept back as income tax.
    #[serde(skip_serializing_if = "is_zero")]
    pub withheld: Cents,
    /// The documents that were cancelled or replaced on the way, with the credit notes that voided them.
    pub replaced: Vec<String>,
}

fn is_zero(amount: &Cents) -> bool {
    amount.is_zero()
}

impl Entry {
    pub(super) fn new(id: &str, day: Date, amount: Cents, currency: &str) -> Self {
        Self {
            id: id.to_owned(),
            sale_id: None,
            day,
            currency: currency.to_owned(),
            amount,
            euros: (currency == "eur").then_some(amount),
            outcome: Outcome::Open,
            reason: None,
            note: None,
            is_explained: false,
            documents: Vec::new(),
            document_date: None,
            documented: Cents::ZERO,
            withheld: Cents::ZERO,
            replaced: Vec::new(),
        }
    }

    fn of_sale(mut self, db: &Db, sale: Option<&MonthSale>) -> Result<Self> {
        let Some(sale) = sale else { return Ok(self) };
        self.sale_id = Some(sale.id);
        if self.euros.is_some() {
            return Ok(self);
        }
        let exchange = match &sale.exchange {
            Some(exchange) => Some(exchange.clone()),
            None => rates::before(db, &sale.currency, sale.tax_point)?,
        };
        self.euros = exchange.map(|exchange| exchange.to_euro_cents(self.amount, &self.currency));
        Ok(self)
    }

    fn add(&mut self, document: &IssuedDocument) {
        self.documents.push(document.number.clone());
        self.document_date = self.document_date.max(Some(document.date));
        self.documented += document.total;
        self.withheld += document.withheld;
    }

    /// The buyer and the provider may each round the withholding by a cent.
    fn differs_by_withholding(&self) -> bool {
        self.withheld.is_positive() && (self.gap() + self.withheld).abs() <= withholding::MAX_ROUNDING * 2
    }

    fn mark_documented(&mut self) {
        self.outcome = Outcome::Documented;
        self.euros = Some(self.documented);
    }

    /// What came through Stripe and its documents do not show.
    pub fn gap(&self) -> Cents {
        self.euros.unwrap_or(Cents::ZERO) - self.documented
    }

    /// Gives the entry this outcome if a person has explained the finding about it.
    pub(super) fn apply_explanation(
        &mut self,
        db: &Db,
        finding: Option<&findings::Finding>,
        outcome: Outcome,
    ) -> Result<()> {
        let Some(finding) = finding else { return Ok(()) };
        let Some(actor) = &finding.explained_by else { return Ok(()) };
        self.outcome = outcome;
        self.note = Some(note_with_author(findings::note(db, finding.id)?, actor));
        self.is_explained = true;
        Ok(())
    }
}

pub(super) fn note_with_author(note: Option<String>, actor: &str) -> String {
    note.map_or_else(|| actor.to_owned(), |note| format!("{note} ({actor})"))
}

/// What the person wrote in the sale's latest entry of one of these kinds, about the sale itself or about a refund.
fn decision_note(db: &Db, sale: SaleId, what: &[TimelineEvent], refund: Option<RefundId>) -> Result<Option<String>> {
    let mut entries = timeline::of_sale(db, sale)?.into_iter().rev();
    let entry = entries.find(|entry| what.contains(&entry.what) && entry.refund_id == refund);
    Ok(entry.and_then(|entry| Some(note_with_author(entry.detail, &entry.actor?))))
}

pub(super) fn payment(db: &Db, sale: &MonthSale, documents: &[IssuedDocument]) -> Result<Entry> {
    let entry = payment_with_documents(db, sale, documents)?;
    with_outcome(db, entry, sale, documents)
}

pub(super) fn payment_with_documents(db: &Db, sale: &MonthSale, documents: &[IssuedDocument]) -> Result<Entry> {
    let mut entry = Entry::new(&sale.stripe_id, sale.paid_on, sale.paid, &sale.currency).of_sale(db, Some(sale))?;
    for document in documents {
        if !document.stands() {
            entry.replaced.push(document.number.clone());
        } else if document.kind.is_invoice() {
            entry.add(document);
        }
    }
    Ok(entry)
}

pub(super) fn with_outcome(db: &Db, mut entry: Entry, sale: &MonthSale, documents: &[IssuedDocument]) -> Result<Entry> {
    entry.reason = sale.state.reason_codes().first().copied();
    if let Some(reason) = sale.state.skip_reason() {
        entry.outcome = Outcome::NoneNeeded;
        match reason {
            // The sale that took its payment counts the money.
            SkipReason::Superseded { .. } => {
                entry.amount = Cents::ZERO;
                entry.euros = Some(Cents::ZERO);
            }
            SkipReason::ExcludedByPerson => entry.note = decision_note(db, sale.id, &[TimelineEvent::Excluded], None)?,
            SkipReason::ZeroTotal | SkipReason::BeforeStartDate | SkipReason::ExcludedByRule => {}
            SkipReason::Voided | SkipReason::AwaitsPayment => {}
        }
        return Ok(entry);
    }
    if entry.documents.is_empty() {
        return Ok(entry);
    }
    if entry.gap().is_zero() || entry.euros.is_none() {
        entry.mark_documented();
        return Ok(entry);
    }
    if entry.differs_by_withholding() {
        entry.outcome = Outcome::Withheld;
        return Ok(entry);
    }
    let mut found = findings::of_sale(db, sale.id)?;
    found.retain(|finding| {
        matches!(finding.kind, FindingKind::DocumentCancelled | FindingKind::TotalDiffers | FindingKind::PaidAfterIssue)
    });
    found.sort_by_key(|finding| finding.explained_by.is_some());
    if found.is_empty() {
        let was_chosen = sale.paid != sale.total || documents.iter().any(|document| document.by_hand);
        entry.outcome = if was_chosen { Outcome::Accepted } else { Outcome::Differs };
        entry.note = decision_note(db, sale.id, &[TimelineEvent::Linked, TimelineEvent::Decided], None)?;
    }
    entry.apply_explanation(db, found.first(), Outcome::Accepted)?;
    Ok(entry)
}

fn reversal(db: &Db, company: &Company, stripe: &Reversal, sale: Option<&MonthSale>) -> Result<Entry> {
    Entry::new(&stripe.id, company.policy().day_of(stripe.created_at), stripe.amount, &stripe.currency)
        .of_sale(db, sale)
}

pub(super) fn refund(db: &Db, company: &Company, refund: &RefundRow) -> Result<Entry> {
    let sale = months::sale(db, refund.sale_id)?;
    let mut entry = reversal(db, company, &refund.stripe, sale.as_ref())?;
    let documents = documents_of(db, refund.sale_id)?;
    for note in documents.iter().filter(|note| note.refund_id == Some(refund.id) && note.stands()) {
        entry.add(note);
    }
    entry.reason = refund.credit.reason().map(Reason::code);
    if !refund.stripe.succeeded() {
        entry.outcome = Outcome::NotPaid;
        entry.euros = Some(Cents::ZERO);
        return Ok(entry);
    }
    // A credit note takes its share of the invoice, which in another currency can round the other way.
    let slack = if entry.currency == "eur" { Cents::ZERO } else { Cents(entry.documents.len() as i64) };
    match (&refund.credit, &sale) {
        (CreditState::Issued, _) if entry.gap().abs() <= slack || entry.euros.is_none() => entry.mark_documented(),
        (CreditState::Issued, _) if entry.differs_by_withholding() => entry.outcome = Outcome::Withheld,
        (CreditState::Issued, _) => entry.outcome = Outcome::Accepted,
        (CreditState::Dismissed, Some(sale)) => {
            entry.outcome = Outcome::NoneNeeded;
            entry.note = decision_note(db, sale.id, &[TimelineEvent::CreditDismissed], Some(refund.id))?;
        }
        (CreditState::NotDue, Some(sale)) if months::has_only_cancelled_invoices(db, sale)? => {
            entry.outcome = Outcome::NoneNeeded
        }
        _ => {
            let finding = findings::find(db, company.id, FindingKind::RefundOfSkippedSale, &entry.id)?;
            entry.apply_explanation(db, finding.as_ref(), Outcome::NoneNeeded)?;
        }
    }
    Ok(entry)
}

fn documents_of(db: &Db, sale: Option<SaleId>) -> Result<Vec<IssuedDocument>> {
    match sale {
        Some(sale) => months::documents_of_sale(db, sale),
        None => Ok(Vec::new()),
    }
}

pub(super) fn dispute(db: &Db, company: &Company, dispute: &Dispute) -> Result<Entry> {
    let sale = months::sale(db, dispute.sale_id)?;
    let mut entry = reversal(db, company, &dispute.stripe, sale.as_ref())?;
    for document in documents_of(db, dispute.sale_id)? {
        if document.kind.is_invoice() && document.stands() {
            entry.add(&document);
        }
    }
    entry.outcome = match dispute.stripe.status.as_str() {
        Reversal::DISPUTE_LOST => Outcome::DisputeLost,
        status if Reversal::DISPUTE_WON.contains(&status) => Outcome::DisputeWon,
        _ => Outcome::DisputeOpen,
    };
    let finding = findings::find(db, company.id, FindingKind::DisputeLost, &dispute.stripe.id)?;
    entry.apply_explanation(db, finding.as_ref(), Outcome::DisputeLost)?;
    Ok(entry)
}
