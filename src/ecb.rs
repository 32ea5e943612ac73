//! The European Central Bank's file of reference rates.

use jiff::civil::Date;
use rust_decimal::Decimal;
use url::Url;

use crate::limits::MEBIBYTE;
use crate::net::{Cause, Failure, Request, Service, Transport};

/// Enough for two years of rates. Parsed, a file takes up to twenty times its length.
const MAX_FILE_BYTES: usize = MEBIBYTE;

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
    let rates = if response.is_success() { parse(&response.body) } else { Vec::new() };
    if rates.is_empty() {
        return Err(Failure::new(Service::Ecb, Cause::NoAnswer, format!("HTTP {} without rates", response.status)));
    }
    Ok(rates)
}

/// Empty for anything that is not the ECB's file.
fn parse(body: &[u8]) -> Vec<Rate> {
    let Ok(xml) = std::str::from_utf8(body) else { return Vec::new() };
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
