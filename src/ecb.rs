//! The European Central Bank's files of reference rates: the last 90 days, and the whole history.

use jiff::civil::Date;
use rust_decimal::Decimal;
use url::Url;

use crate::net::{Cause, Failure, Request, Service, Transport};

pub struct Rate {
    pub day: Date,
    /// In lower case, as Stripe writes it.
    pub currency: String,
    pub per_euro: Decimal,
}

const RECENT_FILE: &str = "eurofxref-hist-90d.xml";
const HISTORY_FILE: &str = "eurofxref-hist.xml";

pub fn rates(transport: &dyn Transport, url: &Url) -> Result<Vec<Rate>, Failure> {
    read(transport, url, Date::MIN)
}

/// The rates from `since` on, out of the history that is published beside the recent file.
/// Empty when `recent_url` is some other file, which has no history.
pub fn history(transport: &dyn Transport, recent_url: &Url, since: Date) -> Result<Vec<Rate>, Failure> {
    let Some(folder) = recent_url.path().strip_suffix(RECENT_FILE) else { return Ok(Vec::new()) };
    let mut url = recent_url.clone();
    url.set_path(&format!("{folder}{HISTORY_FILE}"));
    read(transport, &url, since)
}

fn read(transport: &dyn Transport, url: &Url, since: Date) -> Result<Vec<Rate>, Failure> {
    let response = transport.send(Request::new(Service::Ecb, "GET", url.clone()))?;
    let rates = if response.is_success() { parse(&response.body, since) } else { Vec::new() };
    if rates.is_empty() {
        return Err(Failure::new(Service::Ecb, Cause::NoAnswer, format!("HTTP {} without rates", response.status)));
    }
    Ok(rates)
}

/// Empty for anything that is not the ECB's file.
fn parse(body: &[u8], since: Date) -> Vec<Rate> {
    let Ok(xml) = std::str::from_utf8(body) else { return Vec::new() };
    let Ok(file) = roxmltree::Document::parse(xml) else { return Vec::new() };
    file.descendants().filter_map(rate_in).filter(|rate| rate.day >= since).collect()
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
