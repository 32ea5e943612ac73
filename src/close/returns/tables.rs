//! The returns as tables in a person's language, for the console, the terminal and the files.

use anyhow::Result;
use strum::IntoEnumIterator;

use super::labels::{figure_label, nif_label, period_label};
use super::{Breakdown, Returns, Source, Standing};
use crate::app::Company;
use crate::close::columns::{ColumnSpec, number, plain, summed};
use crate::close::tables::Value::{self, Day, Empty, Euros, Id, Rate, Text};
use crate::close::tables::{self, Column, Row, Table};
use crate::close::workbook;
use crate::fiscal::returns::{Gap, ReturnKind};
use crate::fiscal::{Cents, Period, calendar, money};
use crate::words::{Args, Language, args};

/// Each has the messages `returns-table-{name}`, short enough for a sheet's name, and `returns-about-{name}`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::EnumIter, strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Topic {
    /// The state of each return, and the warnings.
    Summary,
    Corrections,
    Fields,
    Unassigned,
    Annex,
    Recapitulative,
    Oss,
    OssCorrections,
    OssBalances,
    OssRates,
}

pub struct ReturnTable {
    pub table: Table<Option<Topic>>,
    /// For each row, the figure that opens to its documents.
    pub sources: Vec<Option<Source>>,
}

type SourcedRow = (Option<Source>, Vec<Value>);

impl Topic {
    pub fn of_kind(kind: ReturnKind) -> &'static [Self] {
        match kind {
            ReturnKind::Periodic => &[Self::Fields, Self::Unassigned, Self::Annex],
            ReturnKind::Recapitulative => &[Self::Recapitulative],
            ReturnKind::Oss => &[Self::Oss, Self::OssCorrections, Self::OssBalances, Self::OssRates],
        }
    }

    fn columns(self) -> Vec<ColumnSpec> {
        match self {
            Self::Summary => vec![plain("item"), plain("state")],
            Self::Corrections => vec![
                plain("kind").for_files(),
                plain("figure"),
                number("filed").minor(),
                number("now").minor(),
                number("difference"),
            ],
            Self::Fields => vec![
                plain("page").minor(),
                plain("field"),
                plain("description"),
                number("amount"),
                plain("remarks").minor(),
            ],
            Self::Unassigned => vec![
                plain("region").minor(),
                number("rate").minor(),
                plain("exemption"),
                plain("why"),
                summed("net"),
                summed("tax").minor(),
            ],
            Self::Annex => vec![plain("month"), plain("nif"), summed("net").minor(), summed("tax")],
            Self::Recapitulative => vec![
                plain("country"),
                plain("vat_number"),
                plain("type"),
                summed("unrounded").minor(),
                summed("whole_euros"),
            ],
            Self::Oss => vec![
                plain("country"),
                plain("supplies"),
                number("rate"),
                summed("net"),
                summed("tax"),
                summed("documented_tax").minor(),
            ],
            Self::OssCorrections => {
                vec![plain("country"), plain("quarter"), summed("tax"), summed("changed_after_filing").minor()]
            }
            Self::OssBalances => vec![plain("country"), number("balance"), summed("payable")],
            Self::OssRates => vec![plain("currency"), plain("quarter"), plain("per_euro"), plain("published")],
        }
    }
}

impl ReturnTable {
    pub fn of(returns: &Returns, topic: Topic, language: Language) -> Self {
        Self::with_rows(topic, Rows { returns, language }.of(topic), language)
    }

    /// Those of one return.
    pub fn of_corrections(returns: &Returns, standing: &Standing, language: Language) -> Self {
        Self::with_rows(Topic::Corrections, Rows { returns, language }.corrections(standing), language)
    }

    fn with_rows(topic: Topic, rows: Vec<SourcedRow>, language: Language) -> Self {
        let (sources, rows) = rows.into_iter().map(|(source, values)| (source, Row { values, sale: None })).unzip();
        let title = language.say(&format!("returns-table-{topic}"), &Args::new());
        let about = language.say(&format!("returns-about-{topic}"), &Args::new());
        Self { table: table(Some(topic), title, about, &topic.columns(), rows, language), sources }
    }

    pub fn of_breakdown(breakdown: &Breakdown, period: Period, language: Language) -> Self {
        let specs = [plain("document"), plain("date"), plain("tax_point").minor(), summed("net"), summed("tax")];
        let mut rows = Vec::new();
        for part in &breakdown.parts {
            let (net, tax) = (Euros(part.amounts.net), Euros(part.amounts.tax));
            let values = vec![Id(part.number.clone()), Day(part.date), Day(part.tax_point), net, tax];
            rows.push(Row { values, sale: Some(part.sale_id) });
        }
        let title = figure_label(&breakdown.figure, period, language);
        let about = language.say("returns-about-documents", &Args::new());
        Self { sources: vec![None; rows.len()], table: table(None, title, about, &specs, rows, language) }
    }
}

fn table(
    topic: Option<Topic>,
    title: String,
    about: String,
    specs: &[ColumnSpec],
    rows: Vec<Row>,
    language: Language,
) -> Table<Option<Topic>> {
    let column =
        |spec: &ColumnSpec| Column::of(spec, language.say(&format!("returns-column-{}", spec.name), &Args::new()));
    let totals = tables::totals(specs, &rows, language);
    Table { topic, title, about, columns: specs.iter().map(column).collect(), rows, totals }
}

/// The summary, and a sheet for each table that has rows.
pub fn workbook(returns: &Returns, company: &Company, language: Language) -> Result<Vec<u8>> {
    let tables = Topic::iter().map(|topic| ReturnTable::of(returns, topic, language).table);
    let subject = format!("{}, {}", company.settings.name, period_label(returns.period, language));
    workbook::of_tables(tables.filter(|table| !table.rows.is_empty()), &subject)
}

struct Rows<'a> {
    returns: &'a Returns,
    language: Language,
}

impl Rows<'_> {
    fn say(&self, name: &str) -> String {
        self.language.say(&format!("returns-{name}"), &Args::new())
    }

    fn period(&self, period: Period) -> Value {
        Text(period_label(period, self.language))
    }

    fn of(&self, topic: Topic) -> Vec<SourcedRow> {
        match topic {
            Topic::Summary => self.summary(),
            Topic::Corrections => self.returns.filings.iter().flat_map(|standing| self.corrections(standing)).collect(),
            Topic::Fields => self.fields(),
            Topic::Unassigned => self.unassigned(),
            Topic::Annex => self.annex(),
            Topic::Recapitulative => self.recapitulative(),
            Topic::Oss => self.oss(),
            Topic::OssCorrections => self.oss_corrections(),
            Topic::OssBalances => self.oss_balances(),
            Topic::OssRates => self.oss_rates(),
        }
    }

    fn summary(&self) -> Vec<SourcedRow> {
        let Returns { unresolved, filings, warnings, .. } = self.returns;
        let sales = self.language.say("returns-unresolved", &args([("count", unresolved)]));
        let mut items = vec![(self.say("sales"), sales)];
        for Standing { duty, .. } in filings {
            let due = self.language.say("returns-due", &args([("day", &calendar::portuguese(duty.due))]));
            let state = self.say(&format!("state-{}", duty.state));
            items.push((self.say(&format!("kind-{}", duty.kind)), format!("{state}. {due}")));
        }
        for warning in warnings {
            items.push((self.say("note"), self.say(&format!("warning-{warning}"))));
        }
        items.into_iter().map(|(item, state)| (None, vec![Text(item), Text(state)])).collect()
    }

    fn corrections(&self, standing: &Standing) -> Vec<SourcedRow> {
        let mut rows = Vec::new();
        for line in &standing.corrections {
            let kind = Text(self.say(&format!("kind-{}", standing.duty.kind)));
            let figure = Text(figure_label(&line.figure, standing.duty.period, self.language));
            rows.push((
                line.source,
                vec![kind, figure, Euros(line.filed), Euros(line.now), Euros(line.now - line.filed)],
            ));
        }
        rows
    }

    fn fields(&self) -> Vec<SourcedRow> {
        let mut rows = Vec::new();
        for line in &self.returns.lines.vat_return {
            let region = self.language.say(&format!("profile-region-{}", line.region), &Args::new());
            let annex = self.language.say("returns-annex-r", &args([("region", &region)]));
            let mut description = self.say(&format!("field-{}", line.meaning));
            let mut page = self.say("main-page");
            if line.region != self.returns.seat {
                description = format!("{description} ({region})");
                page = annex;
            }
            let mut remarks = Vec::new();
            if line.amount.is_negative() {
                remarks.push(self.say("negative"));
            }
            if line.unconfirmed {
                remarks.push(self.say("unconfirmed"));
            }
            if let Some(expected) = line.base_times_rate.filter(|expected| *expected != line.amount) {
                let values =
                    args([("amount", &money::in_euros(expected)), ("gap", &money::in_euros(line.amount - expected))]);
                remarks.push(self.language.say("returns-base-times-rate", &values));
            }
            let field = Text(line.field.to_owned());
            rows.push((
                line.source,
                vec![Text(page), field, Text(description), Euros(line.amount), Text(remarks.join(" "))],
            ));
        }
        rows
    }

    fn unassigned(&self) -> Vec<SourcedRow> {
        let mut rows = Vec::new();
        for line in &self.returns.lines.unassigned {
            let mut why = self.say(&format!("gap-{}", line.why));
            if line.why == Gap::NoField && line.unconfirmed {
                why = format!("{why}. {}", self.say("unconfirmed"));
            }
            let names = [Text(line.region.clone()), Rate(line.rate), line.exemption.clone().map_or(Empty, Text)];
            let rest = [Text(why), Euros(line.amounts.net), Euros(line.amounts.tax)];
            rows.push((line.source, [names, rest].concat()));
        }
        rows
    }

    fn annex(&self) -> Vec<SourcedRow> {
        let mut rows = Vec::new();
        for line in &self.returns.lines.annex_40 {
            let month = self.period(Period::month(line.month));
            let nif = Text(nif_label(line.nif.as_deref(), self.language));
            rows.push((line.source, vec![month, nif, Euros(line.amounts.net), Euros(line.amounts.tax)]));
        }
        rows
    }

    fn recapitulative(&self) -> Vec<SourcedRow> {
        let mut rows = Vec::new();
        for line in &self.returns.lines.recapitulative {
            let number = if line.vat_number.is_empty() { self.say("not-known") } else { line.vat_number.clone() };
            let names = vec![Text(line.country.clone()), Text(number), Text(line.kind.to_string())];
            rows.push((line.source, [names, vec![Euros(line.amount), Euros(line.whole_euros())]].concat()));
        }
        rows
    }

    fn oss(&self) -> Vec<SourcedRow> {
        let mut rows = Vec::new();
        for line in &self.returns.lines.oss {
            let names =
                [Text(line.country.clone()), Text(self.say(&format!("supply-{}", line.supplies))), Rate(line.rate)];
            let amounts = [line.amounts.net, line.amounts.tax, line.documented_tax].map(Euros);
            rows.push((line.source, [names, amounts].concat()));
        }
        rows
    }

    fn oss_corrections(&self) -> Vec<SourcedRow> {
        let mut rows = Vec::new();
        for line in &self.returns.lines.oss_corrections {
            let names = [Text(line.country.clone()), self.period(line.period)];
            rows.push((line.source, [names, [line.tax, line.changed_after_filing].map(Euros)].concat()));
        }
        rows
    }

    /// Only with corrections, since the first table's total says it all without them.
    fn oss_balances(&self) -> Vec<SourcedRow> {
        let mut rows = Vec::new();
        if self.returns.lines.oss_corrections.is_empty() {
            return rows;
        }
        for (country, balance) in self.returns.lines.oss_by_country() {
            let payable = balance.max(Cents::ZERO);
            rows.push((None, vec![Text(country.to_owned()), Euros(balance), Euros(payable)]));
        }
        rows
    }

    fn oss_rates(&self) -> Vec<SourcedRow> {
        let mut rows = Vec::new();
        for line in &self.returns.lines.oss_rates {
            let rate = Text(line.per_euro.map_or_else(|| self.say("not-known"), money::with_comma));
            let currency = Text(line.currency.to_uppercase());
            rows.push((None, vec![currency, self.period(line.period), rate, line.day.map_or(Empty, Day)]));
        }
        rows
    }
}
