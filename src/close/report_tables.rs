//! Builds each table of a month's report.

use std::collections::HashMap;

use strum::IntoEnumIterator;

use super::rows::Rows;
use super::tables::{Column, Table, Topic, totals};
use super::{Outcome, Report, columns};
use crate::app::Company;
use crate::words::{Args, Language};

impl Table {
    pub fn of(report: &Report, company: &Company, topic: Topic, language: Language) -> Self {
        let say = |key: String| language.say(&key, &Args::new());
        let outcomes: HashMap<_, _> =
            Outcome::iter().map(|outcome| (outcome, say(format!("close-outcome-{outcome}")))).collect();
        let rows = Rows { report, company, language, outcomes }.of(topic);
        let specs = columns::of(topic);
        let columns = specs.iter().map(|spec| Column::of(spec, say(format!("close-column-{}", spec.name))));
        Self {
            topic,
            title: say(format!("close-table-{topic}")),
            about: say(format!("close-about-{topic}")),
            columns: columns.collect(),
            totals: totals(&specs, &rows, language),
            rows,
        }
    }
}
