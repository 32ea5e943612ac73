//! A month's VAT by document date, as the SAF-T has it, and the bridge from there to the returns, which go by tax point.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::Serialize;

use crate::fiscal::calendar::Month;
use crate::fiscal::returns::{ListedBuyer, is_oss, is_portuguese};
use crate::fiscal::{Cents, DocumentKind, Period, VatBand, exemptions};
use crate::store::closing::months::{IssuedDocument, Scope, TaxedDocument};
use crate::store::returns::buyers;
use crate::store::returns::documents::{self, Selection};
use crate::store::{Db, DocumentId, SaleId};

#[derive(Clone, Copy, Default, Serialize)]
pub struct Vat {
    pub portugal: Cents,
    pub abroad: Cents,
}

/// `by_date` − `for_other_months` + `dated_elsewhere` = `by_tax_point` = `charged` − `credited`.
#[derive(Default, Serialize)]
pub struct Bridge {
    /// Of the documents dated in the month, net of credit notes.
    pub by_date: Vat,
    /// Of the invoices dated in the month whose tax point is not.
    pub for_other_months: Vat,
    /// Of the invoices whose tax point is in the month and whose date is not.
    pub dated_elsewhere: Vat,
    pub by_tax_point: Vat,
    pub charged: Vat,
    pub credited: Vat,
}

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
    /// An invoice whose tax point is in another month, earlier or later.
    #[serde(skip)]
    pub is_for_another_month: bool,
    #[serde(skip)]
    invoice: DocumentId,
    /// Only after `add_buyers`.
    #[serde(skip)]
    pub buyer: Option<ListedBuyer>,
}

#[derive(Serialize)]
pub struct OssLine {
    /// The report's own, or the earlier one that its credit notes correct.
    pub quarter: Period,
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
    pub(super) fn of(TaxedDocument { document, vat, sale, tax_point, paid_on, invoice }: TaxedDocument) -> Self {
        let sign = sign(&document);
        Self {
            late: document.kind.is_invoice() && Month::of(tax_point) < Month::of(document.date),
            is_for_another_month: document.kind.is_invoice() && Month::of(tax_point) != Month::of(document.date),
            invoice,
            buyer: None,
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

/// Portugal's first, and within a region the highest rate first.
pub(super) fn bands(documents: &[TaxedDocument]) -> Vec<VatBand> {
    let mut bands = Vec::new();
    for band in documents.iter().flat_map(signed_bands) {
        band.add_to(&mut bands);
    }
    bands.sort_by_key(|band| {
        let is_abroad = !band.region.starts_with("PT");
        (is_abroad, band.region.clone(), Reverse(band.rate), band.exemption.clone())
    });
    bands
}

pub(super) fn rounding(documents: &[TaxedDocument]) -> Cents {
    documents.iter().map(|taxed| taxed.document.rounding * sign(&taxed.document)).sum()
}

impl Bridge {
    pub(super) fn of(dated: &[TaxedDocument], elsewhere: &[TaxedDocument]) -> Self {
        let mut bridge = Self::default();
        for taxed in dated {
            bridge.by_date.add(taxed, 1);
            if taxed.document.kind == DocumentKind::NC {
                bridge.credited.add(taxed, -1);
                bridge.by_tax_point.add(taxed, 1);
            } else if Month::of(taxed.tax_point) == Month::of(taxed.document.date) {
                bridge.charged.add(taxed, 1);
                bridge.by_tax_point.add(taxed, 1);
            } else {
                bridge.for_other_months.add(taxed, 1);
            }
        }
        for taxed in elsewhere {
            bridge.dated_elsewhere.add(taxed, 1);
            bridge.charged.add(taxed, 1);
            bridge.by_tax_point.add(taxed, 1);
        }
        bridge
    }
}

impl Vat {
    /// `factor` is 1, or -1 to show a credit note as positive.
    fn add(&mut self, taxed: &TaxedDocument, factor: i64) {
        for band in &taxed.vat {
            let sum = if is_portuguese(band) { &mut self.portugal } else { &mut self.abroad };
            *sum += band.tax * sign(&taxed.document) * factor;
        }
    }
}

/// For the month's whole quarter: its own sales first, and then the corrections of earlier ones.
pub(super) fn oss(db: &Db, scope: &Scope) -> Result<Vec<OssLine>> {
    let own = Period::month(scope.month).quarter();
    let mut lines = BTreeMap::new();
    documents::each(db, &scope.of_returns(own), Selection::Foreign, |document| {
        let quarter = Period::quarter_of(document.tax_point).min(own);
        let sign = if document.kind == DocumentKind::NC { -1 } else { 1 };
        for band in document.vat.into_iter().filter(is_oss) {
            let rate = band.rate.normalize();
            let empty = OssLine { quarter, country: band.region.clone(), rate, net: Cents::ZERO, tax: Cents::ZERO };
            let line = lines.entry((Reverse(quarter), band.region, rate)).or_insert(empty);
            line.net += band.net * sign;
            line.tax += band.tax * sign;
        }
        Ok(())
    })?;
    Ok(lines.into_values().collect())
}

/// Adds the buyer to each document with a reverse charge.
pub(super) fn add_buyers(db: &Db, lines: &mut [DocumentLine]) -> Result<()> {
    for line in lines.iter_mut().filter(|line| line.reverse_charge.is_some()) {
        line.buyer = buyers::get(db, line.invoice)?;
    }
    Ok(())
}
