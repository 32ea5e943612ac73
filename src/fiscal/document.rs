//! What a provider holds, in no provider's words: its taxes, series and documents.

use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

use super::withholding::Withheld;
use super::{Cents, WriterMark};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString, IntoStaticStr,
)]
#[strum(ascii_case_insensitive)]
pub enum DocumentKind {
    /// Fatura.
    FT,
    /// Fatura-recibo.
    #[default]
    FR,
    /// Recibo.
    RC,
    /// Nota de crédito.
    NC,
}

impl DocumentKind {
    pub const INVOICES: &[Self] = &[Self::FT, Self::FR];

    pub fn is_invoice(self) -> bool {
        Self::INVOICES.contains(&self)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DocumentState {
    #[default]
    Draft,
    Final,
    Cancelled,
}

/// A provider account's own lists.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Catalog {
    /// Tells this account from every other, of either provider. Document ids mean nothing outside it.
    pub account: String,
    /// Whose account it is, where the API tells.
    pub owner: Option<String>,
    /// The owner's NIF, where the API tells.
    #[serde(skip)]
    pub owner_tax_id: Option<String>,
    pub taxes: Vec<ProviderTax>,
    pub series: Vec<Series>,
}

impl Catalog {
    pub fn tax(&self, id: &str) -> Option<&ProviderTax> {
        self.taxes.iter().find(|tax| tax.id == id)
    }

    /// The series of that name that can issue this kind of document.
    pub fn usable_series(&self, name: &str, kind: DocumentKind) -> Option<&Series> {
        self.series
            .iter()
            .find(|series| series.kind == kind && series.registered && series.name.eq_ignore_ascii_case(name))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ProviderTax {
    pub id: String,
    pub name: String,
    pub rate: Decimal,
    /// `PT`, `PT-MA`, `PT-AC`, or another country as ISO alpha-2.
    pub region: Option<String>,
}

/// One document type's numbering within a named series.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Series {
    pub id: String,
    pub name: String,
    pub kind: DocumentKind,
    /// In use and registered with AT.
    pub registered: bool,
}

/// A document as the provider shows it, in euro cents. An `Option` is `None` where the reply does not tell.
#[derive(Clone, Debug, Default)]
pub struct Document {
    pub id: String,
    pub kind: DocumentKind,
    pub state: DocumentState,
    /// Ours, when we made it. Empty when it has none.
    pub reference: String,
    /// From its notes, when a Faturista server made it.
    pub writer: Option<WriterMark>,
    /// The series' name.
    pub series: Option<String>,
    /// Such as `FR WEB/12`. A draft has none.
    pub number: Option<String>,
    pub date: Date,
    pub due_date: Option<Date>,
    pub total: Cents,
    pub tax: Cents,
    /// `total` includes it.
    pub withholding: Option<Withheld>,
    /// Lists may leave the lines out; `Provider::read` never does.
    pub lines: Vec<DocumentLine>,
    pub exemption: Option<String>,
    /// The buyer's tax id as the provider writes it; empty for a consumidor final.
    pub buyer_tax_id: Option<String>,
    /// Only for matching. Never stored.
    pub buyer_name: Option<String>,
    /// Its free text. Never stored.
    pub notes: String,
    /// A simplified invoice (FS), which only `Provider::list_sales` gives. Its `kind` is FR, and it cannot be read by id.
    pub is_simplified: bool,
    /// The provider's own means of naming this buyer again, on a credit note or a receipt. Never stored.
    pub buyer_record: serde_json::Value,
    /// For a credit note, the number of the invoice that it corrects.
    pub parent_number: Option<String>,
    /// The provider's own fields for that link, where finalising has to send them again. Never stored.
    pub parent_record: serde_json::Value,
    /// The provider says that an issued FT is not paid in full. False where the reply does not tell.
    pub is_unpaid: bool,
    /// Its prices are typed without VAT. False where the reply does not tell.
    pub has_net_prices: bool,
    /// Its account has a setting for how totals are rounded, under which a few amounts can be out of reach.
    pub has_rounding_setting: bool,
    /// A person has made it a draft again. It still has its number, so it counts as final and is left alone.
    pub is_reopened: bool,
    /// Something that we never ask for, such as a header discount or another currency.
    pub irregularity: Option<&'static str>,
}

impl Document {
    /// What the buyer pays.
    pub fn payable(&self) -> Cents {
        self.total - Withheld::amount_of(self.withholding)
    }
}

#[derive(Clone, Debug, Default)]
pub struct DocumentLine {
    pub description: String,
    pub quantity: Decimal,
    pub gross: Cents,
    pub tax: Cents,
    pub rate: Decimal,
    /// The id in the provider's list of taxes.
    pub tax_id: Option<String>,
    pub region: Option<String>,
}

/// What a document has at one rate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct VatBand {
    pub region: String,
    pub rate: Decimal,
    pub exemption: Option<String>,
    pub net: Cents,
    pub tax: Cents,
}

impl VatBand {
    /// Adds its amounts to the band of the same region, rate and exemption, or else to the list.
    pub fn add_to(self, bands: &mut Vec<Self>) {
        for band in bands.iter_mut() {
            if band.region == self.region && band.rate == self.rate && band.exemption == self.exemption {
                band.net += self.net;
                band.tax += self.tax;
                return;
            }
        }
        bands.push(self);
    }
}
