//! The VAT position of each of the demo's companies.

use jiff::civil::{Date, date};
use serde_json::{Value, json};

use super::cast::{ESCOLA, NUVEM, OFICINA, Profile, TREINO};
use crate::fiscal::calendar::Month;
use crate::sandbox::account_nif;

/// With the history's own sales, it leaves the exempt seller above 15,000 and a few sales short of 18,750.
const EXEMPT_SELLERS_OTHER_TURNOVER: i64 = 1_790_000;

/// Adds the profile to the company's settings.
pub fn add_to(settings: &mut Value, profile: &Profile, start_date: Date) {
    let mut position = json!({"from": date(start_date.year(), 1, 1), "regime": "normal", "supplies": "services"});
    if profile.slug == OFICINA.slug {
        position["supplies"] = json!("goods");
        position["oss"] = json!(true);
    } else if profile.slug == NUVEM.slug {
        position["supplies"] = json!("digital");
        position["period"] = json!("monthly");
    } else if profile.slug == ESCOLA.slug {
        settings["products"] = json!([{"product": "prod_escola1800", "supplies": "goods"}]);
    } else if profile.slug == TREINO.slug {
        // The history starts two months ago.
        let this_year = Month::of(start_date).plus(2).first_day().year();
        position["regime"] = json!("art53");
        settings["taxes"] = json!([]);
        settings["default_exemption"] = json!("M10");
        settings["other_turnover"] = json!([{"year": this_year, "domestic": EXEMPT_SELLERS_OTHER_TURNOVER}]);
    }
    settings["vat"] = json!([position]);
    settings["tax_id"] = json!(account_nif(profile.slug));
}
