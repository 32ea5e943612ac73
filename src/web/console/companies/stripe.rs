//! Connecting a company's Stripe account, by a restricted key or through Connect, and its webhook.

use askama::Template;
use sha2::{Digest, Sha256};
use strum::IntoEnumIterator;
use subtle::ConstantTimeEq;

use super::{ask, in_field};
use crate::actions::connections;
use crate::app::{ActionResult, Company, NotFound};
use crate::net::Service;
use crate::refusal::Refusal;
use crate::store::billing::events::{self, DeliveryCount};
use crate::stripe::event;
use crate::stripe::setup::{self, Permission};
use crate::vault::Secret;
use crate::web::console::{Access, Reply, RequestContext, Route, Section};
use crate::words::{self, Language};

pub(super) const CONNECT_RETURN: &str = "/connect/return";

pub fn routes() -> Vec<Route> {
    let section = Section::Companies;
    vec![
        section.get("/companies/{slug}/setup/stripe", Access::Write, account),
        section.post("/companies/{slug}/setup/stripe", Access::Write, save_key).or_show(account),
        section.post("/companies/{slug}/setup/stripe/disconnect", Access::Write, disconnect).or_show(account),
        section.get(CONNECT_RETURN, Access::Write, returned),
        section.get("/companies/{slug}/setup/webhook", Access::Write, webhook),
        section.post("/companies/{slug}/setup/webhook", Access::Write, add_secret).or_show(webhook),
        section.post("/companies/{slug}/setup/webhook/create", Access::Write, create_endpoint).or_show(webhook),
        section.post("/companies/{slug}/setup/webhook/drop-old", Access::Write, drop_old).or_show(webhook),
    ]
}

struct Probed {
    /// Its id and name, if the key may read them.
    account: Option<(String, Option<String>)>,
    missing: Vec<Permission>,
}

#[derive(Template)]
#[template(path = "companies/stripe.html")]
struct Account<'a> {
    context: &'a RequestContext,
    /// `None` until there is a key.
    probed: Option<Result<Probed, String>>,
    permissions: Vec<Permission>,
    /// For the client, in Portuguese and in English.
    letters: [String; 2],
    consent_url: Option<String>,
}

fn account(context: &RequestContext) -> ActionResult<Reply> {
    let probe = |company: &Company| {
        Ok(Probed { account: company.stripe.account()?, missing: company.stripe.missing_permissions()? })
    };
    let probed = context.company().live.map(|_| ask(context, Service::Stripe, probe));
    let names = Permission::iter().map(|permission| permission.to_string()).collect::<Vec<_>>().join(", ");
    let letters = [Language::Pt, Language::En]
        .map(|language| language.say("key-letter", &words::args([("permissions", &names)])));
    let consent_url =
        context.directory.platform.as_ref().and_then(|platform| platform.client_id.as_ref()).map(|client| {
            let state = connect_state(context, &context.company().settings.slug);
            setup::consent_url(&context.app.config.stripe_connect_url, client, &context.link(CONNECT_RETURN), &state)
        });
    context.page(
        &context.t("step-stripe"),
        &Account { context, probed, permissions: Permission::iter().collect(), letters, consent_url },
    )
}

fn save_key(context: &RequestContext) -> ActionResult<Reply> {
    let key = Secret::new(context.form.text("api_key"));
    in_field("api_key", connections::save_stripe_key(&context.app, context.actor(), context.company(), key))?;
    Ok(Reply::done(&context.own("/setup/stripe"), "stripe_connected"))
}

fn disconnect(context: &RequestContext) -> ActionResult<Reply> {
    connections::disconnect_stripe(&context.app, context.actor(), context.company())?;
    Ok(Reply::done(&context.own("/setup/stripe"), "stripe_disconnected"))
}

/// Only this session can make it, and it holds for one company.
fn connect_state(context: &RequestContext, slug: &str) -> String {
    format!("{slug}.{}", hex::encode(Sha256::digest(format!("connect {slug} {}", context.token))))
}

fn returned(context: &RequestContext) -> ActionResult<Reply> {
    let state = context.query.text("state");
    let slug = state.split_once('.').ok_or(NotFound)?.0;
    let company = context.company_by_slug(slug)?;
    if !bool::from(state.as_bytes().ct_eq(connect_state(context, slug).as_bytes())) {
        return Err(Refusal::ConnectOtherSession.into());
    }
    let code = context.query.given("code").ok_or(Refusal::ConnectDeclined)?;
    connections::redeem_connect_code(&context.app, context.actor(), company, code)?;
    Ok(Reply::done(&format!("/companies/{slug}/setup/stripe"), "stripe_connected"))
}

#[derive(Template)]
#[template(path = "companies/webhook.html")]
struct Webhook<'a> {
    context: &'a RequestContext,
    url: String,
    types: String,
    secrets: usize,
    /// Where the forms for secrets post to.
    action: String,
    last_delivery: Option<jiff::Timestamp>,
    deliveries: Vec<DeliveryCount>,
}

fn endpoint_url(context: &RequestContext) -> String {
    context.link(&format!("/webhooks/stripe/{}", context.company().settings.slug))
}

fn webhook(context: &RequestContext) -> ActionResult<Reply> {
    let company = context.company();
    let (last_delivery, deliveries) =
        context.read(|db| Ok((events::last_delivery(db, company.id)?, events::ignored_deliveries(db, company.id)?)))?;
    let page = Webhook {
        context,
        url: endpoint_url(context),
        types: event::company_types().collect::<Vec<_>>().join("\n"),
        secrets: company.settings.stripe.webhook_secrets.len(),
        action: context.own("/setup/webhook"),
        last_delivery,
        deliveries,
    };
    context.page(&context.t("step-webhook"), &page)
}

fn create_endpoint(context: &RequestContext) -> ActionResult<Reply> {
    connections::create_endpoint(&context.app, context.actor(), context.company(), &endpoint_url(context))?;
    Ok(Reply::done(&context.own("/setup"), "endpoint_ready"))
}

fn add_secret(context: &RequestContext) -> ActionResult<Reply> {
    let secret = Secret::new(context.form.text("webhook_secret"));
    let company = in_field(
        "webhook_secret",
        connections::add_webhook_secret(&context.app, context.actor(), context.company(), secret),
    )?;
    let is_rolling = company.settings.stripe.webhook_secrets.len() > 1;
    Ok(Reply::done(&context.own(if is_rolling { "/setup/webhook" } else { "/setup" }), "secret_added"))
}

fn drop_old(context: &RequestContext) -> ActionResult<Reply> {
    connections::drop_old_webhook_secrets(&context.app, context.actor(), context.company())?;
    Ok(Reply::done(&context.own("/setup/webhook"), "secrets_dropped"))
}
