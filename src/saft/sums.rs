//! A file's figures. They are added up as exact decimals, and rounded once.

use std::collections::BTreeMap;

use rust_decimal::Decimal;
use serde::Serialize;

use super::{Header, Result, Status};
use crate::fiscal::money::euros_to_cents;
use crate::fiscal::{Cents, VatBand};
use crate::refusal::Refusal;

/// Several times all the rates of the EU and all the exemptions.
const MAX_BANDS: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub header: Header,
    /// The counts, debits and credits that the file states are those of its documents and receipts.
    pub control_totals_agree: bool,
    pub documents: Vec<Tally>,
    pub receipts: Vec<Tally>,
    /// The lines of the documents that count, credits less debits. Each `tax` is the net times the rate.
    pub vat: Vec<VatBand>,
}

/// The documents of one type and status, with their totals unsigned.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Tally {
    #[serde(rename = "type")]
    pub kind: String,
    pub status: Status,
    pub count: u64,
    pub net: Cents,
    pub tax: Cents,
    pub gross: Cents,
}

#[derive(Default)]
pub struct Sums {
    pub sales: Section,
    pub receipts: Section,
}

impl Sums {
    pub fn into_summary(self, header: Header) -> Summary {
        let mut vat: Vec<VatBand> = self.sales.bands.0.iter().map(|(band, net)| band.with_net(*net)).collect();
        vat.sort_by(|one, other| {
            (&one.region, other.rate, &one.exemption).cmp(&(&other.region, one.rate, &other.exemption))
        });
        Summary {
            header,
            control_totals_agree: self.sales.agrees() && self.receipts.agrees(),
            documents: self.sales.tallies(),
            receipts: self.receipts.tallies(),
            vat,
        }
    }
}

/// `SalesInvoices` or `Payments`. A control total is `None` where it is absent or unreadable.
#[derive(Default)]
pub struct Section {
    pub stated_count: Option<u64>,
    pub stated_debit: Option<Decimal>,
    pub stated_credit: Option<Decimal>,
    debit: Decimal,
    credit: Decimal,
    by_type: BTreeMap<(String, Status), (u64, Amounts)>,
    bands: Bands,
}

impl Section {
    pub fn count(&mut self, kind: &str, status: Status, amounts: Amounts) {
        let (count, sum) = self.by_type.entry((kind.to_owned(), status)).or_default();
        *count += 1;
        sum.net += amounts.net;
        sum.tax += amounts.tax;
        sum.gross += amounts.gross;
    }

    pub fn add_lines(&mut self, debit: Decimal, credit: Decimal, bands: &Bands) -> Result<()> {
        self.debit += debit;
        self.credit += credit;
        bands.0.iter().try_for_each(|(band, net)| self.bands.add(band, *net))
    }

    /// To the cent, since a program may round a total that its lines give to more decimals.
    fn agrees(&self) -> bool {
        let half_a_cent = Decimal::new(5, 3);
        let is_near =
            |stated: Option<Decimal>, sum| stated.unwrap_or_default().saturating_sub(sum).abs() <= half_a_cent;
        let count: u64 = self.by_type.values().map(|(count, _)| count).sum();
        self.stated_count.unwrap_or_default() == count
            && is_near(self.stated_debit, self.debit)
            && is_near(self.stated_credit, self.credit)
    }

    fn tallies(&self) -> Vec<Tally> {
        let mut tallies = Vec::new();
        for ((kind, status), (count, amounts)) in &self.by_type {
            let (net, tax, gross) = amounts.in_cents();
            tallies.push(Tally { kind: kind.clone(), status: *status, count: *count, net, tax, gross });
        }
        tallies
    }
}

#[derive(Clone, Copy, Default)]
pub struct Amounts {
    pub net: Decimal,
    pub tax: Decimal,
    pub gross: Decimal,
}

impl Amounts {
    pub fn in_cents(self) -> (Cents, Cents, Cents) {
        (euros_to_cents(self.net), euros_to_cents(self.tax), euros_to_cents(self.gross))
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Band {
    pub region: String,
    pub rate: Decimal,
    pub exemption: Option<String>,
}

impl Band {
    fn with_net(&self, net: Decimal) -> VatBand {
        let Self { region, rate, exemption } = self.clone();
        let tax = euros_to_cents(net * rate / Decimal::ONE_HUNDRED);
        VatBand { region, rate, exemption, net: euros_to_cents(net), tax }
    }
}

/// Credits less debits, by band.
#[derive(Default)]
pub struct Bands(Vec<(Band, Decimal)>);

impl Bands {
    pub fn add(&mut self, band: &Band, net: Decimal) -> Result<()> {
        if net.is_zero() {
            return Ok(());
        }
        if let Some((_, sum)) = self.0.iter_mut().find(|(other, _)| other == band) {
            *sum += net;
            return Ok(());
        }
        if self.0.len() == MAX_BANDS {
            return Err(Refusal::SaftDamaged);
        }
        self.0.push((band.clone(), net));
        Ok(())
    }

    /// The document's own `tax` is the truth, so the band with the most VAT takes what rounding leaves over.
    pub fn of_document(&self, is_credit: bool, tax: Cents) -> Vec<VatBand> {
        let mut bands: Vec<VatBand> =
            self.0.iter().map(|(band, net)| band.with_net(if is_credit { -*net } else { *net })).collect();
        let left_over = tax - bands.iter().map(|band| band.tax).sum::<Cents>();
        let taxed = bands.iter_mut().filter(|band| !band.rate.is_zero());
        if let Some(largest) = taxed.max_by_key(|band| band.tax) {
            largest.tax += left_over;
        }
        bands
    }
}
