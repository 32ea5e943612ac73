//! The European Central Bank's file of reference rates.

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

pub fn rates(transport: &dyn Transport, url: &Url) -> Result<Vec<Rate>, Failure> {
    let response = transport.send(Request::new(Service::Ecb, "GET", url.clone()))?;
    let rates = std::str::from_utf8(&response.body).ok().filter(|_| response.is_success()).and_then(parse);
    let unusable = || Failure::new(Service::Ecb, Cause::NoAnswer, format!("HTTP {} without rates", response.status));
    rates.filter(|rates| !rates.is_empty()).ok_or_else(unusable)
}

fn parse(xml: &str) -> Option<Vec<Rate>> {
    let file = roxmltree::Document::parse(xml).ok()?;
    let rates = file.descendants().filter_map(|cube| {
        Some(Rate {
            currency: cube.attribute("currency")?.to_lowercase(),
            per_euro: cube.attribute("rate")?.parse::<Decimal>().ok().filter(|rate| *rate > Decimal::ZERO)?.normalize(),
            day: cube.parent()?.attribute("time")?.parse().ok()?,
        })
    });
    Some(rates.collect())
}
