//! Adding a company, and the steps of its set-up that need no outside service.

use askama::Template;
use jiff::tz::TimeZone;

use super::{at, chosen, saved};
use crate::actions::companies;
use crate::actions::start_date;
use crate::app::{ActionResult, NotFound, Settings};
use crate::fiscal::{DocumentKind, DocumentPolicy, Exclusion, Policy, calendar, text};
use crate::refusal::Refusal;
use crate::store::access::users::{self, Role};
use crate::store::billing::sales::SaleRow;
use crate::web::console::{Access, Reply, RequestContext, Route, Section};

const TIME_ZONES: [&str; 3] = ["Europe/Lisbon", "Atlantic/Madeira", "Atlantic/Azores"];
const MAX_TEXT_CHARS: usize = 200;
const MAX_ENTRIES: usize = 50;

pub fn routes() -> Vec<Route> {
    let section = Section::Companies;
    vec![
        section.get("/companies/new", Access::Admin, details),
        section.post("/companies/new", Access::Admin, add).or_show(details),
        section.get("/companies/{slug}/setup/details", Access::Write, details),
        section.post("/companies/{slug}/setup/details", Access::Write, save_details).or_show(details),
        section.get("/companies/{slug}/setup/documents", Access::Write, documents),
        section.post("/companies/{slug}/setup/documents", Access::Write, save_documents).or_show(documents),
        section.get("/companies/{slug}/setup/buyers", Access::Write, buyers),
        section.post("/companies/{slug}/setup/buyers", Access::Write, save_buyers).or_show(buyers),
        section.get("/companies/{slug}/setup/exclusions", Access::Write, exclusions),
        section.post("/companies/{slug}/setup/exclusions", Access::Write, add_exclusion).or_show(exclusions),
        section.post("/companies/{slug}/setup/exclusions/remove", Access::Write, remove_exclusion),
    ]
}

fn update(
    v: &RequestContext,
    action: &str,
    change: impl FnOnce(&mut Settings) -> Result<(), Refusal>,
) -> ActionResult<()> {
    companies::update(&v.app, v.actor(), v.company().id, action, change).map(drop)
}

/// The field's text, cleaned. `None` when it is blank.
fn short_text(v: &RequestContext, field: &str) -> Result<Option<String>, Refusal> {
    match text::clean(v.form.text(field)) {
        typed if typed.chars().count() > MAX_TEXT_CHARS => {
            Err(Refusal::TextTooLong { limit: MAX_TEXT_CHARS }.in_field(field))
        }
        typed => Ok(Some(typed).filter(|typed| !typed.is_empty())),
    }
}

#[derive(Template)]
#[template(path = "companies/details.html")]
struct Details<'a> {
    v: &'a RequestContext,
    settings: Settings,
    reviewers: Vec<(String, String)>,
    zones: Vec<(String, String)>,
}

fn stored_or_new(v: &RequestContext) -> Settings {
    let new =
        || Settings { reviewer: Some(v.actor().to_owned()), ..Settings::new("", "", Policy::starting(v.today())) };
    v.company.as_ref().map_or_else(new, |company| company.settings.clone())
}

/// Those who can act on the company's alerts, and whoever has them now.
fn reviewers(v: &RequestContext, current: Option<&String>) -> ActionResult<Vec<(String, String)>> {
    let mut users = v.read(users::all)?;
    users.retain(|user| {
        let sees = v.company.as_ref().map_or(user.companies.is_none(), |company| user.sees(company.id));
        sees && user.role >= Role::Accountant && !user.disabled
    });
    let outsider = current.filter(|email| users.iter().all(|user| user.email != **email));
    let known = users.iter().map(|user| (user.email.clone(), format!("{} ({})", user.name, user.email)));
    let nobody = (String::new(), v.t("reviewer-nobody"));
    Ok([nobody].into_iter().chain(known).chain(outsider.map(|email| (email.clone(), email.clone()))).collect())
}

fn details(v: &RequestContext) -> ActionResult<Reply> {
    let settings = stored_or_new(v);
    let other = settings.policy.time_zone.iana_name().filter(|zone| !TIME_ZONES.contains(zone));
    let named = TIME_ZONES.map(|zone| (zone.to_owned(), v.name("zone", zone.replace('/', "-"))));
    let zones = named.into_iter().chain(other.map(|zone| (zone.to_owned(), zone.to_owned()))).collect();
    let title = v.t(if v.company.is_some() { "step-details" } else { "company-add" });
    v.page(&title, &Details { v, reviewers: reviewers(v, settings.reviewer.as_ref())?, zones, settings })
}

/// Reads the form, and gives the change that it asks for.
fn typed_details(v: &RequestContext) -> ActionResult<impl FnOnce(&mut Settings) + use<>> {
    let name = short_text(v, "name")?.ok_or_else(|| Refusal::NameInvalid.in_field("name"))?;
    let start_date = at("start_date", calendar::parse_date(v.form.text("start_date")))?;
    let not_listed = |field| Refusal::ChoiceMissing.in_field(field);
    let time_zone = TimeZone::get(v.form.text("time_zone")).map_err(|_| not_listed("time_zone"))?;
    let reviewer = v.form.given("reviewer").map(str::to_owned);
    let listed = reviewers(v, stored_or_new(v).reviewer.as_ref())?;
    if listed.iter().all(|(email, _)| email != v.form.text("reviewer")) {
        return Err(not_listed("reviewer").into());
    }
    Ok(move |settings: &mut Settings| {
        settings.name = name;
        settings.reviewer = reviewer;
        settings.policy.start_date = start_date;
        settings.policy.time_zone = time_zone;
    })
}

/// `Pão & Companhia, Lda` gives `pao-companhia`.
fn slug_for(name: &str) -> String {
    let letters = [("áàâãä", 'a'), ("éèê", 'e'), ("íì", 'i'), ("óòôõö", 'o'), ("úùü", 'u'), ("ç", 'c'), ("ñ", 'n')];
    let plain = |c| letters.iter().find(|(accented, _)| accented.contains(c)).map_or(c, |(_, plain)| *plain);
    let name: String = name.split(',').next().unwrap_or_default().to_lowercase().chars().map(plain).take(40).collect();
    name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

fn add(v: &RequestContext) -> ActionResult<Reply> {
    let mut settings = stored_or_new(v);
    typed_details(v)?(&mut settings);
    settings.slug = v.form.given("short_name").map_or_else(|| slug_for(&settings.name), str::to_lowercase);
    let company = at("short_name", companies::create(&v.app, v.actor(), settings))?;
    Ok(Reply::done(&format!("/companies/{}/setup", company.settings.slug), "company_added"))
}

/// Of the sales that a later start date would skip.
const MAX_LISTED: usize = 100;

#[derive(Template)]
#[template(path = "companies/start_date.html")]
struct LaterStart<'a> {
    v: &'a RequestContext,
    skipped: Vec<SaleRow>,
}

fn save_details(v: &RequestContext) -> ActionResult<Reply> {
    let change = typed_details(v)?;
    let company = v.company();
    let start_date = calendar::parse_date(v.form.text("start_date"))?;
    if start_date > company.policy().start_date && v.form.given("confirmed").is_none() {
        let skipped = v.read(|db| start_date::sales_skipped_by(db, company.id, start_date))?;
        if !skipped.is_empty() {
            return v.page(&v.t("start-later-title"), &LaterStart { v, skipped });
        }
    }
    update(v, "details_changed", |settings| {
        change(settings);
        Ok(())
    })?;
    saved(v, "/setup")
}

#[derive(Template)]
#[template(path = "companies/documents.html")]
struct Documents<'a> {
    v: &'a RequestContext,
    policy: &'a Policy,
}

fn documents(v: &RequestContext) -> ActionResult<Reply> {
    v.page(&v.t("step-documents"), &Documents { v, policy: v.company().policy() })
}

fn save_documents(v: &RequestContext) -> ActionResult<Reply> {
    let kind: DocumentKind = chosen(v, "type")?;
    let ticked = |field| v.form.given(field).is_some();
    let document =
        DocumentPolicy { kind, finalize: chosen(v, "finalize")?, receipt: ticked("receipt"), email: ticked("email") };
    let description = short_text(v, "default_description")?;
    update(v, "documents_chosen", |settings| {
        settings.policy.document = document;
        settings.policy.default_description = description;
        Ok(())
    })?;
    saved(v, "/setup")
}

#[derive(Template)]
#[template(path = "companies/buyers.html")]
struct Buyers<'a> {
    v: &'a RequestContext,
    settings: &'a Settings,
    balance: String,
}

fn buyers(v: &RequestContext) -> ActionResult<Reply> {
    let settings = &v.company().settings;
    let balance = settings.policy.customer_balance.map_or_else(|| "review".to_owned(), |choice| choice.to_string());
    v.page(&v.t("step-buyers"), &Buyers { v, settings, balance })
}

fn save_buyers(v: &RequestContext) -> ActionResult<Reply> {
    let typed = short_text(v, "tax_id_fields")?.unwrap_or_default();
    let fields = typed.split([',', ';']).map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect();
    let notices = chosen(v, "buyer_notices")?;
    update(v, "buyer_settings_changed", |settings| {
        settings.policy.tax_id_fields = fields;
        settings.buyer_notices = notices;
        settings.policy.customer_balance = v.form.parse("customer_balance");
        Ok(())
    })?;
    saved(v, "/setup")
}

#[derive(Template)]
#[template(path = "companies/exclusions.html")]
struct Exclusions<'a> {
    v: &'a RequestContext,
    /// Each in words, and as JSON.
    rows: Vec<(String, String)>,
}

fn exclusions(v: &RequestContext) -> ActionResult<Reply> {
    let row = |exclusion: &Exclusion| {
        let words = match exclusion {
            Exclusion::Application(id) => v.t1("excluded-application", "id", id),
            Exclusion::Product(id) => v.t1("excluded-product", "id", id),
            Exclusion::Metadata { key, value: None } => v.t1("excluded-key", "key", key),
            Exclusion::Metadata { key, value: Some(value) } => v.t2("excluded-value", "key", key, "value", value),
        };
        (words, serde_json::json!(exclusion).to_string())
    };
    v.page(&v.t("step-exclusions"), &Exclusions { v, rows: v.company().policy().exclusions.iter().map(row).collect() })
}

fn add_exclusion(v: &RequestContext) -> ActionResult<Reply> {
    let by = chosen::<String>(v, "by")?;
    let key = short_text(v, "key")?.ok_or_else(|| Refusal::ExclusionBlank.in_field("key"))?;
    let exclusion = match (by.as_str(), short_text(v, "value")?) {
        ("metadata", value) => Exclusion::Metadata { key, value },
        ("application" | "product", Some(_)) => {
            return Err(Refusal::ExclusionValue.into());
        }
        ("application", _) if key.to_lowercase().starts_with("ca_") => Exclusion::Application(key),
        ("application", _) => return Err(Refusal::ApplicationInvalid.in_field("key").into()),
        ("product", _) => {
            Exclusion::Product(super::rules::product_id(&key).map_err(|_| Refusal::ProductInvalid.in_field("key"))?)
        }
        _ => return Err(Refusal::ChoiceMissing.in_field("by").into()),
    };
    update(v, "exclusion_added", |settings| {
        let exclusions = &mut settings.policy.exclusions;
        exclusions.retain(|earlier| *earlier != exclusion);
        exclusions.push(exclusion);
        let is_full = exclusions.len() > MAX_ENTRIES;
        if is_full { Err(Refusal::ExclusionsFull { limit: MAX_ENTRIES }) } else { Ok(()) }
    })?;
    saved(v, "/setup/exclusions")
}

fn remove_exclusion(v: &RequestContext) -> ActionResult<Reply> {
    let exclusion: Exclusion = serde_json::from_str(v.form.text("exclusion")).map_err(|_| NotFound)?;
    update(v, "exclusion_removed", |settings| {
        settings.policy.exclusions.retain(|kept| *kept != exclusion);
        Ok(())
    })?;
    Ok(Reply::done(&v.own("/setup/exclusions"), "exclusion_removed"))
}
