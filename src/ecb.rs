//! The European Central Bank's files of reference rates: the last 90 days, and the whole history.

use jiff::civil::Date;
use rust_decimal::Decimal;
use url::Url;

use crate::limits::MEBIBYTE;
use crate::net::{Cause, Failure, Request, Response, Service, Transport};

/// Enough for two years of rates. Parsed, a file takes up to twenty times its length.
const MAX_FILE_BYTES: usize = MEBIBYTE;
const RECENT_FILE: &str = "eurofxref-hist-90d.xml";
const HISTORY_FILE: &str = "eurofxref-hist.xml";
const DAY_START: &str = "<Cube time=";

pub struct Rate {
    pub day: Date,
    /// In lower case, as Stripe writes it.
    pub currency: String,
    pub per_euro: Decimal,
}

pub fn rates(transport: &dyn Transport, url: &Url) -> Result<Vec<Rate>, Failure> {
    let response = transport.send(Request::new(Service::Ecb, "GET", url.clone()))?;
    if response.body.len() > MAX_FILE_BYTES {
        return Err(Failure::new(Service::Ecb, Cause::NoAnswer, "the file of rates is over 1 MiB"));
    }
    at_least_one(parse(text_of(&response)), &response)
}

/// The rates from `since` on, out of the history that is published beside the recent file.
/// Empty when `recent_url` is some other file, which has no history.
pub fn history(transport: &dyn Transport, recent_url: &Url, since: Date) -> Result<Vec<Rate>, Failure> {
    let Some(folder) = recent_url.path().strip_suffix(RECENT_FILE) else { return Ok(Vec::new()) };
    let mut url = recent_url.clone();
    url.set_path(&format!("{folder}{HISTORY_FILE}"));
    let response = transport.send(Request::new(Service::Ecb, "GET", url))?;
    // The file is too large to parse whole. Its very first day is followed by the closing tags, and is left out.
    let days = text_of(&response).split(DAY_START).skip(1).filter(|day| day.len() <= MAX_FILE_BYTES);
    let rates = days.flat_map(|day| parse(&format!("{DAY_START}{day}"))).filter(|rate| rate.day >= since);
    at_least_one(rates.collect(), &response)
}

/// Empty for an error, or for what is not text.
fn text_of(response: &Response) -> &str {
    if !response.is_success() {
        return "";
    }
    std::str::from_utf8(&response.body).unwrap_or_default()
}

fn at_least_one(rates: Vec<Rate>, response: &Response) -> Result<Vec<Rate>, Failure> {
    if rates.is_empty() {
        return Err(Failure::new(Service::Ecb, Cause::NoAnswer, format!("HTTP {} without rates", response.status)));
    }
    Ok(rates)
}

/// Empty for anything that is not the ECB's file, or one day of it.
fn parse(xml: &str) -> Vec<Rate> {
    let Ok(file) = roxmltree::Document::parse(xml) else { return Vec::new() };
    file.descendants().filter_map(rate_in).collect()
}

fn rate_in(element: roxmltree::Node) -> Option<Rate> {
    let per_euro: Decimal = element.attribute("rate")?.parse().ok()?;
    if per_euro <= Decimal::ZERO {
        return None;
    }
    Some(Rate {
        currency: element.attribute("currency")?.to_lowercase(),
        per_euro: per_euro.normalize(),
        day: element.parent()?.attribute("time")?.parse().ok()?,
    })
}
