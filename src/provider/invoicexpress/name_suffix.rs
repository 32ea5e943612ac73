//! The suffix that tells apart two client records with one name.

use crate::fiscal::text;
use crate::provider::reply;

const MAX_NAME_CHARS: usize = 100;

/// The name of the record with this code while another record holds the plain name.
pub fn with_suffix(name: &str, code: &str) -> String {
    let suffix = suffix(code);
    format!("{}{suffix}", text::fit(name, MAX_NAME_CHARS - suffix.len()))
}

pub(super) fn suffix(code: &str) -> String {
    format!(" ({})", &reply::digest(&[code])[..5])
}
