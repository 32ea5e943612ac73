//! The month's page: its next step, its tabs, a payout, a reading that fails, and the way back from a fix.

use faturista::sandbox::{Effect, Fault, HeldType, LineSpec, Operation, SaleSpec, Service};
use faturista::store::review::findings::{self, FindingKind};
use jiff::civil::date;
use serde_json::json;

use super::{jump, priced, sell};
use crate::browser::Browser;
use crate::sweep::reconcile;
use crate::world::{Seller, World};

const MARCH: &str = "/companies/oficina/close/2027-03";

/// From the first `start` up to the next `end`.
fn between<'a>(page: &'a str, start: &str, end: &str) -> &'a str {
    let (_, rest) = page.split_once(start).unwrap_or_else(|| panic!("no {start} in {page}"));
    rest.split_once(end).unwrap().0
}

fn next_step(page: &str) -> &str {
    between(page, r#"id="next""#, "</section>")
}

fn first_link(html: &str) -> String {
    between(html, r#"href=""#, "\"").replace("&#38;", "&").replace("&amp;", "&")
}

#[test]
fn each_fix_returns_to_the_month_which_then_names_the_next_step() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let refund = seller.shop.refund(&sell(&world, &seller, &priced(1000)), 123);
    let stuck = sell(&world, &seller, &SaleSpec::of([LineSpec::new("Donativo", 4000).untaxed()]));
    seller.books.issue_by_hand(HeldType::FR, date(2027, 3, 10), "", 999, None);
    jump(&world, "2027-04-01T10:00:00Z");
    reconcile(&world, &seller);
    let browser = Browser::administrator(&world);
    let (sale, refund) = (world.sale(&seller, &stuck.id), world.refund(&seller, &refund.id));
    let stray = world.read(|db| findings::of_kind(db, sale.company_id, FindingKind::DocumentWithoutPayment)).remove(0);

    let fixes = [
        ("exclude", format!("{}:{}", sale.id, sale.version), "was excluded"),
        ("dismiss", format!("{}:{}", refund.id, refund.version), "was dismissed"),
        ("explain", format!("{}:0", stray.id), "explanation was recorded"),
    ];
    for (button, item, done) in fixes {
        let link = first_link(next_step(&browser.page(MARCH)));
        assert!(browser.page(&link).contains(&format!(r#"href="{MARCH}""#)), "{link} has no way back");
        let answer = browser.post(&link, &[("do", button), ("item", &item), ("note", "Visto")]);
        assert!(answer.header("location").unwrap().starts_with(&format!("{MARCH}?done=")), "{link}");
        assert!(browser.follow(answer).contains(done), "{link}");
    }
    let sign = first_link(next_step(&browser.page(MARCH)));
    let signed = browser.follow(browser.confirm(&sign, &browser.get(&sign)));
    assert_eq!(first_link(next_step(&signed)), format!("{MARCH}/workbook"));
}

#[test]
fn the_way_back_is_kept_through_a_sales_pages_and_is_only_ever_a_month() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let stuck = sell(&world, &seller, &SaleSpec::of([LineSpec::new("Donativo", 4000).untaxed()]));
    let browser = Browser::administrator(&world);
    let path = format!("/companies/oficina/sales/{}", stuck.id);
    assert!(browser.page(&format!("{path}?close=2027-03")).contains(&format!("{path}/link?close=2027-03")));
    assert!(browser.page(&format!("{path}/link?close=2027-03")).contains(&format!("{path}?close=2027-03")));

    let sale = world.sale(&seller, &stuck.id);
    let item = format!("{}:{}", sale.id, sale.version);
    let answer = browser.post(&format!("{path}?close=soon"), &[("do", "exclude"), ("item", &item), ("note", "Visto")]);
    assert!(answer.header("location").unwrap().starts_with(&path));
}

#[test]
fn the_first_page_has_the_headlines_and_leaves_the_tables_to_its_tabs() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    sell(&world, &seller, &priced(1000));
    reconcile(&world, &seller);
    let browser = Browser::administrator(&world);
    let page = browser.page(MARCH);
    let figures = between(&page, r#"class="figures"#, "</dl>");
    assert!(figures.contains("12.30") && figures.contains("2.30") && !page.contains("<table"), "{page}");

    let tabs = between(&page, r#"class="tabs""#, "</nav>");
    let pages: Vec<String> = tabs.split("<a ").skip(1).map(|tab| browser.page(&first_link(tab))).collect();
    assert!(
        pages
            .iter()
            .all(|page| !page.contains('⟦') && between(page, r#"class="tabs""#, "</nav>").contains("aria-current"))
    );
    for text in ["FR WEB/1", "Closing balance", "23%", "left to invoice"] {
        assert!(pages.iter().any(|page| page.contains(text)), "no tab has {text}");
    }
}

#[test]
fn a_payouts_page_names_it_and_adds_up() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    sell(&world, &seller, &priced(1000));
    seller.shop.refund(&sell(&world, &seller, &priced(10_000)), 1230);
    let payout = seller.shop.payout();
    reconcile(&world, &seller);
    let browser = Browser::administrator(&world);
    let path = format!("{MARCH}/payouts/{}", payout.id);
    assert!(browser.page(&format!("{MARCH}/stripe")).contains(&path));

    // 135.30 of payments, less 12.30 refunded and 2.53 of fees.
    assert_eq!(seller.shop.object(&payout.id)["amount"], 12_047);
    let page = browser.page(&path);
    assert!(between(&page, "<h2", "</h2>").contains("120.47") && page.contains(&payout.id), "{page}");
    let sum = between(&page, "<table", "</table>");
    assert!(["135.30", "12.30", "2.53", "120.47"].iter().all(|part| sum.contains(part)), "{sum}");
    let totals = page.rsplit_once("<tfoot>").unwrap().1;
    assert!(["123.00", "2.53", "120.47"].iter().all(|part| totals.contains(part)), "{totals}");
    assert_eq!(browser.get(&format!("{MARCH}/payouts/po_unknown")).status, 404);
}

fn disconnect_stripe(world: &World, seller: &Seller) {
    world.apply(seller, json!({"active": false, "stripe": {"api_key": ""}})).unwrap();
}

#[test]
fn reconciling_says_when_it_failed_and_why_and_then_that_it_worked() {
    type Trouble = fn(&World, &Seller);
    let troubles: [(Trouble, &str); 6] = [
        (disconnect_stripe, "Stripe is not connected"),
        (|_, seller| seller.books.faults().add(Fault::any(Effect::Status(500))), "is not answering"),
        (|_, seller| seller.books.faults().add(Fault::any(Effect::Status(401))), "rejects the credentials"),
        (|world, _| world.stripe.faults().add(Fault::any(Effect::Status(401))), "Stripe rejects the key"),
        (|_, seller| seller.books.faults().add(Fault::on(Operation::List, Effect::Status(500))), "ended in an error"),
        (|world, seller| drop(world.apply(seller, json!({"active": false})).unwrap()), "is paused"),
    ];
    for (trouble, why) in troubles {
        let world = World::new();
        let seller = world.invoicexpress("oficina");
        sell(&world, &seller, &priced(1000));
        reconcile(&world, &seller);
        trouble(&world, &seller);
        let browser = Browser::administrator(&world);
        let progress = browser.post(&format!("{MARCH}/reconcile"), &[]).header("location").unwrap().to_owned();
        world.run_due();
        let page = browser.page(&progress);
        let step = next_step(&page);
        assert!(step.contains("Reconciliation failed") && step.contains(why), "{why}: {step}");
        assert!(!page.contains("updates by itself"));

        seller.books.faults().clear();
        world.stripe.faults().clear();
        world.apply(&seller, json!({"active": true})).unwrap();
        reconcile(&world, &seller);
        assert!(browser.follow(browser.get(&progress)).contains("were read again"), "{why}");
    }
}

/// Where each form of the page's main part posts to. One without an address posts to the page's own.
fn form_addresses(browser: &Browser, address: &str) -> Vec<String> {
    let page = browser.page(address);
    let main = between(&page, "<main", "</main>");
    let tags = main.split("<form").skip(1).map(|form| form.split_once('>').unwrap().0);
    let own = tags.filter(|tag| !tag.contains("action=")).map(|_| address.to_owned());
    let given = main.split("action=\"").skip(1).map(|rest| rest.split_once('"').unwrap().0.replace("&#38;", "&"));
    own.chain(given).collect()
}

#[test]
fn the_settings_pages_that_a_fix_leads_to_return_to_the_close() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let vat = json!([{"from": "2027-01-01", "regime": "normal"}, {"from": "2027-03-01", "regime": "art53"}]);
    world.apply(&seller, json!({"tax_id": "599999993", "vat": vat})).unwrap();
    let browser = Browser::administrator(&world);
    let at = |page: &str| format!("/companies/oficina/{page}");

    let mut pages = ["taxes", "setup/vat", "setup/selftest"].map(|page| at(&format!("{page}?close=2027-03"))).to_vec();
    let taxes = browser.page(&pages[0]);
    for further in ["taxes/new", "taxes/standing", "taxes/rule"] {
        let start = taxes.find(&format!(r#"href="{}"#, at(further))).unwrap_or_else(|| panic!("no link to {further}"));
        pages.push(first_link(&taxes[start..]));
    }
    pages.push(at("setup/regime-rules?from=2027-03-01&close=2027-03"));
    for page in pages {
        let addresses = form_addresses(&browser, &page);
        assert!(!addresses.is_empty(), "{page}");
        assert!(addresses.iter().all(|address| address.contains("close=2027-03")), "{page}: {addresses:?}");
    }

    let saved = browser.post(&at("taxes/default?close=2027-03"), &[("default_exemption", "M10")]);
    assert_eq!(saved.header("location"), Some(&*format!("{MARCH}?done=saved")));
    let started = browser.post(&at("setup/selftest?close=2027-03"), &[]);
    assert_eq!(started.header("location"), Some(&*at("setup/selftest?close=2027-03")));
}

#[test]
fn the_way_back_outlasts_a_question_and_the_rules_of_a_new_regime() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    sell(&world, &seller, &priced(1000));
    let browser = Browser::administrator(&world);
    let form = [
        ("tax_id", "599999993"),
        ("from", "01/03/2027"),
        ("regime", "art53"),
        ("period", "quarterly"),
        ("region", "PT"),
        ("supplies", "services"),
    ];
    let address = "/companies/oficina/setup/vat?close=2027-03";
    let question = browser.post(address, &form);
    assert_eq!(between(between(&question.text(), "<main", "</main>"), r#"action=""#, "\""), address);
    assert_eq!(
        browser.confirm(address, &question).header("location"),
        Some("/companies/oficina/setup/regime-rules?from=2027-03-01&close=2027-03")
    );
}
