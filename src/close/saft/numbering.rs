//! A document's place in its series, and the gaps in a series.

use std::collections::BTreeMap;

use jiff::civil::Date;

/// One type's run of numbers within a series.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sequence {
    pub kind: String,
    /// In capitals.
    pub series: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub sequence: Sequence,
    /// `None` for a number of some other shape, whose whole text is then the series.
    pub position: Option<u64>,
}

impl Place {
    /// A number starts with the program's own code, which need not be the type, and may be padded with zeros.
    pub fn of(kind: &str, number: &str) -> Self {
        let (series, position) = split(number).map_or((number, None), |(series, position)| (series, Some(position)));
        Self { sequence: Sequence { kind: kind.to_owned(), series: series.trim().to_uppercase() }, position }
    }

    /// Such as `FR WEB`. Only the type, for a number that shows no series.
    pub fn series_name(&self) -> String {
        let Sequence { kind, series } = &self.sequence;
        if self.position.is_some() { format!("{kind} {series}") } else { kind.clone() }
    }
}

fn split(number: &str) -> Option<(&str, u64)> {
    let (start, position) = number.rsplit_once('/')?;
    let series = start.split_once(' ').map_or(start, |(_, series)| series);
    Some((series, position.trim().parse().ok()?))
}

/// Numbers that are skipped.
#[derive(Debug, PartialEq, Eq)]
pub struct Gap {
    pub sequence: Sequence,
    pub first: u64,
    pub last: u64,
    /// Of the document that follows it.
    pub day: Date,
}

impl Gap {
    /// `FR WEB/5`, or `FR WEB/5–9`.
    pub fn numbers(&self) -> String {
        let start = format!("{} {}/{}", self.sequence.kind, self.sequence.series, self.first);
        if self.last == self.first { start } else { format!("{start}–{}", self.last) }
    }
}

/// The numbers that are known to exist, with their dates.
#[derive(Default)]
pub struct Numbering(BTreeMap<Sequence, BTreeMap<u64, Date>>);

impl Numbering {
    /// Returns false if the place was already taken.
    pub fn add(&mut self, place: &Place, day: Date) -> bool {
        let Some(position) = place.position else { return true };
        let taken = self.0.entry(place.sequence.clone()).or_default();
        let is_new = !taken.contains_key(&position);
        taken.entry(position).or_insert(day);
        is_new
    }

    pub fn gaps(&self) -> Vec<Gap> {
        let mut gaps = Vec::new();
        for (sequence, taken) in &self.0 {
            for (before, (after, day)) in taken.keys().zip(taken.iter().skip(1)) {
                if after - before > 1 {
                    gaps.push(Gap { sequence: sequence.clone(), first: before + 1, last: after - 1, day: *day });
                }
            }
        }
        gaps
    }
}
