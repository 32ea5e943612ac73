//! Income tax that a buyer keeps back from a payment (retenção na fonte).
//!
//! The invoice keeps its total and its VAT. Providers take the withholding only as a percentage of the net.

use rust_decimal::Decimal;
use serde::Serialize;
use strum::{Display, EnumString};

use super::reason::Reasons;
use super::{Cents, Decisions, Party, Plan, PlanLine, Reason, Sale, Settlement, money};
use crate::refusal::Refusal;

const MAX_RATE_DECIMALS: u32 = 2;
/// The buyer and the provider may each round the other way.
pub const MAX_ROUNDING: Cents = Cents(1);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Display, EnumString)]
#[strum(serialize_all = "UPPERCASE", ascii_case_insensitive)]
pub enum IncomeTax {
    #[default]
    Irs,
    Irc,
}

/// What a person says was withheld.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Withholding {
    pub tax: IncomeTax,
    pub size: WithholdingSize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WithholdingSize {
    /// A percentage of the net.
    Rate(Decimal),
    /// In the sale's currency.
    Amount(Cents),
}

/// The withholding on a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Withheld {
    /// `None` where the provider does not tell.
    pub tax: Option<IncomeTax>,
    pub rate: Decimal,
    /// In euro cents.
    pub amount: Cents,
}

/// Why a stated withholding cannot go on the invoice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum WithholdingCheck {
    /// The total less the withholding is not what was paid.
    Paid,
    /// No percentage that a provider takes gives the amount.
    Rate,
    /// A consumidor final withholds nothing.
    Buyer,
}

/// A withholding that accounts for a sale's payments.
pub(super) struct Accepted {
    tax: IncomeTax,
    rate: Decimal,
    /// In the sale's currency.
    payable: Cents,
}

impl Withholding {
    /// Refuses what no sale could carry. `total` is this sale's.
    pub fn check(&self, total: Cents) -> Result<(), Refusal> {
        match self.size {
            WithholdingSize::Rate(rate) => {
                let is_in_range = rate > Decimal::ZERO && rate < Decimal::ONE_HUNDRED;
                if !is_in_range || rate.normalize().scale() > MAX_RATE_DECIMALS {
                    return Err(Refusal::WithholdingRateInvalid);
                }
            }
            WithholdingSize::Amount(amount) => {
                if !amount.is_positive() || amount >= total {
                    return Err(Refusal::WithholdingAmountInvalid);
                }
            }
        }
        Ok(())
    }
}

impl Withheld {
    /// The same tax and rate, on these lines.
    pub(super) fn on(self, lines: &[PlanLine]) -> Self {
        Self { amount: money::tax_on(net_of(lines), self.rate), ..self }
    }

    pub fn amount_of(withheld: Option<Self>) -> Cents {
        withheld.map_or(Cents::ZERO, |withheld| withheld.amount)
    }

    /// Whether a provider's document carries what its plan does.
    pub(super) fn agree(planned: Option<Self>, shown: Option<Self>) -> bool {
        if (Self::amount_of(planned) - Self::amount_of(shown)).abs() > MAX_ROUNDING {
            return false;
        }
        let (Some(planned), Some(shown)) = (planned, shown) else {
            // A tiny credit note has nothing to withhold, and a provider may then show none.
            return Self::amount_of(planned.or(shown)).is_zero();
        };
        let is_other_tax = planned.tax.is_some() && shown.tax.is_some() && planned.tax != shown.tax;
        planned.rate == shown.rate && !is_other_tax
    }
}

impl Accepted {
    /// The document then covers what the buyer pays, so that refunding all of that credits all of the invoice.
    pub(super) fn add_to(self, plan: &mut Plan) {
        let withheld = Withheld { tax: Some(self.tax), rate: self.rate, amount: Cents::ZERO };
        plan.withholding = Some(withheld.on(&plan.lines));
        plan.amount = self.payable;
    }
}

/// The sale's own or, where it was not paid in full and nobody chose an amount, its customer's usual one.
/// An invoice that is issued ahead of its payments cannot wait to see what the buyer keeps back.
pub(super) fn stated(sale: &Sale, decisions: &Decisions) -> Option<Withholding> {
    if decisions.withholding.is_some() {
        return decisions.withholding;
    }
    let may_be_short = !sale.payments.is_empty() || sale.terms_in_force().is_some();
    if decisions.amount.is_some() || !may_be_short || sale.paid() >= sale.total {
        return None;
    }
    decisions.buyer.as_ref()?.usual_withholding
}

/// `lines` are in the sale's currency. `None` where nothing is withheld, or a reason stops the sale.
pub(super) fn check(
    sale: &Sale,
    decisions: &Decisions,
    party: &Party,
    lines: &[PlanLine],
    reasons: &mut Reasons,
) -> Option<Accepted> {
    let withholding = stated(sale, decisions)?;
    let lacks_lines = lines.iter().map(|line| line.gross).sum::<Cents>() != sale.total;
    if lacks_lines && !reasons.is_empty() {
        return None;
    }
    let is_own = decisions.withholding.is_some();
    match accept(sale, withholding, is_own, party, net_of(lines)) {
        Ok(accepted) => return Some(accepted),
        // The customer's usual rate does not explain this payment, so it is like any other that differs.
        Err(WithholdingCheck::Paid) if !is_own => reasons.add(super::amount_reasons::paid_differs(sale)),
        Err(check) => reasons.add(Reason::WithholdingInvalid { check }),
    }
    None
}

fn accept(
    sale: &Sale,
    withholding: Withholding,
    is_own: bool,
    party: &Party,
    net: Cents,
) -> Result<Accepted, WithholdingCheck> {
    let rate = match withholding.size {
        WithholdingSize::Rate(rate) => rate.normalize(),
        WithholdingSize::Amount(amount) => rate_giving(amount, net).ok_or(WithholdingCheck::Rate)?,
    };
    let mut payable = sale.total - money::tax_on(net, rate);
    if (sale.paid() - payable).abs() <= MAX_ROUNDING {
        payable = sale.paid();
    } else if sale.paid() > payable || !accounts_for_the_rest(sale, payable, is_own) {
        return Err(WithholdingCheck::Paid);
    }
    if party.tax_id.is_none() {
        return Err(WithholdingCheck::Buyer);
    }
    Ok(Accepted { tax: withholding.tax, rate, payable })
}

/// Whether what `payable` lacks of Stripe's payments came by other means, or is still to come.
fn accounts_for_the_rest(sale: &Sale, payable: Cents, is_own: bool) -> bool {
    if sale.terms_in_force().is_none() {
        // Only a person can say that the rest came by other means.
        return is_own && sale.settlement == Settlement::OutsideStripe;
    }
    // The seller may have taken the withholding off Stripe's invoice with a credit note.
    let is_net_of_it = (sale.expected() - payable).abs() <= MAX_ROUNDING;
    is_net_of_it || sale.expected() == sale.total || (is_own && sale.expected() > payable)
}

/// The roundest percentage of `net` that comes to `amount`.
pub fn rate_giving(amount: Cents, net: Cents) -> Option<Decimal> {
    let exact = (Decimal::from(amount.0) * Decimal::ONE_HUNDRED).checked_div(Decimal::from(net.0))?;
    for decimals in 0..=MAX_RATE_DECIMALS {
        let rate = exact.round_dp(decimals).normalize();
        let is_in_range = rate > Decimal::ZERO && rate < Decimal::ONE_HUNDRED;
        if is_in_range && (money::tax_on(net, rate) - amount).abs() <= MAX_ROUNDING {
            return Some(rate);
        }
    }
    None
}

fn net_of(lines: &[PlanLine]) -> Cents {
    lines.iter().map(|line| line.gross - line.tax).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_amount_gives_back_the_usual_rate_that_it_came_from() {
        for rate in ["11.5", "16.5", "20", "23", "25"].map(|rate| rate.parse::<Decimal>().unwrap()) {
            for net in (5_000..500_000).step_by(137).map(Cents) {
                assert_eq!(rate_giving(money::tax_on(net, rate), net), Some(rate), "{net}");
            }
        }
    }

    #[test]
    fn an_amount_between_two_rates_has_none() {
        assert_eq!(rate_giving(Cents(230_040), Cents(1_000_000)), None);
        assert_eq!(rate_giving(Cents(100), Cents::ZERO), None);
    }
}
