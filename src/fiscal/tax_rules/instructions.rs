//! What lines without tax data take: an accountant's standing instruction, or the company's default exemption.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::coverage::{Coverage, Covering, Days, every_buyer, typed_buyers, typed_day};
use crate::fiscal::{BuyerKind, Policy, StatedTax};
use crate::refusal::Refusal;

/// A business abroad usually accounts for the VAT itself, under another code.
pub const BUYERS_OF_THE_DEFAULT_EXEMPTION: [BuyerKind; 3] =
    [BuyerKind::Portugal, BuyerKind::EuConsumer, BuyerKind::OtherConsumer];

/// An accountant's instruction for sales without tax data, of one product or of all.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DefaultTax {
    #[serde(default)]
    pub product: Option<String>,
    pub tax: StatedTax,
    #[serde(default = "only_portugal", deserialize_with = "typed_buyers")]
    pub buyers: Vec<BuyerKind>,
    #[serde(default, deserialize_with = "typed_day", skip_serializing_if = "Option::is_none")]
    pub from: Option<Date>,
    #[serde(default, deserialize_with = "typed_day", skip_serializing_if = "Option::is_none")]
    pub until: Option<Date>,
    pub decided_by: String,
}

fn only_portugal() -> Vec<BuyerKind> {
    vec![BuyerKind::Portugal]
}

impl DefaultTax {
    /// For buyers in Portugal, on any day.
    pub fn new(product: Option<String>, tax: StatedTax, decided_by: &str) -> Self {
        Self { product, tax, buyers: only_portugal(), from: None, until: None, decided_by: decided_by.to_owned() }
    }

    fn has_another_rate_than(&self, other: &Self) -> bool {
        matches!((&self.tax, &other.tax), (StatedTax::ProviderTax(own), StatedTax::ProviderTax(theirs)) if own != theirs)
    }
}

impl Covering for DefaultTax {
    fn coverage(&self) -> Coverage {
        Coverage { buyers: self.buyers.clone(), days: Days { from: self.from, until: self.until } }
    }

    fn with_coverage(&self, Coverage { buyers, days }: Coverage) -> Self {
        Self { buyers, from: days.from, until: days.until, ..self.clone() }
    }

    fn is_peer_of(&self, other: &Self) -> bool {
        self.product == other.product
    }
}

impl Policy {
    /// Adds the instruction. Earlier ones for its product keep only their other buyers and days.
    pub fn set_default_tax(&mut self, instruction: DefaultTax) {
        instruction.withdraw_from(&mut self.standing_taxes);
        self.standing_taxes.push(instruction);
    }

    /// Adds the instruction for the buyers and days that its product has none for.
    pub fn add_missing_default_tax(&mut self, instruction: &DefaultTax) {
        let parts = instruction.missing_from(&self.standing_taxes);
        self.standing_taxes.extend(parts);
    }

    /// Extends to every buyer what this product's instruction for Portugal says on that day.
    pub fn extend_to_whoever_buys(&mut self, product: Option<&str>, day: Date, actor: &str) {
        for instruction in &mut self.standing_taxes {
            if instruction.product.as_deref() == product && instruction.coverage().includes(BuyerKind::Portugal, day) {
                instruction.buyers = every_buyer();
                instruction.decided_by = actor.to_owned();
            }
        }
    }

    /// The product's own instruction, or else the one for all products.
    pub fn instruction_for(&self, product: Option<&str>, buyer: BuyerKind, day: Date) -> Option<&DefaultTax> {
        let own = self.instructions_on(product, day);
        if let Some(instruction) = own.iter().find(|instruction| instruction.buyers.contains(&buyer)) {
            return Some(instruction);
        }
        let general = self.instructions_on(None, day).into_iter().find(|general| general.buyers.contains(&buyer))?;
        // The buyer's address would otherwise choose between two rates.
        if own.iter().any(|instruction| instruction.has_another_rate_than(general)) {
            return None;
        }
        Some(general)
    }

    fn instructions_on(&self, product: Option<&str>, day: Date) -> Vec<&DefaultTax> {
        let of_product = self.standing_taxes.iter().filter(|instruction| instruction.product.as_deref() == product);
        of_product.filter(|instruction| instruction.days().contains(day)).collect()
    }

    /// For a line that no instruction covers. What has an instruction for Portugal is not exempt by default anywhere.
    pub fn default_exemption_for(&self, product: Option<&str>, buyer: BuyerKind, day: Date) -> Option<&str> {
        let is_instructed = self.instruction_for(product, BuyerKind::Portugal, day).is_some();
        if is_instructed || !BUYERS_OF_THE_DEFAULT_EXEMPTION.contains(&buyer) {
            return None;
        }
        self.default_exemption.as_deref()
    }

    /// Whether the instructions give the product this tax whoever buys.
    pub fn holds_whoever_buys(&self, product: Option<&str>, tax: &StatedTax, day: Date) -> bool {
        BuyerKind::iter().all(|buyer| self.instruction_for(product, buyer, day).is_some_and(|found| found.tax == *tax))
    }
}

pub(in crate::fiscal) fn check(instructions: &[DefaultTax]) -> Result<(), Refusal> {
    for (index, instruction) in instructions.iter().enumerate() {
        instruction.days().check()?;
        for earlier in instructions[..index].iter().filter(|earlier| earlier.is_peer_of(instruction)) {
            let product = || instruction.product.clone().unwrap_or_else(|| "all".to_owned());
            let shares_a_day = earlier.days().shared_with(instruction.days()).is_some();
            if shares_a_day && earlier.has_another_rate_than(instruction) {
                return Err(Refusal::InstructedRatesDiffer { product: product() });
            }
            if earlier.tax != instruction.tax && earlier.overlaps(instruction) {
                return Err(Refusal::InstructionsContradict { product: product() });
            }
        }
    }
    Ok(())
}
