//! What a document prints the same way in every provider: its number and the buyer's address.

use super::{Result, reply};
use crate::fiscal::{Address, Document, DocumentKind, Series, text};

pub const FINAL_CONSUMER_NAME: &str = "Consumidor Final";

/// The series in `FR WEB/12`.
pub fn series_of(number: &str) -> Option<String> {
    let (start, _) = number.rsplit_once('/')?;
    Some(start.split_once(' ').map_or(start, |(_, series)| series).to_owned())
}

/// The one issued document that a typed number names. `fetch` is given each series and count that it could mean:
/// the type may be left out, and InvoiceXpress also shows numbers as `12/WEB`.
pub fn find_number(
    typed: &str,
    all_series: &[Series],
    fetch: impl Fn(&Series, u64) -> Result<Vec<Document>>,
) -> Result<Option<Document>> {
    let squeeze = |text: &str| text.split_whitespace().collect::<String>().to_uppercase();
    let typed = squeeze(typed);
    let mut found = Vec::new();
    for series in all_series.iter().filter(|series| series.kind != DocumentKind::RC) {
        let name = squeeze(&series.name);
        let count_in = |text: &str| match text.rsplit_once('/')? {
            (start, count) | (count, start) if start == name => count.parse::<u64>().ok(),
            _ => None,
        };
        let Some(count) = typed.strip_prefix(&series.kind.to_string()).and_then(count_in).or_else(|| count_in(&typed))
        else {
            continue;
        };
        let number = format!("{} {}/{count}", series.kind, series.name);
        found.extend(fetch(series, count)?.into_iter().find(|document| document.number.as_ref() == Some(&number)));
    }
    if found.len() > 1 {
        let numbers: Vec<String> = found.into_iter().filter_map(|document| document.number).collect();
        return Err(reply::refused(format!("the number needs its type: {}", numbers.join(", "))));
    }
    Ok(found.pop())
}

/// The street and the postcode. A postcode field may be checked as Portuguese, so any other joins the street.
pub fn street_and_postcode(address: &Address) -> (Option<String>, Option<String>) {
    let Some(typed) = &address.postcode else { return (address.street.clone(), None) };
    let digits = typed.replace([' ', '-'], "");
    let portuguese = address.country.as_deref().is_none_or(|country| country == "PT");
    if portuguese && digits.len() == 7 && digits.bytes().all(|digit| digit.is_ascii_digit()) {
        return (address.street.clone(), Some(format!("{}-{}", &digits[..4], &digits[4..])));
    }
    let street = address.street.as_ref().map(|street| format!("{}, {typed}", text::fit(street, 178)));
    (street.or_else(|| Some(typed.clone())), None)
}
