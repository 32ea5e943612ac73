//! What a movement is worth in euros, at Stripe and on its documents.

use anyhow::Result;
use jiff::Timestamp;

use crate::app::Company;
use crate::fiscal::books::postings::{self, Cover, Valued};
use crate::fiscal::movement::Category;
use crate::fiscal::receipts::{self, Invoiced};
use crate::fiscal::{Cents, money};
use crate::store::Db;
use crate::store::billing::{rates, terms};
use crate::store::closing::ledger::{self, LedgerMovement, LedgerSale};

pub(super) struct Valuer<'a> {
    pub db: &'a Db<'a>,
    pub company: &'a Company,
}

/// The payments that share one receipt, with what they come to on the invoice.
struct Receipt {
    payments: Vec<String>,
    whole: Cover,
}

impl Valuer<'_> {
    /// With its cover, whatever the date of its documents. `None` in a currency that has no rate for its day.
    pub fn value(&self, movement: &LedgerMovement) -> Result<Option<Valued>> {
        let to_euros = |amount| self.to_euros(amount, &movement.currency, movement.at);
        let parts = (to_euros(movement.amount)?, to_euros(movement.fee)?, to_euros(movement.other_fees)?);
        let (Some(amount), Some(fee), Some(other_fees)) = parts else { return Ok(None) };
        let cover = match movement.category {
            Category::Charge | Category::FailedCharge | Category::Released => self.payment_cover(movement, amount)?,
            Category::Refund => refund_cover(movement, amount),
            Category::Dispute => self.dispute_cover(movement)?,
            Category::Fee | Category::Payout | Category::Other => None,
        };
        Ok(Some(Valued { category: movement.category, amount, own_fee: fee - other_fees, other_fees, cover }))
    }

    /// At the ECB's latest rate before the day, as invoices are.
    fn to_euros(&self, amount: Cents, currency: &str, at: Timestamp) -> Result<Option<Cents>> {
        if currency == "eur" {
            return Ok(Some(amount));
        }
        let exchange = rates::before(self.db, currency, self.company.policy().day_of(at))?;
        Ok(exchange.map(|exchange| exchange.to_euro_cents(amount, currency)))
    }

    fn payment_cover(&self, movement: &LedgerMovement, euros: Cents) -> Result<Option<Cover>> {
        let (Some(sale), Some(documents)) = (&movement.sale, &movement.documents) else { return Ok(None) };
        let unreceipted = Cover { worth: euros, receipt: Cents::ZERO };
        let Some(Receipt { payments, whole }) = self.receipt(movement, sale, documents.invoiced)? else {
            return Ok(Some(unreceipted));
        };
        let mut group = Vec::new();
        let mut is_whole = true;
        for payment in &payments {
            let mut siblings = ledger::of_payment(self.db, self.company.id, payment)?;
            siblings.retain(|sibling| sibling.category.is_of_payment());
            is_whole &= !siblings.is_empty();
            group.append(&mut siblings);
        }
        let amounts: Vec<Cents> = group.iter().map(|sibling| sibling.amount).collect();
        let position = group.iter().position(|sibling| sibling.stripe_id == movement.stripe_id);
        let Some(index) = position.filter(|_| amounts.iter().sum::<Cents>().is_positive()) else {
            return Ok(Some(unreceipted));
        };
        // A payment from before the start date has no movement, and must not pass for an exchange loss.
        let has_rate = is_whole && is_converted(movement, sale) && whole.worth.is_positive();
        Ok(Some(Cover {
            worth: if has_rate { postings::part_of(whole.worth, &amounts, index) } else { euros },
            receipt: postings::part_of(whole.receipt, &amounts, index),
        }))
    }

    /// A sale on terms has a receipt for each payment, and any other has one for all.
    fn receipt(&self, movement: &LedgerMovement, sale: &LedgerSale, invoiced: Invoiced) -> Result<Option<Receipt>> {
        let at_invoices_rate = |paid| money::share(invoiced.payable, paid, invoiced.amount);
        if !sale.is_on_terms {
            let whole = Cover { worth: at_invoices_rate(sale.paid), receipt: invoiced.payable };
            return Ok(Some(Receipt { payments: sale.payments.clone(), whole }));
        }
        let mut paid = Cents::ZERO;
        for payment in terms::payments(self.db, sale.id)? {
            let before = paid;
            paid += payment.amount;
            if movement.payment.as_ref() == Some(&payment.stripe_id) {
                let whole = Cover {
                    worth: at_invoices_rate(paid) - at_invoices_rate(before),
                    receipt: receipts::total(invoiced, paid) - receipts::total(invoiced, before),
                };
                return Ok(Some(Receipt { payments: vec![payment.stripe_id], whole }));
            }
        }
        Ok(None)
    }

    /// Money in another currency comes back at another rate than it left at.
    fn dispute_cover(&self, movement: &LedgerMovement) -> Result<Option<Cover>> {
        let is_foreign =
            movement.currency != "eur" || movement.sale.as_ref().is_some_and(|sale| sale.currency != "eur");
        let (Some(payment), Some(dispute)) = (&movement.payment, &movement.source) else { return Ok(None) };
        if !is_foreign || !movement.amount.is_positive() {
            return Ok(None);
        }
        let withdrawn = self.withdrawn(payment, dispute, Some(&movement.stripe_id))?;
        Ok(withdrawn.is_positive().then_some(Cover { worth: withdrawn, receipt: Cents::ZERO }))
    }

    /// What the dispute's movements have taken from the balance, apart from the one named in `except`.
    pub fn withdrawn(&self, payment: &str, dispute: &str, except: Option<&str>) -> Result<Cents> {
        let mut withdrawn = Cents::ZERO;
        for sibling in ledger::of_payment(self.db, self.company.id, payment)? {
            if sibling.source.as_deref() == Some(dispute) && Some(sibling.stripe_id.as_str()) != except {
                withdrawn -= self.to_euros(sibling.amount, &sibling.currency, sibling.at)?.unwrap_or_default();
            }
        }
        Ok(withdrawn)
    }
}

fn refund_cover(movement: &LedgerMovement, euros: Cents) -> Option<Cover> {
    let sale = movement.sale.as_ref()?;
    let notes = movement.documents.as_ref()?.invoiced;
    let at_notes_rate = money::share(notes.payable, sale.refunded?, notes.amount);
    let has_rate = is_converted(movement, sale) && at_notes_rate.is_positive();
    let worth = if has_rate { at_notes_rate * euros.0.signum() } else { euros };
    Some(Cover { worth, receipt: Cents::ZERO })
}

/// In euros throughout, a gap to the documents is the customer's and no exchange difference.
fn is_converted(movement: &LedgerMovement, sale: &LedgerSale) -> bool {
    movement.currency != "eur" || sale.currency != "eur"
}
