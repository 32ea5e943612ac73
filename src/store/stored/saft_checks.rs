//! The stored form of a month's check against a SAF-T.

use jiff::Timestamp;
use jiff::civil::Date;

use super::plans::VatBandV1;
use super::stored_struct;
use crate::store::closing::saft_checks::{CheckedFile, SaftCheck, SeriesTotal, TieOut};

stored_struct!(SaftCheckV2 for SaftCheck {
    file: CheckedFileV2,
    differences: usize,
    tie_out: TieOutV2,
    fingerprint: String,
});

stored_struct!(CheckedFileV2 for CheckedFile {
    name: Option<String>,
    sha256: String,
    tax_id: String,
    from: Date,
    to: Date,
    checked_at: Timestamp,
    checked_by: String,
});

stored_struct!(TieOutV2 for TieOut {
    found: usize,
    buyers_unchecked: usize,
    own_vat: Vec<VatBandV1>,
    other_vat: Vec<VatBandV1>,
    other_series: Vec<SeriesTotalV2>,
});

stored_struct!(SeriesTotalV2 for SeriesTotal { name: String, count: usize, net: i64, tax: i64 });
