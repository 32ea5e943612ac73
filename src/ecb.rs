//! The European Central Bank's files of reference rates: the last 90 days, and the whole history.

use jiff::civil::Date;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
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
    let rates = if response.is_success() { parse(&response.body, since).unwrap_or_default() } else { Vec::new() };
    if rates.is_empty() {
        return Err(Failure::new(Service::Ecb, Cause::NoAnswer, format!("HTTP {} without rates", response.status)));
    }
    Ok(rates)
}

/// `None` for anything that is not XML. It is streamed, since the whole history as a tree would take over 100 MB.
fn parse(body: &[u8], since: Date) -> Option<Vec<Rate>> {
    let mut reader = Reader::from_str(std::str::from_utf8(body).ok()?);
    let mut rates = Vec::new();
    let mut day = None;
    loop {
        let element = match reader.read_event().ok()? {
            Event::Start(element) | Event::Empty(element) => element,
            Event::Eof => return Some(rates),
            _ => continue,
        };
        if let Some(time) = attribute(&element, "time") {
            day = time.parse().ok().filter(|day| *day >= since);
        } else if let Some(day) = day {
            rates.extend(rate_in(&element, day));
        }
    }
}

fn rate_in(element: &BytesStart, day: Date) -> Option<Rate> {
    let per_euro: Decimal = attribute(element, "rate")?.parse().ok()?;
    if per_euro <= Decimal::ZERO {
        return None;
    }
    Some(Rate { currency: attribute(element, "currency")?.to_lowercase(), per_euro: per_euro.normalize(), day })
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    Some(element.try_get_attribute(name).ok()??.value.into_owned())
}
