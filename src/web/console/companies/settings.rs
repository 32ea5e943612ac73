//! Adding a company, and the steps of its set-up that need no outside service.

use askama::Template;
use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::{chosen, in_field, saved};
use crate::actions::{companies, drafts, start_date};
use crate::app::{ActionResult, Settings};
use crate::fiscal::{DocumentKind, DocumentPolicy, Policy, calendar, text};
use crate::refusal::Refusal;
use crate::store::access::users::{self, Role};
use crate::store::billing::sales::SaleRow;
use crate::store::firm::setup;
use crate::web::console::{Access, Reply, RequestContext, Route, Section};

const TIME_ZONES: [&str; 3] = ["Europe/Lisbon", "Atlantic/Madeira", "Atlantic/Azores"];
const MAX_TEXT_CHARS: usize = 200;
const MAX_SLUG_CHARS: usize = 40;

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
    ]
}

pub(super) fn update(
    context: &RequestContext,
    action: &str,
    change: impl FnOnce(&mut Settings) -> Result<(), Refusal>,
) -> ActionResult<()> {
    companies::update(&context.app, context.actor(), context.company().id, action, change)?;
    Ok(())
}

/// The field's text, cleaned. `None` when it is blank.
pub(super) fn short_text(context: &RequestContext, field: &str) -> Result<Option<String>, Refusal> {
    let typed = text::clean(context.form.text(field));
    if typed.chars().count() > MAX_TEXT_CHARS {
        return Err(Refusal::TextTooLong { limit: MAX_TEXT_CHARS }.in_field(field));
    }
    if typed.is_empty() {
        return Ok(None);
    }
    Ok(Some(typed))
}

#[derive(Template)]
#[template(path = "companies/details.html")]
struct Details<'a> {
    context: &'a RequestContext,
    settings: Settings,
    reviewers: Vec<(String, String)>,
    zones: Vec<(String, String)>,
}

fn stored_or_new(context: &RequestContext) -> Settings {
    let new = || Settings {
        reviewer: Some(context.actor().to_owned()),
        ..Settings::new("", "", Policy::starting(context.today()))
    };
    context.company.as_ref().map_or_else(new, |company| company.settings.clone())
}

/// Those who can act on the company's alerts, and whoever has them now.
fn reviewers(context: &RequestContext, current: Option<&String>) -> ActionResult<Vec<(String, String)>> {
    let mut users = context.read(users::all)?;
    users.retain(|user| {
        let sees = context.company.as_ref().map_or(user.companies.is_none(), |company| user.sees(company.id));
        sees && user.role >= Role::Accountant && !user.disabled
    });
    let outsider = current.filter(|email| users.iter().all(|user| user.email != **email));
    let known = users.iter().map(|user| (user.email.clone(), format!("{} ({})", user.name, user.email)));
    let nobody = (String::new(), context.t("reviewer-nobody"));
    Ok([nobody].into_iter().chain(known).chain(outsider.map(|email| (email.clone(), email.clone()))).collect())
}

fn details(context: &RequestContext) -> ActionResult<Reply> {
    let settings = stored_or_new(context);
    let other = settings.policy.time_zone.iana_name().filter(|zone| !TIME_ZONES.contains(zone));
    let named = TIME_ZONES.map(|zone| (zone.to_owned(), context.name("zone", zone.replace('/', "-"))));
    let zones = named.into_iter().chain(other.map(|zone| (zone.to_owned(), zone.to_owned()))).collect();
    let title = context.t(if context.company.is_some() { "step-details" } else { "company-add" });
    context
        .page(&title, &Details { context, reviewers: reviewers(context, settings.reviewer.as_ref())?, zones, settings })
}

struct TypedDetails {
    name: String,
    reviewer: Option<String>,
    start_date: Date,
    time_zone: TimeZone,
}

impl TypedDetails {
    fn apply(self, settings: &mut Settings) {
        settings.name = self.name;
        settings.reviewer = self.reviewer;
        settings.policy.start_date = self.start_date;
        settings.policy.time_zone = self.time_zone;
    }
}

fn typed_details(context: &RequestContext) -> ActionResult<TypedDetails> {
    let name = short_text(context, "name")?.ok_or_else(|| Refusal::NameInvalid.in_field("name"))?;
    let start_date = in_field("start_date", calendar::parse_date(context.form.text("start_date")))?;
    let is_changed = start_date != stored_or_new(context).policy.start_date;
    if is_changed && start_date > context.today() + 1.year() {
        return Err(Refusal::StartDateFar.in_field("start_date").into());
    }
    let not_listed = |field| Refusal::ChoiceMissing.in_field(field);
    let time_zone = TimeZone::get(context.form.text("time_zone")).map_err(|_| not_listed("time_zone"))?;
    let reviewer = context.form.given("reviewer").map(str::to_owned);
    let listed = reviewers(context, stored_or_new(context).reviewer.as_ref())?;
    if listed.iter().all(|(email, _)| email != context.form.text("reviewer")) {
        return Err(not_listed("reviewer").into());
    }
    Ok(TypedDetails { name, reviewer, start_date, time_zone })
}

/// `Pão & Companhia, Lda` gives `pao-companhia`.
fn slug_for(name: &str) -> String {
    let before_comma = name.split(',').next().unwrap_or_default();
    let plain: String = before_comma.to_lowercase().chars().map(without_accent).take(MAX_SLUG_CHARS).collect();
    let words: Vec<&str> =
        plain.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-")
}

fn without_accent(letter: char) -> char {
    match letter {
        'á' | 'à' | 'â' | 'ã' | 'ä' => 'a',
        'é' | 'è' | 'ê' => 'e',
        'í' | 'ì' => 'i',
        'ó' | 'ò' | 'ô' | 'õ' | 'ö' => 'o',
        'ú' | 'ù' | 'ü' => 'u',
        'ç' => 'c',
        'ñ' => 'n',
        other => other,
    }
}

fn add(context: &RequestContext) -> ActionResult<Reply> {
    let mut settings = stored_or_new(context);
    typed_details(context)?.apply(&mut settings);
    settings.slug = context.form.given("short_name").map_or_else(|| slug_for(&settings.name), str::to_lowercase);
    let company = in_field("short_name", companies::create(&context.app, context.actor(), settings))?;
    Ok(Reply::done(&format!("/companies/{}/setup", company.settings.slug), "company_added"))
}

/// Of the sales that a later start date would skip.
const MAX_LISTED: usize = 100;

#[derive(Template)]
#[template(path = "companies/start_date.html")]
struct LaterStart<'a> {
    context: &'a RequestContext,
    start_date: Date,
    skipped: Vec<SaleRow>,
    /// The company has been issuing, and the date has not come.
    stops_issuing: bool,
}

fn save_details(context: &RequestContext) -> ActionResult<Reply> {
    let typed = typed_details(context)?;
    let company = context.company();
    let start_date = typed.start_date;
    if start_date > company.policy().start_date && context.form.given("confirmed").is_none() {
        let skipped = context.read(|db| start_date::sales_skipped_by(db, company.id, start_date))?;
        let stops_issuing =
            start_date > company.today() && context.read(|db| setup::was_ever_active(db, company.id))?;
        if stops_issuing || !skipped.is_empty() {
            let page = LaterStart { context, start_date, skipped, stops_issuing };
            return context.page(&context.t("start-later-title"), &page);
        }
    }
    update(context, "details_changed", |settings| {
        typed.apply(settings);
        Ok(())
    })?;
    saved(context, "/setup")
}

#[derive(Template)]
#[template(path = "companies/documents.html")]
struct Documents<'a> {
    context: &'a RequestContext,
    policy: &'a Policy,
}

fn documents(context: &RequestContext) -> ActionResult<Reply> {
    context.page(&context.t("step-documents"), &Documents { context, policy: context.company().policy() })
}

fn save_documents(context: &RequestContext) -> ActionResult<Reply> {
    let kind: DocumentKind = chosen(context, "type")?;
    let ticked = |field| context.form.given(field).is_some();
    let document = DocumentPolicy {
        kind,
        date: context.form.parse("date").unwrap_or(context.company().policy().document.date),
        finalize: chosen(context, "finalize")?,
        receipt: ticked("receipt"),
        on_terms: context.form.parse("on_terms"),
        email: ticked("email"),
    };
    let description = short_text(context, "default_description")?;
    update(context, "documents_chosen", |settings| {
        settings.policy.document = document;
        settings.policy.default_description = description;
        Ok(())
    })?;
    let company = context.app.company(context.company().id)?;
    let stranded = context.read(|db| drafts::rebuildable(db, &company))?;
    saved(context, if stranded.is_empty() { "/setup" } else { "/drafts" })
}

#[derive(Template)]
#[template(path = "companies/buyers.html")]
struct Buyers<'a> {
    context: &'a RequestContext,
    settings: &'a Settings,
    balance: String,
}

fn buyers(context: &RequestContext) -> ActionResult<Reply> {
    let settings = &context.company().settings;
    let balance = settings.policy.customer_balance.map_or_else(|| "review".to_owned(), |choice| choice.to_string());
    context.page(&context.t("step-buyers"), &Buyers { context, settings, balance })
}

fn save_buyers(context: &RequestContext) -> ActionResult<Reply> {
    let typed = short_text(context, "tax_id_fields")?.unwrap_or_default();
    let fields = typed.split([',', ';']).map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect();
    let notices = chosen(context, "buyer_notices")?;
    update(context, "buyer_settings_changed", |settings| {
        settings.policy.tax_id_fields = fields;
        settings.policy.issue_connect_sales = context.form.parse("issue_connect_sales").unwrap_or(false);
        settings.buyer_notices = notices;
        settings.policy.customer_balance = context.form.parse("customer_balance");
        Ok(())
    })?;
    saved(context, "/setup")
}
