//! Every payment, refund and dispute of a month, each with its documents or its reason.

use std::collections::HashMap;

use anyhow::Result;
use jiff::civil::Date;
use serde::Serialize;

use super::month_status::{Cause, Difference};
use crate::app::Company;
use crate::fiscal::movement::Category;
use crate::fiscal::{Cents, DocumentKind, ReasonCode, Reversal, VatBand};
use crate::store::billing::rates;
use crate::store::billing::refunds::{Credit, RefundRow};
use crate::store::billing::sales::SaleState;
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

fn stands(document: &Issued) -> bool {
    !document.cancelled && !document.replaced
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
            let exchange = stored.unwrap_or_else(|| rates::before(db, &sale.currency, sale.paid_on))?;
            self.euros = exchange.map(|exchange| exchange.to_euro_cents(self.amount, &self.currency));
        }
        Ok(self)
    }

    fn add(&mut self, document: &Issued) {
        self.documents.push(document.number.clone());
        self.document_date = self.document_date.max(Some(document.date));
        self.documented += document.total;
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

/// What was written at the latest such step of a sale, about `id` if the step names one.
fn decision(db: &Db, sale: SaleId, what: &[TimelineEvent], id: &str) -> Result<Option<String>> {
    let mut steps = timeline::of_sale(db, sale)?.into_iter().rev();
    let step = steps.find(|step| what.contains(&step.what) && step.args.get("id").is_none_or(|named| named == id));
    Ok(step.and_then(|step| Some(signed(step.detail, &step.actor?))))
}

fn payment(db: &Db, sale: &MonthSale, documents: &[Issued]) -> Result<Entry> {
    let mut entry = Entry::new(&sale.stripe_id, sale.paid_on, sale.paid, &sale.currency).of_sale(db, Some(sale))?;
    for document in documents {
        match (document.kind.is_invoice(), stands(document)) {
            (true, true) => entry.add(document),
            (false, true) => {}
            (_, false) => entry.replaced.push(document.number.clone()),
        }
    }
    entry.reason = sale.reasons.first().map(|reason| reason.code);
    if sale.state == SaleState::Skipped {
        entry.outcome = Outcome::NoneNeeded;
        if entry.reason == Some(ReasonCode::Superseded) {
            (entry.amount, entry.euros) = (Cents::ZERO, Some(Cents::ZERO));
        } else if sale.reasons.iter().any(|reason| reason.arg("by") == Some("person")) {
            entry.note = decision(db, sale.id, &[TimelineEvent::Excluded], "")?;
        }
    } else if !entry.documents.is_empty() && (entry.gap().is_zero() || entry.euros.is_none()) {
        (entry.outcome, entry.euros) = (Outcome::Documented, Some(entry.documented));
    } else if sale.state == SaleState::Issued || !entry.documents.is_empty() {
        use FindingKind::{DocumentCancelled, PaidAfterIssue, TotalDiffers};
        let mut found = findings::of_sale(db, sale.id)?;
        found.retain(|finding| matches!(finding.kind, DocumentCancelled | TotalDiffers | PaidAfterIssue));
        found.sort_by_key(|finding| finding.explained_by.is_some());
        let was_chosen = sale.paid != sale.total || documents.iter().any(|document| document.by_hand);
        if found.is_empty() {
            entry.outcome = if was_chosen { Outcome::Accepted } else { Outcome::Differs };
            entry.note = decision(db, sale.id, &[TimelineEvent::Linked, TimelineEvent::Decided], "")?;
        }
        let outcome = if entry.documents.is_empty() { Outcome::NoneNeeded } else { Outcome::Accepted };
        entry.explained_by(db, found.first(), outcome)?;
    }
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
    documents.iter().filter(|note| note.refund_id == Some(refund.id) && stands(note)).for_each(|note| entry.add(note));
    entry.reason = refund.reasons.first().map(|reason| reason.code);
    match (refund.credit, &sale) {
        _ if !refund.stripe.succeeded() => (entry.outcome, entry.euros) = (Outcome::NotPaid, Some(Cents::ZERO)),
        // A credit note takes its share of the invoice, which in another currency can round the other way.
        (Credit::Issued, _)
            if entry.gap().abs() <= Cents(i64::from(entry.currency != "eur")) || entry.euros.is_none() =>
        {
            (entry.outcome, entry.euros) = (Outcome::Documented, Some(entry.documented));
        }
        (Credit::Issued, _) => entry.outcome = Outcome::Accepted,
        (Credit::Dismissed, Some(sale)) => {
            entry.outcome = Outcome::NoneNeeded;
            entry.note = decision(db, sale.id, &[TimelineEvent::CreditDismissed], &entry.id)?;
        }
        (Credit::None, Some(sale)) if sale.state == SaleState::Issued => entry.outcome = Outcome::NoneNeeded,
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
    documents.iter().filter(|it| it.kind.is_invoice() && stands(it)).for_each(|invoice| entry.add(invoice));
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
                if document.kind == DocumentKind::NC && stands(&document) { document.total } else { Cents::ZERO };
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
