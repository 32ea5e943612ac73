//! What an accountant has decided about one sale.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::Cents;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Decisions {
    pub buyer: Option<BuyerCorrection>,
    pub amount: Option<AmountChoice>,
    /// They replace Stripe's lines, and add up to the amount to be issued.
    pub lines: Option<Vec<EditedLine>>,
    /// The tax that the price includes, for lines without tax data.
    pub stated_tax: Option<StatedTax>,
    /// Foreign units per euro.
    pub exchange_rate: Option<Decimal>,
    /// They checked that nobody else invoices this sale.
    pub not_invoiced_elsewhere: bool,
    pub decided_by: String,
}

impl Decisions {
    /// Later decisions replace earlier ones of the same kind.
    pub fn followed_by(self, later: Self) -> Self {
        Self {
            buyer: later.buyer.or(self.buyer),
            amount: later.amount.or(self.amount),
            lines: later.lines.or(self.lines),
            stated_tax: later.stated_tax.or(self.stated_tax),
            exchange_rate: later.exchange_rate.or(self.exchange_rate),
            not_invoiced_elsewhere: later.not_invoiced_elsewhere || self.not_invoiced_elsewhere,
            decided_by: later.decided_by,
        }
    }
}

/// What is absent stays as Stripe has it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct BuyerCorrection {
    pub name: Option<String>,
    pub tax_id: Option<String>,
    pub country: Option<String>,
    /// Issue without a tax id, whatever was given.
    pub final_consumer: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::EnumString, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum AmountChoice {
    Total,
    Paid,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StatedTax {
    /// The id in the provider's list.
    ProviderTax(String),
    Exemption(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EditedLine {
    pub description: String,
    pub quantity: i64,
    /// With tax, in the sale's currency.
    pub gross: Cents,
    pub tax: StatedTax,
}
