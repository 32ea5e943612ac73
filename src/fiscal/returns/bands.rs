//! Which return a band of VAT belongs to.

use crate::fiscal::{VatBand, VatRegion, tax_id};

const GOODS: u8 = 1;
pub const TRIANGULAR: u8 = 4;
pub(super) const SERVICES: u8 = 5;

pub fn is_portuguese(band: &VatBand) -> bool {
    band.region.parse::<VatRegion>().is_ok()
}

pub fn is_oss(band: &VatBand) -> bool {
    !band.rate.is_zero() && !is_portuguese(band) && tax_id::is_eu(&band.region)
}

/// The type that the recapitulative statement gives to sales under this exemption code.
pub(super) fn recapitulative_type(code: &str) -> Option<u8> {
    match code {
        "M16" => Some(GOODS),
        "M41" => Some(TRIANGULAR),
        "M40" => Some(SERVICES),
        _ => None,
    }
}
