//! Why a sale waits for a person, or was skipped: a stable code and its arguments, worded at display time.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};

use crate::words::{Args, Language};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ReasonCode {
    ZeroTotal,
    BeforeStartDate,
    Excluded,
    /// Another sale took over its payment.
    Superseded,

    PaymentConflict,
    InvoiceMissing,
    MaybeInvoicedElsewhere,
    PaidOutsideStripe,
    PaidDiffers,

    NegativeAmount,
    AmountsInconsistent,
    DescriptionMissing,

    TaxMissing,
    TaxUnmapped,
    TaxMappingInvalid,
    ExemptionsMixed,
    SeriesMissing,
    ExchangeRateMissing,

    TaxIdInvalid,
    TaxIdMissing,
    CountryMissing,
    NameMissing,

    ProviderMismatch,
    ProviderRefused,
    ProviderFailed,
    OutcomeUnknown,
    DraftDeleted,
    /// A credit note would exceed what is left of its invoice.
    CreditExceeds,
}

/// Arguments never hold personal data: they are stored in the clear.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reason {
    pub code: ReasonCode,
    #[serde(default, skip_serializing_if = "Args::is_empty")]
    pub args: Args,
    /// The sale's lines concerned, counted from 1.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<usize>,
}

impl From<ReasonCode> for Reason {
    fn from(code: ReasonCode) -> Self {
        Self { code, args: Args::new(), lines: Vec::new() }
    }
}

impl ReasonCode {
    pub fn with(self, name: &str, value: impl fmt::Display) -> Reason {
        Reason::from(self).with(name, value)
    }
}

impl Reason {
    pub fn with(mut self, name: &str, value: impl fmt::Display) -> Self {
        self.args.insert(name.to_owned(), value.to_string());
        self
    }

    pub fn on_line(mut self, index: usize) -> Self {
        self.lines.push(index + 1);
        self
    }

    pub fn arg(&self, name: &str) -> Option<&str> {
        self.args.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// The same for all the sales that one fix would release.
    pub fn cause(&self) -> String {
        let shared: &[&str] = match self.code {
            ReasonCode::TaxUnmapped => &["rate", "country", "state", "reason"],
            ReasonCode::TaxMappingInvalid => &["provider_tax"],
            ReasonCode::SeriesMissing => &["year", "kind"],
            ReasonCode::ExchangeRateMissing => &["currency"],
            ReasonCode::MaybeInvoicedElsewhere => &["why"],
            ReasonCode::PaidDiffers => &["settlement"],
            ReasonCode::OutcomeUnknown => &["step"],
            _ => &[],
        };
        let values = shared.iter().map(|name| self.arg(name).unwrap_or_default());
        values.fold(self.code.to_string(), |cause, value| format!("{cause}:{value}"))
    }

    /// What happened, in plain words.
    pub fn say(&self, language: Language) -> String {
        let mut args = self.args.clone();
        if let Some(rate) = args.get_mut("rate").filter(|_| language == Language::Pt) {
            *rate = rate.replace('.', ",");
        }
        // Stripe's list of reasons is open, so one without a wording stays as it came.
        if let Some(reason) = args.get_mut("reason").filter(|reason| language.knows(&format!("untaxed-{reason}"))) {
            *reason = language.say(&format!("untaxed-{reason}"), &Args::new());
        }
        let place: Vec<&str> =
            ["country", "state"].iter().filter_map(|name| self.arg(name)).filter(|it| *it != "-").collect();
        args.insert("place".to_owned(), if place.is_empty() { "none".to_owned() } else { place.join("-") });
        let text = language.say(&format!("reason-{}", self.code), &args);
        if self.lines.is_empty() {
            return text;
        }
        let lines = self.lines.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
        let args = crate::words::args([("lines", &super::text::fit(&lines, 80)), ("count", &self.lines.len())]);
        format!("{text} {}", language.say("reason-lines", &args))
    }
}

/// Collects reasons, merging those that differ only in their line.
#[derive(Default)]
pub(super) struct Reasons(pub Vec<Reason>);

impl Reasons {
    pub fn add(&mut self, reason: impl Into<Reason>) {
        let reason = reason.into();
        match self.0.iter_mut().find(|known| known.code == reason.code && known.args == reason.args) {
            Some(known) => known.lines.extend(reason.lines),
            None => self.0.push(reason),
        }
    }
}
