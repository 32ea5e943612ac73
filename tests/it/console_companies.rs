//! A company in the console, from being added to issuing, and how its health is shown.

mod connections;
mod credentials;
mod drafts;
mod leaving;
mod permissions;
mod products;
mod rehearsal;
mod rules;
mod slips;
mod vat_rules;

use faturista::fiscal::Cents;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{Effect, Fault, HeldState, Request, SaleSpec, Service};
use faturista::store::access::users::Role;
use faturista::store::views::activity;
use serde_json::{Value, json};

use crate::browser::{Browser, complaint, hidden_fields};
use crate::world::{ACTOR, Answer, DAY, MINUTE, Provider, Seller, World, request};

const DETAILS: [(&str, &str); 4] =
    [("name", " Oficína, Lda "), ("start_date", "10/03/2027"), ("time_zone", "Europe/Lisbon"), ("reviewer", ACTOR)];

const VAT_POSITION: [(&str, &str); 6] = [
    ("tax_id", "599999993"),
    ("from", "01/01/2027"),
    ("regime", "normal"),
    ("period", "quarterly"),
    ("region", "PT"),
    ("supplies", "services"),
];

/// Posts to one of the company's pages, and gives the page that it leads to.
#[track_caller]
fn submit(ana: &Browser, page: &str, fields: &[(&str, &str)]) -> String {
    let answer = ana.post(&format!("/companies/oficina{page}"), fields);
    assert_eq!(answer.status, 303, "{page}: {}", complaint(&answer.text()));
    ana.follow(answer)
}

/// Posts a form that asks before it saves, and gives the page with the question.
#[track_caller]
fn asked(ana: &Browser, page: &str, fields: &[(&str, &str)]) -> Answer {
    let answer = ana.post(&format!("/companies/oficina{page}"), fields);
    assert_eq!(answer.status, 200, "{page}: {}", complaint(&answer.text()));
    answer
}

/// Says yes to that question, and gives the page that it leads to.
#[track_caller]
fn agree(ana: &Browser, page: &str, question: &Answer) -> String {
    let answer = ana.confirm(&format!("/companies/oficina{page}"), question);
    assert_eq!(answer.status, 303, "{page}: {}", complaint(&answer.text()));
    ana.follow(answer)
}

#[track_caller]
fn submit_and_agree(ana: &Browser, page: &str, fields: &[(&str, &str)]) -> String {
    agree(ana, page, &asked(ana, page, fields))
}

/// The whole page that refuses it, which must say `why`.
#[track_caller]
fn refused(ana: &Browser, page: &str, fields: &[(&str, &str)], why: &str) -> String {
    let text = ana.post(&format!("/companies/oficina{page}"), fields).text();
    assert!(complaint(&text).contains(why), "{page}: {}", complaint(&text));
    text
}

#[track_caller]
fn open(ana: &Browser, page: &str) -> String {
    ana.page(&format!("/companies/oficina{page}"))
}

/// Adds `oficina` in the console, connected to nothing.
fn new_company(world: &World, provider: Provider) -> (Browser<'_>, Seller) {
    let ana = Browser::administrator(world);
    assert_eq!(ana.post("/companies/new", &DETAILS).status, 303);
    (ana, Seller::new(world, "oficina", provider, world.stripe.shop("oficina")))
}

/// The provider's form, filled in with the seller's credentials and then `changes`.
fn provider_form(seller: &Seller, changes: Value) -> Vec<(String, String)> {
    let settings = seller.settings(json!({ "provider": changes }));
    let typed = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    settings["provider"].as_object().unwrap().iter().map(|(name, value)| (name.clone(), typed(value))).collect()
}

fn borrowed(fields: &[(String, String)]) -> Vec<(&str, &str)> {
    fields.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect()
}

/// The condition and the field of each missing rule on a page.
fn gaps(page: &str) -> Vec<(String, String)> {
    let conditions = hidden_fields(page).into_iter().filter(|(name, _)| name == "condition");
    let fields = page.split(r#"<select id="tax-"#).skip(1).map(|rest| format!("tax-{}", &rest[..12]));
    conditions.map(|(_, condition)| condition).zip(fields).collect()
}

/// The first link that starts so.
fn link(page: &str, start: &str) -> String {
    let rest = page.split_once(&format!("href=\"{start}")).expect("such a link").1;
    format!("{start}{}", rest.split('"').next().unwrap()).replace("&#38;", "&")
}

/// Where Stripe's consent page sends the browser back to.
fn consent(world: &World, ana: &Browser) -> String {
    let url = link(&open(ana, "/setup/stripe"), world.app.config.stripe_connect_url.as_str());
    let reply = world.stripe.handle(Request::new("GET", &url, Vec::new(), Vec::new())).unwrap();
    reply
        .headers
        .iter()
        .find(|(name, _)| name == "location")
        .unwrap()
        .1
        .strip_prefix(&world.url(""))
        .unwrap()
        .to_owned()
}

fn activate(ana: &Browser) -> String {
    let path = "/companies/oficina/setup/activate";
    ana.follow(ana.confirm(path, &ana.get(path)))
}

/// With Stripe connected: the provider, documents, series, a rehearsal, its rule, activation and a payment.
fn finish_setting_up(world: &World, ana: &Browser, seller: &Seller) {
    let earlier = seller.shop.invoice(&SaleSpec::new().paid_at(world.clock.now() - 5 * DAY));
    let waiting = seller.shop.invoice(&SaleSpec::new());
    submit_and_agree(ana, "/setup/provider", &borrowed(&provider_form(seller, json!({}))));
    submit(ana, "/setup/documents", &[("type", "FR"), ("finalize", "true")]);
    submit(ana, "/setup/vat", &VAT_POSITION);
    submit(ana, "/series", &[("year", "2027"), ("series", "web")]);
    submit(ana, "/rehearsal", &[("days", "30")]);
    world.process(seller, &waiting.events);

    let [(condition, field)] = &gaps(&open(ana, "/rehearsal"))[..] else { panic!("one rule is missing") };
    let tax = format!("tax:{}", seller.books.tax_id("23", "PT"));
    submit(ana, "/rehearsal/rules", &[("condition", condition), (field, &tax)]);
    submit(ana, "/setup/selftest", &[]);
    world.settle();
    assert!(open(ana, "/setup").contains("10 of 11 steps done"));
    assert!(open(ana, "/setup/activate").contains("1 sale gets its document, of 12.30\u{a0}€"));
    assert!(seller.books.documents().is_empty());

    assert!(activate(ana).contains("The company is active."));
    let later = seller.shop.checkout(&SaleSpec::new());
    world.process(seller, &later.events);
    for sale in [&waiting, &later] {
        assert_eq!(seller.document(&sale.id).state, HeldState::Final);
    }
    assert!(seller.books.documents_for(&earlier.id).is_empty());
    assert!(ana.page("/companies").contains("Up to date"));
}

#[test]
fn a_new_company_reaches_an_issued_payment_on_either_provider() {
    for provider in [Provider::InvoiceXpress, Provider::TocOnline] {
        let world = World::new();
        let (ana, seller) = new_company(&world, provider);
        assert!(
            submit_and_agree(&ana, "/setup/stripe", &[("api_key", &seller.shop.api_key())])
                .contains(&seller.shop.account_id())
        );
        submit(&ana, "/setup/webhook/create", &[]);
        finish_setting_up(&world, &ana, &seller);
        assert_eq!(world.company(&seller).settings.name, "Oficína, Lda");
    }
}

#[test]
fn a_new_company_reaches_an_issued_payment_through_connect() {
    let world = World::new();
    let ((ana, seller), platform) = (new_company(&world, Provider::InvoiceXpress), world.stripe.platform_settings());
    let text = |value: &'_ Value| value.as_str().unwrap().to_owned();
    let (key, secret) = (text(&platform["api_key"]), text(&platform["webhook_secrets"][0]));
    let question = ana.post("/settings/connect", &[("api_key", &key), ("client_id", &text(&platform["client_id"]))]);
    assert!(question.text().contains("Gabinete Exemplo") && world.app.directory().platform.is_none());
    ana.confirm("/settings/connect", &question);
    let page = ana.follow(ana.post("/settings/connect/webhook", &[("webhook_secret", &secret)]));
    assert!(page.contains("1 secret") && !page.contains(&key) && !page.contains(&secret));

    assert!(complaint(&ana.get(&consent(&world, &ana)).text()).contains("not granted"));
    seller.shop.consent_to_connect();
    let back = consent(&world, &ana);
    let rui = Browser::signed_in(&world, "rui@example.com", Role::Accountant, None);
    assert!(complaint(&rui.get(&back).text()).contains("another session"));
    let question = ana.get(ana.get(&back).header("location").unwrap());
    assert!(question.text().contains(&seller.shop.account_id()) && world.company(&seller).live.is_none());
    agree(&ana, "/setup/stripe", &question);
    assert!(complaint(&ana.get(&back).text()).contains("already used"));
    assert_eq!(world.stripe.faults().requests().iter().filter(|(_, it)| it.path == "/oauth/token").count(), 1);
    finish_setting_up(&world, &ana, &seller);
}

#[test]
fn every_page_opens_with_nothing_connected_and_with_both_services_down() {
    let pages = "/setup /setup/details /setup/stripe /setup/webhook /setup/provider /setup/provider?kind=toconline \
        /setup/documents /setup/buyers /setup/exclusions /setup/selftest /setup/activate /setup/remove /drafts \
        /taxes /taxes/standing /taxes/new /series /rehearsal \
        /taxes/rule?condition=%7B%22rate%22:%2223%22%7D";
    let world = World::new();
    let (ana, seller) = new_company(&world, Provider::InvoiceXpress);
    pages.split(' ').chain([""]).for_each(|page| drop(open(&ana, page)));
    assert!(open(&ana, "/series").contains("not connected yet"));
    refused(&ana, "/rehearsal", &[("days", "30")], "Connect Stripe");
    let revision = world.company(&seller).revision.to_string();
    refused(&ana, "/setup/activate", &[("revision", &revision), ("anyway", "on")], "needs a Stripe key");

    let seller = world.add(seller, Value::Null);
    seller.books.faults().add(Fault::any(Effect::Status(503)));
    world.stripe.faults().add(Fault::any(Effect::Status(503)));
    pages.split(' ').chain([""]).for_each(|page| drop(open(&ana, page)));
    let taxes = open(&ana, "/taxes");
    assert!(taxes.contains("could not be read") && taxes.contains("M40"));
}

#[test]
fn a_refused_new_company_keeps_what_was_typed() {
    let world = World::new();
    assert!(Browser::signed_in(&world, "rui@example.com", Role::Reader, None).page("/companies").contains("Welcome"));
    let (ana, _) = new_company(&world, Provider::InvoiceXpress);
    let faults = [
        ("short_name", "Oficina", "already a company"),
        ("short_name", "new", "reserved"),
        ("start_date", "31/02/2027", "not a date"),
        ("reviewer", "rui@example.com", "Choose"),
    ];
    for (field, value, why) in faults {
        let page = ana.post("/companies/new", &[&[(field, value)], &DETAILS[..]].concat()).text();
        assert!(complaint(&page).contains(why) && complaint(&page).contains(&format!("#{field}")), "{field}");
        assert!(page.contains("Oficína, Lda"));
    }
    assert_eq!(world.app.directory().companies.len(), 1);
}

#[test]
fn a_pause_holds_sales_until_the_settings_that_were_seen_are_confirmed() {
    let world = World::new();
    let (seller, ana) = (world.invoicexpress("oficina"), Browser::administrator(&world));
    assert!(submit(&ana, "/pause", &[]).contains("Resume issuing"));
    let sale = seller.shop.invoice(&SaleSpec::new());
    world.process(&seller, &sale.events);
    assert_eq!(world.sale(&seller, &sale.id).status(), SaleStatus::Pending);

    let path = "/companies/oficina/setup/activate";
    let checked = ana.get(path);
    submit(&ana, "/setup/documents", &[("type", "FT"), ("finalize", "true")]);
    assert!(complaint(&ana.confirm(path, &checked).text()).contains("changed while"));
    submit(&ana, "/series/remove", &[("year", "any")]);
    assert!(complaint(&activate(&ana)).contains("activate anyway"));
    submit(&ana, "/series", &[("year", "any"), ("series", "WEB")]);
    activate(&ana);
    world.settle();
    assert!(seller.document(&sale.id).number.unwrap().starts_with("FT"));
}

#[test]
fn the_overview_shows_a_problem_and_refused_deliveries_and_tries_again_on_request() {
    let world = World::new();
    let (seller, ana) = (world.invoicexpress("oficina"), Browser::administrator(&world));
    seller.books.faults().add(Fault::any(Effect::Status(503)));
    let sale = seller.shop.invoice(&SaleSpec::new());
    request("POST", &world.url(&seller.webhook_path()), &[("stripe-signature", "t=1,v1=00")], b"{}");
    world.deliver(&seller, &sale.events);
    world.run_for(10 * MINUTE);
    let page = open(&ana, "");
    assert!(page.contains("HTTP 503") && page.contains("Wrong signature") && page.contains("10 min ago"), "{page}");
    assert!(ana.page("/companies").contains("Held up"));

    seller.books.faults().clear();
    submit(&ana, "/try-now", &[]);
    world.run_due();
    assert_eq!(world.sale(&seller, &sale.id).status(), SaleStatus::Issued);
    assert!(open(&ana, "").contains(&seller.shop.account_id()));
}

#[test]
fn the_chart_counts_each_days_sales_that_are_not_excluded() {
    let world = World::new();
    let (seller, ana) = (world.invoicexpress("oficina"), Browser::administrator(&world));
    submit(&ana, "/setup/exclusions", &[("by", "metadata"), ("key", " order_id ")]);
    let ago = |days| SaleSpec::new().paid_at(world.clock.now() - days * DAY);
    let specs = [ago(30), ago(29), ago(0), ago(0), ago(0).metadata("order_id", "7")];
    let sales = specs.map(|spec| seller.shop.invoice(&spec));
    world.process(&seller, sales.iter().flat_map(|sale| &sale.events));
    assert!(ana.page("/companies").contains("3 in all, at most 2 in one day"));

    let exclusion = hidden_fields(&open(&ana, "/setup/exclusions")).into_iter().find(|(name, _)| name == "exclusion");
    submit_and_agree(&ana, "/setup/exclusions/remove", &[("exclusion", &exclusion.unwrap().1)]);
    faturista::actions::review::retry(&world.app, ACTOR, world.sale(&seller, &sales[4].id).id, None).unwrap();
    world.settle();
    let company = world.company(&seller);
    let [today] = world.read(|db| activity::by_day::<1>(db, company.today()))[&company.id];
    assert_eq!((today.sales, today.euros), (3, Cents(3690)));
}

#[test]
fn the_options_for_buyers_are_saved_as_typed() {
    let world = World::new();
    let (seller, ana) = (world.invoicexpress("oficina"), Browser::administrator(&world));
    let fields = [("tax_id_fields", " nipc ; fiscal,, "), ("customer_balance", "paid"), ("buyer_notices", "true")];
    submit(&ana, "/setup/buyers", &fields);
    refused(&ana, "/setup/exclusions", &[("by", "product"), ("product", "Plano mensal")], "has no product");
    let shown = world.company(&seller).settings.split().0;
    assert_eq!(
        [&shown["tax_id_fields"], &shown["customer_balance"], &shown["buyer_notices"], &shown["exclusions"]],
        [&json!(["nipc", "fiscal"]), &json!("paid"), &json!(true), &Value::Null]
    );
}
