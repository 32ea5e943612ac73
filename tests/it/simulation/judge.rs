//! Holds what was sold and decided against what the providers hold. It never looks at the product's database.

use std::collections::{BTreeMap, HashMap, HashSet};

use faturista::sandbox::{HeldDocument, HeldState, HeldType};
use jiff::civil::Date;
use rust_decimal::Decimal;

use super::intentions::Intentions;

/// The error names the breach.
pub type Verdict = Result<(), &'static str>;

pub struct Judge {
    pub firms: Vec<Truth>,
    /// The first. It is kept instead of raised, since a job would swallow the panic.
    pub breach: Option<String>,
}

#[derive(Default)]
pub struct Truth {
    /// By the id of the invoice or the PaymentIntent.
    pub sold: BTreeMap<String, Sold>,
    /// The day on which each was first paid. A payment keeps its own when it is attached to an invoice later.
    pub earliest_dates: HashMap<String, Date>,
    pub refunds: BTreeMap<String, Refunded>,
    pub intentions: Intentions,
    /// The sales whose buyer a person corrected at some time.
    pub corrected: HashSet<String>,
    /// Issued or cancelled, by id.
    pub held: BTreeMap<String, HeldDocument>,
    /// For each invoice made by hand, the ids of all those that were made together for one sale.
    pub made_together: HashMap<String, Vec<String>>,
    /// The refund that each credit note made by hand is meant for, by the note's id.
    pub meant_for: HashMap<String, String>,
    /// The path and body of each request for a receipt.
    pub receipt_requests: Vec<String>,
    /// The sales for which a person chose to do without a receipt.
    pub without_receipt: HashSet<String>,
    drafts: HashMap<String, HeldDocument>,
    /// The invoice that stands for each payment.
    invoiced: HashMap<String, String>,
}

#[derive(Clone)]
pub struct Sold {
    /// The ids of its payments, and its own.
    pub covers: Vec<String>,
    /// In its own currency.
    pub total: i64,
    pub euro_cents: i64,
    /// Its NIF, when the buyer gave a valid one.
    pub tax_id: Option<&'static str>,
    pub is_from_plug_in: bool,
    /// For an invoice on terms, the day of its finalisation.
    pub first_paid_on: Date,
    /// How many entries `Truth::sold` had before it.
    pub position: usize,
    pub made_at: jiff::Timestamp,
    pub terms: Option<SoldOnTerms>,
}

#[derive(Clone)]
pub struct SoldOnTerms {
    pub due_date: Date,
    /// Each amount, by its payment's id.
    pub payments: BTreeMap<String, i64>,
    pub is_void: bool,
}

pub struct Refunded {
    pub payment: String,
    pub amount: i64,
    pub status: &'static str,
    /// A person accepted, at some time, to credit less than all of it.
    pub may_fall_short: bool,
}

/// Without the suffix of a replacement.
pub fn stripe_id(document: &HeldDocument) -> &str {
    document.reference.split('-').next().unwrap_or_default()
}

pub fn require(holds: bool, breach: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(breach) }
}

fn total(documents: &[&HeldDocument]) -> i64 {
    documents.iter().map(|document| document.total).sum()
}

fn gross_at(rate: Decimal, document: &HeldDocument) -> i64 {
    document.lines.iter().filter(|line| line.rate == rate).map(|line| line.gross).sum()
}

impl Judge {
    pub fn new(firms: usize) -> Self {
        Self { firms: (0..firms).map(|_| Truth::default()).collect(), breach: None }
    }

    pub fn report(&mut self, breach: String) {
        self.breach.get_or_insert(breach);
    }

    pub fn see(&mut self, firm: usize, changed: Vec<HeldDocument>, today: Date) {
        for document in changed {
            let has_come = require(document.date <= today, "a document dated after the true day");
            if let Err(breach) = has_come.and(self.firms[firm].see(&document)) {
                self.report(format!("{breach}: company {firm}, {document:?}"));
            }
        }
    }

    /// The product is about to ask for this document to be finalised. Whether the request arrives does not matter.
    pub fn see_finalising(&mut self, firm: usize, id: &str) {
        let truth = &self.firms[firm];
        let Some(draft) = truth.drafts.get(id) else { return };
        if let Err(breach) = truth.allow_finalising(draft) {
            self.report(format!("{breach}: company {firm}, {draft:?}"));
        }
    }
}

impl Truth {
    /// The product's standing invoice for any payment of this sale.
    pub fn invoice_for(&self, sale: &str) -> Option<&HeldDocument> {
        let id = self.sold[sale].covers.iter().find_map(|payment| self.invoiced.get(payment))?;
        Some(&self.held[id])
    }

    /// The standing receipts or credit notes of an invoice.
    pub fn children(&self, parent: &str, kind: HeldType) -> Vec<&HeldDocument> {
        let standing = self.held.values().filter(|held| held.kind == kind && held.state == HeldState::Final);
        standing.filter(|held| held.parent.as_deref() == Some(parent)).collect()
    }

    /// A refund's standing credit notes on this invoice and on those made together with it, whoever made them.
    pub fn notes_for(&self, refund: &str, invoice: &str) -> Vec<&HeldDocument> {
        let invoices = self.made_together.get(invoice).cloned().unwrap_or_else(|| vec![invoice.to_owned()]);
        let notes = invoices.iter().flat_map(|id| self.children(id, HeldType::NC));
        notes.filter(|note| self.refund_of(note) == refund).collect()
    }

    fn refund_of<'a>(&'a self, note: &'a HeldDocument) -> &'a str {
        self.meant_for.get(&note.id).map_or(stripe_id(note), String::as_str)
    }

    /// By how many euro cents these notes exceed the refund or, below zero, fall short of it. Rounding does not count.
    pub fn excess(&self, refund: &Refunded, notes: &[&HeldDocument]) -> i64 {
        let sold = &self.sold[&refund.payment];
        let gap = total(notes) - refund.amount * sold.euro_cents / sold.total;
        let rounding = if sold.euro_cents == sold.total { 0 } else { 2 * notes.len() as i64 };
        if gap.abs() <= rounding { 0 } else { gap }
    }

    fn allow_finalising(&self, draft: &HeldDocument) -> Verdict {
        self.intentions.rules().allow_finalising(draft, self.sold.get(stripe_id(draft)))?;
        if draft.kind == HeldType::NC {
            let is_approved = self.intentions.approved.contains(stripe_id(draft));
            return require(is_approved, "a credit note that nobody approved, or that was dismissed");
        }
        let sold = self.sold.get(stripe_id(draft)).ok_or("an invoice for nothing that this company sold")?;
        self.intentions.allow_invoice(draft, sold)
    }

    fn see(&mut self, document: &HeldDocument) -> Verdict {
        if document.state == HeldState::Draft {
            self.drafts.insert(document.id.clone(), document.clone());
            return Ok(());
        }
        self.drafts.remove(&document.id);
        if document.state == HeldState::Deleted {
            return Ok(());
        }
        let is_new = self.held.insert(document.id.clone(), document.clone()).is_none();
        if document.state == HeldState::Cancelled {
            self.invoiced.retain(|_, invoice| *invoice != document.id);
            return Ok(());
        }
        if !is_new || document.by_hand {
            return Ok(());
        }
        match document.kind {
            HeldType::FT | HeldType::FR => self.invoice(document),
            HeldType::RC => self.receipt(document),
            HeldType::NC => self.credit_note(document),
        }
    }

    fn invoice(&mut self, invoice: &HeldDocument) -> Verdict {
        let sold = self.sold.get(stripe_id(invoice)).ok_or("an invoice for nothing that this company sold")?;
        require(self.invoice_for(stripe_id(invoice)).is_none(), "two live invoices for one payment")?;
        require(invoice.total == sold.euro_cents, "an invoice with the wrong total")?;
        require(invoice.date >= self.earliest_dates[stripe_id(invoice)], "an invoice dated before its payment")?;
        // A corrected buyer is judged when the product asks for finalising.
        let was_corrected = sold.covers.iter().any(|id| self.corrected.contains(id));
        require(was_corrected || invoice.buyer.tax_id.as_deref() == sold.tax_id, "an invoice with the wrong NIF")?;
        self.invoiced.extend(sold.covers.iter().map(|payment| (payment.clone(), invoice.id.clone())));
        Ok(())
    }

    fn parent(&self, document: &HeldDocument) -> Result<&HeldDocument, &'static str> {
        document.parent.as_ref().and_then(|id| self.held.get(id)).ok_or("a document without its invoice")
    }

    fn receipt(&self, receipt: &HeldDocument) -> Verdict {
        let invoice = self.parent(receipt)?;
        let terms = self.sold.get(stripe_id(invoice)).and_then(|sold| sold.terms.as_ref());
        if let Some(&amount) = terms.and_then(|terms| terms.payments.get(&receipt.reference)) {
            let all = self.children(&invoice.id, HeldType::RC);
            let twins = all.iter().filter(|other| other.reference == receipt.reference);
            require(twins.count() == 1, "two receipts for one payment")?;
            require(total(&all) <= invoice.total, "receipts beyond the invoice")?;
            return require(
                invoice.kind == HeldType::FT && receipt.total == amount,
                "a receipt that is not its payment's",
            );
        }
        require(terms.is_none_or(|terms| !terms.payments.is_empty()), "a receipt for an unpaid invoice")?;
        require(self.children(&invoice.id, HeldType::RC).len() == 1, "two receipts for one invoice")?;
        require(invoice.kind == HeldType::FT && receipt.total == invoice.total, "a receipt with the wrong total")
    }

    fn credit_note(&self, note: &HeldDocument) -> Verdict {
        let refund = self.refunds.get(stripe_id(note)).ok_or("a credit note for no refund of this company")?;
        let invoice = self.parent(note)?;
        let is_its_own = invoice.by_hand || self.sold[stripe_id(invoice)].covers.contains(&refund.payment);
        require(is_its_own, "a credit note for another sale's invoice")?;

        let of_refund = self.notes_for(stripe_id(note), &invoice.id);
        let twins = of_refund.iter().filter(|other| other.parent == note.parent);
        require(twins.count() == 1, "two credit notes for one refund")?;
        require(self.excess(refund, &of_refund) <= 0, "credit notes for more than their refund")?;

        let of_invoice = self.children(&invoice.id, HeldType::NC);
        require(total(&of_invoice) <= invoice.total, "credits beyond the invoice")?;
        // A note made by hand is at 23%, whatever its invoice's rates.
        if of_invoice.iter().any(|other| other.by_hand) {
            return Ok(());
        }
        for line in &note.lines {
            let credited: i64 = of_invoice.iter().map(|other| gross_at(line.rate, other)).sum();
            // A provider rounds each document once, so its lines can show a cent more than they hold.
            let limit = gross_at(line.rate, invoice) + of_invoice.len() as i64;
            require(credited <= limit, "credits beyond the invoice at one rate")?;
        }
        Ok(())
    }
}
