//! What the planner made of a run of past sales, added up. It keeps ids and amounts, and nothing about buyers.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Serialize, Serializer};

use super::turnover::YearTotals;
use super::{Cents, Line, Plan, Reason, Sale, SkipReason, TaxRule, VatBand, Verdict, tax_id, text};

const MAX_EXAMPLES: usize = 3;
const MAX_FIELDS: usize = 100;
const MAX_FIELD_NAME_CHARS: usize = 60;
const MAX_FIELD_NAME_DIGITS: usize = 3;

/// The kinds of sale that a rehearsal looks out for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display, strum::EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Case {
    OneOff,
    Subscription,
    NoTaxId,
    ZeroRate,
    SeveralRates,
    Refund,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Count {
    pub sales: i64,
    /// Stripe's ids of the first few.
    pub examples: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Tally {
    pub issued: Count,
    /// Of the documents that would be issued.
    pub vat: Vec<VatBand>,
    pub stopped: Count,
    /// A sale counts under each of its reasons.
    pub stops: Vec<(Reason, Count)>,
    pub skips: Vec<(SkipReason, Count)>,
    /// Stripe would not give them.
    pub unreadable: Count,
    /// The condition of the rule that would cover each tax seen, with Stripe's id for the rate.
    pub taxes: Vec<((TaxRule, String), Count)>,
    pub cases: BTreeMap<Case, Count>,
    /// By name, the fields that held nine digits and were not read as a tax id.
    #[serde(rename = "unread_nif_fields", serialize_with = "only_nif_fields")]
    pub fields: BTreeMap<String, FieldCount>,
    /// What the sales so far would add to this year's totals for the thresholds.
    #[serde(skip)]
    pub turnover: YearTotals,
}

#[derive(Clone, Debug, Default)]
pub struct FieldCount {
    pub nifs: Count,
    pub other_numbers: i64,
}

/// One number in eleven passes a NIF's check by chance, so a field counts only when it does so again and again.
fn nif_fields(fields: &BTreeMap<String, FieldCount>) -> BTreeMap<&str, &Count> {
    let keeps_holding_nifs = |field: &FieldCount| field.nifs.sales >= 2 && field.nifs.sales > field.other_numbers;
    fields.iter().filter(|(_, field)| keeps_holding_nifs(field)).map(|(name, field)| (&**name, &field.nifs)).collect()
}

fn only_nif_fields<S: Serializer>(fields: &BTreeMap<String, FieldCount>, serializer: S) -> Result<S::Ok, S::Error> {
    nif_fields(fields).serialize(serializer)
}

/// A field's name is stored in the clear, and a seller could put an e-mail address or a number in it.
fn may_be_personal(name: &str) -> bool {
    name.contains('@') || name.chars().filter(char::is_ascii_digit).count() > MAX_FIELD_NAME_DIGITS
}

impl Count {
    pub fn add(&mut self, id: &str) {
        self.sales += 1;
        if self.examples.len() < MAX_EXAMPLES {
            self.examples.push(id.to_owned());
        }
    }
}

impl Tally {
    pub fn add(&mut self, sale: &Sale, verdict: &Verdict) {
        match verdict {
            Verdict::Skip(reason) => {
                count_under(&mut self.skips, |known| known == reason, reason).add(&sale.id);
                return;
            }
            Verdict::Issue(plan, _) => {
                self.issued.add(&sale.id);
                self.add_vat(plan);
            }
            Verdict::Review(reasons) => {
                self.stopped.add(&sale.id);
                count_reasons(&mut self.stops, reasons, &sale.id);
            }
        }
        self.add_fields(sale);
        let lines = || sale.lines.iter().filter(|line| !line.gross.is_zero());
        let mut taxes = Vec::new();
        for tax in lines().flat_map(|line| &line.taxes) {
            let seen = (TaxRule::condition_for(tax), tax.rate_id.clone().unwrap_or_default());
            if !taxes.contains(&seen) {
                count_under(&mut self.taxes, |known| *known == seen, &seen).add(&sale.id);
                taxes.push(seen);
            }
        }
        let rate = |line: &Line| line.taxes.iter().map(|tax| tax.rate).max().unwrap_or_default();
        let rates: BTreeSet<_> = lines().map(rate).collect();
        let cases = [
            (Case::OneOff, sale.subscription.is_none()),
            (Case::Subscription, sale.subscription.is_some()),
            (Case::NoTaxId, sale.buyer.tax_id.is_none()),
            (Case::ZeroRate, rates.iter().any(|rate| rate.is_zero())),
            (Case::SeveralRates, rates.len() > 1),
        ];
        for (case, applies) in cases {
            if applies {
                self.add_case(case, &sale.id);
            }
        }
    }

    fn add_fields(&mut self, sale: &Sale) {
        let found = sale.buyer.tax_id.as_ref().map(|given| tax_id::search_key(&given.text));
        // A payment and its charge repeat the same metadata.
        let numbers: BTreeMap<&String, &String> =
            sale.buyer.unread_numbers.iter().map(|(name, number)| (name, number)).collect();
        for (name, number) in numbers {
            let name = text::fit(&text::one_line(name), MAX_FIELD_NAME_CHARS);
            let has_room = self.fields.len() < MAX_FIELDS || self.fields.contains_key(&name);
            if found.as_ref() == Some(number) || may_be_personal(&name) || !has_room {
                continue;
            }
            let field = self.fields.entry(name).or_default();
            if tax_id::is_nif(number) {
                field.nifs.add(&sale.id);
            } else {
                field.other_numbers += 1;
            }
        }
    }

    /// By name, the fields that keep holding NIFs that no document would show.
    pub fn unread_nif_fields(&self) -> BTreeMap<&str, &Count> {
        nif_fields(&self.fields)
    }

    pub fn add_case(&mut self, case: Case, id: &str) {
        self.cases.entry(case).or_default().add(id);
    }

    fn add_vat(&mut self, plan: &Plan) {
        for band in plan.vat(plan.tax()) {
            band.add_to(&mut self.vat);
        }
    }

    pub fn total(&self) -> Cents {
        self.vat.iter().map(|band| band.net + band.tax).sum()
    }

    pub fn skipped(&self) -> i64 {
        self.skips.iter().map(|(_, count)| count.sales).sum()
    }

    pub fn sales(&self) -> i64 {
        self.issued.sales + self.stopped.sales + self.skipped() + self.unreadable.sales
    }

    /// The conditions of the rules that were wanted and not there, each with its number of sales.
    pub fn missing_rules(&self) -> impl Iterator<Item = (TaxRule, i64)> {
        self.stops.iter().filter_map(|(reason, count)| match reason {
            Reason::TaxUnmapped { condition, .. } => Some(((**condition).clone(), count.sales)),
            _ => None,
        })
    }
}

fn count_reasons(counts: &mut Vec<(Reason, Count)>, reasons: &[Reason], id: &str) {
    let by_cause: BTreeMap<String, &Reason> = reasons.iter().map(|reason| (reason.cause(), reason)).collect();
    for (cause, reason) in by_cause {
        let (without_lines, _) = reason.split_lines();
        count_under(counts, |known| known.cause() == cause, &without_lines).add(id);
    }
}

fn count_under<'a, K: Clone>(counts: &'a mut Vec<(K, Count)>, is_key: impl Fn(&K) -> bool, key: &K) -> &'a mut Count {
    let index = counts.iter().position(|(known, _)| is_key(known)).unwrap_or(counts.len());
    if index == counts.len() {
        counts.push((key.clone(), Count::default()));
    }
    &mut counts[index].1
}
