//! Seeded, messy years of trade with known answers. The benchmark uses them too.

use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;
use faturista::fiscal::Cents;
use faturista::fiscal::matching::{Identity, Issued, Matching, Paid, Quotes, Verdict};
use jiff::ToSpan;
use jiff::civil::{Date, date};

const FIRST_DAY: Date = date(2026, 1, 1);
const GIVEN_NAMES: [&str; 12] =
    ["Rita", "Bruno", "Carla", "Duarte", "Inês", "João", "Marta", "Tiago", "Olga", "Nuno", "Vera", "Zé"];
const SURNAMES: [&str; 10] =
    ["Exemplo", "Modelo", "Amostra", "Suposto", "Fingido", "Ideado", "Postiço", "Simulado", "Ensaio", "Esboço"];

/// How a seller trades and invoices. The shares are percentages.
#[derive(Clone, Copy)]
pub struct Trade {
    pub name: &'static str,
    prices: i64,
    /// Buyers pay the same price every month.
    subscriptions: bool,
    with_nif: u8,
    /// Of the documents.
    quoting: u8,
    nameless: u8,
    /// Issued on the month's last day, and not within a few days.
    at_month_end: u8,
}

#[rustfmt::skip]
pub const TRADES: [Trade; 4] = [
    Trade { name: "Web shop", prices: 40, subscriptions: false, with_nif: 50, quoting: 0, nameless: 25, at_month_end: 5 },
    Trade { name: "Subscriptions", prices: 3, subscriptions: true, with_nif: 90, quoting: 0, nameless: 3, at_month_end: 5 },
    Trade { name: "One price", prices: 1, subscriptions: false, with_nif: 20, quoting: 0, nameless: 60, at_month_end: 30 },
    Trade { name: "Connector", prices: 10, subscriptions: false, with_nif: 50, quoting: 80, nameless: 25, at_month_end: 0 },
];

pub fn hash(text: &str) -> i64 {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish() as i64
}

pub struct Year {
    pub payments: Vec<Paid>,
    pub documents: Vec<Issued>,
    /// For each payment, the positions of its own invoices: none for a gap, and two for a double.
    truth: Vec<Vec<usize>>,
    rng: Rng,
    trade: Trade,
}

#[derive(Clone)]
struct Buyer {
    name: String,
    nif: Option<String>,
}

impl Year {
    pub fn new(trade: Trade, payments: usize, seed: u64) -> Self {
        let rng = Rng::with_seed(seed);
        let mut year = Self { payments: Vec::new(), documents: Vec::new(), truth: Vec::new(), rng, trade };
        while year.payments.len() < payments {
            year.add_buyer();
        }
        for _ in 0..payments / 100 {
            let (day, total, buyer) = (year.any_day(), year.any_price(), year.any_buyer());
            year.issue(day, total, &buyer, "");
        }
        year.shuffle_documents();
        year
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn any_day(&mut self) -> Date {
        FIRST_DAY + self.rng.i32(0..365).days()
    }

    fn any_price(&mut self) -> Cents {
        Cents(990 + 500 * self.rng.i64(0..self.trade.prices))
    }

    /// There are few names, so many buyers share one.
    fn any_buyer(&mut self) -> Buyer {
        let surnames = self.rng.usize(1..=3);
        let mut words = vec![GIVEN_NAMES[self.rng.usize(..GIVEN_NAMES.len())]];
        words.extend((0..surnames).map(|_| SURNAMES[self.rng.usize(..SURNAMES.len())]));
        let nif = self.chance(self.trade.with_nif).then(|| self.rng.u32(100_000_000..300_000_000).to_string());
        Buyer { name: words.join(" "), nif }
    }

    fn add_buyer(&mut self) {
        let (buyer, mut day, total) = (self.any_buyer(), self.any_day(), self.any_price());
        self.sell(day, total, &buyer);
        while self.chance(if self.trade.subscriptions { 90 } else { 20 }) {
            day += if self.trade.subscriptions { 1.month() } else { self.rng.i32(0..20).days() };
            if day.year() != FIRST_DAY.year() {
                return;
            }
            self.sell(day, total, &buyer);
        }
    }

    fn sell(&mut self, day: Date, total: Cents, buyer: &Buyer) {
        let id = format!("pi_{}", self.payments.len());
        let is_refunded = self.chance(3);
        self.payments.push(Paid {
            day,
            total,
            tax: Some(vat_in(total)),
            refunded: if is_refunded { total } else { Cents::ZERO },
            ids: vec![Quotes::fingerprint(&id, &hash)],
            buyer: Identity::new(buyer.nif.as_deref(), Some(&buyer.name), &hash),
            ..Paid::default()
        });
        let text = if self.chance(self.trade.quoting) { format!("Stripe {id}") } else { String::new() };
        let mut issued_on = self.issue_day(day);
        let mut own = Vec::new();
        let mut credited = None;
        if self.chance(3) {
            let mistake = self.issue(issued_on, total, buyer, &text);
            self.undo(mistake);
            credited = Some(mistake).filter(|&mistake| !self.documents[mistake].is_cancelled);
            issued_on += self.rng.i32(0..3).days();
        }
        if !self.chance(3) {
            own.push(self.issue(issued_on, total, buyer, &text));
            if is_refunded && self.chance(60) {
                self.credit(own[0]);
            } else if self.chance(2) {
                let again_on = issued_on + self.rng.i32(0..6).days();
                own.push(self.issue(again_on, total, buyer, ""));
            }
        } else if is_refunded {
            // Invoiced once, credited and refunded: nothing is missing, whatever the credit note was meant for.
            own.extend(credited);
        }
        self.truth.push(own);
    }

    fn issue_day(&mut self, paid_on: Date) -> Date {
        if self.chance(self.trade.at_month_end) {
            return paid_on.last_of_month();
        }
        paid_on + [-1, 0, 0, 0, 0, 0, 1, 1, 1, 2, 3, 5, 9][self.rng.usize(..13)].days()
    }

    /// Types the buyer as people do: not at all, without the NIF, with a slip, or in capitals.
    fn issue(&mut self, day: Date, total: Cents, buyer: &Buyer, text: &str) -> usize {
        let Buyer { mut name, mut nif } = buyer.clone();
        match self.rng.u8(..100) {
            0..8 => name = self.with_a_slip(&name),
            8..10 => nif = nif.map(|nif| self.with_a_slip(&nif)),
            10..15 => nif = None,
            15..20 => name = name.split(' ').take(2).collect::<Vec<_>>().join(" "),
            20..30 => name = name.to_uppercase(),
            _ => {}
        }
        let is_nameless = self.chance(self.trade.nameless);
        self.documents.push(Issued {
            number: format!("FR A/{}", self.documents.len()),
            day,
            total,
            tax: vat_in(total),
            quotes: Quotes::in_texts([text], &hash),
            buyer: if is_nameless { Identity::default() } else { Identity::new(nif.as_deref(), Some(&name), &hash) },
            ..Issued::default()
        });
        self.documents.len() - 1
    }

    fn with_a_slip(&mut self, text: &str) -> String {
        let mut letters: Vec<char> = text.chars().collect();
        let at = self.rng.usize(1..letters.len());
        letters.swap(at - 1, at);
        letters.into_iter().collect()
    }

    fn undo(&mut self, invoice: usize) {
        if self.rng.bool() {
            self.documents[invoice].is_cancelled = true;
        } else {
            self.credit(invoice);
        }
    }

    fn credit(&mut self, invoice: usize) {
        let invoice = self.documents[invoice].clone();
        let number = format!("NC A/{}", self.documents.len());
        self.documents.push(Issued { number, is_credit_note: true, corrects: Some(invoice.number.clone()), ..invoice });
    }

    /// So that their order gives nothing away.
    fn shuffle_documents(&mut self) {
        let mut order: Vec<usize> = (0..self.documents.len()).collect();
        self.rng.shuffle(&mut order);
        self.documents = order.iter().map(|&old| self.documents[old].clone()).collect();
        let mut moved_to = vec![0; order.len()];
        for (new, old) in order.into_iter().enumerate() {
            moved_to[old] = new;
        }
        for position in self.truth.iter_mut().flatten() {
            *position = moved_to[*position];
        }
    }

    pub fn add_to(&self, score: &mut Score, matching: &Matching) {
        let mut is_settled = vec![false; self.documents.len()];
        for outcome in matching.outcomes.iter().filter(|outcome| outcome.verdict == Verdict::Matched) {
            outcome.documents.iter().for_each(|&document| is_settled[document] = true);
        }
        let mut is_shown = vec![false; self.documents.len()];
        let named = matching.outcomes.iter().flat_map(|outcome| &outcome.documents);
        named.chain(&matching.without_payment).for_each(|&document| is_shown[document] = true);

        for (own, outcome) in self.truth.iter().zip(&matching.outcomes) {
            let is_matched = outcome.verdict == Verdict::Matched;
            let is_right = !own.is_empty() && outcome.documents.iter().all(|document| own.contains(document));
            score.wrong += usize::from(is_matched && !is_right);
            match own.len() {
                0 => {
                    score.gaps += 1;
                    score.gaps_missing += usize::from(outcome.verdict == Verdict::Missing);
                    score.hidden += usize::from(!matches!(outcome.verdict, Verdict::Missing | Verdict::Probable));
                }
                1 => {
                    score.pairs += 1;
                    score.matched += usize::from(is_matched);
                    score.found += usize::from(is_matched || outcome.verdict == Verdict::Probable);
                    score.with_own_document += usize::from(outcome.documents.contains(&own[0]));
                }
                _ => {
                    score.doubles += 1;
                    score.doubles_named += usize::from(own.iter().all(|document| outcome.documents.contains(document)));
                    // The extra one must be before a person's eyes: in a list of faults, or as probable.
                    score.hidden += usize::from(!own.iter().any(|&at| is_shown[at] && !is_settled[at]));
                }
            }
        }
    }
}

fn vat_in(total: Cents) -> Cents {
    total * 23 / 123
}

#[derive(Debug, Default)]
pub struct Score {
    /// Payments with exactly one invoice, and of those: matched; matched or probable; given that very invoice.
    pub pairs: usize,
    pub matched: usize,
    pub found: usize,
    pub with_own_document: usize,
    /// Matched with a document that is not their own.
    pub wrong: usize,
    pub gaps: usize,
    pub gaps_missing: usize,
    pub doubles: usize,
    pub doubles_named: usize,
    /// Gaps and doubles that are neither reported nor probable.
    pub hidden: usize,
}

impl Score {
    pub const HEADING: &str = "| Seller | True pairs | Matched | Matched or probable | With their own document | Wrongly matched \
        | Gaps called missing | Doubles with both named | Gaps and doubles hidden |\n|---|---|---|---|---|---|---|---|---|";

    pub fn row(&self, name: &str) -> String {
        let share = |part: usize| format!("{:.1}%", 100.0 * part as f64 / self.pairs as f64);
        let Self { pairs, wrong, gaps, gaps_missing, doubles, doubles_named, hidden, .. } = self;
        let shares = [self.matched, self.found, self.with_own_document].map(share).join(" | ");
        format!(
            "| {name} | {pairs} | {shares} | {wrong} | {gaps_missing} of {gaps} | {doubles_named} of {doubles} | {hidden} |"
        )
    }
}
