//! The step of the set-up that asks for the company's NIF, its VAT position, its other turnover and its products.

use askama::Template;
use jiff::civil::{Date, date};
use strum::IntoEnumIterator;

use super::products::{self, Sold};
use super::settings::{short_text, update};
use super::{chosen, in_field, position_warnings, saved};
use crate::app::ActionResult;
use crate::fiscal::{
    Cents, FilingPeriod, OtherTurnover, Policy, ProductProfile, Regime, Supplies, VatPosition, VatRegion, calendar,
    money, parse_own_nif,
};
use crate::refusal::Refusal;
use crate::web::console::question;
use crate::web::console::{Access, Reply, RequestContext, Route, Section};

pub(super) const PAGE: &str = "/setup/vat";

type Options = Vec<(String, String)>;

pub fn routes() -> Vec<Route> {
    let section = Section::Companies;
    vec![
        section.get("/companies/{slug}/setup/vat", Access::Write, show),
        section.post("/companies/{slug}/setup/vat", Access::Write, save_position).or_show(show),
        section.post("/companies/{slug}/setup/vat/remove", Access::Write, remove_position).or_show(show),
        section.post("/companies/{slug}/setup/vat/nif", Access::Write, save_nif).or_show(show),
        section.post("/companies/{slug}/setup/vat/turnover", Access::Write, save_turnover).or_show(show),
        section.post("/companies/{slug}/setup/vat/products", Access::Write, save_product).or_show(show),
        section.post("/companies/{slug}/setup/vat/products/remove", Access::Write, remove_product).or_show(show),
    ]
}

#[derive(Template)]
#[template(path = "companies/vat_profile.html")]
struct Page<'a> {
    context: &'a RequestContext,
    policy: &'a Policy,
    /// The entry that the form starts from.
    latest: Option<&'a VatPosition>,
    sold: Sold,
}

impl Page<'_> {
    /// Blank once there is an entry, so that a change is not saved over the past by accident.
    fn first_day(&self) -> Option<Date> {
        if self.latest.is_some() {
            return None;
        }
        let year = self.policy.start_date.year().min(self.context.company().today().year());
        Some(date(year, 1, 1))
    }

    /// Newest first.
    fn positions(&self) -> Vec<&VatPosition> {
        let mut positions: Vec<&VatPosition> = self.policy.vat.iter().collect();
        positions.sort_by_key(|position| std::cmp::Reverse(position.from));
        positions
    }

    fn regimes(&self) -> Options {
        self.context.options("profile-regime", Regime::iter())
    }

    fn periods(&self) -> Options {
        self.context.options("profile-period", FilingPeriod::iter())
    }

    fn regions(&self) -> Options {
        self.context.options("profile-region", VatRegion::iter())
    }

    fn kinds_of_supply(&self) -> Options {
        self.context.options("profile-supplies", Supplies::iter())
    }

    fn kinds_of_product(&self) -> Options {
        let mut options = vec![(String::new(), self.context.t("profile-as-company"))];
        options.extend(self.context.options("profile-kind", Supplies::iter()));
        options
    }

    fn chosen_regime(&self) -> Option<Regime> {
        self.latest.map(|position| position.regime)
    }

    fn chosen_period(&self) -> FilingPeriod {
        self.latest.map(|position| position.period).unwrap_or_default()
    }

    fn chosen_region(&self) -> VatRegion {
        self.latest.map(|position| position.region).unwrap_or_default()
    }

    fn chosen_supplies(&self) -> Option<Supplies> {
        self.latest?.supplies
    }

    fn is_in_oss(&self) -> bool {
        self.latest.is_some_and(|position| position.oss)
    }

    fn turnover(&self) -> [OtherTurnover; 2] {
        years_asked(self.context).map(|year| self.policy.other_turnover_in(year))
    }
}

pub(super) fn position_title(context: &RequestContext, position: &VatPosition) -> String {
    context.t2(
        "profile-since",
        "regime",
        context.name("profile-regime", position.regime),
        "day",
        context.day(position.from),
    )
}

pub(super) fn position_details(context: &RequestContext, position: &VatPosition) -> String {
    let mut parts =
        vec![context.name("profile-period", position.period), context.name("profile-region", position.region)];
    parts.extend(position.supplies.map(|supplies| context.name("profile-kind", supplies)));
    if position.oss {
        parts.push(context.t("profile-in-oss"));
    }
    parts.join(" · ")
}

pub(super) fn product_details(context: &RequestContext, profile: &ProductProfile) -> String {
    let kind = profile.supplies.map(|supplies| context.name("profile-kind", supplies));
    let item = profile.item.as_ref().map(|code| context.t1("profile-item-named", "code", code));
    kind.into_iter().chain(item).collect::<Vec<_>>().join(" · ")
}

fn years_asked(context: &RequestContext) -> [i16; 2] {
    let year = context.company().today().year();
    [year, year - 1]
}

fn show(context: &RequestContext) -> ActionResult<Reply> {
    let policy = context.company().policy();
    let page = Page { context, policy, latest: policy.vat_on(Date::MAX), sold: Sold::read(context) };
    context.page(&context.t("step-vat"), &page)
}

/// Such as `NIF 599999993 · Normal regime`.
pub(super) fn summary(context: &RequestContext) -> Option<String> {
    let policy = context.company().policy();
    let position = policy.vat_on(context.company().today()).or(policy.vat_on(Date::MAX))?;
    Some(format!("NIF {} · {}", policy.tax_id.as_ref()?, context.name("profile-regime", position.regime)))
}

fn typed_nif(context: &RequestContext) -> ActionResult<String> {
    in_field("tax_id", parse_own_nif(context.form.text("tax_id")))
}

fn save_nif(context: &RequestContext) -> ActionResult<Reply> {
    let nif = typed_nif(context)?;
    update(context, "vat_profile_changed", |settings| {
        settings.policy.tax_id = Some(nif);
        Ok(())
    })?;
    saved(context, PAGE)
}

/// The form asks for the NIF too, until the company has one. The first time, it also asks for the other turnover.
fn save_position(context: &RequestContext) -> ActionResult<Reply> {
    let is_asked = context.company().policy().tax_id.is_none() || context.form.given("tax_id").is_some();
    let nif = is_asked.then(|| typed_nif(context)).transpose()?;
    let from = in_field("from", calendar::parse_date(context.form.text("from")))?;
    let position = VatPosition {
        from,
        regime: chosen(context, "regime")?,
        period: chosen(context, "period")?,
        region: chosen(context, "region")?,
        oss: context.form.given("oss").is_some(),
        supplies: Some(chosen(context, "supplies")?),
    };
    let turnover = typed_turnover(context)?;
    let warnings = context.read(|db| position_warnings::of(context, db, &position))?;
    if let Some(question) = question::ask_first(context, warnings)? {
        return Ok(question);
    }
    update(context, "vat_profile_changed", |settings| {
        // A colleague may have given another since the form was opened.
        if let Some(nif) = nif
            && *settings.policy.tax_id.get_or_insert_with(|| nif.clone()) != nif
        {
            return Err(Refusal::ChangedMeanwhile);
        }
        settings.policy.set_vat_position(position);
        turnover.into_iter().for_each(|year| settings.policy.set_other_turnover(year));
        Ok(())
    })?;
    after_change_on(context, from)
}

fn remove_position(context: &RequestContext) -> ActionResult<Reply> {
    let from = calendar::parse_date(context.form.text("entry"))?;
    update(context, "vat_profile_changed", |settings| {
        settings.policy.vat.retain(|position| position.from != from);
        Ok(())
    })?;
    after_change_on(context, from)
}

/// A new regime leads on to the rules that it affects.
fn after_change_on(context: &RequestContext, day: Date) -> ActionResult<Reply> {
    let earlier = context.company().policy();
    let company = context.app.company(context.company().id)?;
    let before = earlier.vat_on(day).map(|position| position.regime);
    let after = company.policy().vat_on(day).map(|position| position.regime);
    let is_first_answer_without_rules = before.is_none() && !earlier.has_any_tax();
    if after.is_none() || after == before || is_first_answer_without_rules {
        return saved(context, PAGE);
    }
    Ok(Reply::redirect(&context.onward(format!("/setup/regime-rules?from={day}"))))
}

/// Blank is zero.
fn typed_euros(context: &RequestContext, field: &str) -> ActionResult<Cents> {
    let Some(typed) = context.form.given(field) else { return Ok(Cents::ZERO) };
    in_field(field, money::parse_amount(typed, "eur"))
}

fn typed_turnover(context: &RequestContext) -> ActionResult<Vec<OtherTurnover>> {
    let mut stated = Vec::new();
    for year in years_asked(context) {
        let domestic_field = format!("domestic{year}");
        // A page that was opened before midnight on 31 December lacks the new year.
        if context.form.all(&domestic_field).is_empty() {
            continue;
        }
        let domestic = typed_euros(context, &domestic_field)?;
        let eu_consumers = typed_euros(context, &format!("eu_consumers{year}"))?;
        stated.push(OtherTurnover { year, domestic, eu_consumers });
    }
    Ok(stated)
}

fn save_turnover(context: &RequestContext) -> ActionResult<Reply> {
    let turnover = typed_turnover(context)?;
    update(context, "other_turnover_changed", |settings| {
        turnover.into_iter().for_each(|year| settings.policy.set_other_turnover(year));
        Ok(())
    })?;
    saved(context, PAGE)
}

fn save_product(context: &RequestContext) -> ActionResult<Reply> {
    let product = products::chosen(context)?.ok_or_else(|| Refusal::ChoiceMissing.in_field("product"))?;
    let profile = ProductProfile {
        product,
        supplies: context.form.parse("product_supplies"),
        item: short_text(context, "item")?,
    };
    if profile.supplies.is_none() && profile.item.is_none() {
        return Err(Refusal::ChoiceMissing.in_field("product_supplies").into());
    }
    in_field("item", profile.check())?;
    update(context, "product_profile_changed", |settings| {
        settings.policy.products.retain(|earlier| earlier.product != profile.product);
        settings.policy.products.push(profile);
        Ok(())
    })?;
    saved(context, PAGE)
}

fn remove_product(context: &RequestContext) -> ActionResult<Reply> {
    update(context, "product_profile_changed", |settings| {
        settings.policy.products.retain(|profile| profile.product != context.form.text("entry"));
        Ok(())
    })?;
    saved(context, PAGE)
}
