//! For administrators: the firm's Stripe Connect platform.

use askama::Template;
use serde_json::json;

use super::in_field;
use super::stripe::CONNECT_RETURN;
use crate::actions::{companies, connections};
use crate::app::{ActionResult, Platform};
use crate::refusal::Refusal;
use crate::store::SERVER;
use crate::store::billing::events::{self, DeliveryCount};
use crate::stripe::event;
use crate::vault::Secret;
use crate::web::console::{Access, Reply, RequestContext, Route, Section};

const PAGE: &str = "/settings/connect";

pub fn routes() -> Vec<Route> {
    let section = Section::Settings;
    vec![
        section.get(PAGE, Access::Admin, show),
        section.post(PAGE, Access::Admin, save).or_show(show),
        section.post("/settings/connect/webhook", Access::Admin, add_secret).or_show(show),
        section.post("/settings/connect/webhook/drop-old", Access::Admin, drop_old).or_show(show),
    ]
}

#[derive(Template)]
#[template(path = "companies/platform.html")]
struct Page<'a> {
    context: &'a RequestContext,
    platform: Option<&'a Platform>,
    connected: usize,
    return_url: String,
    url: String,
    types: String,
    secrets: usize,
    action: &'a str,
    deliveries: Vec<DeliveryCount>,
}

fn show(context: &RequestContext) -> ActionResult<Reply> {
    let platform = context.directory.platform.as_ref();
    let page = Page {
        context,
        platform,
        connected: context.companies().iter().filter(|company| company.settings.stripe.is_connect()).count(),
        return_url: context.link(CONNECT_RETURN),
        url: context.link("/webhooks/stripe-connect"),
        types: event::platform_types().collect::<Vec<_>>().join("\n"),
        secrets: platform.map_or(0, |platform| platform.webhook_secrets.len()),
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
    let given = json!({"api_key": context.form.text("api_key"), "client_id": client_id});
    in_field("api_key", companies::apply_platform(&context.app, context.actor(), given))?;
    Ok(Reply::done(PAGE, "saved"))
}

fn change_secrets(
    context: &RequestContext,
    change: impl FnOnce(&mut Vec<Secret>) -> Result<(), Refusal>,
) -> ActionResult<()> {
    let mut platform = context.directory.platform.clone().ok_or(Refusal::PlatformMissing)?;
    change(&mut platform.webhook_secrets)?;
    companies::apply_platform(&context.app, context.actor(), crate::vault::exposed_json(&platform))
}

fn add_secret(context: &RequestContext) -> ActionResult<Reply> {
    let secret = Secret::new(context.form.text("webhook_secret"));
    in_field("webhook_secret", change_secrets(context, |secrets| connections::add_secret(secrets, secret)))?;
    Ok(Reply::done(PAGE, "secret_added"))
}

fn drop_old(context: &RequestContext) -> ActionResult<Reply> {
    change_secrets(context, |secrets| {
        connections::keep_newest(secrets);
        Ok(())
    })?;
    Ok(Reply::done(PAGE, "secrets_dropped"))
}
