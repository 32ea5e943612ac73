//! A month's documents as the VAT returns see them: by their own date, and net of credit notes.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::Serialize;

use crate::fiscal::calendar::Month;
use crate::fiscal::{Cents, DocumentKind, VatBand, exemptions, tax_id};
use crate::store::closing::months::{self, Issued, Scope, Taxed};
use crate::store::{Db, SaleId};

/// A credit note's amounts are negative, and a cancelled document's are zero.
#[derive(Serialize)]
pub struct DocumentLine {
    pub number: String,
    pub date: Date,
    pub sale: String,
    #[serde(skip)]
    pub sale_id: SaleId,
    pub paid_on: Date,
    pub cancelled: bool,
    pub replaced: bool,
    pub by_hand: bool,
    /// An invoice for a payment of an earlier month.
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

fn sign(document: &Issued) -> i64 {
    match document.kind {
        _ if document.cancelled => 0,
        DocumentKind::NC => -1,
        _ => 1,
    }
}

impl DocumentLine {
    pub(super) fn of(Taxed { document, vat, sale, paid_on, .. }: Taxed) -> Self {
        let sign = sign(&document);
        let reverse_charge = vat.into_iter().find_map(|band| {
            Some((band.exemption.filter(|code| sign != 0 && exemptions::is_reverse_charge(code))?, band.net * sign))
        });
        Self {
            late: document.kind.is_invoice() && Month::of(paid_on) < Month::of(document.date),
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
            paid_on,
            reverse_charge,
        }
    }
}

/// The net and the VAT under each key that `key` gives.
fn sums<'a, K: Ord>(
    documents: &'a [Taxed],
    key: impl Fn(&'a Taxed, &'a VatBand) -> Option<K>,
) -> BTreeMap<K, (Cents, Cents)> {
    let mut sums = BTreeMap::<K, (Cents, Cents)>::new();
    for taxed in documents.iter().filter(|taxed| !taxed.document.cancelled) {
        for (key, band) in taxed.vat.iter().filter_map(|band| Some((key(taxed, band)?, band))) {
            let sum = sums.entry(key).or_default();
            *sum = (sum.0 + band.net * sign(&taxed.document), sum.1 + band.tax * sign(&taxed.document));
        }
    }
    sums
}

/// Portugal's first, and within a region the highest rate first.
pub(super) fn bands(documents: &[Taxed]) -> Vec<VatBand> {
    let sums = sums(documents, |_, it| Some((!it.region.starts_with("PT"), &it.region, -it.rate, &it.exemption)));
    let band = |((_, region, rate, exemption), (net, tax)): ((_, &String, Decimal, &Option<String>), _)| VatBand {
        region: region.clone(),
        rate: rate.abs().normalize(),
        exemption: exemption.clone(),
        net,
        tax,
    };
    sums.into_iter().map(band).collect()
}

pub(super) fn rounding(documents: &[Taxed]) -> Cents {
    documents.iter().map(|taxed| taxed.document.rounding * sign(&taxed.document)).sum()
}

pub(super) fn oss(db: &Db, scope: &Scope) -> Result<Vec<OssLine>> {
    let first = scope.month.plus(-i32::from((scope.month.first_day().month() - 1) % 3));
    let documents = months::documents_dated(db, scope, (first.first_day(), first.plus(2).last_day()), true)?;
    let sums = sums(&documents, |taxed, band| {
        let day = taxed.corrects.unwrap_or(taxed.document.date);
        let is_oss = band.region != "PT" && tax_id::is_eu(&band.region) && !band.rate.is_zero();
        is_oss
            .then(|| (format!("{}-Q{}", day.year(), (day.month() + 2) / 3), band.region.clone(), band.rate.normalize()))
    });
    Ok(sums
        .into_iter()
        .map(|((quarter, country, rate), (net, tax))| OssLine { quarter, country, rate, net, tax })
        .collect())
}
