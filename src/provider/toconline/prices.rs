//! Net prices that add up to the exact total, for an account that does not keep a price that includes VAT.
//!
//! TOConline sums the net amounts of each tax unrounded, and then rounds the base and its VAT apart. So a total is
//! given by a narrow range of sums, which usually holds no whole cent when plain prices miss.

use std::collections::BTreeMap;

use crate::fiscal::PlanLine;
use crate::provider::discount::{self, Price, WHOLE, divide_rounding};

const HALF_CENT: i128 = WHOLE / 2;
/// How far a line's net may be from the exact one. Its gross then stays within a cent of what was charged.
const MAX_STRAY: i128 = WHOLE * 7 / 10;

struct Line {
    /// Its place in the plan.
    index: usize,
    quantity: i64,
    /// The net amount that gives exactly what was charged.
    exact: i128,
    price: Price,
}

impl Line {
    fn plain(index: usize, planned: &PlanLine) -> Self {
        let quantity = planned.quantity.max(1);
        Self {
            index,
            quantity,
            exact: exact_net(planned.gross.0.into(), discount::rate_of(planned)),
            price: Price::plain(quantity, (planned.gross - planned.tax) / quantity),
        }
    }

    fn excess(&self) -> i128 {
        self.price.net() - self.exact
    }

    /// Moves its net towards `wanted`, as far as it may stray. A line of a cent or two must not vanish.
    fn reprice(&mut self, wanted: i128, tolerance: i128) {
        let lowest = (self.exact - MAX_STRAY).max(self.exact.min(HALF_CENT));
        let net = wanted.clamp(lowest, self.exact + MAX_STRAY);
        self.price = Price::near(net, self.quantity, tolerance, |price| (price.net() - net).abs());
    }
}

/// A price for each line.
pub fn for_lines(planned: &[PlanLine]) -> Vec<Price> {
    let mut by_tax: BTreeMap<&str, Vec<Line>> = BTreeMap::new();
    for (index, line) in planned.iter().enumerate() {
        by_tax.entry(&line.provider_tax.id).or_default().push(Line::plain(index, line));
    }
    let mut priced = Vec::new();
    for mut lines in by_tax.into_values() {
        let gross = lines.iter().map(|line| i128::from(planned[line.index].gross.0)).sum();
        let rate = discount::rate_of(&planned[lines[0].index]);
        if rate > 0 {
            reach(&mut lines, gross, rate);
        }
        priced.extend(lines);
    }
    priced.sort_by_key(|line| line.index);
    priced.into_iter().map(|line| line.price).collect()
}

/// Reprices as few lines of one tax as it takes for their total to be `gross` cents.
fn reach(lines: &mut [Line], gross: i128, rate: i128) {
    let base = divide_rounding(exact_net(gross, rate), WHOLE) * WHOLE;
    let vat = gross * WHOLE - base;
    let lowest = (base - HALF_CENT).max((vat - HALF_CENT) * WHOLE / rate);
    let highest = (base + HALF_CENT).min((vat + HALF_CENT) * WHOLE / rate);
    let middle = (lowest + highest) / 2;
    // The sum stays off the ends of the range, since it is not known which way a half rounds.
    let max_miss = (highest - lowest) * 9 / 20;
    let tolerance = (max_miss / 2).clamp(1, WHOLE / 100);

    for line in lines.iter_mut().filter(|line| line.excess().abs() > MAX_STRAY) {
        line.reprice(line.exact, tolerance);
    }
    let mut missing = middle - lines.iter().map(|line| line.price.net()).sum::<i128>();
    let direction = missing.signum();
    lines.sort_by_key(|line| direction * line.excess());
    for line in lines {
        if missing.abs() <= max_miss {
            return;
        }
        let before = line.price.net();
        line.reprice(before + missing, tolerance);
        missing -= line.price.net() - before;
    }
}

fn exact_net(gross: i128, rate: i128) -> i128 {
    divide_rounding(gross * WHOLE * WHOLE, WHOLE + rate)
}
