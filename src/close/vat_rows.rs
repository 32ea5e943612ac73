//! The rows of the report's tables that lead from the documents to the VAT returns.

use super::DocumentLine;
use super::returns::period_label;
use super::rows::{Rows, row};
use super::tables::Row;
use super::tables::Value::{Day, Empty, Euros, Id, Rate, Text};
use crate::fiscal::{Period, exemptions};
use crate::words::args;

/// Where the buyer of a reverse charge is. Each has the message `close-buyer-{name}`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "snake_case")]
enum Place {
    InEu,
    OutsideEu,
    InPortugal,
    Unknown,
}

impl Place {
    fn of(line: &DocumentLine, code: &str) -> Self {
        if !exemptions::rests_on_buyer_abroad(code) {
            return Self::InPortugal;
        }
        match line.buyer.as_ref().and_then(|buyer| buyer.is_in_eu()) {
            Some(true) => Self::InEu,
            Some(false) => Self::OutsideEu,
            None => Self::Unknown,
        }
    }
}

impl Rows<'_> {
    /// Empty for a month without documents.
    pub fn bridge(&self) -> Vec<Row> {
        if self.report.documents.is_empty() && self.report.dated_elsewhere.is_empty() {
            return Vec::new();
        }
        let bridge = &self.report.bridge;
        let steps = [
            ("by_date", bridge.by_date, 1),
            ("for_other_months", bridge.for_other_months, -1),
            ("dated_elsewhere", bridge.dated_elsewhere, 1),
            ("by_tax_point", bridge.by_tax_point, 1),
            ("charged", bridge.charged, 1),
            ("credited", bridge.credited, -1),
        ];
        let mut rows = Vec::new();
        for (name, vat, sign) in steps {
            let item = Text(self.say(&format!("bridge-{name}")));
            rows.push(row(None, [item, Euros(vat.portugal * sign), Euros(vat.abroad * sign)]));
        }
        rows
    }

    /// The final invoices among these whose date and tax point are in different months.
    pub fn shifted(&self, lines: &[DocumentLine]) -> Vec<Row> {
        let mut rows = Vec::new();
        for line in lines.iter().filter(|line| line.is_for_another_month && !line.cancelled) {
            let values =
                [Id(line.number.clone()), Day(line.date), Day(line.tax_point), Euros(line.net), Euros(line.tax)];
            rows.push(row(Some(line.sale_id), values));
        }
        rows
    }

    pub fn reverse_charges(&self) -> Vec<Row> {
        let mut rows = Vec::new();
        for line in &self.report.documents {
            let Some((code, net)) = &line.reverse_charge else { continue };
            let place = Place::of(line, code);
            let values = [
                Id(line.number.clone()),
                Day(line.date),
                Text(code.clone()),
                Text(self.say(&format!("buyer-{place}"))),
                line.buyer.as_ref().and_then(|buyer| buyer.tax_id.clone()).map_or(Empty, Text),
                Euros(*net),
            ];
            rows.push((place, row(Some(line.sale_id), values)));
        }
        rows.sort_by_key(|(place, _)| *place);
        rows.into_iter().map(|(_, row)| row).collect()
    }

    pub fn oss(&self) -> Vec<Row> {
        let own = Period::month(self.report.month).quarter();
        let mut rows = Vec::new();
        for line in &self.report.oss {
            let mut remark = Empty;
            if line.quarter != own {
                let corrected = period_label(line.quarter, self.language);
                remark = Text(self.language.say("close-oss-correction", &args([("quarter", &corrected)])));
            }
            let quarter = Text(period_label(own, self.language));
            let country = Text(line.country.clone());
            rows.push(row(None, [quarter, country, Rate(line.rate), Euros(line.net), Euros(line.tax), remark]));
        }
        rows
    }
}
