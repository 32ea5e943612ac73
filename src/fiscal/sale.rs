//! A sale as Stripe tells it, in no API's words. It holds personal data, so it lives in memory only.

use jiff::Timestamp;
use rust_decimal::Decimal;
use serde::Serialize;
use strum::{Display, EnumString, IntoStaticStr};

use super::{BilledPeriod, Cents, Terms};

#[derive(Clone, Debug, Default)]
pub struct Sale {
    /// The invoice's id, else the PaymentIntent's.
    pub id: String,
    /// What else a document may quote it by: the invoice's number, its charges and its Checkout Session.
    pub other_ids: Vec<String>,
    pub source: Source,
    pub live: bool,
    /// In lower case, as Stripe writes it.
    pub currency: String,
    pub total: Cents,
    pub tax: Cents,
    /// The seller asked Stripe Tax for the tax, so a line without tax data is a failure and not an exemption.
    pub uses_stripe_tax: bool,
    /// The tax that a payment states for the card networks, with no rate.
    pub declared_tax: Option<Cents>,
    pub lines: Vec<Line>,
    pub buyer: Buyer,
    /// The country of its shipping address.
    pub shipped_to: Option<String>,
    /// The money that came through Stripe.
    pub payments: Vec<Payment>,
    pub settlement: Settlement,
    /// When VAT became due. Its day in the company's time zone is the tax point.
    pub arose_at: Timestamp,
    /// `None` while it is unpaid.
    pub paid_at: Option<Timestamp>,
    pub paid_at_origin: Origin,
    /// When Stripe finalised the invoice, if the sale is one.
    pub finalised_at: Option<Timestamp>,
    /// The earliest date of issue that the invoice, or one that it revises, has shown.
    pub first_issued_at: Option<Timestamp>,
    /// Only for an invoice that is sent to the buyer, to be paid later.
    pub terms: Option<Terms>,
    pub subscription: Option<String>,
    /// The Connect application that made the sale.
    pub application: Option<String>,
    pub metadata: Vec<(String, String)>,
    pub stripe_is_merchant: bool,
    /// A Connect platform made it for one of its accounts, which may be the seller.
    pub is_for_another_account: bool,
    /// Checkout was to create an invoice for this payment, and has not.
    pub awaits_invoice: bool,
}

impl Sale {
    pub fn paid(&self) -> Cents {
        self.payments.iter().map(|payment| payment.amount).sum()
    }

    /// When it was paid or, while it is unpaid, when it arose. The start date is judged by this.
    pub fn settled_at(&self) -> Timestamp {
        self.paid_at.unwrap_or(self.arose_at)
    }

    /// A further payment moves the time at which it was settled, so one on terms or paid in parts counts from its invoice.
    pub fn begun_at(&self) -> Timestamp {
        match self.finalised_at {
            Some(finalised_at) if self.payments.len() > 1 || self.terms.is_some() => {
                finalised_at.min(self.settled_at())
            }
            _ => self.settled_at(),
        }
    }

    /// Nobody can have invoiced it or decided about it before then, even as the sale of a payment that it took over.
    pub fn earliest_at(&self) -> Timestamp {
        let attached = self.payments.iter().filter(|payment| payment.attached_later);
        attached.filter_map(|payment| payment.begun_at).fold(self.begun_at(), Timestamp::min)
    }

    /// How most of the money came.
    pub fn method(&self) -> PaymentMethod {
        self.payments.iter().max_by_key(|payment| payment.amount).map(|payment| payment.method).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Display, EnumString, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Source {
    #[default]
    Invoice,
    Checkout,
    PaymentIntent,
}

/// Where a datum was found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Origin {
    #[default]
    Invoice,
    Checkout,
    CustomField,
    Metadata,
    Charge,
    Calculation,
    Customer,
    Event,
    Accountant,
}

/// What closed the sale at Stripe, beside its payments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Settlement {
    #[default]
    Payments,
    /// The invoice is still open.
    Partial,
    CustomerBalance,
    CreditNote,
    OutsideStripe,
}

#[derive(Clone, Debug, Default)]
pub struct Payment {
    /// The PaymentIntent's id, or the charge's where there is none.
    pub id: String,
    pub amount: Cents,
    pub method: PaymentMethod,
    /// It existed before its invoice, so it may have been invoiced as a sale of its own.
    pub attached_later: bool,
    /// When its PaymentIntent was made. No document for it is older.
    pub begun_at: Option<Timestamp>,
    /// Only for an invoice's payment.
    pub paid_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum PaymentMethod {
    CreditCard,
    DebitCard,
    Multibanco,
    MbWay,
    DirectDebit,
    Transfer,
    #[default]
    Other,
}

#[derive(Clone, Debug, Default)]
pub struct Line {
    /// Stripe's id, by which its credit notes name the line.
    pub id: Option<String>,
    pub description: Option<String>,
    pub quantity: Decimal,
    /// After discounts, with tax.
    pub gross: Cents,
    /// Empty means that Stripe has no tax data, which is not 0%.
    pub taxes: Vec<LineTax>,
    pub product: Option<String>,
    /// Only a subscription's line has one.
    pub period: Option<BilledPeriod>,
}

impl Line {
    pub fn tax(&self) -> Cents {
        self.taxes.iter().map(|tax| tax.amount).sum()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LineTax {
    pub amount: Cents,
    /// The percentage that was applied: 0 under a reverse charge.
    pub rate: Decimal,
    /// The percentage of the tax rate itself.
    pub statutory_rate: Decimal,
    pub country: Option<String>,
    pub state: Option<String>,
    /// Stripe's `taxability_reason`.
    pub reason: String,
    pub rate_id: Option<String>,
    /// A flat amount, or a tax such as a tourist tax: not VAT or its like.
    pub is_levy: bool,
}

impl LineTax {
    /// Our own `reason` for a tip.
    pub const TIP: &str = "tip";
    /// Our own `reason` for a rule that covers what Stripe Tax left without tax data.
    pub const NOT_CALCULATED: &str = "not_calculated";

    /// Stripe Tax taxed only part of the price, or parts of it at different rates.
    pub fn is_partial(&self) -> bool {
        self.reason.starts_with("portion_") || matches!(&*self.reason, "proportionally_rated" | "taxable_basis_reduced")
    }
}

#[derive(Clone, Debug, Default)]
pub struct Buyer {
    pub name: Option<String>,
    pub email: Option<String>,
    pub address: Address,
    pub tax_id: Option<GivenTaxId>,
    /// Stripe's customer id.
    pub customer: Option<String>,
    /// Where the name and address came from.
    pub origin: Origin,
    pub tax_status: TaxStatus,
    /// The name and the value of each field that holds nine digits and is not read as a tax id.
    pub unread_numbers: Vec<(String, String)>,
}

/// How the seller marked the buyer in Stripe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TaxStatus {
    #[default]
    Taxable,
    Exempt,
    ReverseCharge,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Address {
    pub street: Option<String>,
    pub postcode: Option<String>,
    pub city: Option<String>,
    /// ISO alpha-2.
    pub country: Option<String>,
}

/// A tax id as it was typed, not yet checked.
#[derive(Clone, Debug, Default)]
pub struct GivenTaxId {
    pub text: String,
    /// The country that Stripe's type of id names, such as GB for `gb_vat`.
    pub issuer: Option<String>,
    pub origin: Origin,
}

/// A refund or a dispute, which is money going back against a payment, or the voiding of an invoice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reversal {
    pub id: String,
    /// As in `Payment::id`.
    pub payment: String,
    pub amount: Cents,
    pub currency: String,
    /// In Stripe's words, or `RELEASED`.
    pub status: String,
    pub created_at: Timestamp,
}

impl Reversal {
    /// Our own status for a Refund that only lets go of a hold. That money never came in.
    pub const RELEASED: &str = "released";
    /// Our own status for the voiding of an invoice. Its id is this prefix and the invoice's.
    pub const VOIDED: &str = "voided";
    pub const VOID_PREFIX: &str = "void_";
    pub const DISPUTE_LOST: &str = "lost";
    /// The statuses of a dispute that ended with the money kept.
    pub const DISPUTE_WON: [&str; 3] = ["won", "warning_closed", "prevented"];

    pub fn succeeded(&self) -> bool {
        self.status == "succeeded"
    }

    pub fn is_voiding(&self) -> bool {
        self.status == Self::VOIDED
    }

    /// Whether its sale's invoice, if there is one, has to be corrected.
    pub fn needs_credit(&self) -> bool {
        self.succeeded() || self.is_voiding()
    }
}
