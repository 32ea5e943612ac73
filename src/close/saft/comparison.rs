//! Sets a file's documents against ours, one at a time, as the reader hands them over.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::RangeInclusive;

use jiff::civil::Date;

use super::agreement;
use super::discrepancy::{Discrepancy, Kind};
use super::numbering::{Numbering, Place};
use crate::app::Company;
use crate::close::vat;
use crate::fiscal::VatBand;
use crate::saft::Invoice;
use crate::store::closing::saft_checks::{OwnDocument, SeriesTotal, TieOut};

/// Further series are summed together.
const MAX_OTHER_SERIES: usize = 200;
const FURTHER_SERIES: &str = "…";

pub struct Comparison<'a> {
    company: &'a Company,
    /// The days that are compared. The file may hold more.
    days: RangeInclusive<Date>,
    /// Also those of nearby days, so that one that the file dates otherwise is still known.
    own: &'a [OwnDocument],
    own_by_place: HashMap<Place, usize>,
    /// For each of `own`, whether the file has it.
    is_found: Vec<bool>,
    own_series: HashSet<String>,
    /// Of our series, and of our documents in any other.
    numbering: Numbering,
    other_series: BTreeMap<String, SeriesTotal>,
    tie_out: TieOut,
    discrepancies: Vec<Discrepancy>,
}

fn place_of(own: &OwnDocument) -> Place {
    Place::of(own.kind.into(), &own.number)
}

impl<'a> Comparison<'a> {
    pub fn new(company: &'a Company, days: RangeInclusive<Date>, own: &'a [OwnDocument]) -> Self {
        let set_up = company.policy().series.iter().map(|series| series.name.trim().to_uppercase());
        // A series stays ours after it has left the settings. One that only has linked documents never was.
        let used = own.iter().filter(|own| !own.by_hand).map(|own| place_of(own).sequence.series);
        Self {
            company,
            days,
            own,
            own_by_place: own.iter().map(place_of).zip(0..).collect(),
            is_found: vec![false; own.len()],
            own_series: set_up.chain(used).collect(),
            numbering: Numbering::default(),
            other_series: BTreeMap::new(),
            tie_out: TieOut::default(),
            discrepancies: Vec::new(),
        }
    }

    pub fn add(&mut self, shown: &Invoice) {
        let place = Place::of(&shown.kind, &shown.number);
        let index = self.own_by_place.get(&place).copied();
        let is_in_own_series = self.own_series.contains(&place.sequence.series);
        let is_repeat = (is_in_own_series || index.is_some()) && !self.numbering.add(&place, shown.date);
        if let Some(index) = index.filter(|_| !is_repeat) {
            return self.add_own(index, shown);
        }
        if !self.days.contains(&shown.date) {
            return;
        }
        if is_repeat {
            self.discrepancies.push(Discrepancy::new(Kind::NumberRepeated, &shown.number, shown.date));
        } else if is_in_own_series && shown.status.counts() && shown.date >= self.company.policy().start_date {
            self.discrepancies.push(Discrepancy::stranger(shown));
        }
        self.add_other(&place, shown);
    }

    fn add_own(&mut self, index: usize, shown: &Invoice) {
        let own = &self.own[index];
        self.is_found[index] = true;
        let Some(day) = [own.date, shown.date].into_iter().find(|day| self.days.contains(day)) else { return };
        self.tie_out.found += 1;
        if agreement::has_same_buyer(self.company, own, shown).is_none() {
            self.tie_out.buyers_unchecked += 1;
        }
        for disagreement in agreement::disagreements(self.company, own, shown) {
            let discrepancy = Discrepancy::of_own(Kind::SaftDiffers, own, day);
            self.discrepancies.push(Discrepancy { disagreement: Some(disagreement), ..discrepancy });
        }
        if self.days.contains(&shown.date) {
            add_vat(shown, &mut self.tie_out.own_vat);
        }
    }

    fn add_other(&mut self, place: &Place, shown: &Invoice) {
        if !shown.status.counts() {
            return;
        }
        add_vat(shown, &mut self.tie_out.other_vat);
        let mut name = place.series_name();
        if self.other_series.len() >= MAX_OTHER_SERIES && !self.other_series.contains_key(&name) {
            name = FURTHER_SERIES.to_owned();
        }
        let total = self.other_series.entry(name.clone()).or_insert(SeriesTotal { name, ..SeriesTotal::default() });
        total.count += 1;
        total.net += shown.net * sign(shown);
        total.tax += shown.tax * sign(shown);
    }

    /// The discrepancies come by kind, and within a kind by day.
    pub fn finish(mut self) -> (TieOut, Vec<Discrepancy>) {
        for (own, is_found) in self.own.iter().zip(&self.is_found) {
            if !is_found && self.days.contains(&own.date) {
                self.discrepancies.push(Discrepancy::of_own(Kind::MissingFromSaft, own, own.date));
                // Its absence is told once, and not as a gap too.
                self.numbering.add(&place_of(own), own.date);
            }
        }
        for gap in self.numbering.gaps() {
            if self.own_series.contains(&gap.sequence.series) && self.days.contains(&gap.day) {
                self.discrepancies.push(Discrepancy::new(Kind::NumberGap, &gap.numbers(), gap.day));
            }
        }
        self.discrepancies.sort_by_key(|discrepancy| (discrepancy.kind, discrepancy.day));
        vat::sort(&mut self.tie_out.own_vat);
        vat::sort(&mut self.tie_out.other_vat);
        self.tie_out.other_series = self.other_series.into_values().collect();
        (self.tie_out, self.discrepancies)
    }
}

fn sign(shown: &Invoice) -> i64 {
    if shown.is_credit() { -1 } else { 1 }
}

fn add_vat(shown: &Invoice, bands: &mut Vec<VatBand>) {
    if !shown.status.counts() {
        return;
    }
    for band in &shown.vat {
        VatBand { net: band.net * sign(shown), tax: band.tax * sign(shown), ..band.clone() }.add_to(bands);
    }
}
