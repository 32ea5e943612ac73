//! Whether the file shows one document of ours as we recorded it.

use std::collections::BTreeMap;

use rust_decimal::Decimal;

use crate::app::Company;
use crate::fiscal::money::in_euros;
use crate::fiscal::{Cents, VatBand, calendar, regions};
use crate::saft::{Buyer, Invoice, Status};
use crate::store::closing::saft_checks::{KnownBuyer, OwnDocument};

/// We round each line, and a file's lines have more decimals. The document's own totals must still be exact.
const MAX_BAND_ROUNDING: Cents = Cents(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Aspect {
    CancelledInFile,
    NotCancelledInFile,
    Date,
    Total,
    Tax,
    Rates,
    Buyer,
}

/// The values are for a message, and are empty where they would tell of a buyer or add nothing.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Disagreement {
    pub aspect: Aspect,
    pub ours: String,
    pub theirs: String,
}

impl Disagreement {
    fn about(aspect: Aspect) -> Self {
        Self { aspect, ours: String::new(), theirs: String::new() }
    }
}

pub fn disagreements(company: &Company, own: &OwnDocument, shown: &Invoice) -> Vec<Disagreement> {
    let mut found = Vec::new();
    match (own.cancelled, shown.status == Status::Cancelled) {
        (false, true) => found.push(Disagreement::about(Aspect::CancelledInFile)),
        (true, false) => found.push(Disagreement::about(Aspect::NotCancelledInFile)),
        // Some programs empty a cancelled document, and nothing of it counts.
        (true, true) => return found,
        (false, false) => {}
    }
    if own.date != shown.date {
        let (ours, theirs) = (calendar::portuguese(own.date), calendar::portuguese(shown.date));
        found.push(Disagreement { aspect: Aspect::Date, ours, theirs });
    }
    found.extend(amounts(own, shown));
    if has_same_buyer(company, own, shown) == Some(false) {
        found.push(Disagreement::about(Aspect::Buyer));
    }
    found
}

/// Only the first, since another total means another VAT too.
fn amounts(own: &OwnDocument, shown: &Invoice) -> Option<Disagreement> {
    let totals = [
        (Aspect::Total, own.total, shown.gross),
        (Aspect::Tax, own.tax, shown.tax),
        (Aspect::Total, own.total, shown.net + shown.tax),
    ];
    if let Some((aspect, ours, theirs)) = totals.into_iter().find(|(_, ours, theirs)| ours != theirs) {
        return Some(Disagreement { aspect, ours: in_euros(ours), theirs: in_euros(theirs) });
    }
    if own.vat.is_empty() || has_same_rates(&own.vat, &shown.vat) {
        return None;
    }
    Some(Disagreement { aspect: Aspect::Rates, ours: describe(&own.vat), theirs: describe(&shown.vat) })
}

fn has_same_rates(ours: &[VatBand], theirs: &[VatBand]) -> bool {
    let (own_nets, their_nets) = (net_by_rate(ours), net_by_rate(theirs));
    let has_same_nets = own_nets.keys().eq(their_nets.keys())
        && own_nets.values().zip(their_nets.values()).all(|(own, their)| (*own - *their).abs() <= MAX_BAND_ROUNDING);
    // A document that was linked may have been read without its exemption.
    let mut exempt = ours.iter().filter(|band| band.exemption.is_some() && band.rate.is_zero() && !band.net.is_zero());
    has_same_nets && exempt.all(|own| theirs.iter().any(|band| band.exemption == own.exemption))
}

fn net_by_rate(bands: &[VatBand]) -> BTreeMap<(&str, Decimal), Cents> {
    let mut nets = BTreeMap::<_, Cents>::new();
    for band in bands.iter().filter(|band| !band.net.is_zero()) {
        let region = match band.region.as_str() {
            // A program may give an exempt line the buyer's country.
            _ if band.rate.is_zero() => "",
            region if region.starts_with("PT") => region,
            region => regions::country_of(region),
        };
        *nets.entry((region, band.rate)).or_default() += band.net;
    }
    nets
}

/// Such as `PT 23%: 30,00; PT 0% M40: 20,00`.
fn describe(bands: &[VatBand]) -> String {
    const MAX_LISTED: usize = 8;
    let each = bands.iter().take(MAX_LISTED).map(|band| {
        let code = band.exemption.as_ref().map(|code| format!(" {code}")).unwrap_or_default();
        format!("{} {}%{code}: {}", band.region, band.rate.normalize(), in_euros(band.net))
    });
    each.collect::<Vec<_>>().join("; ")
}

/// `None` when either side does not know the buyer.
pub fn has_same_buyer(company: &Company, own: &OwnDocument, shown: &Invoice) -> Option<bool> {
    let Buyer { tax_id, country, .. } = shown.buyer.as_ref()?;
    match own.buyer {
        KnownBuyer::Unknown => None,
        KnownBuyer::FinalConsumer => Some(company.tax_id_hash(tax_id).is_none()),
        // The file leaves a country's prefix out.
        KnownBuyer::TaxId(hash) => Some(
            company.tax_id_hash(tax_id) == Some(hash)
                || company.tax_id_hash(&format!("{country}{tax_id}")) == Some(hash),
        ),
    }
}
