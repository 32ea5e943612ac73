//! The list of sales, its export, the search, a sale's page and the events.

use faturista::fiscal::ReasonCode;
use faturista::sandbox::{BuyerSpec, Effect, Fault, SaleSpec, Service};
use faturista::store::access::users::Role;
use faturista::store::billing::timeline::TimelineEvent;
use faturista::store::review::findings::FindingKind;
use faturista::store::review::problems::ProblemCode;
use faturista::words::Language;
use serde_json::json;
use strum::IntoEnumIterator;

use crate::browser::{Browser, complaint};
use crate::world::{Provider, World};

#[test]
fn every_code_has_its_wording() {
    let mut keys: Vec<String> = TimelineEvent::iter().map(|what| format!("timeline-{what}")).collect();
    let skips = [
        ReasonCode::ZeroTotal,
        ReasonCode::BeforeStartDate,
        ReasonCode::Excluded,
        ReasonCode::Superseded,
        ReasonCode::Voided,
        ReasonCode::AwaitsPayment,
    ];
    for code in ReasonCode::iter() {
        keys.extend(["", "-title"].map(|part| format!("reason-{code}{part}")));
        keys.extend((!skips.contains(&code)).then(|| format!("reason-{code}-advice")));
    }
    keys.extend(
        FindingKind::iter().flat_map(|kind| ["", "-title", "-advice"].map(|part| format!("finding-{kind}{part}"))),
    );
    keys.extend(ProblemCode::iter().flat_map(|code| ["-title", "-advice"].map(|part| format!("problem-{code}{part}"))));
    keys.retain(|key| !Language::Pt.knows(key) || !Language::En.knows(key));
    assert_eq!(keys, [""; 0]);
}

#[test]
fn pages_of_sales_join_up_and_the_export_has_them_all() {
    let world = World::new();
    let sellers = [
        world.seller("oficina", Provider::InvoiceXpress, json!({"name": "=Oficina", "active": false})),
        world.toconline("atelier"),
    ];
    let mut ids = Vec::new();
    for number in 0..60 {
        let seller = &sellers[usize::from(number % 10 == 0)];
        let sale = seller.shop.invoice(&SaleSpec::new());
        world.deliver(seller, [sale.event("invoice.paid")]);
        ids.push(sale.id);
    }
    world.settle();
    let browser = Browser::administrator(&world);
    let first = browser.page("/sales");
    let next = first.split(r#"" rel="next""#).next().unwrap().rsplit('"').next().unwrap();
    let both = first.clone() + &browser.page(next);
    assert!(ids.iter().all(|id| both.matches(&format!("/sales/{id}\"")).count() == 1));
    let count = |query: &str| browser.page(&format!("/sales.csv?{query}")).lines().count() - 1;
    let counts = [
        "",
        "company=atelier",
        "state=pending",
        "state=issued&company=oficina",
        "from=10/03/2027&to=2027-03-10",
        "to=9.3.2027",
    ]
    .map(count);
    assert_eq!(counts, [60, 6, 54, 0, 60, 0]);
    let csv = browser.page("/sales.csv?company=oficina");
    assert!(
        csv.starts_with("\u{feff}Company;")
            && csv.contains("\r\n'=Oficina;10/03/2027;")
            && csv.contains(";12,30;2,30;")
    );
    assert!(complaint(&browser.get("/sales?from=ontem").text()).contains("not a date"));
}

#[test]
fn one_box_finds_a_sale_by_anything_however_typed_and_only_for_those_who_may_see_it() {
    let world = World::new();
    let (seller, other) = (world.invoicexpress("oficina"), world.invoicexpress("atelier"));
    let sale = seller.shop.invoice(
        &SaleSpec::new()
            .buyer(BuyerSpec::new("Rita Exemplo").tax_id("eu_vat", "PT599999993").email("rita@example.com")),
    );
    let refund = seller.shop.refund(&sale, 100);
    world.process(&seller, sale.events.iter().chain(&refund.events));
    let browser = Browser::administrator(&world);
    let outsider = Browser::signed_in(&world, "rui@example.com", Role::Reader, Some(vec![world.company(&other).id]));
    let (url, pasted) = (
        format!("/companies/oficina/sales/{}", sale.id),
        format!("https://dashboard.stripe.com/payments/{}?x=1", sale.payment_intents[0]),
    );
    for typed in [
        &sale.id,
        &refund.id,
        &pasted,
        &sale.event("invoice.paid").id,
        "fr web/1",
        " WEB/1",
        "FRWEB / 1",
        "pt 599 999 993",
        " Rita@Example.com",
    ] {
        let results = browser.get(browser.post("/search", &[("q", typed)]).header("location").unwrap());
        assert_eq!(results.header("location"), Some(&*url), "{typed}");
        assert!(outsider.follow(outsider.post("/search", &[("q", typed)])).contains("Nothing found"), "{typed}");
    }
    for typed in ["", "999999990", "' OR 1=1 --", "<script>"] {
        let page = browser.follow(browser.post("/search", &[("q", typed)]));
        assert!(page.contains("Nothing found") && !page.contains("<script>"), "{typed}");
    }
}

#[test]
fn a_sales_page_reads_the_buyer_live_and_still_opens_when_stripe_is_down() {
    let world = World::new();
    let seller = world.toconline("oficina");
    let sale =
        seller.shop.invoice(&SaleSpec::new().buyer(BuyerSpec::new("Rita Exemplo").tax_id("eu_vat", "PT599999993")));
    world.process(&seller, &sale.events);
    let (browser, url) = (Browser::administrator(&world), format!("/companies/oficina/sales/{}", sale.id));
    let page = browser.page(&url);
    assert!(
        ["Rita Exemplo", "Rule: 23% · Portugal", "FR WEB/1 issued", "dashboard.stripe.com/invoices/"]
            .iter()
            .all(|text| page.contains(text))
    );
    assert!(browser.get(&format!("{url}/pdf/1")).body.starts_with(b"%PDF"));
    world.stripe.faults().add(Fault::any(Effect::Status(503)));
    let page = browser.page(&url);
    assert!(page.contains("Stripe did not answer") && page.contains("FR WEB/1") && !page.contains("rita@"));
}

#[test]
fn replaying_an_event_issues_nothing_twice() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let sale = seller.shop.invoice(&SaleSpec::new());
    world.deliver(&seller, &sale.events);
    let browser = Browser::administrator(&world);
    assert!(browser.page("/events").contains(r#"info">Processing"#));
    world.settle();
    assert!(!browser.page("/events?company=oficina").contains(r#"info">Processing"#));
    assert_eq!(
        browser.post(&format!("/companies/oficina/events/{}/replay", sale.event("invoice.paid").id), &[]).status,
        303
    );
    assert!(world.step().unwrap(), "its job runs again");
    world.settle();
    assert_eq!(seller.books.documents().len(), 1);
}
