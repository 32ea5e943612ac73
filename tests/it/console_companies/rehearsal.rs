//! What a rehearsal reports, and that it leaves no trace at the provider or among the sales.

use faturista::fiscal::Cents;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::fiscal::rehearsal::Case;
use faturista::sandbox::{BuyerSpec, Effect, Fault, LineSpec, SaleSpec, Service, TaxSpec};
use faturista::store::firm::rehearsals::{self, Rehearsal, Stage};
use serde_json::{Value, json};

use super::{gaps, open, submit};
use crate::browser::Browser;
use crate::process::Program;
use crate::world::{DAY, Provider, Seller, World, on_both_providers};

fn latest(world: &World, seller: &Seller) -> Rehearsal {
    let company = world.company(seller).id;
    world.read(|db| rehearsals::get(db, company)).unwrap()
}

fn rehearse(world: &World, ana: &Browser, seller: &Seller, days: &str) -> Rehearsal {
    submit(ana, "/rehearsal", &[("days", days)]);
    world.settle();
    latest(world, seller)
}

#[test]
fn it_counts_each_sale_once_lists_the_missing_rules_and_writes_nothing() {
    on_both_providers(json!({"start_date": "2027-03-10"}), |world, seller| {
        let (ana, shop) = (Browser::administrator(world), &seller.shop);
        let past = |spec: SaleSpec| spec.paid_at(world.clock.now() - 10 * DAY);
        let taxed = |rate, country| LineSpec::new("Livro", 1000).tax(TaxSpec::new(rate, country));
        let american = BuyerSpec::new("Sam Example").address("US", "10001", "New York");
        let abroad = LineSpec::new("Curso", 1000).tax(TaxSpec::new("0", "US").reason("not_collecting"));
        shop.invoice(&SaleSpec::new().paid_at(world.clock.now() - 45 * DAY));
        let refunded = shop.invoice(&past(SaleSpec::new()));
        shop.refund(&refunded, 100);
        shop.subscribe(&past(SaleSpec::new()));
        shop.checkout(&past(SaleSpec::of([taxed("23", "PT"), taxed("6", "PT")])));
        let madeira = shop.checkout(&past(SaleSpec::of([taxed("22", "PT"), taxed("22", "PT")])));
        shop.invoice(&past(SaleSpec::of([abroad]).buyer(american)));
        shop.invoice(&past(SaleSpec::of([LineSpec::new("Oferta", 0)])));

        let tally = rehearse(world, &ana, seller, "30").tally;
        assert_eq!((tally.issued.sales, tally.stopped.sales, tally.skipped(), tally.total()), (3, 2, 1, Cents(4750)));
        let seen: Vec<_> = tally.cases.iter().map(|(case, count)| (*case, count.sales)).collect();
        use Case::*;
        assert_eq!(seen, [(OneOff, 4), (Subscription, 1), (NoTaxId, 1), (ZeroRate, 1), (SeveralRates, 1), (Refund, 1)]);
        assert!(!["Exemplo", "Example", "123456789", "Livro"].iter().any(|it| json!(tally).to_string().contains(it)));

        let page = open(&ana, "/rehearsal");
        assert!(page.contains(&format!("https://dashboard.stripe.com/payments/{}", madeira.id)));
        assert!(page.contains("M44 (digital service") && !page.contains(" selected"));
        let mut missing = gaps(&page);
        missing.sort();
        let conditions: Vec<Value> = missing.iter().map(|(json, _)| serde_json::from_str(json).unwrap()).collect();
        assert_eq!(
            conditions,
            [json!({"rate": "22", "country": "PT"}), json!({"reason": "not_collecting", "country": "US"})]
        );
        let choices = [format!("tax:{}", seller.books.tax_id("22", "PT-MA")), "exemption:M44".to_owned()];
        let rows = missing.iter().zip(&choices);
        let form: Vec<_> = rows.flat_map(|((json, field), it)| [("condition", &**json), (&**field, &**it)]).collect();
        let page = submit(&ana, "/rehearsal/rules", &form);
        assert!(gaps(&page).is_empty() && page.matches("Has a rule now").count() == 2);

        let tally = rehearse(world, &ana, seller, "60").tally;
        assert_eq!((tally.issued.sales, tally.stopped.sales), (6, 0));
        // Today's refund is the sweep's to find, with its sale.
        assert!(world.sales(seller).iter().all(|sale| sale.stripe_id == refunded.id));
        assert!(seller.books.faults().requests().iter().all(|(operation, _)| !operation.is_write()));
    });
}

#[test]
fn it_points_out_a_field_that_keeps_holding_nifs_and_is_not_read() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let ana = Browser::administrator(&world);
    // One phone number in eleven passes a NIF's check.
    for (nif, phone) in [("599999993", "910000001"), ("123456789", "980000009"), ("500 000 000", "910000002")] {
        let spec = SaleSpec::new().buyer(BuyerSpec::new("Rui Exemplo")).metadata("dados_fatura", nif);
        seller.shop.checkout(&spec.metadata("telemovel", phone));
    }
    let printed = json!(rehearse(&world, &ana, &seller, "30").tally).to_string();
    assert!(printed.contains("dados_fatura") && !printed.contains("telemovel"), "{printed}");
    assert!(open(&ana, "/rehearsal").contains("dados_fatura") && !world.holds_in_the_clear("599999993"));

    world.apply(&seller, json!({"tax_id_fields": ["dados_fatura"]})).unwrap();
    assert!(!json!(rehearse(&world, &ana, &seller, "30").tally).to_string().contains("dados_fatura"));
}

#[test]
fn it_shows_progress_gives_way_to_new_sales_and_survives_a_restart() {
    let mut world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"start_date": "2027-03-10"}));
    for _ in 0..105 {
        seller.shop.invoice(&SaleSpec::new().paid_at(world.clock.now() - DAY));
    }
    let ana = Browser::administrator(&world);
    submit(&ana, "/rehearsal", &[("days", "30")]);
    while latest(&world, &seller).tally.sales() < 20 {
        assert!(world.step().unwrap());
    }
    submit(&ana, "/rehearsal", &[("days", "90")]);
    let page = ana.get("/companies/oficina/rehearsal");
    assert!(page.header("refresh").is_some() && page.text().contains("last 30 days"));

    world.clock.advance_to(world.clock.now() + std::time::Duration::from_secs(1));
    let sale = seller.shop.checkout(&SaleSpec::new());
    world.deliver(&seller, &sale.events);
    while world.sales(&seller).is_empty() {
        world.clock.advance_to(world.clock.now() + std::time::Duration::from_secs(1));
        assert!(world.step().unwrap());
    }
    assert!(latest(&world, &seller).is_running());
    world.restart();
    world.settle();
    let ended = latest(&world, &seller);
    assert_eq!((ended.stage, ended.tally.issued.sales), (Stage::Finished, 105));
}

#[test]
fn a_failure_or_a_person_ends_it_without_holding_up_the_company() {
    let world = World::new();
    let (seller, ana) = (world.invoicexpress("oficina"), Browser::administrator(&world));
    let broken = seller.shop.invoice(&SaleSpec::new());
    seller.shop.invoice(&SaleSpec::new());
    submit(&ana, "/rehearsal", &[("days", "30")]);
    assert!(submit(&ana, "/rehearsal/stop", &[]).contains("A person stopped it"));

    seller.books.faults().add(Fault::any(Effect::Status(503)));
    assert!(matches!(rehearse(&world, &ana, &seller, "30").stage, Stage::Failed(_)));
    assert!(open(&ana, "/rehearsal").contains("did not reach the end"));
    assert_eq!(world.problems(&seller), []);

    seller.books.faults().clear();
    world.stripe.faults().add(Fault::any(Effect::Status(500)).containing(&format!("invoices/{}", broken.id)));
    let ended = rehearse(&world, &ana, &seller, "30");
    assert_eq!((ended.stage, ended.tally.issued.sales), (Stage::Finished, 1));
    assert_eq!(ended.tally.unreadable.examples, [broken.id]);

    let sale = seller.shop.invoice(&SaleSpec::new());
    world.process(&seller, &sale.events);
    assert_eq!(world.sale(&seller, &sale.id).status(), SaleStatus::Issued);
}

#[test]
fn the_command_line_queues_one_and_prints_it() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let sale = seller.shop.invoice(&SaleSpec::of([LineSpec::new("Livro", 1000).tax(TaxSpec::new("22", "PT"))]));
    let folder = world.location.data_dir.to_str().unwrap();
    let run = |last: &str| Program::new().run(&["--data-dir", folder, "company", "rehearse", "oficina", last]);
    assert!(run("--show").unwrap_err().contains("no rehearsal"));
    assert!(run("--days=45").unwrap_err().contains("30, 60 or 90"));
    run("--days=60").unwrap();
    world.settle();
    let shown = run("--show").unwrap();
    assert!(shown.starts_with("Finished.") && shown.contains(&sale.id) && shown.contains("22%"), "{shown}");
}
