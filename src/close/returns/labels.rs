//! Periods and figures in a person's words.

use crate::fiscal::returns::{Figure, Form};
use crate::fiscal::{Period, money};
use crate::words::{Args, Language, args};

pub fn period_label(period: Period, language: Language) -> String {
    let year = period.first_day().year();
    if period.is_quarter() {
        return language.say("returns-quarter", &args([("number", &period.quarter_number()), ("year", &year)]));
    }
    language.month(year, period.first_day().month())
}

/// `nif` is as in `Figure::Annex`.
pub(super) fn nif_label(nif: Option<&str>, language: Language) -> String {
    match nif {
        None => language.say("returns-not-known", &Args::new()),
        Some("") => language.say("returns-no-nif", &Args::new()),
        Some(nif) => nif.to_owned(),
    }
}

pub fn figure_label(figure: &Figure, period: Period, language: Language) -> String {
    let say = |key: String| language.say(&key, &Args::new());
    let percentage = |rate| if language == Language::Pt { money::with_comma(rate) } else { format!("{rate}") };
    match figure {
        Figure::Field { region, field } => {
            let number = Form::of(period).number(*field);
            let name = say(format!("returns-field-{field}"));
            let region = say(format!("profile-region-{region}"));
            language.say("returns-label-field", &args([("number", &number), ("name", &name), ("region", &region)]))
        }
        Figure::Unassigned { gap, region, rate, exemption } => {
            let tax = exemption.clone().unwrap_or_else(|| format!("{region} {}%", percentage(*rate)));
            format!("{tax}: {}", say(format!("returns-gap-{gap}")))
        }
        Figure::Annex { month, nif } => {
            let month = period_label(Period::month(*month), language);
            let buyer = nif_label(nif.as_deref(), language);
            language.say("returns-label-annex", &args([("month", &month), ("buyer", &buyer)]))
        }
        Figure::Recapitulative { country, vat_number, kind } => {
            let buyer = format!("{country}{vat_number}");
            language.say("returns-label-recapitulative", &args([("buyer", &buyer), ("type", kind)]))
        }
        Figure::Oss { country, supply, rate } => {
            format!("OSS {country}, {}, {}%", say(format!("returns-supply-{supply}")), percentage(*rate))
        }
        Figure::OssCorrection { country, quarter } | Figure::OssAmendment { country, quarter, .. } => {
            format!("OSS {country}, {}", period_label(*quarter, language))
        }
    }
}
