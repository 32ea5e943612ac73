//! Pairs Stripe's payments with documents that somebody else issued, one document to one payment, and says why.
//!
//! A document that quotes a payment is its own. The rest are paired in rounds, from the best evidence to the worst.
//! Buyers and quotes are compared as fingerprints, so the caller need keep no personal data.

mod credits;
mod day_index;
mod identity;
pub mod lookalike;
mod pairing;
mod quotes;
mod verdict;

use jiff::civil::Date;
use serde::Serialize;
use strum::{Display, EnumIter, EnumString, IntoStaticStr};

use self::credits::Credits;
pub use self::identity::{Fingerprint, Hasher, Identity};
use self::pairing::Pairing;
pub use self::quotes::Quotes;
use super::money::{self, Exchange};
use super::{Cents, Document, DocumentKind, DocumentState, Policy, Sale};

/// How long after its payment a document that does not quote it is still taken for its own: by the month's end.
pub const MAX_DAYS_LATE: i32 = 35;
pub const MAX_DAYS_EARLY: i32 = 3;
/// Five working days, as the law allows.
const PROMPT_DAYS: i32 = 7;
/// Programs round VAT by the line or by the document.
const VAT_ROUNDING: Cents = Cents(5);
/// How far another source's exchange rate may be from the ECB's.
const EXCHANGE_PERCENT: i64 = 3;

/// A sale, as much of it as matching needs. Amounts are euro cents.
#[derive(Clone, Debug, Default)]
pub struct Paid {
    pub day: Date,
    /// When an invoice on terms was sent, which is when many sellers issue.
    pub billed_on: Option<Date>,
    /// Zero for another currency that has no rate.
    pub total: Cents,
    /// `None` where Stripe has no tax data.
    pub tax: Option<Cents>,
    pub refunded: Cents,
    pub is_converted: bool,
    /// Its Stripe ids and its invoice's number.
    pub ids: Vec<Fingerprint>,
    pub buyer: Identity,
}

/// An invoice of any type or a credit note, final or cancelled. Amounts are euro cents.
#[derive(Clone, Debug, Default)]
pub struct Issued {
    pub number: String,
    pub is_credit_note: bool,
    pub is_cancelled: bool,
    pub day: Date,
    pub total: Cents,
    pub tax: Cents,
    pub withheld: Cents,
    /// The number of the invoice that a credit note corrects, where it is known.
    pub corrects: Option<String>,
    pub quotes: Quotes,
    pub buyer: Identity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Display, EnumIter, EnumString, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Verdict {
    Matched,
    Probable,
    Missing,
    Duplicated,
    Differs,
}

/// Why a payment has its verdict. Each has the message `past-clue-{clue}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Clue {
    // What paired it.
    Quoted,
    /// The document quotes other payments too.
    SharedDocument,
    SameTaxId,
    SameName,
    SimilarName,
    /// The same buyer, for an amount that is only near, or months later.
    SameBuyer,
    /// One side or the other names no buyer.
    AmountOnly,
    OtherName,

    // What speaks against the pair, or explains it.
    OtherTotal,
    OtherVat,
    OtherTaxId,
    FarApart,
    /// The document would suit another payment too.
    Rivals,
    NamesAnotherPayment,
    SecondDocument,
    /// Its documents add up to it.
    Split,
    /// A credit note may be for this document, and does not say.
    CreditUnsure,
    /// The document is credited in full, and another may have been made in its place.
    MaybeReplaced,

    // About a payment that has no document.
    Cancelled,
    Credited,
    /// A document that went to a like payment may be this one's.
    Contested,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub verdict: Verdict,
    /// Positions in the list of documents.
    pub documents: Vec<usize>,
    pub why: Vec<Clue>,
    /// The VAT that was not invoiced or, when negative, was invoiced in excess. `None` when Stripe does not tell.
    pub vat_at_stake: Option<Cents>,
    /// What was refunded and has no credit note, and the VAT in that.
    pub uncredited: Cents,
    pub uncredited_vat: Cents,
}

pub struct Matching {
    /// One for each payment, in their order.
    pub outcomes: Vec<Outcome>,
    /// The positions of the standing invoices that no payment explains.
    pub without_payment: Vec<usize>,
}

pub fn match_up(payments: &[Paid], documents: &[Issued]) -> Matching {
    let credits = Credits::of(documents);
    let pairing = Pairing::of(payments, documents, &credits);
    Matching { outcomes: verdict::outcomes(&pairing), without_payment: pairing.free_standing().collect() }
}

impl Paid {
    /// `exchange` is for a sale in another currency. `refunded` is in the sale's own.
    pub fn of(sale: &Sale, refunded: Cents, exchange: Option<&Exchange>, policy: &Policy, hash: Hasher) -> Self {
        let is_converted = sale.currency != "eur";
        let euros = |amount| match exchange {
            Some(exchange) => exchange.to_euro_cents(amount, &sale.currency),
            None if is_converted => Cents::ZERO,
            None => amount,
        };
        let payments = sale.payments.iter().map(|payment| &payment.id);
        let ids = payments.chain([&sale.id]).chain(&sale.other_ids);
        let has_tax_data = sale.lines.iter().any(|line| !line.taxes.is_empty());
        let tax_id = sale.buyer.tax_id.as_ref().map(|given| given.text.as_str());
        Self {
            day: policy.day_of(sale.settled_at()),
            billed_on: sale.terms.as_ref().map(|terms| policy.day_of(terms.finalised_at)),
            total: euros(sale.total),
            tax: (has_tax_data && !euros(sale.total).is_zero()).then(|| euros(sale.tax)),
            refunded: euros(refunded),
            is_converted,
            ids: ids.map(|id| Quotes::fingerprint(id, hash)).collect(),
            buyer: Identity::new(tax_id, sale.buyer.name.as_deref(), hash),
        }
    }

    fn days(&self) -> impl Iterator<Item = i32> + use<> {
        [Some(self.day), self.billed_on].into_iter().flatten().map(day_number)
    }

    fn is_refunded_in_full(&self) -> bool {
        self.refunded.is_positive() && self.refunded >= self.total
    }

    /// What two amounts about this payment may differ by, and still be the same.
    fn slack(&self) -> Cents {
        if self.is_converted { self.total * EXCHANGE_PERCENT / 100 } else { Cents::ZERO }
    }

    fn comes_to(&self, total: Cents) -> bool {
        let has_no_rate = self.is_converted && self.total.is_zero();
        has_no_rate || (total - self.total).abs() <= self.slack()
    }

    fn has_tax(&self, tax: Cents) -> bool {
        let tolerance = |own| VAT_ROUNDING + money::share(own, self.slack(), self.total);
        self.tax.is_none_or(|own| (tax - own).abs() <= tolerance(own))
    }
}

impl Issued {
    /// `None` for a draft and a receipt.
    pub fn of(document: &Document, hash: Hasher) -> Option<Self> {
        if document.state == DocumentState::Draft || document.kind == DocumentKind::RC {
            return None;
        }
        let lines = document.lines.iter().map(|line| line.description.as_str());
        Some(Self {
            number: document.number.clone()?,
            is_credit_note: document.kind == DocumentKind::NC,
            is_cancelled: document.state == DocumentState::Cancelled,
            day: document.date,
            total: document.total.abs(),
            tax: document.tax.abs(),
            withheld: document.total - document.payable(),
            corrects: document.parent_number.clone(),
            quotes: Quotes::in_texts(lines.chain([document.reference.as_str(), document.notes.as_str()]), hash),
            buyer: Identity::new(document.buyer_tax_id.as_deref(), document.buyer_name.as_deref(), hash),
        })
    }

    /// Sorts in the order of issue, as far as days and numbers tell.
    fn place_in_time(&self) -> (Date, usize, &str) {
        (self.day, self.number.len(), &self.number)
    }
}

fn day_number(day: Date) -> i32 {
    (day.duration_since(Date::ZERO).as_hours() / 24) as i32
}
