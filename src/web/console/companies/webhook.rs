//! A company's webhook endpoint and its secrets.

use askama::Template;

use super::in_field;
use crate::actions::readiness;
use crate::actions::webhooks::{self, Endpoint, SecretChange};
use crate::app::ActionResult;
use crate::store::billing::events::{self, DeliveryCount};
use crate::stripe::event;
use crate::vault::Secret;
use crate::web::console::{Access, Reply, RequestContext, Route, Section};

const PAGE: &str = "/setup/webhook";

pub fn routes() -> Vec<Route> {
    let section = Section::Companies;
    vec![
        section.get("/companies/{slug}/setup/webhook", Access::Write, show),
        section.post("/companies/{slug}/setup/webhook", Access::Write, add_secret).or_show(show),
        section.post("/companies/{slug}/setup/webhook/create", Access::Write, create_endpoint).or_show(show),
        section
            .post("/companies/{slug}/setup/webhook/drop-old", Access::Write, drop_old)
            .or_show(show)
            .asks("drop_old"),
        section
            .post("/companies/{slug}/setup/webhook/drop-newest", Access::Write, drop_newest)
            .or_show(show)
            .asks("drop_newest"),
    ]
}

#[derive(Template)]
#[template(path = "companies/webhook.html")]
struct Page<'a> {
    context: &'a RequestContext,
    url: String,
    types: String,
    secrets: usize,
    is_newest_proven: bool,
    /// Where the forms for secrets post to.
    action: String,
    connect_fault: Option<String>,
    last_delivery: Option<jiff::Timestamp>,
    deliveries: Vec<DeliveryCount>,
}

fn endpoint_url(context: &RequestContext) -> String {
    context.link(&format!("/webhooks/stripe/{}", context.company().settings.slug))
}

fn show(context: &RequestContext) -> ActionResult<Reply> {
    let company = context.company();
    let secrets = &company.settings.stripe.webhook_secrets;
    let connect_fault = readiness::connect_fault(company, context.directory.platform.as_ref());
    let page = Page {
        context,
        url: endpoint_url(context),
        types: event::company_types().collect::<Vec<_>>().join("\n"),
        secrets: secrets.len(),
        is_newest_proven: webhooks::is_newest_proven(&context.app, secrets)?,
        action: context.own(PAGE),
        connect_fault: connect_fault.map(|refusal| refusal.say(context.language)),
        last_delivery: context.read(|db| events::last_delivery(db, company.id))?,
        deliveries: context.read(|db| events::ignored_deliveries(db, company.id))?,
    };
    context.page(&context.t("step-webhook"), &page)
}

fn create_endpoint(context: &RequestContext) -> ActionResult<Reply> {
    match webhooks::create_endpoint(&context.app, context.actor(), context.company(), &endpoint_url(context))? {
        Endpoint::Created => Ok(Reply::done(&context.own("/setup"), "endpoint_ready")),
        Endpoint::Found => Ok(Reply::done(&context.own(PAGE), "endpoint_found")),
    }
}

fn change(context: &RequestContext, change: SecretChange) -> ActionResult<()> {
    webhooks::change_secrets(&context.app, context.actor(), context.company(), change)
}

fn add_secret(context: &RequestContext) -> ActionResult<Reply> {
    let secret = Secret::new(context.form.text("webhook_secret"));
    in_field("webhook_secret", change(context, SecretChange::Add(secret)))?;
    let is_first = context.company().settings.stripe.webhook_secrets.is_empty();
    Ok(Reply::done(&context.own(if is_first { "/setup" } else { PAGE }), "secret_added"))
}

fn drop_old(context: &RequestContext) -> ActionResult<Reply> {
    change(context, SecretChange::DropOld)?;
    Ok(Reply::done(&context.own(PAGE), "secrets_dropped"))
}

fn drop_newest(context: &RequestContext) -> ActionResult<Reply> {
    change(context, SecretChange::DropNewest)?;
    Ok(Reply::done(&context.own(PAGE), "secret_withdrawn"))
}
