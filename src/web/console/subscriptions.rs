//! The firm's subscriptions, one subscription with its payments, and the commands on it, each explained first.

use std::sync::Arc;

use askama::Template;

use super::format::Badge;
use super::{Access, Reply, RequestContext, Route, Section};
use crate::actions::report::SaleReport;
use crate::actions::subscriptions as actions;
use crate::app::{ActionResult, Company, NotFound};
use crate::fiscal::DocumentState;
use crate::fiscal::lifecycle::SaleStatus;
use crate::fiscal::subscription::{Command, Price, Subscription, Terms};
use crate::store::billing::subscriptions::{self, SubscriptionRow};
use crate::stripe::dashboard_url;
use crate::work;

const PAGE: u32 = 50;
const MAX_SALES: u32 = 120;

pub fn routes() -> Vec<Route> {
    let section = Section::Subscriptions;
    vec![
        section.get("/subscriptions", Access::Read, list),
        section.post("/search/subscriptions", Access::Read, search),
        section.get("/subscriptions/{slug}/{id}", Access::Read, detail),
        section.get("/subscriptions/{slug}/{id}/{verb}", Access::Write, preview),
        section.post("/subscriptions/{slug}/{id}/{verb}", Access::Write, send).or_show(preview),
    ]
}

fn address(company: &Company, id: &str) -> String {
    format!("/subscriptions/{}/{id}", company.settings.slug)
}

/// Stripe can add a status or an interval at any time, and then its own word has to do.
fn word(v: &RequestContext, prefix: &str, value: &str) -> String {
    if v.language.knows(&format!("{prefix}-{value}")) { v.name(prefix, value) } else { value.to_owned() }
}

fn badges(v: &RequestContext, subscription: &Subscription) -> Vec<Badge> {
    let terms = &subscription.terms;
    let tone = match (terms.is_owing(), terms.access()) {
        (true, _) => "bad",
        (false, true) => "good",
        (false, false) => "plain",
    };
    let others = [
        subscription.attention.map(|attention| v.badge("warn", format!("attention-{attention}"))),
        (terms.collection_paused && !terms.has_ended()).then(|| v.badge("info", "subscription-paused")),
        terms.ends_at().map(|_| v.badge("info", "subscription-ending")),
    ];
    let status = Badge { tone, text: word(v, "subscription-status", &terms.status) };
    [status].into_iter().chain(others.into_iter().flatten()).collect()
}

fn price_text(v: &RequestContext, price: &Price, currency: &str) -> String {
    let amount = price.unit_amount.map_or_else(|| v.t("price-varies"), |amount| v.money(amount, currency));
    let count = if price.interval_count == 1 { String::new() } else { format!("{} × ", price.interval_count) };
    format!("{amount} / {count}{}", word(v, "interval", &price.interval))
}

/// Each item's id, and what it bills.
fn items(v: &RequestContext, terms: &Terms) -> Vec<(String, String)> {
    let times = |quantity: Option<i64>| quantity.filter(|&count| count != 1).map(|count| format!("{count} × "));
    (terms.items.iter())
        .map(|item| {
            (item.id.clone(), times(item.quantity).unwrap_or_default() + &price_text(v, &item.price, &terms.currency))
        })
        .collect()
}

/// A subscription, ready to show.
struct Shown {
    company: Arc<Company>,
    row: SubscriptionRow,
    href: String,
    name: String,
    badges: Vec<Badge>,
    items: Vec<(String, String)>,
    period_end: String,
}

impl Shown {
    fn new(v: &RequestContext, row: SubscriptionRow) -> ActionResult<Self> {
        let company = v.company_by_id(row.company_id)?.clone();
        let terms = &row.stripe.terms;
        let period_end = terms.ended_at.or(terms.current_period_end);
        Ok(Self {
            href: address(&company, &terms.id),
            name: row.stripe.plan.clone().unwrap_or_else(|| v.t("subscription")),
            badges: badges(v, &row.stripe),
            items: items(v, terms),
            period_end: period_end.map_or_else(|| "—".to_owned(), |end| v.day(company.policy().day_of(end))),
            company,
            row,
        })
    }

    fn chosen(v: &RequestContext) -> ActionResult<Self> {
        Self::new(v, v.read(|db| subscriptions::find(db, v.company().id, v.params.text("id")))?.ok_or(NotFound)?)
    }

    fn terms(&self) -> &Terms {
        &self.row.stripe.terms
    }
}

#[derive(Template)]
#[template(path = "subscriptions/list.html")]
struct List<'a> {
    v: &'a RequestContext,
    rows: Vec<Shown>,
    older: Option<String>,
}

fn list(v: &RequestContext) -> ActionResult<Reply> {
    let ids: Vec<_> = v.chosen_companies()?.iter().map(|company| company.id).collect();
    let skip = v.query.parse::<u32>("before").unwrap_or(0);
    let mut rows = v.read(|db| subscriptions::dunning_first(db, &ids, skip, PAGE + 1))?;
    let older = v.next_page(&mut rows, PAGE as usize, |_| skip.saturating_add(PAGE));
    show_list(v, rows, older)
}

/// A POST, because a site's reference can be an e-mail address.
fn search(v: &RequestContext) -> ActionResult<Reply> {
    let Some(text) = v.form.given("q") else { return Ok(Reply::redirect("/subscriptions")) };
    let found: Vec<_> = v.read(|db| {
        let of = |company: &Arc<Company>| subscriptions::search(db, company.id, text, company.reference_hash(text));
        v.companies().into_iter().map(of).collect()
    })?;
    show_list(v, found.into_iter().flatten().collect(), None)
}

fn show_list(v: &RequestContext, rows: Vec<SubscriptionRow>, older: Option<String>) -> ActionResult<Reply> {
    let rows = rows.into_iter().map(|row| Shown::new(v, row)).collect::<ActionResult<_>>()?;
    v.page(&v.t("nav-subscriptions"), &List { v, rows, older })
}

#[derive(Template)]
#[template(path = "subscriptions/detail.html")]
struct Detail<'a> {
    v: &'a RequestContext,
    it: Shown,
    buyer: Option<String>,
    dashboard: String,
    sales: Vec<(Badge, SaleReport)>,
    verbs: Vec<&'static str>,
    is_behind: bool,
}

/// Read live, and left out when Stripe does not answer.
fn buyer(v: &RequestContext, it: &Shown) -> Option<String> {
    let customer = it.terms().customer.clone();
    v.promptly(move |company| Ok(company.stripe.customer_name(&customer)?)).flatten()
}

/// Those that take no argument.
const COMMANDS: [Command; 5] = [Command::Resume, Command::Keep, Command::Pause, Command::Cancel, Command::CancelNow];

fn detail(v: &RequestContext) -> ActionResult<Reply> {
    let it = Shown::chosen(v)?;
    let sales = v.read(|db| {
        subscriptions::sales(db, &it.row, MAX_SALES)?
            .into_iter()
            .map(|sale| Ok((v.sale_badge(&sale), SaleReport::of(db, sale)?)))
            .collect()
    })?;
    let open = COMMANDS.iter().filter(|command| it.terms().needs(command) == Ok(true)).map(<&str>::from);
    let verbs =
        (!it.terms().has_ended()).then_some("change").into_iter().chain(open).filter(|_| v.can_write()).collect();
    let dashboard = dashboard_url(&it.terms().id, it.terms().live);
    let is_behind = v.read(|db| work::subscriptions::is_being_read(db, &it.company, &it.terms().id))?;
    // Just after a command, and only while Stripe answers.
    let buyer = buyer(v, &it);
    let is_after_command = v.query.given("done").is_some();
    let awaits_change = is_behind && is_after_command && buyer.is_some();
    let page = v.page(&it.name.clone(), &Detail { v, buyer, dashboard, sales, verbs, is_behind, it })?;
    Ok(if awaits_change { page.refreshing(3) } else { page })
}

/// `None` for a change of plan.
fn named_command(v: &RequestContext) -> Result<Option<Command>, NotFound> {
    match v.params.text("verb") {
        "change" => Ok(None),
        verb => COMMANDS.into_iter().find(|command| <&str>::from(command) == verb).map(Some).ok_or(NotFound),
    }
}

#[derive(Template)]
#[template(path = "subscriptions/command.html")]
struct Preview<'a> {
    v: &'a RequestContext,
    it: Shown,
    buyer: Option<String>,
    verb: &'a str,
    /// Empty when Stripe will not list its prices, and then one has to be typed.
    offers: Vec<(String, String)>,
}

fn preview(v: &RequestContext) -> ActionResult<Reply> {
    let it = Shown::chosen(v)?;
    let verb = v.params.text("verb");
    let currency = &it.terms().currency;
    let offers = match named_command(v)? {
        None => {
            let currency = currency.clone();
            v.promptly(move |company| Ok(company.stripe.offers(&currency)?)).unwrap_or_default()
        }
        Some(_) => Vec::new(),
    };
    let offers = (offers.into_iter())
        .filter(|offer| it.terms().items.iter().all(|item| item.price.id != offer.price.id))
        .map(|offer| (offer.price.id.clone(), format!("{} · {}", offer.name, price_text(v, &offer.price, currency))))
        .collect();
    v.page(&v.name("command", verb), &Preview { v, buyer: buyer(v, &it), verb, offers, it })
}

fn send(v: &RequestContext) -> ActionResult<Reply> {
    let it = Shown::chosen(v)?;
    let change = || actions::change(v.form.text("price"), v.form.given("item"));
    let command = named_command(v)?.map_or_else(change, Ok)?;
    actions::command(&v.app, v.actor(), &it.company, &it.terms().id, &command)?;
    Ok(Reply::done(&it.href, "subscription_changed"))
}
