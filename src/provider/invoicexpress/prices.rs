//! Prices that add up to the exact total.
//!
//! InvoiceXpress takes net prices in cents and discounts of four decimals. It sums the lines unrounded, and rounds
//! the total and the VAT once. Whole cents alone miss about a fifth of all totals at 23%.

use crate::fiscal::PlanLine;
use crate::provider::discount::{self, Price, WHOLE, divide_rounding};

/// Unrounded amounts are in this fraction of a cent, in which they are exact.
const CENT: i128 = WHOLE * WHOLE;
/// How close a line must come to its target amount.
const PRECISION: i128 = CENT / 100;
/// How far a sum may be from its cent and still round to it. It is not known which way a half rounds.
const MAX_MISS: i128 = CENT * 495 / 1000;
/// How far from its cent a sum is left when it is moved. Less than `MAX_MISS`, to leave a margin.
const AIMED_MISS: i128 = CENT * 45 / 100;

#[derive(Clone)]
struct Line {
    price: Price,
    quantity: i64,
    rate: i128,
    /// The gross amount that the buyer paid for it.
    charged: i128,
}

impl Line {
    fn plain(planned: &PlanLine) -> Self {
        let quantity = planned.quantity.max(1);
        Self {
            price: Price::plain(quantity, (planned.gross - planned.tax) / quantity),
            quantity,
            rate: discount::rate_of(planned),
            charged: i128::from(planned.gross.0) * CENT,
        }
    }

    fn gross_at(&self, price: Price) -> i128 {
        price.net() * (WHOLE + self.rate)
    }

    fn gross(&self) -> i128 {
        self.gross_at(self.price)
    }

    fn miss(&self, price: Price, wanted_gross: i128) -> i128 {
        (self.gross_at(price) - wanted_gross).abs()
    }

    /// How much its gross is above what was charged.
    fn excess(&self) -> i128 {
        self.gross() - self.charged
    }

    /// How much further it may move up (1) or down (-1), staying within a cent of what was charged.
    fn room(&self, direction: i128) -> i128 {
        CENT.min(self.charged / 2) - direction * self.excess()
    }

    /// The part of its gross that is VAT, in millionths.
    fn vat_share(&self) -> i128 {
        self.rate * WHOLE / (WHOLE + self.rate)
    }

    /// Reprices it so that its gross changes by this much.
    fn shift(&mut self, by: i128) {
        let wanted = (self.gross() + by).max(PRECISION);
        let net = divide_rounding(wanted, WHOLE + self.rate);
        self.price = Price::near(net, self.quantity, PRECISION, |price| self.miss(price, wanted));
    }
}

/// A price for each line. The total is the plan's, and so is the VAT wherever any prices can give it.
pub fn for_lines(planned: &[PlanLine]) -> Vec<Price> {
    let wanted_vat = planned.iter().map(|line| i128::from(line.tax.0)).sum::<i128>() * CENT;
    let mut lines: Vec<Line> = planned.iter().map(Line::plain).collect();
    for line in lines.iter_mut().filter(|line| line.room(1).min(line.room(-1)) < 0) {
        line.shift(-line.excess());
    }
    if excess(&lines).abs() > MAX_MISS || (vat(&lines) - wanted_vat).abs() > MAX_MISS {
        correct_total(&mut lines);
        // A trial shows how near the VAT can come, so that nothing is moved for a cent that is out of reach.
        let mut trial = lines.clone();
        correct_vat(&mut trial, wanted_vat);
        let short = wanted_vat - vat(&trial);
        let cents_short = (short.abs() - MAX_MISS + CENT - 1).div_euclid(CENT);
        correct_vat(&mut lines, wanted_vat - short.signum() * cents_short * CENT);
    }
    lines.into_iter().map(|line| line.price).collect()
}

fn excess(lines: &[Line]) -> i128 {
    lines.iter().map(Line::excess).sum()
}

fn vat(lines: &[Line]) -> i128 {
    lines.iter().map(|line| line.price.net() * line.rate).sum()
}

/// Removes the total's excess from the lines that add most to it, so that the others keep their plain prices.
fn correct_total(lines: &mut [Line]) {
    let mut left = excess(lines);
    let direction = left.signum();
    let mut by_excess: Vec<&mut Line> = lines.iter_mut().collect();
    by_excess.sort_by_key(|line| -direction * line.excess());
    for line in by_excess {
        if left.abs() <= PRECISION {
            break;
        }
        let before = line.gross();
        line.shift(-direction * left.abs().min(line.excess().abs().max(2 * PRECISION)));
        left += line.gross() - before;
    }
}

/// Moves the VAT towards `goal`. It first uses the slack that the total's rounding leaves. Then it carries fractions
/// of a cent from the lowest rates to the highest, or back.
fn correct_vat(lines: &mut [Line], goal: i128) {
    let direction = (goal - vat(lines)).signum();
    // Nearly every round uses up one line's room, which bounds the rounds.
    for _ in 0..2 * lines.len() + 4 {
        let missing = direction * (goal - vat(lines)) - AIMED_MISS;
        if missing <= PRECISION {
            return;
        }
        let Some(high) = movable(lines, direction).max_by_key(|&index| lines[index].rate) else { return };

        let slack = AIMED_MISS - direction * excess(lines);
        if slack > 2 * PRECISION {
            let gain = lines[high].vat_share();
            if gain <= 0 {
                return;
            }
            let step = step_for(missing, gain).min(slack).min(lines[high].room(direction));
            lines[high].shift(direction * step);
            continue;
        }

        let Some(low) = movable(lines, -direction).min_by_key(|&index| lines[index].rate) else { return };
        let gain = lines[high].vat_share() - lines[low].vat_share();
        if gain <= 0 {
            return;
        }
        let step = step_for(missing, gain).min(lines[low].room(-direction)).min(lines[high].room(direction));
        lines[high].shift(direction * step);
        // Measured from the total and not from the step, so that small misses never add up.
        let back = direction * AIMED_MISS - excess(lines);
        lines[low].shift(back);
    }
}

/// The indexes of the lines that still have room in this direction.
fn movable(lines: &[Line], direction: i128) -> impl Iterator<Item = usize> {
    (0..lines.len()).filter(move |&index| lines[index].room(direction) > 2 * PRECISION)
}

/// The change of gross that adds the missing VAT, when `gain` millionths of it are VAT.
fn step_for(missing_vat: i128, gain: i128) -> i128 {
    (missing_vat * WHOLE / gain).max(2 * PRECISION)
}
