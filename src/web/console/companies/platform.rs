//! For administrators: the firm's Stripe Connect platform.

use anyhow::Result;
use askama::Template;
use serde_json::json;

use super::at;
use super::stripe::CONNECT_RETURN;
use crate::actions::{companies, connections};
use crate::app::Platform;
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
    v: &'a RequestContext,
    platform: Option<&'a Platform>,
    connected: usize,
    return_url: String,
    url: String,
    types: String,
    secrets: usize,
    action: &'a str,
    deliveries: Vec<DeliveryCount>,
}

fn show(v: &RequestContext) -> Result<Reply> {
    let platform = v.directory.platform.as_ref();
    let page = Page {
        v,
        platform,
        connected: v.companies().iter().filter(|company| company.settings.stripe.is_connect()).count(),
        return_url: v.link(CONNECT_RETURN),
        url: v.link("/webhooks/stripe-connect"),
        types: event::platform_types().collect::<Vec<_>>().join("\n"),
        secrets: platform.map_or(0, |platform| platform.webhook_secrets.len()),
        action: "/settings/connect/webhook",
        deliveries: v.read(|db| events::ignored_deliveries(db, SERVER))?,
    };
    v.page(&v.t("tab-connect"), &page)
}

fn save(v: &RequestContext) -> Result<Reply> {
    let client_id = v.form.given("client_id");
    if client_id.is_some_and(|id| !id.starts_with("ca_")) {
        return Err(Refusal::ApplicationInvalid.in_field("client_id").into());
    }
    let given = json!({"api_key": v.form.text("api_key"), "client_id": client_id});
    at("api_key", companies::apply_platform(&v.app, v.actor(), given))?;
    Ok(Reply::done(PAGE, "saved"))
}

fn change_secrets(v: &RequestContext, change: impl FnOnce(&mut Vec<Secret>) -> Result<(), Refusal>) -> Result<()> {
    let mut platform = v.directory.platform.clone().ok_or(Refusal::PlatformMissing)?;
    change(&mut platform.webhook_secrets)?;
    companies::apply_platform(&v.app, v.actor(), crate::vault::exposed_json(&platform))
}

fn add_secret(v: &RequestContext) -> Result<Reply> {
    let secret = Secret::new(v.form.text("webhook_secret"));
    at("webhook_secret", change_secrets(v, |secrets| connections::add_secret(secrets, secret)))?;
    Ok(Reply::done(PAGE, "secret_added"))
}

fn drop_old(v: &RequestContext) -> Result<Reply> {
    change_secrets(v, |secrets| {
        connections::keep_newest(secrets);
        Ok(())
    })?;
    Ok(Reply::done(PAGE, "secrets_dropped"))
}
