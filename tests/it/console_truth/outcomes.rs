use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{Effect, Fault, HeldType, SaleSpec};
use serde_json::json;

use super::{assert_says, colleague, standard_rate, untaxed};
use crate::browser::Browser;
use crate::desk::Desk;
use crate::form::Form;
use crate::world::{MINUTE, Provider, World};

fn with_drafts(world: &World) -> crate::world::Seller {
    world.seller("oficina", Provider::InvoiceXpress, json!({"document": {"finalize": false}}))
}

#[test]
fn a_preview_counts_by_planning_every_sale_however_many() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let sales: Vec<_> = (0..203).map(|_| seller.shop.invoice(&untaxed("Consulta", "Rita Exemplo"))).collect();
    world.process(&seller, sales.iter().flat_map(|sale| &sale.events));

    let retry = Form::open(&desk.browser, &desk.group(), "stated").with("all", "on").with("do", "retry");
    let mut page = retry.submit(&desk.browser);
    assert!(page.contains("of 203 sales are checked"));
    while page.contains("data-continues") {
        page = Form::of(&page, &desk.group(), "data-continues").submit(&desk.browser);
    }
    assert!(page.contains("No document would be made") && page.contains("203 get none"));
    assert!(!page.contains(">Issue "));
}

#[test]
fn activation_counts_by_planning_every_sale() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"active": false}));
    let desk = Desk::new(&world, &seller);
    desk.sell(&SaleSpec::new());
    for _ in 0..4 {
        desk.sell(&untaxed("Consulta", "Rita Exemplo"));
    }
    let page = desk.browser.page("/companies/oficina/setup/activate");
    assert!(page.contains("1 sale gets its document, of 12.30") && page.contains("4 get none"));
}

#[test]
fn the_notice_says_that_it_waits_and_then_what_came_of_it() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let sale = desk.sell(&untaxed("Consulta", "Rita Exemplo"));
    let fix =
        |form: Form| form.next(&desk.browser, "confirmed").send(&desk.browser).header("location").unwrap().to_owned();
    let form = || Form::open(&desk.browser, &desk.url(&sale), "stated");

    let retried = fix(form().with("do", "retry"));
    assert_says(&desk.browser.page(&retried), "info", &["not issued yet"]);
    world.settle();
    assert_says(&desk.browser.page(&retried), "warn", &["back in the queue"]);

    let stated = fix(form().with("do", "stated").with("stated", &standard_rate(&seller)));
    world.settle();
    assert_says(&desk.browser.page(&stated), "good", &["FR WEB/1 is issued"]);
    assert!(!colleague(&world).page(&stated).contains(r#"id="notice""#));
}

#[test]
fn an_exclusion_that_came_too_late_is_not_reported_as_done() {
    let world = World::new();
    let seller = with_drafts(&world);
    let desk = Desk::new(&world, &seller);
    let sale = desk.sell(&SaleSpec::new());
    seller.books.finalise_by_hand(&seller.document(&sale.id).id);

    let form = Form::open(&desk.browser, &desk.url(&sale), "exclude").with("note", "Oferta").with("do", "exclude");
    let answer = form.send(&desk.browser);
    let result = answer.header("location").unwrap();
    assert_says(&desk.browser.page(result), "info", &["once the invoicing program has deleted"]);
    world.settle();
    assert_says(&desk.browser.page(result), "warn", &["came too late", "FR WEB/1"]);
}

#[test]
fn check_now_finds_a_draft_that_a_person_finalised() {
    let world = World::new();
    let seller = with_drafts(&world);
    let desk = Desk::new(&world, &seller);
    let sale = desk.sell(&SaleSpec::new());
    let check = || {
        let answer =
            Form::open(&desk.browser, &desk.url(&sale), "check_draft").with("do", "check_draft").send(&desk.browser);
        world.run_due();
        desk.browser.follow(answer)
    };
    assert_says(&check(), "info", &["is a draft"]);
    seller.books.finalise_by_hand(&seller.document(&sale.id).id);
    assert_says(&check(), "good", &["FR WEB/1 is issued"]);
}

#[test]
fn the_loser_of_a_race_is_told_who_did_what() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let rui = colleague(&world);
    let sales = [(); 2].map(|()| desk.sell(&untaxed("Consulta", "Rita Exemplo")));
    let stating = |path: &str| {
        let form = Form::open(&desk.browser, path, "stated").with("stated", &standard_rate(&seller));
        form.with("do", "stated").next(&desk.browser, "confirmed")
    };
    let (of_one, of_both) = (stating(&desk.url(&sales[0])), stating(&desk.group()));
    Form::open(&rui, &desk.url(&sales[0]), "exclude").with("note", "Oferta").with("do", "exclude").send(&rui);

    let who = ["rui@example.com", "Excluded a sale"];
    assert_says(&of_one.submit(&desk.browser), "warn", &["was not applied", who[0], who[1]]);
    let answer = of_both.send(&desk.browser);
    world.settle();
    assert_says(
        &desk.browser.follow(answer),
        "warn",
        &["FR WEB/1 is issued", "1 had changed meanwhile", who[0], who[1]],
    );
    assert_eq!(sales.map(|sale| desk.state(&sale)), [SaleStatus::Skipped, SaleStatus::Issued]);
}

#[test]
fn an_approved_credit_note_is_previewed_whole_and_reported_by_its_number() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let sale = desk.sell(&SaleSpec::new());
    world.process(&seller, &seller.shop.refund(&sale, 615).events);
    super::with_names(&desk.browser, &desk.url(&sale));

    let form = Form::open(&desk.browser, &desk.group(), "approve").with("do", "approve");
    let preview = form.submit(&desk.browser);
    for part in ["series WEB", "FR WEB/1", "Rita Exemplo", "123456789", "23% Portugal", "5.00", "1.15"] {
        assert!(preview.contains(part), "{part}");
    }
    let answer = form.next(&desk.browser, "confirmed").send(&desk.browser);
    world.settle();
    assert_says(&desk.browser.follow(answer), "good", &[&desk.issued(HeldType::NC)[0].number.clone().unwrap()]);
}

#[test]
fn an_outage_shows_what_it_holds_up() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    seller.books.faults().add(Fault::any(Effect::Status(503)));
    let sales = [(); 3].map(|()| seller.shop.invoice(&SaleSpec::new()));
    world.deliver(&seller, sales.iter().flat_map(|sale| &sale.events));
    world.run_for(10 * MINUTE);

    let home = desk.browser.page("/");
    assert!(home.contains("3 sales waiting") && home.contains("36.90"));
    assert!(home.split("<dd>").nth(1).unwrap().starts_with("3<"), "they are to be invoiced");
    let page = desk.browser.page(&desk.url(&sales[0]));
    assert!(page.contains("It is waiting. The invoicing program is not answering") && !page.contains("on its way"));
    let company = desk.browser.page("/companies/oficina");
    let (shown, disclosed) = company.split_once("<details>").unwrap();
    // As a word, since a random token can hold those digits.
    assert!(shown.split(|letter: char| !letter.is_alphanumeric()).all(|word| word != "503"));
    assert!(disclosed.contains("HTTP 503"));
}

#[test]
fn alerts_are_not_shown_as_on_while_the_mail_server_cannot_be_used() {
    let world = World::new();
    let ana = Browser::administrator(&world);
    let closed_port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let form = Form::open(&ana, "/settings/mail", "host").with("host", "127.0.0.1").with("from", "a@example.com");
    let page = form.with("port", &closed_port.to_string()).submit(&ana);
    assert!(page.contains(r#"badge bad">Not working"#) && !page.contains("badge good"));
}

#[test]
fn the_providers_own_words_for_an_outage_go_behind_a_disclosure() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let ana = Browser::administrator(&world);
    seller.books.faults().add(Fault::any(Effect::Status(503)));
    for page in ["taxes", "series", "setup/provider"] {
        let html = ana.page(&format!("/companies/oficina/{page}?fresh=1"));
        let (before, _) = html.split_once("HTTP 503").expect(page);
        assert!(before.ends_with("</summary><code>"), "{page}");
    }
}
