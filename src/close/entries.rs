//! Every payment, refund and dispute of a month, each with its documents or its reason.

use std::collections::HashMap;

use anyhow::Result;
use jiff::civil::Date;
use serde::Serialize;

use super::month_status::{Cause, Difference};
use crate::app::Company;
use crate::fiscal::lifecycle::CreditState;
use crate::fiscal::movement::Category;
use crate::fiscal::{Cents, DocumentKind, ReasonCode, Reversal, VatBand};
use crate::fiscal::{Reason, SkipReason};
use crate::store::RefundId;
use crate::store::billing::rates;
use crate::store::billing::refunds::RefundRow;
use crate::store::billing::timeline::{self, TimelineEvent};
use crate::store::closing::clearing;
use crate::store::closing::closings::Figures;
use crate::store::closing::months::{self, Issued, MonthSale, Scope};
use crate::store::review::findings::{self, FindingKind};
use crate::store::{Db, SaleId};

/// Each has the message `close-outcome-{name}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::Display, strum::EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Documented,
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
    /// The documents that were cancelled or replaced on the way, with the credit notes that voided them.
    pub replaced: Vec<String>,
}

#[derive(Default)]
pub(super) struct Book {
    pub payments: Vec<Entry>,
    pub refunds: Vec<Entry>,
    pub disputes: Vec<Entry>,
    pub credited: Cents,
}

impl Entry {
    fn new(id: &str, day: Date, amount: Cents, currency: &str) -> Self {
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
            replaced: Vec::new(),
        }
    }

    fn of_sale(mut self, db: &Db, sale: Option<&MonthSale>) -> Result<Self> {
        self.sale_id = sale.map(|sale| sale.id);
        if let Some(sale) = sale.filter(|_| self.euros.is_none()) {
            let stored = sale.exchange.clone().map(|exchange| Ok(Some(exchange)));
            let exchange = stored.unwrap_or_else(|| rates::before(db, &sale.currency, sale.tax_point))?;
            self.euros = exchange.map(|exchange| exchange.to_euro_cents(self.amount, &self.currency));
        }
        Ok(self)
    }

    fn add(&mut self, document: &Issued) {
        self.documents.push(document.number.clone());
        self.document_date = self.document_date.max(Some(document.date));
        self.documented += document.total;
    }

    fn mark_documented(&mut self) {
        self.outcome = Outcome::Documented;
        self.euros = Some(self.documented);
    }

    /// What came through Stripe and its documents do not show.
    pub fn gap(&self) -> Cents {
        self.euros.unwrap_or(Cents::ZERO) - self.documented
    }

    /// Where a finding speaks for the entry, its explanation settles it.
    fn explained_by(&mut self, db: &Db, finding: Option<&findings::Finding>, outcome: Outcome) -> Result<()> {
        if let Some((finding, Some(actor))) = finding.map(|finding| (finding, &finding.explained_by)) {
            (self.outcome, self.note) = (outcome, Some(signed(findings::note(db, finding.id)?, actor)));
            self.is_explained = true;
        }
        Ok(())
    }
}

pub(super) fn signed(note: Option<String>, actor: &str) -> String {
    note.map_or_else(|| actor.to_owned(), |note| format!("{note} ({actor})"))
}

/// What the person wrote in the sale's latest entry of one of these kinds, about the sale itself or about a refund.
fn decision(db: &Db, sale: SaleId, what: &[TimelineEvent], refund: Option<RefundId>) -> Result<Option<String>> {
    let mut entries = timeline::of_sale(db, sale)?.into_iter().rev();
    let entry = entries.find(|entry| what.contains(&entry.what) && entry.refund_id == refund);
    Ok(entry.and_then(|entry| Some(signed(entry.detail, &entry.actor?))))
}

fn payment(db: &Db, sale: &MonthSale, documents: &[Issued]) -> Result<Entry> {
    let mut entry = Entry::new(&sale.stripe_id, sale.paid_on, sale.paid, &sale.currency).of_sale(db, Some(sale))?;
    for document in documents {
        if !document.stands() {
            entry.replaced.push(document.number.clone());
        } else if document.kind.is_invoice() {
            entry.add(document);
        }
    }
    entry.reason = sale.state.reason_codes().first().copied();
    if let Some(reason) = sale.state.skip_reason() {
        entry.outcome = Outcome::NoneNeeded;
        match reason {
            // The sale that took its payment counts the money.
            SkipReason::Superseded { .. } => {
                entry.amount = Cents::ZERO;
                entry.euros = Some(Cents::ZERO);
            }
            SkipReason::ExcludedByPerson => entry.note = decision(db, sale.id, &[TimelineEvent::Excluded], None)?,
            SkipReason::ZeroTotal | SkipReason::BeforeStartDate | SkipReason::ExcludedByRule => {}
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
    let mut found = findings::of_sale(db, sale.id)?;
    found.retain(|finding| {
        matches!(finding.kind, FindingKind::DocumentCancelled | FindingKind::TotalDiffers | FindingKind::PaidAfterIssue)
    });
    found.sort_by_key(|finding| finding.explained_by.is_some());
    if found.is_empty() {
        let was_chosen = sale.paid != sale.total || documents.iter().any(|document| document.by_hand);
        entry.outcome = if was_chosen { Outcome::Accepted } else { Outcome::Differs };
        entry.note = decision(db, sale.id, &[TimelineEvent::Linked, TimelineEvent::Decided], None)?;
    }
    entry.explained_by(db, found.first(), Outcome::Accepted)?;
    Ok(entry)
}

fn reversal(db: &Db, company: &Company, stripe: &Reversal, sale: Option<&MonthSale>) -> Result<Entry> {
    Entry::new(&stripe.id, company.policy().day_of(stripe.created_at), stripe.amount, &stripe.currency)
        .of_sale(db, sale)
}

fn refund(db: &Db, company: &Company, refund: &RefundRow) -> Result<Entry> {
    let sale = refund.sale_id.map(|id| months::sale(db, id)).transpose()?.flatten();
    let mut entry = reversal(db, company, &refund.stripe, sale.as_ref())?;
    let documents = refund.sale_id.map(|id| months::documents_of_sale(db, id)).transpose()?.unwrap_or_default();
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
        (CreditState::Issued, _) => entry.outcome = Outcome::Accepted,
        (CreditState::Dismissed, Some(sale)) => {
            entry.outcome = Outcome::NoneNeeded;
            entry.note = decision(db, sale.id, &[TimelineEvent::CreditDismissed], Some(refund.id))?;
        }
        (CreditState::NotDue, Some(sale)) if months::has_only_cancelled_invoices(db, sale)? => {
            entry.outcome = Outcome::NoneNeeded
        }
        _ => {
            let finding = findings::find(db, company.id, FindingKind::RefundOfSkippedSale, &entry.id)?;
            entry.explained_by(db, finding.as_ref(), Outcome::NoneNeeded)?;
        }
    }
    Ok(entry)
}

fn dispute(db: &Db, company: &Company, stripe: &Reversal, sale: Option<SaleId>) -> Result<Entry> {
    let mut entry = reversal(db, company, stripe, sale.map(|id| months::sale(db, id)).transpose()?.flatten().as_ref())?;
    let documents = sale.map(|id| months::documents_of_sale(db, id)).transpose()?.unwrap_or_default();
    documents.iter().filter(|it| it.kind.is_invoice() && it.stands()).for_each(|invoice| entry.add(invoice));
    entry.outcome = match &*stripe.status {
        "lost" => Outcome::DisputeLost,
        "won" | "warning_closed" | "prevented" => Outcome::DisputeWon,
        _ => Outcome::DisputeOpen,
    };
    let finding = findings::find(db, company.id, FindingKind::DisputeLost, &stripe.id)?;
    entry.explained_by(db, finding.as_ref(), Outcome::DisputeLost).map(|()| entry)
}

impl Book {
    pub fn read(db: &Db, company: &Company, scope: &Scope) -> Result<Self> {
        let (mut book, mut by_sale) = (Self::default(), HashMap::<SaleId, Vec<Issued>>::new());
        for document in months::documents_of_payments(db, scope)? {
            book.credited +=
                if document.kind == DocumentKind::NC && document.stands() { document.total } else { Cents::ZERO };
            by_sale.entry(document.sale_id).or_default().push(document);
        }
        for sale in months::sales(db, scope)? {
            book.payments.push(payment(db, &sale, by_sale.get(&sale.id).map_or(&[], Vec::as_slice))?);
        }
        book.refunds = months::refunds(db, scope)?.iter().map(|it| refund(db, company, it)).collect::<Result<_>>()?;
        for (stripe, sale) in months::disputes(db, scope)? {
            book.disputes.push(dispute(db, company, &stripe, sale)?);
        }
        for line in clearing::unmatched(db, scope)? {
            let mut entry = Entry::new(&line.id, company.policy().day_of(line.at), line.amount.abs(), &line.currency);
            let finding = findings::find(db, company.id, FindingKind::ChargeWithoutSale, &line.id)?;
            entry.explained_by(db, finding.as_ref(), Outcome::NoneNeeded)?;
            if line.category == Category::Charge { &mut book.payments } else { &mut book.refunds }.push(entry);
        }
        Ok(book)
    }

    pub fn figures(&self, vat: Vec<VatBand>) -> Figures {
        let euros = |entries: &[Entry]| entries.iter().filter_map(|entry| entry.euros).sum();
        let documented = |entries: &[Entry]| entries.iter().map(|entry| entry.documented).sum();
        Figures {
            stripe_total: euros(&self.payments),
            documented_total: documented(&self.payments),
            refunded_total: euros(&self.refunds),
            refunds_credited_total: documented(&self.refunds),
            vat,
        }
    }

    /// The arithmetic's own check, which trusts no finding to have been opened.
    pub fn gaps(&self) -> impl Iterator<Item = Difference> {
        self.payments.iter().filter(|entry| entry.outcome == Outcome::Differs).map(|entry| {
            Difference::new("total_differs", &entry.id, Cause::Other("gap")).about(
                entry.sale_id,
                entry.day,
                entry.gap(),
                "eur",
            )
        })
    }
}
