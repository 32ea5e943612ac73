//! Reasons in words. The texts are in `templates/words/*/reasons.ftl`.

use serde::{Serialize, Serializer};

use super::{Reason, ReasonCode, SkipReason};
use crate::fiscal::{BuyerKind, TaxRule, calendar, money, regions, text};
use crate::words::{Args, Language, args};

const MAX_LINE_LIST_CHARS: usize = 80;

impl ReasonCode {
    pub fn title(self, language: Language) -> String {
        language.say(&format!("reason-{self}-title"), &Args::new())
    }

    /// Only a reason for review has advice.
    pub fn advice(self, language: Language) -> String {
        language.say(&format!("reason-{self}-advice"), &Args::new())
    }
}

impl SkipReason {
    pub fn say(&self, language: Language) -> String {
        language.say(&format!("reason-{}", self.code()), &self.message_values())
    }

    fn message_values(&self) -> Args {
        match self {
            Self::ZeroTotal | Self::BeforeStartDate | Self::Voided | Self::AwaitsPayment => Args::new(),
            Self::ExcludedByRule => args([("by", &"rule")]),
            Self::ExcludedByPerson => args([("by", &"person")]),
            Self::Superseded { sale } => args([("sale", sale)]),
        }
    }
}

impl Reason {
    /// What happened, in plain words.
    pub fn say(&self, language: Language) -> String {
        let (reason, lines) = self.split_lines();
        let mut values = self.message_values(language);
        // The CLI's JSON keeps the place's code.
        if let Self::TaxUnmapped { condition, .. } = &reason
            && let Some(place) = regions::place_name(condition.country.as_deref(), condition.state.as_deref(), language)
        {
            values.insert("place".to_owned(), place);
        }
        let sentence = language.say(&format!("reason-{}", self.code()), &values);
        if lines.is_empty() {
            return sentence;
        }
        let numbers: Vec<String> = lines.iter().map(usize::to_string).collect();
        let list = text::fit(&numbers.join(", "), MAX_LINE_LIST_CHARS);
        let suffix = language.say("reason-lines", &args([("lines", &list), ("count", &lines.len())]));
        format!("{sentence} {suffix}")
    }

    fn message_values(&self, language: Language) -> Args {
        match self {
            Self::PaymentConflict { sale } => args([("sale", sale)]),
            Self::MaybeInvoicedElsewhere { doubt } => args([("why", doubt)]),
            Self::Lookalike { documents } => args([("why", &"lookalike"), ("documents", &documents.join(", "))]),
            Self::PaidDiffers { settlement } => args([("settlement", settlement)]),
            Self::WithholdingInvalid { check } => args([("check", check)]),
            Self::VatIdInvalid { checker } => args([("why", checker)]),
            Self::VatIdMalformed => args([("why", &"malformed")]),
            Self::AmountsInconsistent { check, .. } => args([("check", check)]),
            Self::TaxMissing { buyer, .. } => {
                args([("why", &"no_data"), ("buyer", &buyer.unwrap_or(BuyerKind::Portugal))])
            }
            Self::RegimeConflict { regime, since, source } => {
                args([("regime", regime), ("since", &calendar::portuguese(*since)), ("source", source)])
            }
            Self::ShippedWithinPortugal { exemption } => args([("region", &"none"), ("exemption", exemption)]),
            Self::RegionDiffers { region, .. } => args([("region", region)]),
            Self::TaxNotCalculated { .. } => args([("why", &"stripe_tax")]),
            Self::TaxUnmapped { condition, .. } => condition_values(condition, language),
            Self::TaxMappingInvalid { provider_tax, .. } => {
                args([("provider_tax", &provider_tax.as_deref().unwrap_or("exempt"))])
            }
            Self::ExemptionsMixed { codes } => args([("codes", &codes.join(", "))]),
            Self::SeriesMissing { year, kind, series } => {
                let choice = if series.is_some() { "made" } else { "none" };
                args([
                    ("year", year),
                    ("kind", kind),
                    ("choice", &choice),
                    ("series", &series.as_deref().unwrap_or("")),
                ])
            }
            Self::ExchangeRateMissing { currency } => args([("currency", currency)]),
            Self::ThresholdCrossed { threshold, year, since_last_year, .. } => {
                let year = if *since_last_year { year - 1 } else { *year };
                args([("threshold", threshold), ("year", &year), ("ended", since_last_year)])
            }
            Self::TaxIdMissing { exemption } | Self::CountryMissing { exemption } => args([("exemption", exemption)]),
            Self::DraftMismatch { what } => args([("what", what), ("document", &"draft")]),
            Self::IssuedMismatch { what, document } => args([("what", what), ("document", document)]),
            Self::ReceiptMismatch { document } => args([("what", &"receipt"), ("document", document)]),
            Self::CreditedByHand { document } => args([("what", &"credit"), ("document", document)]),
            Self::InvoiceCancelled { document } => args([("document", document)]),
            Self::ReceiptUnknown => args([("step", &"receipt")]),
            Self::EmailUnknown => args([("step", &"email")]),
            Self::AccountChanged => args([("step", &"account")]),
            Self::DecisionLost => args([("step", &"decision")]),
            Self::InvoiceMissing
            | Self::PaidOutsideStripe
            | Self::TermsUndecided
            | Self::NegativeAmount { .. }
            | Self::DescriptionMissing { .. }
            | Self::TaxIdInvalid
            | Self::NameMissing
            | Self::CreditExceeds
            | Self::DraftDeleted
            | Self::ProviderRefused
            | Self::ProviderFailed
            | Self::StripeFailed
            | Self::InternalError
            | Self::LinkUndone => Args::new(),
        }
    }
}

fn condition_values(condition: &TaxRule, language: Language) -> Args {
    let places: Vec<&str> = [&condition.country, &condition.state].into_iter().flatten().map(String::as_str).collect();
    let place = if places.is_empty() { "none".to_owned() } else { places.join("-") };
    let Some(rate) = condition.rate else {
        let mut reason = untaxed_reason(condition.reason.as_deref().unwrap_or_default(), language);
        if let Some(buyer) = condition.buyers.first() {
            reason = format!("{reason} ({})", language.say(&format!("coverage-buyer-{buyer}"), &Args::new()));
        }
        return args([("kind", &"untaxed"), ("reason", &reason), ("place", &place)]);
    };
    let rate = match language {
        Language::Pt => money::with_comma(rate),
        Language::En => rate.to_string(),
    };
    args([("kind", &"taxed"), ("rate", &rate), ("place", &place)])
}

/// Stripe's list of reasons for charging no tax is open, so one without a wording stays as it came.
pub fn untaxed_reason(reason: &str, language: Language) -> String {
    let key = format!("untaxed-{reason}");
    if language.knows(&key) { language.say(&key, &Args::new()) } else { reason.to_owned() }
}

/// A reason as the CLI prints it in JSON.
#[derive(Serialize)]
struct Printed {
    code: ReasonCode,
    #[serde(skip_serializing_if = "Args::is_empty")]
    args: Args,
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Printed { code: self.code(), args: self.message_values(Language::En) }.serialize(serializer)
    }
}

impl Serialize for SkipReason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Printed { code: self.code(), args: self.message_values() }.serialize(serializer)
    }
}
