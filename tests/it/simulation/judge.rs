//! Holds what was really sold against what the providers hold. It never looks at the product's database.

use std::collections::{BTreeMap, HashMap, HashSet};

use faturista::sandbox::{HeldDocument, HeldState, HeldType};

pub struct Judge {
    pub firms: Vec<Truth>,
    /// Kept instead of raised, since a job would swallow the panic.
    pub breach: Option<String>,
}

#[derive(Default)]
pub struct Truth {
    /// By the id of the invoice or the PaymentIntent.
    pub sold: BTreeMap<String, Sold>,
    pub refunds: BTreeMap<String, Refunded>,
    /// The refunds whose credit note a person approved at some time.
    pub approved: HashSet<String>,
    /// Issued or cancelled, by id.
    pub held: BTreeMap<String, HeldDocument>,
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
}

pub struct Refunded {
    pub payment: String,
    pub amount: i64,
    pub status: &'static str,
}

/// Without the suffix of a replacement.
pub fn stripe_id(document: &HeldDocument) -> &str {
    document.reference.split('-').next().unwrap_or_default()
}

fn require(holds: bool, breach: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(breach.to_owned()) }
}

impl Judge {
    pub fn new(firms: usize) -> Self {
        Self { firms: (0..firms).map(|_| Truth::default()).collect(), breach: None }
    }

    pub fn see(&mut self, firm: usize, changed: Vec<HeldDocument>) {
        let truth = &mut self.firms[firm];
        for document in changed.into_iter().filter(|document| document.number.is_some()) {
            let is_new = truth.held.insert(document.id.clone(), document.clone()).is_none();
            if document.state == HeldState::Cancelled {
                truth.invoiced.retain(|_, invoice| *invoice != document.id);
            } else if is_new && !document.by_hand {
                let verdict = match document.kind {
                    HeldType::FT | HeldType::FR => truth.invoice(&document),
                    HeldType::RC => truth.receipt(&document),
                    HeldType::NC => truth.credit_note(&document),
                };
                let breach = verdict.err().map(|breach| format!("{breach}: company {firm}, {document:?}"));
                self.breach = self.breach.take().or(breach);
            }
        }
    }
}

impl Truth {
    /// The product's standing invoice for any payment of this sale.
    pub fn invoice_for(&self, sale: &str) -> Option<&HeldDocument> {
        self.sold[sale].covers.iter().find_map(|payment| self.invoiced.get(payment)).map(|id| &self.held[id])
    }

    pub fn children(&self, parent: &str, kind: HeldType) -> Vec<&HeldDocument> {
        let is_child = |it: &&HeldDocument| it.parent.as_deref() == Some(parent) && it.kind == kind;
        self.held.values().filter(is_child).filter(|it| it.state == HeldState::Final).collect()
    }

    fn invoice(&mut self, invoice: &HeldDocument) -> Result<(), String> {
        let sold = self.sold.get(stripe_id(invoice)).ok_or("an invoice for nothing that this company sold")?;
        require(self.invoice_for(stripe_id(invoice)).is_none(), "two live invoices for one payment")?;
        require(invoice.total == sold.euro_cents, "an invoice with the wrong total")?;
        require(invoice.buyer.tax_id.as_deref() == sold.tax_id, "an invoice with the wrong NIF")?;
        self.invoiced.extend(sold.covers.iter().map(|payment| (payment.clone(), invoice.id.clone())));
        Ok(())
    }

    fn parent(&self, document: &HeldDocument) -> Result<&HeldDocument, String> {
        Ok(document.parent.as_ref().and_then(|id| self.held.get(id)).ok_or("a document without its invoice")?)
    }

    fn receipt(&self, receipt: &HeldDocument) -> Result<(), String> {
        let invoice = self.parent(receipt)?;
        require(self.children(&invoice.id, HeldType::RC).len() == 1, "two receipts for one invoice")?;
        require(invoice.kind == HeldType::FT && receipt.total == invoice.total, "a receipt with the wrong total")
    }

    fn credit_note(&self, note: &HeldDocument) -> Result<(), String> {
        let refund = self.refunds.get(stripe_id(note)).ok_or("a credit note for no refund of this company")?;
        require(self.approved.contains(stripe_id(note)), "a credit note that nobody approved")?;
        let (invoice, sold) = (self.parent(note)?, &self.sold[&refund.payment]);
        let is_its_own = invoice.by_hand || self.sold[stripe_id(invoice)].covers.contains(&refund.payment);
        require(is_its_own, "a credit note for another sale's invoice")?;
        let notes = self.children(&invoice.id, HeldType::NC);
        let twins = notes.iter().filter(|other| stripe_id(other) == stripe_id(note));
        require(twins.count() == 1, "two credit notes for one refund")?;

        let is_foreign = sold.euro_cents != sold.total;
        let gap = note.total - refund.amount * sold.euro_cents / sold.total;
        // Money that came back from a failed refund can be refunded again, beyond what is left to credit.
        let is_capped = self.refunds.values().any(|it| it.payment == refund.payment && it.status == "failed");
        require(
            gap.abs() <= 2 * i64::from(is_foreign) || (is_capped && gap < 0),
            "a credit note with the wrong total",
        )?;
        require(notes.iter().map(|it| it.total).sum::<i64>() <= invoice.total, "credits beyond the invoice")?;
        for rate in note.lines.iter().map(|line| line.rate) {
            let at_rate = |it: &HeldDocument| it.lines.iter().filter(|line| line.rate == rate).map(|it| it.gross).sum();
            let (credited, invoiced): (i64, i64) =
                (notes.iter().map(|it| -> i64 { at_rate(it) }).sum(), at_rate(invoice));
            // A provider rounds each document once, so its lines can show a cent more than they hold.
            require(credited <= invoiced + notes.len() as i64, "credits beyond the invoice at one rate")?;
        }
        Ok(())
    }
}
