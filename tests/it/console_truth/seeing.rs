use faturista::sandbox::{BuyerSpec, Effect, Fault, LineSpec, SaleSpec, Service};
use faturista::store::access::users::Role;
use serde_json::json;

use super::{colleague, untaxed, with_names};
use crate::browser::Browser;
use crate::desk::Desk;
use crate::form::Form;
use crate::world::World;

/// Where a search leads.
fn results(browser: &Browser, path: &str, text: &str) -> String {
    browser.post(path, &[("q", text)]).header("location").unwrap().to_owned()
}

#[test]
fn a_list_says_what_was_sold_and_an_issued_sale_whom_its_document_names() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let sale = desk.sell(&SaleSpec::of([LineSpec::new("Portes", 300), LineSpec::new("Torno de oleiro", 9000)]));
    let list = desk.browser.page("/sales");
    for part in [">Torno de oleiro (+1 line)<", "Portugal · with NIF", "<div>FR WEB/1</div>"] {
        assert!(list.contains(part), "{part}");
    }

    seller.shop.overwrite(&sale.id, json!({"customer_name": "Outro Nome"}));
    let page = with_names(&desk.browser, &desk.url(&sale));
    let head = page.split_once("<section").unwrap().0;
    assert!(head.contains("Rita Exemplo") && head.contains("123456789") && head.contains("PDF of FR WEB/1"));
    assert!(!world.holds_in_the_clear("Rita Exemplo") && !world.holds_in_the_clear("Torno de oleiro"));
}

#[test]
fn the_close_names_its_rows_by_what_was_sold() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let sale = desk.sell(&SaleSpec::of([LineSpec::new("Torno de oleiro", 9000)]));
    seller.shop.refund(&sale, 100);
    seller.shop.payout();
    crate::sweep::reconcile(&world, &seller);

    let cases = [
        ("", "· Torno de oleiro"),
        ("?table=payments", ">Torno de oleiro</a>"),
        ("?table=payments", ">Refund: Torno de oleiro</a>"),
        ("?table=documents", ">Torno de oleiro<"),
        ("?table=payouts", ">Payout of 10/03/2027</a>"),
        ("?table=payout-lines", ">Torno de oleiro</a>"),
    ];
    for (query, label) in cases {
        assert!(desk.browser.page(&format!("/companies/oficina/close/2027-03{query}")).contains(label), "{query}");
    }
}

#[test]
fn a_page_opens_without_the_names_while_stripe_is_down() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    desk.sell(&untaxed("Consulta", "Rita Exemplo"));
    world.stripe.faults().add(Fault::any(Effect::Status(503)));
    let page = with_names(&desk.browser, &desk.group());
    assert!(page.contains("Consulta") && page.contains("Could not be read just now"));
}

#[test]
fn paid_differs_shows_both_amounts() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let sale = desk.sell(&SaleSpec::new().customer_balance(615));
    for path in [desk.group(), desk.url(&sale)] {
        assert!(desk.browser.page(&path).contains("Total 12.30\u{a0}€; paid through Stripe 6.15\u{a0}€"), "{path}");
    }
}

#[test]
fn a_sale_paid_outside_stripe_shows_both_amounts() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let sale = seller.shop.pay_out_of_band(&seller.shop.open_invoice(&SaleSpec::new()));
    world.process(&seller, &sale.events);
    for path in [desk.group(), desk.url(&sale)] {
        assert!(desk.browser.page(&path).contains("Total 12.30\u{a0}€; paid through Stripe 0.00\u{a0}€"), "{path}");
    }
}

#[test]
fn the_queue_shows_the_nif_that_is_to_be_corrected() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let buyer = BuyerSpec::new("Rita Exemplo").custom_field("NIF", "123456780");
    world.process(&seller, &seller.shop.checkout(&SaleSpec::new().buyer(buyer)).events);
    let page = with_names(&desk.browser, &desk.group());
    assert!(page.contains("Rita Exemplo · ") && page.contains("123456780"));
    assert!(page.contains("Portugal · tax id to be checked") && !page.contains("· final consumer"));
}

#[test]
fn a_group_of_one_leads_to_pages_that_name_its_sale() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let sale = desk.sell(&untaxed("Consulta", "Rita Exemplo"));
    for path in ["link", "lines"].map(|page| format!("{}/{page}", desk.url(&sale))) {
        assert!(desk.browser.page(&desk.group()).contains(&path), "{path}");
        let page = with_names(&desk.browser, &path);
        assert!(page.contains(">Consulta</a>") && page.contains("Rita Exemplo"), "{path}");
    }
}

#[test]
fn a_credited_refund_offers_its_credit_note() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let refund = seller.shop.refund(&desk.sell(&SaleSpec::new()), 1230);
    world.process(&seller, &refund.events);
    let path = format!("/companies/oficina/refunds/{}", refund.id);
    Form::open(&desk.browser, &path, "approve")
        .with("do", "approve")
        .next(&desk.browser, "confirmed")
        .send(&desk.browser);
    world.settle();

    let page = desk.browser.page(&path);
    let link = page.split_once(r#"">PDF of NC WEB/1"#).unwrap().0.rsplit('"').next().unwrap();
    assert!(desk.browser.get(link).text().starts_with("%PDF"));
}

#[test]
fn the_search_finds_a_sale_by_whatever_a_person_has() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    desk.sell(&SaleSpec::new().buyer(BuyerSpec::new("João Modelo")));
    let buyer = BuyerSpec::new("João da Conceição Exemplo").email("jc@example.com");
    let invoice = desk.sell(&SaleSpec::new().buyer(buyer));
    let checkout = seller.shop.checkout(&SaleSpec::new());
    world.process(&seller, &checkout.events);

    let text = |id: &str, field: &str| seller.shop.object(id)[field].as_str().unwrap().to_owned();
    let payment = &world.sale(&seller, &invoice.id).payments[0];
    let event: serde_json::Value = serde_json::from_str(&checkout.event("checkout.session.completed").body).unwrap();
    let session = event["data"]["object"]["id"].as_str().unwrap().to_owned();
    let cases = [
        ("conceicao JOAO".to_owned(), &invoice),
        ("\"João Exemplo\" <JC@example.com>".to_owned(), &invoice),
        ("João Exemplo <outro@example.com>".to_owned(), &invoice),
        (text(&invoice.id, "customer"), &invoice),
        (format!("#{}", text(&invoice.id, "number").to_lowercase()), &invoice),
        (text(payment, "latest_charge"), &invoice),
        (session, &checkout),
    ];
    for (typed, sale) in cases {
        let found = desk.browser.get(&results(&desk.browser, "/search", &typed));
        assert_eq!(found.header("location"), Some(&*desk.url(sale)), "{typed}");
    }
}

#[test]
fn a_searchs_address_opens_again_and_holds_no_name() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    for sold in ["Consulta", "Livro"] {
        desk.sell(&untaxed(sold, "Rita Exemplo"));
    }
    let address = results(&desk.browser, "/search", "rita exemplo");
    assert!(!address.contains("exemplo"));
    for _ in 0..2 {
        assert!(desk.browser.page(&address).contains("Livro"));
    }
    assert!(colleague(&world).page(&address).contains("another session"));
    let outsider = Browser::signed_in(&world, "eva@example.com", Role::Accountant, Some(Vec::new()));
    assert!(outsider.page(&results(&outsider, "/search", "rita exemplo")).contains("Nothing found"));
}

#[test]
fn subscriptions_are_found_by_customer_and_companies_by_name_or_nif() {
    let world = World::new();
    world.invoicexpress("escola");
    let seller = world.seller(
        "oficina",
        crate::world::Provider::InvoiceXpress,
        json!({"name": "Pão Exemplo", "tax_id": "500000000"}),
    );
    let ana = Browser::administrator(&world);
    for name in ["Rita Exemplo", "Tomé Modelo"] {
        world.process(&seller, &seller.shop.subscribe(&SaleSpec::new().buyer(BuyerSpec::new(name))).events);
    }
    let found = with_names(&ana, &results(&ana, "/search/subscriptions", "tome"));
    assert!(found.contains("Tomé Modelo") && !found.contains("Rita Exemplo"));
    assert!(!ana.page("/subscriptions?state=ended").contains("<tbody>"));

    for typed in ["pao", "PT 500 000 000"] {
        let page = ana.page(&results(&ana, "/search/companies", typed));
        assert!(page.contains("/companies/oficina") && !page.contains("/companies/escola"), "{typed}");
    }
}
