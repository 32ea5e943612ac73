//! One subscription with its payments, and the commands on it, each explained first.

use std::sync::Arc;

use askama::Template;

use super::format::Badge;
use super::{Access, Reply, RequestContext, Route, Section};
use crate::actions::checkup::say_cause;
use crate::actions::report::SaleReport;
use crate::actions::subscriptions as actions;
use crate::app::{ActionResult, Company, NotFound};
use crate::fiscal::DocumentState;
use crate::fiscal::lifecycle::SaleStatus;
use crate::fiscal::subscription::{Command, Price, Subscription, Terms};
use crate::net::{Cause, Failure};
use crate::refusal::Refusal;
use crate::store::billing::subscriptions::{self, SubscriptionRow};
use crate::stripe::dashboard_url;
use crate::stripe::permissions::Permission;
use crate::work;

const MAX_SALES: u32 = 120;

pub fn routes() -> Vec<Route> {
    let section = Section::Subscriptions;
    vec![
        section.get("/subscriptions/{slug}/{id}", Access::Read, detail),
        section.get("/subscriptions/{slug}/{id}/{verb}", Access::Write, preview),
        section.post("/subscriptions/{slug}/{id}/{verb}", Access::Write, send).or_show(preview),
    ]
}

fn address(company: &Company, id: &str) -> String {
    format!("/subscriptions/{}/{id}", company.settings.slug)
}

/// Stripe can add a status or an interval at any time, and then its own word has to do.
fn word(context: &RequestContext, prefix: &str, value: &str) -> String {
    if context.language.knows(&format!("{prefix}-{value}")) { context.name(prefix, value) } else { value.to_owned() }
}

fn badges(context: &RequestContext, subscription: &Subscription) -> Vec<Badge> {
    let terms = &subscription.terms;
    let tone = if terms.is_owing() {
        "bad"
    } else if terms.access() {
        "good"
    } else {
        "plain"
    };
    let mut badges = vec![Badge { tone, text: word(context, "subscription-status", &terms.status) }];
    if let Some(attention) = subscription.attention {
        badges.push(context.badge("warn", format!("attention-{attention}")));
    }
    if terms.collection_paused && !terms.has_ended() {
        badges.push(context.badge("info", "subscription-paused"));
    }
    if terms.ends_at().is_some() {
        badges.push(context.badge("info", "subscription-ending"));
    }
    badges
}

fn price_text(context: &RequestContext, price: &Price, currency: &str) -> String {
    let amount = price.unit_amount.map_or_else(|| context.t("price-varies"), |amount| context.money(amount, currency));
    let count = if price.interval_count == 1 { String::new() } else { format!("{} × ", price.interval_count) };
    format!("{amount} / {count}{}", word(context, "interval", &price.interval))
}

/// Each item's id, and what it bills.
fn items(context: &RequestContext, terms: &Terms) -> Vec<(String, String)> {
    let mut items = Vec::new();
    for item in &terms.items {
        let price = price_text(context, &item.price, &terms.currency);
        let text = match item.quantity {
            None | Some(1) => price,
            Some(quantity) => format!("{quantity} × {price}"),
        };
        items.push((item.id.clone(), text));
    }
    items
}

/// A subscription, ready to show.
pub(super) struct SubscriptionView {
    pub company: Arc<Company>,
    pub row: SubscriptionRow,
    pub href: String,
    pub name: String,
    pub badges: Vec<Badge>,
    pub items: Vec<(String, String)>,
    pub period_end: String,
}

impl SubscriptionView {
    pub fn new(context: &RequestContext, row: SubscriptionRow) -> ActionResult<Self> {
        let company = context.company_by_id(row.company_id)?.clone();
        let terms = &row.stripe.terms;
        let period_end = terms.ended_at.or(terms.current_period_end);
        Ok(Self {
            href: address(&company, &terms.id),
            name: row.stripe.plan.clone().unwrap_or_else(|| context.t("subscription")),
            badges: badges(context, &row.stripe),
            items: items(context, terms),
            period_end: period_end.map_or_else(|| "—".to_owned(), |end| context.day(company.policy().day_of(end))),
            company,
            row,
        })
    }

    fn chosen(context: &RequestContext) -> ActionResult<Self> {
        Self::new(
            context,
            context
                .read(|db| subscriptions::find(db, context.company().id, context.params.text("id")))?
                .ok_or(NotFound)?,
        )
    }

    pub fn terms(&self) -> &Terms {
        &self.row.stripe.terms
    }
}

#[derive(Template)]
#[template(path = "subscriptions/detail.html")]
struct Detail<'a> {
    context: &'a RequestContext,
    subscription: SubscriptionView,
    buyer: Option<String>,
    dashboard: String,
    sales: Vec<(Badge, SaleReport)>,
    verbs: Vec<&'static str>,
    is_behind: bool,
}

/// Read live, and left out when Stripe does not answer.
fn buyer(context: &RequestContext, subscription: &SubscriptionView) -> Option<String> {
    let customer = subscription.terms().customer.clone();
    context.ask_briefly(move |company| Ok(company.stripe.customer_name(&customer)?)).flatten()
}

/// Those that take no argument.
const COMMANDS: [Command; 5] = [Command::Resume, Command::Keep, Command::Pause, Command::Cancel, Command::CancelNow];

fn possible_verbs(terms: &Terms) -> Vec<&'static str> {
    let mut verbs = Vec::new();
    if !terms.has_ended() {
        verbs.push("change");
    }
    for command in &COMMANDS {
        if terms.needs(command) == Ok(true) {
            verbs.push(command.into());
        }
    }
    verbs
}

fn detail(context: &RequestContext) -> ActionResult<Reply> {
    let subscription = SubscriptionView::chosen(context)?;
    let sales = context.read(|db| {
        subscriptions::sales(db, &subscription.row, MAX_SALES)?
            .into_iter()
            .map(|sale| Ok((context.sale_badge(&sale), SaleReport::of(db, sale)?)))
            .collect()
    })?;
    let verbs = if context.can_write() { possible_verbs(subscription.terms()) } else { Vec::new() };
    let dashboard = dashboard_url(&subscription.terms().id, subscription.terms().live);
    let is_behind =
        context.read(|db| work::subscriptions::is_being_read(db, &subscription.company, &subscription.terms().id))?;
    // Just after a command, and only while Stripe answers.
    let buyer = buyer(context, &subscription);
    let is_after_command = context.query.given("done").is_some();
    let awaits_change = is_behind && is_after_command && buyer.is_some();
    let page = context.page(
        &subscription.name.clone(),
        &Detail { context, buyer, dashboard, sales, verbs, is_behind, subscription },
    )?;
    Ok(if awaits_change { page.refreshing(3) } else { page })
}

/// `None` for a change of plan.
fn named_command(context: &RequestContext) -> Result<Option<Command>, NotFound> {
    match context.params.text("verb") {
        "change" => Ok(None),
        verb => COMMANDS.into_iter().find(|command| <&str>::from(command) == verb).map(Some).ok_or(NotFound),
    }
}

#[derive(Template)]
#[template(path = "subscriptions/command.html")]
struct Preview<'a> {
    context: &'a RequestContext,
    subscription: SubscriptionView,
    buyer: Option<String>,
    verb: &'a str,
    /// Empty when Stripe will not list its prices, and then one has to be typed.
    offers: Vec<(String, String)>,
    /// Why it will not.
    unlisted: Option<String>,
}

fn say_unlisted(context: &RequestContext, failure: &Failure) -> String {
    if failure.cause == Cause::Permission {
        return Refusal::PermissionsMissing { names: Permission::Prices.to_string() }.say(context.language);
    }
    say_cause(failure, context.language)
}

fn preview(context: &RequestContext) -> ActionResult<Reply> {
    let subscription = SubscriptionView::chosen(context)?;
    let verb = context.params.text("verb");
    let currency = &subscription.terms().currency;
    let listed = match named_command(context)? {
        None => {
            let currency = currency.clone();
            context.ask_briefly(move |company| Ok(company.stripe.offers(&currency)))
        }
        Some(_) => None,
    };
    let (offers, unlisted) = match listed {
        Some(Ok(offers)) => (offers, None),
        Some(Err(failure)) => (Vec::new(), Some(say_unlisted(context, &failure))),
        None => (Vec::new(), None),
    };
    let offers = (offers.into_iter())
        .filter(|offer| subscription.terms().items.iter().all(|item| item.price.id != offer.price.id))
        .map(|offer| {
            (offer.price.id.clone(), format!("{} · {}", offer.name, price_text(context, &offer.price, currency)))
        })
        .collect();
    context.page(
        &context.name("command", verb),
        &Preview { context, buyer: buyer(context, &subscription), verb, offers, unlisted, subscription },
    )
}

fn send(context: &RequestContext) -> ActionResult<Reply> {
    let subscription = SubscriptionView::chosen(context)?;
    let command = match named_command(context)? {
        Some(command) => command,
        None => actions::change(context.form.text("price"), context.form.given("item"))?,
    };
    if !actions::command(&context.app, context.actor(), &subscription.company, &subscription.terms().id, &command)? {
        return Ok(Reply::nothing_done(&subscription.href));
    }
    Ok(Reply::done(&subscription.href, "subscription_changed"))
}
