//! Whom and which days a rule or an instruction covers, and how a new one fits among those that are saved.

use jiff::civil::Date;
use serde::{Deserialize, Deserializer, de::Error};
use strum::IntoEnumIterator;

use crate::fiscal::typed::typed_text;
use crate::fiscal::{BuyerKind, calendar};
use crate::refusal::Refusal;

/// Both ends are included, and an absent one is open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Days {
    pub from: Option<Date>,
    pub until: Option<Date>,
}

impl Days {
    pub fn contains(self, day: Date) -> bool {
        self.from.is_none_or(|from| from <= day) && self.until.is_none_or(|until| day <= until)
    }

    pub fn shared_with(self, other: Self) -> Option<Self> {
        let until = [self.until, other.until].into_iter().flatten().min();
        let shared = Self { from: self.from.max(other.from), until };
        shared.check().is_ok().then_some(shared)
    }

    /// Those before `other`, and those after it.
    fn outside(self, other: Self) -> Vec<Self> {
        let last_before = other.from.and_then(|from| from.yesterday().ok());
        let first_after = other.until.and_then(|until| until.tomorrow().ok());
        let before = last_before.map(|day| Self { from: None, until: Some(day) });
        let after = first_after.map(|day| Self { from: Some(day), until: None });
        before.into_iter().chain(after).filter_map(|side| self.shared_with(side)).collect()
    }

    pub fn check(self) -> Result<(), Refusal> {
        let (Some(from), Some(until)) = (self.from, self.until) else { return Ok(()) };
        if until < from {
            return Err(Refusal::DaysReversed { from: calendar::portuguese(from), until: calendar::portuguese(until) });
        }
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coverage {
    /// In order, and never empty.
    pub buyers: Vec<BuyerKind>,
    pub days: Days,
}

impl Coverage {
    pub fn includes(&self, buyer: BuyerKind, day: Date) -> bool {
        self.buyers.contains(&buyer) && self.days.contains(day)
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.days.shared_with(other.days).is_some() && self.buyers.iter().any(|kind| other.buyers.contains(kind))
    }

    /// What is left of it once an overlapping one is taken out.
    fn without(&self, other: &Self) -> Vec<Self> {
        let mut parts = Vec::new();
        for days in self.days.outside(other.days) {
            parts.push(Self { buyers: self.buyers.clone(), days });
        }
        let buyers: Vec<BuyerKind> = self.buyers.iter().copied().filter(|kind| !other.buyers.contains(kind)).collect();
        if let Some(days) = self.days.shared_with(other.days)
            && !buyers.is_empty()
        {
            parts.push(Self { buyers, days });
        }
        parts
    }
}

pub fn every_buyer() -> Vec<BuyerKind> {
    BuyerKind::iter().collect()
}

/// A rule or an instruction.
pub trait Covering: Clone {
    fn coverage(&self) -> Coverage;

    fn with_coverage(&self, coverage: Coverage) -> Self;

    /// Whether both are about the same lines, and neither ranks above the other.
    fn is_peer_of(&self, other: &Self) -> bool;

    fn days(&self) -> Days {
        self.coverage().days
    }

    fn with_days(&self, days: Days) -> Self {
        self.with_coverage(Coverage { days, ..self.coverage() })
    }

    /// Whether some sale would fall under both.
    fn overlaps(&self, other: &Self) -> bool {
        self.is_peer_of(other) && self.coverage().overlaps(&other.coverage())
    }

    /// Its parts that `other` does not cover.
    fn without(&self, other: &Self) -> Vec<Self> {
        if !self.overlaps(other) {
            return vec![self.clone()];
        }
        let parts = self.coverage().without(&other.coverage());
        parts.into_iter().map(|part| self.with_coverage(part)).collect()
    }

    /// Its parts that none of the saved ones covers.
    fn missing_from(&self, saved: &[Self]) -> Vec<Self> {
        let mut parts = vec![self.clone()];
        for earlier in saved {
            earlier.withdraw_from(&mut parts);
        }
        parts
    }

    /// Takes its buyers and days out of the saved ones, which keep the rest of theirs.
    fn withdraw_from(&self, saved: &mut Vec<Self>) {
        *saved = saved.iter().flat_map(|earlier| earlier.without(self)).collect();
    }
}

pub(super) fn typed_day<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Date>, D::Error> {
    typed_text(deserializer)?.map(|text| calendar::parse_date(&text)).transpose().map_err(D::Error::custom)
}

pub(super) fn typed_buyers<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<BuyerKind>, D::Error> {
    parse_buyers(Vec::<String>::deserialize(deserializer)?.iter().map(String::as_str)).map_err(D::Error::custom)
}

/// At least one, however they are spelt, ordered or repeated.
pub fn parse_buyers<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<Vec<BuyerKind>, Refusal> {
    let mut buyers = Vec::new();
    for name in names {
        let plain = name.trim().to_lowercase().replace([' ', '-'], "_");
        buyers.push(plain.parse().map_err(|_| Refusal::BuyerKindUnknown { value: name.trim().to_owned() })?);
    }
    if buyers.is_empty() {
        return Err(Refusal::BuyersUnchosen);
    }
    buyers.sort_unstable();
    buyers.dedup();
    Ok(buyers)
}
