//! Prices without VAT that give the exact total, whichever way the company has Moloni round.
//!
//! The method is a setting that a person can change, so the prices are chosen to suit all three that are known of:
//! each line's base and VAT rounded, the document's base and VAT rounded, and the document's total rounded once.
//! Where no prices suit all three, those that suit the most are sent, and the draft decides.
//!
//! Amounts here are in cents. A price has two decimals of a cent, which Moloni keeps whether it keeps four or five of a euro.

use rust_decimal::Decimal;
use rust_decimal::prelude::Signed;

use crate::fiscal::{Cents, PlanLine};

const HALF: Decimal = Decimal::from_parts(5, 0, 0, false, 1);
const STEP: Decimal = Decimal::from_parts(1, 0, 0, false, 2);
const STEP_DECIMALS: u32 = 2;
/// A smaller error is not worth spoiling a round price for.
const MAX_DRIFT: Decimal = Decimal::from_parts(1, 0, 0, false, 1);
const METHODS: usize = 3;
const MAX_QUANTITIES_TRIED: usize = 2000;
const MAX_LINES_TUNED: usize = 6;
const SAMPLES_PER_LINE: i64 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Price {
    pub quantity: Decimal,
    pub unit: Decimal,
}

/// A line that needs a price.
pub struct Wanted {
    gross: Decimal,
    /// 0.23 for 23%.
    rate: Decimal,
    /// What a person would type.
    usual: Price,
    /// For a credit note: its invoice's line, which it may exceed in neither quantity nor price.
    original: Option<Price>,
}

/// The prices at which a line, rounded by itself, has a certain total.
#[derive(Clone, Copy)]
struct Room {
    total: Decimal,
    quantity: Decimal,
    lowest: Decimal,
    highest: Decimal,
}

/// Unrounded.
#[derive(Clone, Copy, Default)]
struct Sums {
    base: Decimal,
    vat: Decimal,
}

impl Wanted {
    pub fn sold(line: &PlanLine) -> Self {
        let quantity = Decimal::from(line.quantity.max(1));
        let unit = (Decimal::from((line.gross - line.tax).0) / quantity).round_dp(STEP_DECIMALS);
        let rate = line.provider_tax.rate / Decimal::ONE_HUNDRED;
        Self { gross: line.gross.0.into(), rate, usual: Price { quantity, unit }, original: None }
    }

    /// The fewest units of the original that hold the amount.
    pub fn credited(line: &PlanLine, original: Price) -> Self {
        let net = Decimal::from((line.gross - line.tax).0);
        let sold = Self::sold(line);
        let units = ((sold.exact_base(sold.gross) - HALF) / original.unit.max(STEP)).ceil();
        let quantity = units.max(Decimal::ONE).min(original.quantity.max(STEP));
        let unit = (net / quantity).round_dp(STEP_DECIMALS).min(original.unit);
        Self { usual: Price { quantity, unit }, original: Some(original), ..sold }
    }

    fn exact_base(&self, total: Decimal) -> Decimal {
        total / (Decimal::ONE + self.rate)
    }

    /// In order of preference. Many units make a price too coarse, so a sale's line can become one unit.
    fn quantities(&self, as_one: bool) -> Vec<Decimal> {
        let usual = self.usual.quantity;
        let Some(original) = self.original else {
            return if as_one { vec![Decimal::ONE] } else { vec![usual, Decimal::ONE] };
        };
        let more = std::iter::successors(Some(usual), |quantity| Some(quantity + Decimal::ONE));
        let fitting = more.take_while(|quantity| *quantity < original.quantity).take(MAX_QUANTITIES_TRIED);
        fitting.chain([original.quantity.max(usual)]).collect()
    }

    /// `None` when the exact base is on half a cent: its VAT then is too, and the two round the same way.
    fn room(&self, total: Decimal, as_one: bool) -> Option<Room> {
        let base = rounded(self.exact_base(total)).filter(|base| *base > Decimal::ZERO)?;
        let (mut above, mut below) = (base - HALF, base + HALF);
        if !self.rate.is_zero() {
            above = above.max((total - base - HALF) / self.rate);
            below = below.min((total - base + HALF) / self.rate);
        }
        self.quantities(as_one).into_iter().find_map(|quantity| {
            let lowest = (above / quantity / STEP).floor() * STEP + STEP;
            let highest = self.capped((below / quantity / STEP).ceil() * STEP - STEP);
            (lowest <= highest).then_some(Room { total, quantity, lowest, highest })
        })
    }

    fn capped(&self, unit: Decimal) -> Decimal {
        self.original.map_or(unit, |original| unit.min(original.unit))
    }

    /// The price nearest to the exact one.
    fn plain(&self, as_one: bool, decimals: u32) -> Price {
        let quantity = self.quantities(as_one)[0];
        Price { quantity, unit: self.capped((self.exact_base(self.gross) / quantity).round_dp(decimals)) }
    }

    /// Whether the line keeps a value, close to its own. Errors in several lines can cancel out in the total.
    fn is_shown_by(&self, price: Price) -> bool {
        let sums = self.sums(price);
        sums.base > HALF && (sums.base + sums.vat - self.gross).abs() < Decimal::TWO
    }

    fn sums(&self, price: Price) -> Sums {
        let base = price.unit * price.quantity;
        Sums { base, vat: base * self.rate }
    }
}

impl Room {
    fn price_near(self, base: Decimal) -> Price {
        let unit = (base / self.quantity).round_dp(STEP_DECIMALS).clamp(self.lowest, self.highest);
        Price { quantity: self.quantity, unit }
    }

    /// A few prices close to `base`, and then some from end to end.
    fn samples(self, base: Decimal) -> Vec<Price> {
        let close = [0, 1, -1, 2, -2].map(|steps| base + STEP * self.quantity * Decimal::from(steps));
        let stride = (self.highest - self.lowest) / Decimal::from(SAMPLES_PER_LINE);
        let spread = (0..=SAMPLES_PER_LINE).map(|index| (self.lowest + stride * Decimal::from(index)) * self.quantity);
        close.into_iter().chain(spread).map(|base| self.price_near(base)).collect()
    }
}

impl Sums {
    fn of(lines: &[Wanted], prices: &[Price]) -> Self {
        lines.iter().zip(prices).fold(Self::default(), |sums, (line, price)| sums.plus(line.sums(*price)))
    }

    fn plus(self, other: Self) -> Self {
        Self { base: self.base + other.base, vat: self.vat + other.vat }
    }

    fn minus(self, other: Self) -> Self {
        Self { base: self.base - other.base, vat: self.vat - other.vat }
    }

    fn rounded_apart(self) -> Option<Decimal> {
        Some(rounded(self.base)? + rounded(self.vat)?)
    }

    /// Under how many of the two ways of rounding a whole document it has this total.
    fn methods_giving(self, total: Decimal) -> usize {
        usize::from(self.rounded_apart() == Some(total)) + usize::from(rounded(self.base + self.vat) == Some(total))
    }
}

/// A price for each line.
pub fn for_lines(lines: &[Wanted], total: Cents) -> Vec<Price> {
    let total = Decimal::from(total.0);
    let plain = |as_one, decimals| Some(lines.iter().map(|line| line.plain(as_one, decimals)).collect());
    let attempts: [&dyn Fn() -> Option<Vec<Price>>; 6] = [
        &|| search(lines, total, 0),
        &|| search(lines, total, 1),
        &|| search(lines, total, lines.len()),
        &|| plain(false, STEP_DECIMALS),
        &|| plain(true, STEP_DECIMALS),
        &|| plain(false, STEP_DECIMALS + 1),
    ];
    let mut best: Vec<Price> = lines.iter().map(|line| line.usual).collect();
    let mut best_score = methods_giving(lines, &best, total);
    for attempt in attempts {
        if best_score == METHODS {
            break;
        }
        let Some(prices) = attempt() else { continue };
        let score = methods_giving(lines, &prices, total);
        if score > best_score {
            (best, best_score) = (prices, score);
        }
    }
    best
}

fn methods_giving(lines: &[Wanted], prices: &[Price], total: Decimal) -> usize {
    if !lines.iter().zip(prices).all(|(line, price)| line.is_shown_by(*price)) {
        return 0;
    }
    let by_line: Option<Decimal> =
        lines.iter().zip(prices).map(|(line, price)| line.sums(*price).rounded_apart()).sum();
    usize::from(by_line == Some(total)) + Sums::of(lines, prices).methods_giving(total)
}

/// Prices that are right line by line, and as far as possible for the whole document.
/// The `as_one` lines with the fewest units become one unit each.
fn search(lines: &[Wanted], total: Decimal, as_one: usize) -> Option<Vec<Price>> {
    let mut finest_first: Vec<usize> = (0..lines.len()).collect();
    finest_first.sort_by_key(|&index| lines[index].usual.quantity);
    let mut is_one = vec![false; lines.len()];
    for &index in finest_first.iter().take(as_one) {
        is_one[index] = true;
    }
    // Making up for a cent in one direction can put the other line out of reach.
    let directions = [Decimal::ONE, Decimal::NEGATIVE_ONE];
    let rooms = directions.into_iter().find_map(|first_move| rooms(lines, &is_one, &finest_first, first_move))?;

    let mut prices: Vec<Price> = lines.iter().map(|line| line.usual).collect();
    let mut drift = Decimal::ZERO;
    for &index in finest_first.iter().rev() {
        let (line, room) = (&lines[index], rooms[index]);
        let correction = if drift.abs() > MAX_DRIFT { drift } else { Decimal::ZERO };
        prices[index] = room.price_near(line.exact_base(room.total - correction));
        let sums = line.sums(prices[index]);
        drift += sums.base + sums.vat - room.total;
    }
    tune(lines, &rooms, &mut prices, total);
    Some(prices)
}

/// A line whose own total is out of reach gains or loses a cent, and another line makes up for it.
fn rooms(lines: &[Wanted], is_one: &[bool], finest_first: &[usize], first_move: Decimal) -> Option<Vec<Room>> {
    let room = |index: usize, change: Decimal| lines[index].room(lines[index].gross + change, is_one[index]);
    let mut rooms = Vec::new();
    let mut excess = Decimal::ZERO;
    let mut moved_rate = None;
    for (index, line) in lines.iter().enumerate() {
        let cent = if excess.is_zero() { first_move } else { -excess.signum() };
        let found = [Decimal::ZERO, cent, -cent].into_iter().find_map(|change| room(index, change))?;
        if found.total != line.gross {
            excess += found.total - line.gross;
            moved_rate = Some(line.rate);
        }
        rooms.push(found);
    }

    // A line at the same rate leaves each rate's sum as it was.
    let mut others = finest_first.to_vec();
    others.sort_by_key(|&index| Some(lines[index].rate) != moved_rate);
    for index in others {
        if excess.is_zero() {
            break;
        }
        let change = -excess.signum();
        if rooms[index].total == lines[index].gross
            && let Some(changed) = room(index, change)
        {
            rooms[index] = changed;
            excess += change;
        }
    }
    excess.is_zero().then_some(rooms)
}

/// Moves one or two prices within their rooms, until the whole document rounds to the total too.
fn tune(lines: &[Wanted], rooms: &[Room], prices: &mut [Price], total: Decimal) {
    let start = Sums::of(lines, prices);
    let mut best_score = start.methods_giving(total);
    if best_score == METHODS - 1 {
        return;
    }
    let drift = start.base + start.vat - total;
    let moves_of = |index: usize| -> Vec<(usize, Price, Sums)> {
        let (line, now) = (&lines[index], lines[index].sums(prices[index]));
        let samples = rooms[index].samples(now.base - line.exact_base(drift));
        samples.into_iter().map(|price| (index, price, line.sums(price).minus(now))).collect()
    };
    let moves: Vec<_> = most_movable(lines, rooms).into_iter().flat_map(moves_of).collect();
    let singles = moves.iter().map(|only| vec![only]);
    let pairs = moves.iter().flat_map(|first| {
        let later = moves.iter().filter(move |second| second.0 > first.0);
        later.map(move |second| vec![first, second])
    });

    let mut best = Vec::new();
    for chosen in singles.chain(pairs) {
        let score = chosen.iter().fold(start, |sums, (_, _, change)| sums.plus(*change)).methods_giving(total);
        if score > best_score {
            (best, best_score) = (chosen, score);
        }
        if best_score == METHODS - 1 {
            break;
        }
    }
    for &(index, price, _) in best {
        prices[index] = price;
    }
}

/// The lines with the most prices to choose from. Each rate comes first, since two rates can part a base from its VAT.
fn most_movable(lines: &[Wanted], rooms: &[Room]) -> Vec<usize> {
    let mut widest_first: Vec<usize> = (0..lines.len()).collect();
    widest_first.sort_by_key(|&index| rooms[index].lowest - rooms[index].highest);
    let mut chosen: Vec<usize> = Vec::new();
    let mut others = Vec::new();
    for index in widest_first {
        if chosen.iter().any(|&known| lines[known].rate == lines[index].rate) {
            others.push(index);
        } else {
            chosen.push(index);
        }
    }
    chosen.extend(others);
    chosen.truncate(MAX_LINES_TUNED);
    chosen
}

/// `None` on a half, since it is not known which way Moloni rounds one.
fn rounded(amount: Decimal) -> Option<Decimal> {
    (amount.fract().abs() != HALF).then(|| amount.round())
}
