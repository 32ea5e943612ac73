//! What a document prints the same way at every provider: its number and the buyer's address.

use super::{Result, failure};
use crate::fiscal::{Address, Document, DocumentKind, Series, text};

pub const FINAL_CONSUMER_NAME: &str = "Consumidor Final";
/// Leaves room for a postcode after the street.
const MAX_STREET_CHARS: usize = 178;

/// The series in `FR WEB/12`.
pub fn series_of(number: &str) -> Option<String> {
    let (type_and_series, _) = number.rsplit_once('/')?;
    match type_and_series.split_once(' ') {
        Some((_, series)) => Some(series.to_owned()),
        None => Some(type_and_series.to_owned()),
    }
}

/// For a simplified invoice that was read as if it were an FR.
pub fn as_simplified(document: Document) -> Document {
    let number = document.number.as_ref().map(|number| number.replacen("FR ", "FS ", 1));
    Document { number, is_simplified: true, ..document }
}

/// The one issued document that a typed number names. `fetch` is given each series and count that it could mean.
pub fn find_number(
    typed: &str,
    all_series: &[Series],
    fetch: impl Fn(&Series, u64) -> Result<Vec<Document>>,
) -> Result<Option<Document>> {
    let mut found = Vec::new();
    for series in all_series.iter().filter(|series| series.kind != DocumentKind::RC) {
        let Some(count) = count_in_series(typed, series) else { continue };
        let number = format!("{} {}/{count}", series.kind, series.name);
        let candidates = fetch(series, count)?;
        found.extend(candidates.into_iter().find(|document| document.number.as_ref() == Some(&number)));
    }
    if found.len() > 1 {
        let numbers: Vec<String> = found.into_iter().filter_map(|document| document.number).collect();
        return Err(failure::refused(format!("the number needs its type: {}", numbers.join(", "))));
    }
    Ok(found.pop())
}

/// The 12 in `FR WEB/12`, if the number can be of this series. The type may be left out.
fn count_in_series(typed: &str, series: &Series) -> Option<u64> {
    let typed = normalise(typed);
    let name = normalise(&series.name);
    let without_type = typed.strip_prefix(&series.kind.to_string());
    without_type.and_then(|rest| count_beside(rest, &name)).or_else(|| count_beside(&typed, &name))
}

/// Takes both `WEB/12` and `12/WEB`.
fn count_beside(number: &str, series_name: &str) -> Option<u64> {
    let (left, right) = number.rsplit_once('/')?;
    if left == series_name {
        return right.parse().ok();
    }
    if right == series_name {
        return left.parse().ok();
    }
    None
}

fn normalise(text: &str) -> String {
    text.split_whitespace().collect::<String>().to_uppercase()
}

/// The street and the postcode. A provider may check the postcode as Portuguese, so any other joins the street.
pub fn street_and_postcode(address: &Address) -> (Option<String>, Option<String>) {
    let Some(typed) = &address.postcode else { return (address.street.clone(), None) };
    let digits = typed.replace([' ', '-'], "");
    let is_in_portugal = address.country.as_deref().is_none_or(|country| country == "PT");
    if is_in_portugal && digits.len() == 7 && digits.bytes().all(|digit| digit.is_ascii_digit()) {
        let postcode = format!("{}-{}", &digits[..4], &digits[4..]);
        return (address.street.clone(), Some(postcode));
    }
    let street = match &address.street {
        Some(street) => format!("{}, {typed}", text::fit(street, MAX_STREET_CHARS)),
        None => typed.clone(),
    };
    (Some(street), None)
}
