//! For administrators: the firm's Stripe Connect platform.

use askama::Template;
use serde_json::json;

use super::in_field;
use super::stripe::CONNECT_RETURN;
use super::stripe::stripe_facts;
use crate::actions::companies;
use crate::actions::connections::{self, PlatformTrial};
use crate::actions::webhooks::{self, SecretChange};
use crate::app::{ActionResult, Platform};
use crate::refusal::Refusal;
use crate::store::SERVER;
use crate::store::billing::events::{self, DeliveryCount};
use crate::stripe::event;
use crate::vault::Secret;
use crate::web::console::held::{self, HoldingField};
use crate::web::console::question::Question;
use crate::web::console::{Access, Reply, RequestContext, RestsOn, Route, Section};

const PAGE: &str = "/settings/connect";

pub fn routes() -> Vec<Route> {
    let section = Section::Settings;
    let routes = [
        section.get(PAGE, Access::Admin, show),
        section.post(PAGE, Access::Admin, save).or_show(show),
        section.post("/settings/connect/webhook", Access::Admin, add_secret).or_show(show),
        section.post("/settings/connect/webhook/drop-old", Access::Admin, drop_old).or_show(show).asks("drop_old"),
        section
            .post("/settings/connect/webhook/drop-newest", Access::Admin, drop_newest)
            .or_show(show)
            .asks("drop_newest"),
    ];
    routes.map(|route| route.rests_on(RestsOn::ServerSettings(&["platform_applied"]))).into()
}

#[derive(Template)]
#[template(path = "companies/platform.html")]
struct Page<'a> {
    context: &'a RequestContext,
    platform: Option<&'a Platform>,
    key: HoldingField<'a>,
    connected: usize,
    return_url: String,
    url: String,
    types: String,
    secrets: usize,
    is_newest_proven: bool,
    action: &'a str,
    deliveries: Vec<DeliveryCount>,
}

fn show(context: &RequestContext) -> ActionResult<Reply> {
    let platform = context.directory.platform.as_ref();
    let secrets = platform.map_or(&[][..], |platform| &platform.webhook_secrets);
    let page = Page {
        context,
        platform,
        key: held::secret_field(context, "api_key", "field-platform-key", platform.is_some()),
        connected: context.companies().iter().filter(|company| company.settings.stripe.is_connect()).count(),
        return_url: context.link(CONNECT_RETURN),
        url: context.link("/webhooks/stripe-connect"),
        types: event::platform_types().collect::<Vec<_>>().join("\n"),
        secrets: secrets.len(),
        is_newest_proven: webhooks::is_newest_proven(&context.app, secrets)?,
        action: "/settings/connect/webhook",
        deliveries: context.read(|db| events::ignored_deliveries(db, SERVER))?,
    };
    context.page(&context.t("tab-connect"), &page)
}

fn save(context: &RequestContext) -> ActionResult<Reply> {
    let client_id = context.form.given("client_id");
    if client_id.is_some_and(|id| !id.starts_with("ca_")) {
        return Err(Refusal::ApplicationInvalid.in_field("client_id").into());
    }
    let key = held::secret(context, "api_key").unwrap_or_default();
    let given = json!({"api_key": key.expose(), "client_id": client_id});
    let trial = in_field("api_key", connections::try_platform(&context.app, given))?;
    if !trial.is_same_key && !context.is_confirmed() {
        return whose(context, &trial, &key).ask();
    }
    in_field("api_key", connections::save_platform(&context.app, context.actor(), trial))?;
    Ok(Reply::done(PAGE, "saved"))
}

fn whose<'a>(context: &'a RequestContext, trial: &PlatformTrial, key: &Secret) -> Question<'a> {
    let client_id = ("client_id".to_owned(), context.form.text("client_id").to_owned());
    Question {
        context,
        title: context.t("whose-platform"),
        facts: stripe_facts(context, trial.account.as_ref(), trial.live),
        warnings: Vec::new(),
        effect: None,
        yes: context.t("whose-yes"),
        fields: vec![held::hold(context, "api_key", key.expose()), client_id],
        action: PAGE.to_owned(),
    }
}

fn change_secrets(context: &RequestContext, change: SecretChange) -> ActionResult<()> {
    let mut platform = context.directory.platform.clone().ok_or(Refusal::PlatformMissing)?;
    platform.webhook_secrets = change.applied_to(&context.app, &platform.webhook_secrets)?;
    companies::apply_platform(&context.app, context.actor(), crate::vault::exposed_json(&platform))
}

fn add_secret(context: &RequestContext) -> ActionResult<Reply> {
    let secret = Secret::new(context.form.text("webhook_secret"));
    in_field("webhook_secret", change_secrets(context, SecretChange::Add(secret)))?;
    Ok(Reply::done(PAGE, "secret_added"))
}

fn drop_old(context: &RequestContext) -> ActionResult<Reply> {
    change_secrets(context, SecretChange::DropOld)?;
    Ok(Reply::done(PAGE, "secrets_dropped"))
}

fn drop_newest(context: &RequestContext) -> ActionResult<Reply> {
    change_secrets(context, SecretChange::DropNewest)?;
    Ok(Reply::done(PAGE, "secret_withdrawn"))
}
