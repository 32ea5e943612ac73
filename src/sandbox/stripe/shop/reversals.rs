//! What follows a payment: refunds, credit notes, disputes and payouts.

use serde_json::json;

use super::{Recorded, Sale, Shop};
use crate::sandbox::stripe::CreditSpec;
use crate::sandbox::stripe::account::{Account, as_int};

/// A `split` pairs an invoice line's index with the gross amount to credit.
impl Shop {
    pub fn refund(&self, sale: &Sale, amount: i64) -> Recorded {
        self.record(|account| account.refund(sale.last_payment(), amount, "succeeded"))
    }

    pub fn pending_refund(&self, sale: &Sale, amount: i64) -> Recorded {
        self.record(|account| account.refund(sale.last_payment(), amount, "pending"))
    }

    pub fn settle_refund(&self, id: &str) -> Recorded {
        self.change(id, |account| {
            account.update(id, json!({"status": "succeeded"}));
            account.record("refund.updated", id);
        })
    }

    pub fn fail_refund(&self, id: &str) -> Recorded {
        self.change(id, |account| account.fail_refund(id))
    }

    /// The id is the refund's.
    pub fn refund_with_credit_note(&self, invoice: &Sale, split: &[(usize, i64)]) -> Recorded {
        self.credit_and_refund(invoice, &[&line_credits(split)], 0)
    }

    /// A credit note for each list of parts, and one refund for them all and for `extra`. The id is the refund's.
    pub fn credit_and_refund(&self, invoice: &Sale, notes: &[&[CreditSpec]], extra: i64) -> Recorded {
        self.record(|account| {
            let notes: Vec<String> = notes.iter().map(|parts| account.credit_note(&invoice.id, parts)).collect();
            let total: i64 = notes.iter().map(|note| as_int(&account.get(note)["total"])).sum();
            let refund = account.refund(invoice.last_payment(), total + extra, "succeeded");
            for note in &notes {
                account.link_refund(note, &refund);
                account.record("credit_note.created", note);
            }
            refund
        })
    }

    /// A credit note with no refund. On an open invoice it lowers what is due.
    pub fn credit_note(&self, invoice: &Sale, split: &[(usize, i64)]) -> Recorded {
        self.record(|account| {
            let note = account.credit_note(&invoice.id, &line_credits(split));
            account.record("credit_note.created", &note);
            note
        })
    }

    /// Returns money that a customer transferred, and that paid for nothing.
    pub fn refund_cash_balance(&self, amount: i64) -> Recorded {
        self.record(|account| account.refund_cash_balance(amount))
    }

    /// Disputes the whole of the sale's last payment.
    pub fn dispute(&self, sale: &Sale) -> Recorded {
        self.record(|account| account.dispute(sale.last_payment(), as_int(&account.get(sale.last_payment())["amount"])))
    }

    pub fn win_dispute(&self, id: &str) -> Recorded {
        self.change(id, |account| account.close_dispute(id, true))
    }

    pub fn lose_dispute(&self, id: &str) -> Recorded {
        self.change(id, |account| account.close_dispute(id, false))
    }

    /// Pays out every transaction since the last payout.
    pub fn payout(&self) -> Recorded {
        self.record(Account::pay_out)
    }
}

fn line_credits(split: &[(usize, i64)]) -> Vec<CreditSpec> {
    split.iter().map(|&(at, gross)| CreditSpec::Line(at, gross)).collect()
}
