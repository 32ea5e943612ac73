//! Dates and kinds of buyer in the console's forms, a change of regime, and the ways out of the stops that they bring.

use faturista::fiscal::ReasonCode::{DestinationDiffers, RegimeConflict, TaxMissing, TaxUnmapped};
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::fiscal::{DateChoice, ServicePeriod};
use faturista::sandbox::{BuyerSpec, LineSpec, SaleSpec, TaxSpec};
use faturista::store::billing::documents;
use jiff::civil::date;
use serde_json::{Value, json};

use super::{open, refused, submit, submit_and_agree};
use crate::browser::Browser;
use crate::desk::Desk;
use crate::world::{ACTOR, DAY, Provider, Seller, World};

const WALK: &str = "/setup/regime-rules?from=2027-03-08";

fn untaxed() -> SaleSpec {
    SaleSpec::of([LineSpec::new("Consulta", 1230).untaxed()])
}

fn without_vat(country: &str, reason: &str) -> SaleSpec {
    SaleSpec::of([LineSpec::new("Curso", 1000).tax(TaxSpec::new("0", country).reason(reason))])
}

fn german_company() -> BuyerSpec {
    BuyerSpec::new("Beispiel GmbH").address("DE", "10115", "Berlin").tax_id("eu_vat", "DE111111125")
}

fn choice(seller: &Seller, rate: &str) -> String {
    format!("tax:{}", seller.books.tax_id(rate, "PT"))
}

fn changing(before: &str, after: &str) -> Value {
    json!([{"from": "2026-01-01", "regime": before}, {"from": "2027-03-08", "regime": after}])
}

fn selects(page: &str) -> Vec<String> {
    page.split(r#"<select id="tax-"#).skip(1).map(|rest| format!("tax-{}", &rest[..12])).collect()
}

#[test]
fn a_rule_from_a_day_leaves_the_earlier_days_to_the_old_one() {
    let world = World::new();
    let rule = json!({"reason": "product_exempt", "exemption": "M07"});
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"taxes": [rule]}));
    let ana = Browser::administrator(&world);
    let later =
        [("by", "reason"), ("reason", "product_exempt"), ("reason_tax", "exemption:M19"), ("reason_from", "1/4/2027")];
    refused(&ana, "/taxes/new", &[&later[..], &[("reason_until", "2027-03-31")]].concat(), "is before the first");
    assert!(submit_and_agree(&ana, "/taxes/new", &later).contains("until 31/03/2027"));

    let condition = r#"{"reason":"product_exempt","from":"2027-04-01"}"#;
    let narrowed = [("condition", condition), ("tax", "exemption:M19"), ("from", "2027-05-01"), ("buyers", "portugal")];
    submit(&ana, "/taxes/rule", &narrowed);
    assert_eq!(
        json!(world.company(&seller).policy().taxes),
        json!([
            {"reason": "product_exempt", "exemption": "M07", "until": "2027-03-31"},
            {"reason": "product_exempt", "exemption": "M19", "buyers": ["portugal"], "from": "2027-05-01"},
        ])
    );
}

#[test]
fn instructions_for_different_buyers_stand_side_by_side_unless_their_rates_differ() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let ana = Browser::administrator(&world);
    submit(&ana, "/taxes/standing", &[("standing_tax", &choice(&seller, "6"))]);
    let standard = choice(&seller, "23");
    refused(&ana, "/taxes/standing", &[("standing_tax", &standard), ("buyers", "eu_consumer")], "two different rates");
    refused(&ana, "/taxes/standing", &[("standing_tax", &standard), ("was.buyers", "portugal")], "at least one");
    let page = submit(&ana, "/taxes/standing", &[("standing_tax", "exemption:M40"), ("buyers", "eu_business")]);
    assert!(page.contains("any product · EU businesses"));
    submit(&ana, "/taxes/standing/remove", &[("buyers", "portugal")]);
    assert_eq!(
        json!(world.company(&seller).policy().standing_taxes),
        json!([{"product": null, "tax": {"exemption": "M40"}, "buyers": ["eu_business"], "decided_by": ACTOR}])
    );
}

#[test]
fn leaving_art53_walks_through_its_rules_and_earlier_sales_stay_exempt() {
    let world = World::new();
    let taxes = json!([{"reason": "not_collecting", "exemption": "M10"}, {"reason": "tip", "exemption": "M99"}]);
    let settings = json!({"vat": changing("art53", "normal"), "default_exemption": "M10", "taxes": taxes});
    let seller = world.seller("oficina", Provider::InvoiceXpress, settings);
    let desk = Desk::new(&world, &seller);
    let ana = &desk.browser;
    let stopped = desk.sell(&untaxed());
    desk.assert_waits_for(&stopped, RegimeConflict);
    assert!(ana.page(&desk.group()).contains(WALK));
    let page = open(ana, "/taxes");
    assert!(page.contains(WALK) && !page.contains("Release"));

    let [default, rule] = &selects(&open(ana, WALK))[..] else { panic!("two settings are affected") };
    refused(ana, WALK, &[(default, "exemption:M10")], "contradicts");
    let page = submit(ana, WALK, &[(default, &choice(&seller, "23")), (rule, "end")]);
    assert!(page.contains("Preview 1 sale<") && !page.contains(WALK));
    assert!(open(ana, WALK).contains("No rule, instruction or default exemption is affected"));
    submit_and_agree(ana, "/release", &[]);
    world.settle();
    assert_eq!(seller.document(&stopped.id).tax, 230);

    for spec in [untaxed(), without_vat("PT", "not_collecting")] {
        let earlier = desk.sell(&spec.paid_at(world.clock.now() - 3 * DAY));
        assert_eq!(seller.document(&earlier.id).exemption.as_deref(), Some("M10"));
    }
    desk.assert_waits_for(&desk.sell(&without_vat("PT", "not_collecting")), TaxUnmapped);
}

#[test]
fn joining_art53_shows_what_stripe_charges_and_the_rehearsal_stops_it_in_earlier_sales_too() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"vat": changing("normal", "art53")}));
    let desk = Desk::new(&world, &seller);
    let page = open(&desk.browser, WALK);
    assert_eq!(page.matches("can only be changed in Stripe").count(), 3);
    submit(&desk.browser, WALK, &[(&selects(&page)[0], "exemption:M10")]);
    assert_eq!(desk.state(&desk.sell(&untaxed())), SaleStatus::Issued);

    seller.shop.invoice(&SaleSpec::new().paid_at(world.clock.now() - 10 * DAY));
    submit(&desk.browser, "/rehearsal", &[("days", "30")]);
    world.settle();
    assert!(open(&desk.browser, "/rehearsal").contains("exempt under art. 53 since 08/03/2027"));
}

#[test]
fn an_exemption_kept_for_a_business_abroad_covers_only_such_buyers() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"default_exemption": "M10"}));
    let desk = Desk::new(&world, &seller);
    let abroad = desk.sell(&untaxed().buyer(german_company()));
    desk.assert_waits_for(&abroad, TaxMissing);
    assert!(!open(&desk.browser, "/taxes").contains("Release"));
    desk.fix(&desk.group(), &[("do", "stated"), ("stated", "exemption:M40"), ("keep", "company")]);
    let sales = [abroad, desk.sell(&untaxed().buyer(german_company())), desk.sell(&untaxed())];
    assert_eq!(sales.map(|sale| seller.document(&sale.id).exemption.unwrap()), ["M40", "M40", "M10"]);
}

#[test]
fn a_rule_saved_from_the_queue_leaves_the_days_that_have_one() {
    let world = World::new();
    let ended = json!({"reason": "product_exempt", "country": "PT", "exemption": "M07", "until": "2027-02-28"});
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"taxes": [ended]}));
    let desk = Desk::new(&world, &seller);
    desk.sell(&without_vat("PT", "product_exempt"));
    desk.fix(&desk.group(), &[("do", "rule"), ("rule", "exemption:M19")]);
    let added = json!({"reason": "product_exempt", "country": "PT", "exemption": "M19", "from": "2027-03-01"});
    assert_eq!(json!(world.company(&seller).policy().taxes), json!([ended, added]));
}

#[test]
fn whoever_buys_releases_a_company_of_another_region_once_or_for_good() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    submit(&desk.browser, "/taxes/standing", &[("standing_tax", &choice(&seller, "6"))]);
    let company = BuyerSpec::new("Ilha Exemplo, Lda").address("PT", "9000-018", "Funchal");
    let spec = untaxed().buyer(company.tax_id("eu_vat", "PT599999993"));
    for extend in ["", "on"] {
        let sale = desk.sell(&spec);
        desk.assert_waits_for(&sale, DestinationDiffers);
        desk.fix(&desk.group(), &[("do", "whoever_buys"), ("extend", extend)]);
        assert_eq!(desk.state(&sale), SaleStatus::Issued);
    }
    for spec in [spec, untaxed().buyer(german_company())] {
        assert_eq!(desk.state(&desk.sell(&spec)), SaleStatus::Issued);
    }
}

#[test]
fn a_shipping_address_in_portugal_stops_exempt_goods_until_a_person_confirms() {
    let world = World::new();
    let taxes = json!([{"reason": "reverse_charge", "exemption": "M16"}]);
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"taxes": taxes}));
    let desk = Desk::new(&world, &seller);
    let spec = without_vat("DE", "reverse_charge").buyer(german_company());
    assert_eq!(desk.state(&desk.sell(&spec.clone().shipped_to("DE"))), SaleStatus::Issued);
    let spec = spec.shipped_to("PT");
    let sales = [seller.shop.invoice(&spec), seller.shop.checkout(&spec)];
    world.process(&seller, sales.iter().flat_map(|sale| &sale.events));
    for sale in &sales {
        desk.assert_waits_for(sale, DestinationDiffers);
    }
    desk.fix(&desk.group(), &[("do", "goods_left")]);
    assert_eq!(sales.map(|sale| desk.state(&sale)), [SaleStatus::Issued; 2]);
}

#[test]
fn the_set_up_asks_for_the_date_and_a_subscriptions_period_is_printed_and_stored() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let ana = Browser::administrator(&world);
    submit(&ana, "/setup/documents", &[("type", "FR"), ("finalize", "true"), ("date", "issue")]);
    assert_eq!(world.company(&seller).policy().document.date, DateChoice::Issue);

    let sale = seller.shop.subscribe(&SaleSpec::new());
    world.process(&seller, &sale.events);
    assert!(seller.document(&sale.id).lines[0].text.contains("Plano mensal (10/03/2027 a 09/04/2027)"));
    let document = world.documents(&seller, &sale.id)[0].id;
    let period = world.read(|db| documents::plan(db, document)).unwrap().lines[0].period;
    assert_eq!(period, Some(ServicePeriod { first_day: date(2027, 3, 10), last_day: date(2027, 4, 9) }));
}
