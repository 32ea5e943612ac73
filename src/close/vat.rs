//! A month's documents as the VAT returns see them: by their own date, and net of credit notes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::Serialize;

use crate::fiscal::calendar::Month;
use crate::fiscal::{Cents, DocumentKind, VatBand, exemptions, tax_id};
use crate::store::closing::months::{self, IssuedDocument, Scope, TaxedDocument};
use crate::store::{Db, SaleId};

/// A credit note's amounts are negative, and a cancelled document's are zero.
#[derive(Serialize)]
pub struct DocumentLine {
    pub number: String,
    pub date: Date,
    pub sale: String,
    #[serde(skip)]
    pub sale_id: SaleId,
    pub tax_point: Date,
    /// `None` while an invoice on terms is unpaid.
    pub paid_on: Option<Date>,
    pub cancelled: bool,
    pub replaced: bool,
    pub by_hand: bool,
    /// An invoice whose tax point is in an earlier month.
    pub late: bool,
    pub net: Cents,
    pub tax: Cents,
    pub rounding: Cents,
    /// The exemption code under which the buyer accounts for the VAT, and the net amount under it.
    pub reverse_charge: Option<(String, Cents)>,
}

#[derive(Serialize)]
pub struct OssLine {
    /// Such as `2027-Q1`: the report's own, or the earlier one that credit notes correct.
    pub quarter: String,
    pub country: String,
    pub rate: Decimal,
    pub net: Cents,
    pub tax: Cents,
}

fn sign(document: &IssuedDocument) -> i64 {
    if document.cancelled {
        return 0;
    }
    if document.kind == DocumentKind::NC { -1 } else { 1 }
}

fn reverse_charge(bands: Vec<VatBand>, sign: i64) -> Option<(String, Cents)> {
    if sign == 0 {
        return None;
    }
    let band = bands.into_iter().find(|band| band.exemption.as_deref().is_some_and(exemptions::is_reverse_charge))?;
    Some((band.exemption?, band.net * sign))
}

impl DocumentLine {
    pub(super) fn of(TaxedDocument { document, vat, sale, tax_point, paid_on, .. }: TaxedDocument) -> Self {
        let sign = sign(&document);
        Self {
            late: document.kind.is_invoice() && Month::of(tax_point) < Month::of(document.date),
            net: (document.total - document.tax) * sign,
            tax: document.tax * sign,
            rounding: document.rounding * sign,
            number: document.number,
            date: document.date,
            sale_id: document.sale_id,
            cancelled: document.cancelled,
            replaced: document.replaced,
            by_hand: document.by_hand,
            sale,
            tax_point,
            paid_on,
            reverse_charge: reverse_charge(vat, sign),
        }
    }
}

/// The document's VAT by rate: negative for a credit note, and none for a cancelled document.
fn signed_bands(taxed: &TaxedDocument) -> Vec<VatBand> {
    if taxed.document.cancelled {
        return Vec::new();
    }
    let sign = sign(&taxed.document);
    let bands = taxed.vat.iter().map(|band| VatBand {
        rate: band.rate.normalize(),
        net: band.net * sign,
        tax: band.tax * sign,
        ..band.clone()
    });
    bands.collect()
}

pub(super) fn bands(documents: &[TaxedDocument]) -> Vec<VatBand> {
    let mut bands = Vec::new();
    for band in documents.iter().flat_map(signed_bands) {
        band.add_to(&mut bands);
    }
    sort(&mut bands);
    bands
}

/// Portugal's first, and within a region the highest rate first.
pub(super) fn sort(bands: &mut [VatBand]) {
    bands.sort_by_key(|band| {
        let is_abroad = !band.region.starts_with("PT");
        (is_abroad, band.region.clone(), Reverse(band.rate), band.exemption.clone())
    });
}

pub(super) fn rounding(documents: &[TaxedDocument]) -> Cents {
    documents.iter().map(|taxed| taxed.document.rounding * sign(&taxed.document)).sum()
}

/// From 1 to 4.
fn quarter_of(day: Date) -> i8 {
    (day.month() + 2) / 3
}

fn is_oss(band: &VatBand) -> bool {
    band.region != "PT" && tax_id::is_eu(&band.region) && !band.rate.is_zero()
}

/// For the month's whole quarter, by quarter, country and rate.
pub(super) fn oss(db: &Db, scope: &Scope) -> Result<Vec<OssLine>> {
    let months_into_quarter = (scope.month.first_day().month() - 1) % 3;
    let first_month = scope.month.plus(-i32::from(months_into_quarter));
    let days = first_month.first_day()..=first_month.plus(2).last_day();
    let mut lines = BTreeMap::new();
    for taxed in months::documents_with_foreign_vat(db, scope, days)? {
        let day = taxed.corrects.unwrap_or(taxed.document.date);
        let quarter = format!("{}-Q{}", day.year(), quarter_of(day));
        for band in signed_bands(&taxed).into_iter().filter(is_oss) {
            let key = (quarter.clone(), band.region.clone(), band.rate);
            let line = lines.entry(key).or_insert(OssLine {
                quarter: quarter.clone(),
                country: band.region,
                rate: band.rate,
                net: Cents::ZERO,
                tax: Cents::ZERO,
            });
            line.net += band.net;
            line.tax += band.tax;
        }
    }
    Ok(lines.into_values().collect())
}
