//! What a return needs to know of an invoice's buyer.

use super::bands::{is_portuguese, recapitulative_type};
use crate::fiscal::{DocumentKind, Party, TaxId, VatBand, tax_id};

/// Northern Ireland's prefix, which counts for goods only.
const NORTHERN_IRELAND: &str = "XI";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ListedBuyer {
    /// That of the tax id, or else of the address.
    pub country: Option<String>,
    /// As a document prints it, and empty for none. `None` where it was erased.
    pub tax_id: Option<String>,
}

impl ListedBuyer {
    /// Whether the recapitulative statement or field 40's annex may list this document's buyer.
    pub fn is_needed(kind: DocumentKind, bands: &[VatBand]) -> bool {
        bands.iter().any(|band| {
            if band.rate.is_zero() {
                return band.exemption.as_deref().and_then(recapitulative_type).is_some();
            }
            kind == DocumentKind::NC && is_portuguese(band)
        })
    }

    pub fn of(party: &Party) -> Self {
        Self::with(party.tax_id.clone(), party.address.country.as_deref())
    }

    /// From the tax id as the provider shows it. One without a prefix is read as that of the address's country.
    pub fn as_printed(printed: &str, address: Option<&str>) -> Self {
        // A buyer who has since moved to Portugal still has the foreign id on the document.
        let abroad = address.filter(|country| *country != "PT");
        Self::with(TaxId::parse(printed, None, abroad).ok().flatten(), address)
    }

    fn with(id: Option<TaxId>, address: Option<&str>) -> Self {
        match id {
            Some(id) => Self { country: Some(id.country), tax_id: Some(id.number) },
            None => Self { country: address.map(str::to_owned), tax_id: Some(String::new()) },
        }
    }

    /// `None` for Portugal and for an unknown country, where a reverse charge abroad makes no sense.
    pub fn is_in_eu(&self) -> Option<bool> {
        self.country.as_deref().filter(|country| *country != "PT").map(tax_id::is_eu)
    }

    /// The prefix and the number, as the recapitulative statement takes them. Either is empty where there is none.
    pub fn vat_number(&self) -> (String, String) {
        let id = self.tax_id.as_deref().unwrap_or_default();
        let prefix = match self.country.as_deref() {
            Some("GB") if id.starts_with(NORTHERN_IRELAND) => NORTHERN_IRELAND,
            Some("GR") => "EL",
            Some(country) if self.is_in_eu() == Some(true) => country,
            other => return (other.unwrap_or_default().to_owned(), String::new()),
        };
        (prefix.to_owned(), id.strip_prefix(prefix).unwrap_or(id).to_owned())
    }

    /// Empty for a buyer without a Portuguese NIF, and `None` where it was erased.
    pub fn nif(&self) -> Option<String> {
        if self.country.as_deref() == Some("PT") { self.tax_id.clone() } else { Some(String::new()) }
    }
}
