//! What an accountant has decided about one sale.

use rust_decimal::Decimal;
use serde::{Deserialize, Deserializer, Serialize, de::Error};

use super::Cents;
use super::typed::{typed_code, typed_text};
use super::withholding::Withholding;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Decisions {
    pub buyer: Option<BuyerCorrection>,
    pub amount: Option<AmountChoice>,
    /// Never together with `amount`: each is another answer to why the payment differs.
    pub withholding: Option<Withholding>,
    /// Their evidence that the buyer's VAT id is good, whatever Stripe and VIES say.
    pub vat_id_evidence: Option<String>,
    /// They replace Stripe's lines, and add up to the amount to be issued.
    pub lines: Option<Vec<EditedLine>>,
    /// The tax that the price includes, for lines without tax data.
    pub stated_tax: Option<StatedTax>,
    /// The stated rate holds although the buyer is a company of another VAT region.
    pub whoever_buys: bool,
    /// The goods left Portugal although the shipping address is in it.
    pub goods_left_portugal: bool,
    /// Foreign units per euro.
    pub exchange_rate: Option<Decimal>,
    /// Why the sale does not count towards the VAT thresholds.
    pub outside_thresholds: Option<String>,
    /// They checked that nobody else invoices this sale.
    pub not_invoiced_elsewhere: bool,
    /// They did so before a restore. It has to be confirmed again, and the settings still do not skip it.
    pub was_asked_for: bool,
    /// Who decided last.
    pub decided_by: String,
    /// Who last stated a tax or edited the lines.
    pub taxes_decided_by: String,
}

impl Decisions {
    /// Whether the sale is wanted whatever the start date and the exclusions say.
    pub fn override_skipping(&self) -> bool {
        self.not_invoiced_elsewhere || self.was_asked_for
    }

    pub fn made_by(self, actor: &str) -> Self {
        let states_taxes = self.lines.is_some() || self.stated_tax.is_some();
        let taxes_decided_by = if states_taxes { actor.to_owned() } else { String::new() };
        Self { decided_by: actor.to_owned(), taxes_decided_by, ..self }
    }

    /// A later decision changes only what it names.
    pub fn followed_by(mut self, later: Self) -> Self {
        if later.amount.is_some() || later.withholding.is_some() {
            self.amount = None;
            self.withholding = None;
        }
        // The evidence was about the earlier id.
        if later.buyer.as_ref().is_some_and(BuyerCorrection::settles_tax_id) {
            self.vat_id_evidence = None;
        }
        Self {
            buyer: BuyerCorrection::merge(self.buyer, later.buyer),
            amount: later.amount.or(self.amount),
            withholding: later.withholding.or(self.withholding),
            vat_id_evidence: later.vat_id_evidence.or(self.vat_id_evidence),
            lines: later.lines.or(self.lines),
            stated_tax: later.stated_tax.or(self.stated_tax),
            whoever_buys: later.whoever_buys || self.whoever_buys,
            goods_left_portugal: later.goods_left_portugal || self.goods_left_portugal,
            exchange_rate: later.exchange_rate.or(self.exchange_rate),
            outside_thresholds: later.outside_thresholds.or(self.outside_thresholds),
            not_invoiced_elsewhere: later.not_invoiced_elsewhere || self.not_invoiced_elsewhere,
            was_asked_for: later.was_asked_for || self.was_asked_for,
            decided_by: latest(self.decided_by, later.decided_by),
            taxes_decided_by: latest(self.taxes_decided_by, later.taxes_decided_by),
        }
    }
}

fn latest(earlier: String, later: String) -> String {
    if later.is_empty() { earlier } else { later }
}

/// What is absent stays as Stripe has it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BuyerCorrection {
    pub name: Option<String>,
    pub tax_id: Option<String>,
    pub country: Option<String>,
    /// Issue without a tax id, whatever was given.
    pub final_consumer: bool,
    /// The rate that this customer withholds. It applies to a payment that it explains, and to an invoice that is
    /// issued ahead of its payments.
    pub usual_withholding: Option<Withholding>,
}

impl BuyerCorrection {
    pub fn settles_tax_id(&self) -> bool {
        self.final_consumer || self.tax_id.is_some()
    }

    pub fn changes_the_party(&self) -> bool {
        self.settles_tax_id() || self.name.is_some() || self.country.is_some()
    }

    /// The later correction changes only the fields that it names.
    pub fn merge(earlier: Option<Self>, later: Option<Self>) -> Option<Self> {
        let (earlier, later) = match (earlier, later) {
            (Some(earlier), Some(later)) => (earlier, later),
            (earlier, later) => return earlier.or(later),
        };
        let settles_tax_id = later.settles_tax_id();
        Some(Self {
            name: later.name.or(earlier.name),
            country: later.country.or(earlier.country),
            tax_id: if settles_tax_id { later.tax_id } else { earlier.tax_id },
            final_consumer: if settles_tax_id { later.final_consumer } else { earlier.final_consumer },
            usual_withholding: later.usual_withholding.or(earlier.usual_withholding),
        })
    }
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
    ProviderTax(#[serde(deserialize_with = "typed_tax_id")] String),
    Exemption(#[serde(deserialize_with = "typed_exemption")] String),
}

fn typed_tax_id<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    typed_text(deserializer)?.ok_or_else(|| D::Error::custom("give the id of the provider's tax"))
}

fn typed_exemption<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    typed_code(deserializer)?.ok_or_else(|| D::Error::custom("give an exemption code, such as M07"))
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct EditedLine {
    pub description: String,
    pub quantity: i64,
    /// With tax, in the sale's currency.
    pub gross: Cents,
    pub tax: StatedTax,
}
