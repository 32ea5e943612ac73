//! Shipping, which is not among Stripe's lines.

use rust_decimal::Decimal;

use super::client::Query;
use super::wire::customer::TaxExempt;
use super::wire::tax::{ShippingCost, WithShipping};
use super::{Result, Stripe};
use crate::fiscal::{Cents, Line, LineTax, money};

const DESCRIPTION: &str = "Portes de envio";
pub(super) const WITH_TAXES: Query = &[("expand[]", "shipping_cost.taxes")];

/// The goods that have one tax.
struct Portion {
    /// Without its amount.
    tax: LineTax,
    /// Only for untaxed goods, whose rule may go by product.
    product: Option<String>,
    net: Cents,
}

impl Stripe {
    /// Its taxes come only when asked for, so the object at `path` is read again.
    pub(super) fn shipping(
        &self,
        cost: Option<&ShippingCost>,
        path: &[&str],
        exempt: Option<TaxExempt>,
    ) -> Result<Option<Line>> {
        if cost.is_none_or(|cost| cost.amount_total.is_zero()) {
            return Ok(None);
        }
        let WithShipping { shipping_cost } = self.get(path, WITH_TAXES)?;
        let taxes = self.line_taxes(&shipping_cost.taxes, exempt)?;
        Ok(Some(line(shipping_cost.amount_total, taxes)))
    }
}

pub(super) fn line(gross: Cents, taxes: Vec<LineTax>) -> Line {
    Line { description: Some(DESCRIPTION.to_owned()), quantity: Decimal::ONE, gross, taxes, ..Line::default() }
}

/// Adds the shipping to the goods: as one line, or as one for each of their taxes where Stripe Tax averaged them.
pub(super) fn add(goods: &mut Vec<Line>, shipping: Option<Line>) {
    let Some(shipping) = shipping else { return };
    if shipping.taxes.iter().any(LineTax::is_partial)
        && let Some(parts) = split(&shipping, goods)
    {
        goods.extend(parts);
        return;
    }
    goods.push(shipping);
}

/// In proportion to the goods' net prices. `None` unless that gives the tax that Stripe charged.
fn split(shipping: &Line, goods: &[Line]) -> Option<Vec<Line>> {
    let portions = portions(goods)?;
    let weights: Vec<Cents> = portions.iter().map(|portion| portion.net).collect();
    let nets = money::apportion(shipping.gross - shipping.tax(), &weights);
    let expected: Vec<Cents> =
        portions.iter().zip(&nets).map(|(portion, net)| money::tax_on(*net, portion.tax.rate)).collect();
    let rounding = shipping.tax() - expected.iter().sum::<Cents>();
    if rounding.abs() > Cents(portions.len() as i64) {
        return None;
    }
    let taxes = money::apportion(shipping.tax(), &expected);
    let mut lines = Vec::new();
    for ((portion, net), amount) in portions.into_iter().zip(nets).zip(taxes) {
        let part = line(net + amount, vec![LineTax { amount, ..portion.tax }]);
        lines.push(Line { product: portion.product, ..part });
    }
    let adds_up = lines.iter().map(|line| line.gross).sum::<Cents>() == shipping.gross;
    adds_up.then_some(lines)
}

/// `None` when a line has no tax data, or several taxes.
fn portions(goods: &[Line]) -> Option<Vec<Portion>> {
    let mut portions: Vec<Portion> = Vec::new();
    for line in goods.iter().filter(|line| line.gross.is_positive()) {
        let [tax] = &line.taxes[..] else { return None };
        let net = line.gross - tax.amount;
        let tax = LineTax { amount: Cents::ZERO, ..tax.clone() };
        let product = if tax.rate.is_zero() { line.product.clone() } else { None };
        match portions.iter_mut().find(|portion| portion.tax == tax && portion.product == product) {
            Some(portion) => portion.net += net,
            None => portions.push(Portion { tax, product, net }),
        }
    }
    Some(portions)
}
