//! The part of a company's settings that decides what is issued.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Deserializer, Serialize, de::Error};

use super::books::Bookkeeping;
use super::returns::Pairing;
use super::terms::{self, OnTerms};
use super::typed::{MAX_LIST_ENTRIES, check_stripe_id, typed_code, typed_date, typed_text, typed_year};
use super::{AmountChoice, Catalog, DateChoice, DefaultTax, DocumentKind, Reason, Series, StatedTax, TaxRule};
use super::{OtherTurnover, ProductProfile, VatPosition};
use super::{exemptions, tax_rules};
use crate::refusal::Refusal;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Policy {
    #[serde(default = "lisbon", deserialize_with = "time_zone")]
    #[serde(serialize_with = "jiff::fmt::serde::tz::required::serialize")]
    pub time_zone: TimeZone,
    #[serde(deserialize_with = "typed_date")]
    pub start_date: Date,
    /// The company's own NIF.
    #[serde(default, deserialize_with = "super::vat_profile::typed_nif", skip_serializing_if = "Option::is_none")]
    pub tax_id: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub vat: Vec<VatPosition>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_turnover: Vec<OtherTurnover>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub products: Vec<ProductProfile>,
    /// The fields of the periodic return that the accountant chose for exemption codes.
    #[serde(default, skip_serializing_if = "Pairing::is_empty")]
    pub return_fields: Pairing,
    #[serde(default)]
    pub document: DocumentPolicy,
    #[serde(default)]
    pub series: Vec<SeriesChoice>,
    #[serde(default)]
    pub taxes: Vec<TaxRule>,
    #[serde(default, deserialize_with = "typed_code")]
    pub default_exemption: Option<String>,
    #[serde(default, deserialize_with = "typed_text")]
    pub default_description: Option<String>,
    /// The provider's 0% tax that exempt lines take, when it has several.
    #[serde(default, deserialize_with = "typed_text", skip_serializing_if = "Option::is_none")]
    pub exempt_tax: Option<String>,
    /// More names of custom fields or metadata under which buyers give their tax id.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tax_id_fields: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exclusions: Vec<Exclusion>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub standing_taxes: Vec<DefaultTax>,
    /// The company is the seller of the sales that name a connected account. Without it, they go to review.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub issue_connect_sales: bool,
    /// What to issue when customer balance paid part of a sale. Without it, such sales go to review.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub customer_balance: Option<AmountChoice>,
    #[serde(default, skip_serializing_if = "Bookkeeping::is_default")]
    pub books: Bookkeeping,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct DocumentPolicy {
    #[serde(rename = "type", deserialize_with = "invoice_kind")]
    pub kind: DocumentKind,
    pub date: DateChoice,
    pub finalize: bool,
    pub receipt: bool,
    /// Without it, an invoice on terms that is open or was paid late waits for a person.
    #[serde(deserialize_with = "terms::typed_choice", skip_serializing_if = "Option::is_none")]
    pub on_terms: Option<OnTerms>,
    pub email: bool,
}

impl Default for DocumentPolicy {
    /// Nothing irreversible happens until a person asks for it.
    fn default() -> Self {
        Self {
            kind: DocumentKind::FR,
            date: DateChoice::Payment,
            finalize: false,
            receipt: true,
            on_terms: None,
            email: false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SeriesChoice {
    pub name: String,
    /// Without one, it serves any year that has no series of its own.
    #[serde(default, deserialize_with = "typed_year", skip_serializing_if = "Option::is_none")]
    pub year: Option<i16>,
}

/// Sales that something else invoices, such as a shop's plug-in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub enum Exclusion {
    Application(String),
    Product(String),
    /// Without a value, any sale that has the key.
    Metadata {
        key: String,
        value: Option<String>,
    },
}

impl Policy {
    /// The types of document that the company's series must be able to issue.
    pub fn kinds_issued(&self) -> impl Iterator<Item = DocumentKind> + use<> {
        let mut kinds = vec![self.document.kind, DocumentKind::NC];
        if self.invoices_at_finalisation() && self.document.kind != DocumentKind::FT {
            kinds.push(DocumentKind::FT);
        }
        if kinds.iter().any(|&kind| self.issues_receipts(kind)) {
            kinds.push(DocumentKind::RC);
        }
        kinds.into_iter()
    }

    /// Whether a document of this kind gets receipts.
    pub fn issues_receipts(&self, kind: DocumentKind) -> bool {
        kind == DocumentKind::FT && self.document.receipt
    }

    pub fn starting(start_date: Date) -> Self {
        serde_json::from_value(serde_json::json!({ "start_date": start_date })).expect("the rest has defaults")
    }

    pub fn day_of(&self, time: Timestamp) -> Date {
        self.time_zone.to_datetime(time).date()
    }

    pub fn start_of(&self, day: Date) -> Timestamp {
        self.time_zone.to_timestamp(day.into()).unwrap_or(Timestamp::MAX)
    }

    pub fn set_series(&mut self, year: Option<i16>, name: String) {
        self.series.retain(|earlier| earlier.year != year);
        self.series.push(SeriesChoice { name, year });
        self.series.sort_by_key(|choice| choice.year);
    }

    /// Without any, every sale goes to review.
    pub fn has_any_tax(&self) -> bool {
        !self.taxes.is_empty() || self.default_exemption.is_some() || !self.standing_taxes.is_empty()
    }

    pub fn has_series(&self, name: &str) -> bool {
        self.series.iter().any(|series| series.name.trim().eq_ignore_ascii_case(name))
    }

    pub fn series_name(&self, year: i16) -> Option<&str> {
        let of = |year| self.series.iter().find(|series| series.year == year);
        of(Some(year)).or_else(|| of(None)).map(|series| series.name.trim())
    }

    /// The provider's series for a document of this kind and date. There is no falling back on a default one.
    pub fn series_for(&self, catalog: &Catalog, kind: DocumentKind, date: Date) -> Result<Series, Reason> {
        let name = self.series_name(date.year());
        match name.and_then(|name| catalog.usable_series(name, kind)) {
            Some(series) => Ok(series.clone()),
            None => Err(Reason::SeriesMissing { year: date.year(), kind, series: name.map(str::to_owned) }),
        }
    }

    /// Refuses what can be seen to be wrong without asking the provider.
    pub fn check(&self) -> Result<(), Refusal> {
        let lengths = [
            self.taxes.len(),
            self.series.len(),
            self.exclusions.len(),
            self.standing_taxes.len(),
            self.tax_id_fields.len(),
        ];
        if lengths.iter().any(|&length| length > MAX_LIST_ENTRIES) {
            return Err(Refusal::ListTooLong { limit: MAX_LIST_ENTRIES });
        }
        self.check_vat_profile()?;
        self.check_series()?;
        self.books.check()?;
        self.check_exclusions()?;
        for id in self.taxes.iter().filter_map(|rule| rule.tax_rate_id.as_ref()) {
            check_stripe_id(id, "txr_")?;
        }
        self.check_exemptions()?;
        tax_rules::instructions::check(&self.standing_taxes)?;
        tax_rules::check(&self.taxes)
    }

    fn check_series(&self) -> Result<(), Refusal> {
        for (index, series) in self.series.iter().enumerate() {
            let name = series.name.trim();
            if !is_series_name(name) {
                return Err(Refusal::SeriesNameInvalid { value: name.to_string() });
            }
            if self.series[..index].iter().any(|earlier| earlier.year == series.year) {
                return Err(Refusal::SeriesTwice { value: name.to_string() });
            }
        }
        Ok(())
    }

    fn check_exclusions(&self) -> Result<(), Refusal> {
        for exclusion in &self.exclusions {
            let (Exclusion::Application(key) | Exclusion::Product(key) | Exclusion::Metadata { key, .. }) = exclusion;
            if key.trim().is_empty() {
                return Err(Refusal::ExclusionBlank);
            }
        }
        for exclusion in &self.exclusions {
            match exclusion {
                Exclusion::Application(id) => check_stripe_id(id, "ca_")?,
                // A merchant can choose a product's id.
                Exclusion::Product(id) => check_stripe_id(id, "")?,
                Exclusion::Metadata { .. } => {}
            }
        }
        Ok(())
    }

    fn check_exemptions(&self) -> Result<(), Refusal> {
        let of_rules = self.taxes.iter().filter_map(|rule| rule.exemption.as_ref());
        let of_defaults = self.standing_taxes.iter().filter_map(|default_tax| match &default_tax.tax {
            StatedTax::Exemption(code) => Some(code),
            StatedTax::ProviderTax(_) => None,
        });
        for code in of_rules.chain(of_defaults).chain(&self.default_exemption) {
            if exemptions::find(code).is_none() {
                return Err(Refusal::ExemptionUnknown { value: code.to_string() });
            }
        }
        Ok(())
    }
}

/// A document's number has a space before its series and a slash after it, so the series can have neither.
pub fn is_series_name(name: &str) -> bool {
    !name.is_empty() && !name.contains([' ', '/'])
}

/// A company's zone unless it says otherwise, and the firm's own.
pub fn lisbon() -> TimeZone {
    TimeZone::get("Europe/Lisbon").expect("the time zone database is built in")
}

fn time_zone<'de, D: Deserializer<'de>>(deserializer: D) -> Result<TimeZone, D::Error> {
    let name = String::deserialize(deserializer)?;
    TimeZone::get(name.trim()).map_err(|_| D::Error::custom(Refusal::TimeZoneUnknown { value: name.to_string() }))
}

fn invoice_kind<'de, D: Deserializer<'de>>(deserializer: D) -> Result<DocumentKind, D::Error> {
    let name = String::deserialize(deserializer)?;
    let kind = name.trim().parse().ok().filter(|kind: &DocumentKind| kind.is_invoice());
    kind.ok_or_else(|| D::Error::custom(format!("\"{name}\" is neither FT nor FR")))
}
