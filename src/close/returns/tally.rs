//! Adds a period's documents up into figures, and opens a figure to its documents again.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use anyhow::Result;
use jiff::civil::Date;

use crate::app::Company;
use crate::fiscal::money::{self, Exchange};
use crate::fiscal::returns::{
    self, Amounts, Band, Figure, Line, ListedBuyer, Posting, Reconversion, Record, ReturnKind, Supply,
};
use crate::fiscal::{Cents, DocumentKind, Period, VatBand, VatRegion};
use crate::store::billing::{documents as stored, rates, turnover};
use crate::store::returns::buyers;
use crate::store::returns::documents::{self, CountedDocument, Scope, Selection};
use crate::store::{Db, DocumentId, SaleId};

/// Names a figure by its first posting, so that no address holds a buyer's tax id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    document: DocumentId,
    posting: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Total {
    pub amounts: Amounts,
    /// The VAT as the documents have it, before any reconversion.
    pub documented_tax: Cents,
    pub is_unconfirmed: bool,
    /// `None` for a figure that no document of the period is behind.
    pub source: Option<Source>,
}

/// By currency and quarter. `None` while the ECB's rate is not known.
pub type QuarterRates = BTreeMap<(String, Period), Option<Exchange>>;

#[derive(Default)]
pub struct Tally {
    pub totals: BTreeMap<Figure, Total>,
    pub rates: QuarterRates,
}

/// A figure with the documents behind it.
pub struct Breakdown {
    pub figure: Figure,
    pub parts: Vec<Part>,
}

pub struct Part {
    pub document: DocumentId,
    pub number: String,
    pub date: Date,
    pub tax_point: Date,
    pub sale_id: SaleId,
    pub amounts: Amounts,
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}.{}", self.document, self.posting)
    }
}

impl FromStr for Source {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (document, posting) = text.split_once('.').unwrap_or((text, ""));
        Ok(Self { document: document.parse()?, posting: posting.parse()? })
    }
}

pub fn scope(company: &Company, period: Period) -> Scope {
    Scope { company: company.id, period, live: company.live != Some(false) }
}

pub fn seat(company: &Company, period: Period) -> VatRegion {
    company.policy().vat_on(period.last_day()).map(|position| position.region).unwrap_or_default()
}

impl Tally {
    /// The period's figures, with OSS for its whole quarter.
    pub fn of(db: &Db, company: &Company, period: Period) -> Result<Self> {
        let mut tally = Self::default();
        let rates = each_posting(db, company, period, |_, source, posting| tally.add(source, posting))?;
        Ok(Self { rates, ..tally })
    }

    /// The OSS figures alone, which takes less reading.
    pub fn of_oss(db: &Db, company: &Company, quarter: Period) -> Result<Self> {
        let mut tally = Self::default();
        let mut reader = Reader { db, company, rates: QuarterRates::new() };
        reader.each(quarter, Selection::Foreign, is_oss, &mut |_, source, posting| tally.add(source, posting))?;
        Ok(Self { rates: reader.rates, ..tally })
    }

    fn add(&mut self, source: Source, posting: Posting) {
        let total = self.totals.entry(posting.figure).or_default();
        total.amounts += posting.amounts;
        total.documented_tax += posting.documented_tax;
        total.is_unconfirmed |= posting.is_unconfirmed;
        total.source.get_or_insert(source);
    }

    /// What marking this return as filed keeps.
    pub fn lines(&self, kind: ReturnKind) -> Vec<Line> {
        let kept = self.totals.iter().filter(|(figure, _)| figure.kind() == kind && figure.is_kept());
        kept.map(|(figure, total)| (figure.clone(), total.amounts)).collect()
    }
}

impl Breakdown {
    /// `None` where the period has no such posting.
    pub fn of(db: &Db, company: &Company, period: Period, wanted: Source) -> Result<Option<Self>> {
        let mut found = None;
        each_posting(db, company, period, |_, source, posting| {
            if source == wanted {
                found = Some(posting.figure);
            }
        })?;
        let Some(figure) = found else { return Ok(None) };
        let mut parts = Vec::new();
        each_posting(db, company, period, |document, _, posting| {
            if posting.figure == figure {
                add_part(&mut parts, document, posting.amounts);
            }
        })?;
        Ok(Some(Self { figure, parts }))
    }
}

/// A document with several rates can add to one figure more than once.
fn add_part(parts: &mut Vec<Part>, document: &CountedDocument, amounts: Amounts) {
    if let Some(last) = parts.last_mut().filter(|last| last.document == document.id) {
        last.amounts += amounts;
        return;
    }
    let CountedDocument { id, date, tax_point, sale_id, .. } = *document;
    parts.push(Part { document: id, number: document.number.clone(), date, tax_point, sale_id, amounts });
}

fn is_oss(figure: &Figure) -> bool {
    figure.kind() == ReturnKind::Oss
}

fn each_posting(
    db: &Db,
    company: &Company,
    period: Period,
    mut visit: impl FnMut(&CountedDocument, Source, Posting),
) -> Result<QuarterRates> {
    let mut reader = Reader { db, company, rates: QuarterRates::new() };
    if period.is_quarter() {
        reader.each(period, Selection::All, |_| true, &mut visit)?;
    } else {
        reader.each(period, Selection::All, |figure| !is_oss(figure), &mut visit)?;
        reader.each(period.quarter(), Selection::Foreign, is_oss, &mut visit)?;
    }
    Ok(reader.rates)
}

/// Gathers what a document's postings need, and reads nothing more for an ordinary domestic sale.
struct Reader<'a> {
    db: &'a Db<'a>,
    company: &'a Company,
    rates: QuarterRates,
}

impl Reader<'_> {
    fn each(
        &mut self,
        period: Period,
        selection: Selection,
        is_wanted: fn(&Figure) -> bool,
        visit: &mut dyn FnMut(&CountedDocument, Source, Posting),
    ) -> Result<()> {
        let (db, company) = (self.db, self.company);
        let seat = seat(company, period);
        documents::each(db, &scope(company, period), selection, |document| {
            let postings = self.record(&document)?.postings(company.policy(), seat);
            for (index, posting) in postings.into_iter().enumerate() {
                if is_wanted(&posting.figure) {
                    visit(&document, Source { document: document.id, posting: index }, posting);
                }
            }
            Ok(())
        })
    }

    fn record(&mut self, document: &CountedDocument) -> Result<Record> {
        let is_listed = ListedBuyer::is_needed(document.kind, &document.vat);
        let has_oss = document.vat.iter().any(returns::is_oss);
        let mut bands = Vec::new();
        for vat in &document.vat {
            bands.extend(self.by_supply(document, vat.clone())?);
        }
        Ok(Record {
            is_credit: document.kind == DocumentKind::NC,
            date: document.date,
            tax_point: document.tax_point,
            bands,
            buyer: if is_listed { buyers::get(self.db, document.invoice)? } else { None },
            reconversion: if has_oss { self.reconversion(document)? } else { None },
        })
    }

    /// The plan is unsealed only for a sale of both goods and services.
    fn by_supply(&self, document: &CountedDocument, vat: VatBand) -> Result<Vec<Band>> {
        let policy = self.company.policy();
        let day = document.tax_point;
        if !returns::is_oss(&vat) || policy.products.is_empty() {
            return Ok(vec![Band { vat, supply: Supply::of(policy, None, day) }]);
        }
        let sold = turnover::eu_consumer_lines(self.db, document.sale_id)?;
        let supply = Supply::of(policy, sold.first().and_then(|line| line.product.as_deref()), day);
        if sold.iter().all(|line| Supply::of(policy, line.product.as_deref(), day) == supply) {
            return Ok(vec![Band { vat, supply }]);
        }
        let plan = stored::plan(self.db, document.id)?;
        Ok(returns::split_by_supply(vat, plan.as_ref(), &sold, policy, day))
    }

    /// A credit note keeps the rate of its sale's quarter.
    fn reconversion(&mut self, document: &CountedDocument) -> Result<Option<Reconversion>> {
        if document.currency == "eur" {
            return Ok(None);
        }
        let quarter = Period::quarter_of(document.tax_point);
        let key = (document.currency.clone(), quarter);
        if !self.rates.contains_key(&key) {
            self.rates.insert(key.clone(), rates::on_or_after(self.db, &document.currency, quarter.last_day())?);
        }
        let Some(exchange) = &self.rates[&key] else { return Ok(None) };
        let at_quarter_end = money::major(document.amount, &document.currency) / exchange.per_euro;
        Ok(Some(Reconversion { documented: document.payable, at_quarter_end }))
    }
}
