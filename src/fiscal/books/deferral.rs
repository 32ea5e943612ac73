//! The part of a sale that is invoiced and not yet earned, by the days left of its lines' periods.

use jiff::civil::Date;
use rust_decimal::Decimal;

use crate::fiscal::{Cents, Plan, Policy, Sale, ServicePeriod, money};

/// What is kept of each line of a sale that has a subscription's line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ServedLine {
    pub id: Option<String>,
    /// In the sale's currency. A proration's credit is negative.
    pub net: Cents,
    /// Without one, it is earned at once.
    pub period: Option<ServicePeriod>,
}

/// A credit note's net, and the line of the sale that it names, if any.
#[derive(Clone, Debug)]
pub struct Credit {
    pub line: Option<String>,
    pub net: Cents,
}

/// Empty unless some line has a period.
pub fn served_lines(sale: &Sale, policy: &Policy) -> Vec<ServedLine> {
    let priced = sale.lines.iter().filter(|line| !line.gross.is_zero());
    let lines: Vec<ServedLine> = priced
        .map(|line| ServedLine {
            id: line.id.clone(),
            net: line.gross - line.tax(),
            period: line.period.map(|period| period.in_days(policy)),
        })
        .collect();
    if span(&lines).is_none() { Vec::new() } else { lines }
}

/// From the first day of any of the lines' periods to the last.
pub fn span(lines: &[ServedLine]) -> Option<ServicePeriod> {
    let periods = || lines.iter().filter_map(|line| line.period);
    let first_day = periods().map(|period| period.first_day).min()?;
    let last_day = periods().map(|period| period.last_day).max()?;
    Some(ServicePeriod { first_day, last_day })
}

/// A credit note of `net`, line by line where its plan is known.
pub fn credits(net: Cents, plan: Option<&Plan>) -> Vec<Credit> {
    let Some(plan) = plan.filter(|plan| !plan.lines.is_empty()) else { return vec![Credit { line: None, net }] };
    let weights: Vec<Cents> = plan.lines.iter().map(|line| line.gross - line.tax).collect();
    let parts = plan.lines.iter().zip(money::apportion(net, &weights));
    parts.map(|(line, net)| Credit { line: line.stripe_line.clone(), net }).collect()
}

/// At the end of `day`. `invoiced` is the net of the sale's invoices, in euro cents like the result.
pub fn deferred(lines: &[ServedLine], invoiced: Cents, credits: &[Credit], day: Date) -> Cents {
    let whole: Cents = lines.iter().map(|line| line.net).sum();
    if !whole.is_positive() {
        return Cents::ZERO;
    }
    let unearned: Decimal = lines.iter().map(|line| Decimal::from(line.net.0) * share_left(line, day)).sum();
    let of_whole = unearned / Decimal::from(whole.0);
    let mut deferred = Decimal::from(invoiced.0) * of_whole;
    let mut left = invoiced;
    for credit in credits {
        let named = lines.iter().find(|line| line.id.is_some() && line.id == credit.line);
        deferred -= Decimal::from(credit.net.0) * named.map_or(of_whole, |line| share_left(line, day));
        left -= credit.net;
    }
    // A proration's credit can outweigh the line that it was netted into.
    money::round(deferred).min(left).max(Cents::ZERO)
}

/// The share of the line's days that come after `day`.
fn share_left(line: &ServedLine, day: Date) -> Decimal {
    let Some(ServicePeriod { first_day, last_day }) = line.period else { return Decimal::ZERO };
    let days = (last_day - first_day).get_days() + 1;
    let days_left = (last_day - day).get_days().clamp(0, days);
    Decimal::from(days_left) / Decimal::from(days)
}
