use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{HeldType, SaleSpec};
use serde_json::json;

use super::{assert_says, colleague, standard_rate, untaxed};
use crate::browser::{Browser, complaint};
use crate::desk::Desk;
use crate::form::Form;
use crate::world::{Provider, World};

const DOCUMENTS: &str = "/companies/oficina/setup/documents";

#[test]
fn a_nif_typed_in_one_card_goes_along_with_another_cards_button() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    for button in ["stated", "enter"] {
        let sale = desk.sell(&untaxed("Consulta", "Rita Exemplo"));
        let form = Form::open(&desk.browser, &desk.url(&sale), "stated");
        let form = form.with("tax_id", "123 456 789").with("stated", &standard_rate(&seller)).with("do", button);
        assert!(form.send(&desk.browser).text().contains("123456789"));
        form.next(&desk.browser, "confirmed").send(&desk.browser);
        world.settle();
        assert!(seller.document(&sale.id).buyer.tax_id.unwrap().contains("123456789"));
    }
}

#[test]
fn a_button_that_would_ignore_what_was_typed_is_refused_and_loses_nothing() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let sale = desk.sell(&untaxed("Consulta", "Rita Exemplo"));
    let form = Form::open(&desk.browser, &desk.url(&sale), "stated").with("tax_id", "123456789");

    let excluding = form.clone().with("note", "Oferta").with("do", "exclude");
    let page = excluding.submit(&desk.browser);
    assert!(complaint(&page).contains("#tax_id") && complaint(&page).contains("would ignore it"));
    let again = excluding.next(&desk.browser, "stated");
    assert_eq!((again.value("tax_id"), again.value("note")), (Some("123456789"), Some("Oferta")));

    let untouched = form.with("tax_id", "").with("do", "enter").submit(&desk.browser);
    assert!(complaint(&untouched).contains("Press the button"));
    assert_eq!(desk.state(&sale), SaleStatus::Review);
}

#[test]
fn enter_in_the_number_of_a_credit_note_links_it() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let sale = desk.sell(&SaleSpec::new());
    let refund = seller.shop.refund(&sale, 1230);
    world.process(&seller, &refund.events);

    let form = Form::open(&desk.browser, &format!("/companies/oficina/refunds/{}", refund.id), "approve");
    let page = form.with("number", "NC WEB/99").with("do", "enter").submit(&desk.browser);
    assert!(complaint(&page).contains("NC WEB/99"), "{}", complaint(&page));
    assert!(desk.issued(HeldType::NC).is_empty());
}

#[test]
fn going_back_from_a_preview_keeps_what_was_typed_and_ticked() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    let sales = [(); 2].map(|()| desk.sell(&untaxed("Consulta", "Rita Exemplo")));
    let form = Form::open(&desk.browser, &desk.group(), "stated");
    let first = form.values("item")[0].to_owned();
    let form = form.with("item", &first).with("stated", &standard_rate(&seller)).with("keep", "company");

    let preview = form.with("do", "stated").next(&desk.browser, "confirmed");
    let back = preview.with("edit", "on").next(&desk.browser, "stated");
    assert_eq!((back.values("item"), back.value("keep")), (vec![first.as_str()], Some("company")));
    assert_eq!(back.value("stated"), Some(&*standard_rate(&seller)));
    world.settle();
    assert_eq!(sales.map(|sale| desk.state(&sale)), [SaleStatus::Review; 2]);
}

#[test]
fn a_settings_form_left_open_does_not_undo_a_colleagues_change() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let (ana, rui) = (Browser::administrator(&world), colleague(&world));
    let left_open = Form::open(&ana, DOCUMENTS, "finalize").with("default_description", "Serviços");
    Form::open(&rui, DOCUMENTS, "finalize").with("finalize", "false").send(&rui);

    let refused = left_open.submit(&ana);
    let told = ["was not applied", "rui@example.com", "Before: ", "Now: "];
    assert!(told.iter().all(|words| complaint(&refused).contains(words)), "{}", complaint(&refused));
    assert_eq!(world.company(&seller).policy().default_description, None);

    assert_says(&Form::of(&refused, DOCUMENTS, "finalize").submit(&ana), "good", &["Saved"]);
    let company = world.company(&seller);
    assert_eq!(company.policy().default_description.as_deref(), Some("Serviços"));
    assert!(!company.policy().document.finalize);

    let history = ana.page("/companies/oficina/changes");
    assert!(history.contains("<del>") && history.contains("Serviços") && history.contains("rui@example.com"));
}

#[test]
fn of_two_people_saving_at_once_only_one_is_applied() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let people = [Browser::administrator(&world), colleague(&world)];
    let forms = [0, 1]
        .map(|who| Form::open(&people[who], DOCUMENTS, "finalize").with("default_description", &format!("N{who}")));
    let (people, forms) = (&people, &forms);
    let statuses = std::thread::scope(|scope| {
        [0, 1].map(|who| scope.spawn(move || forms[who].send(&people[who]).status)).map(|sent| sent.join().unwrap())
    });
    let winner = statuses.iter().position(|status| *status == 303).unwrap();
    assert_eq!(statuses[1 - winner], 422);
    assert_eq!(world.company(&seller).policy().default_description, Some(format!("N{winner}")));
}

#[test]
fn a_preview_made_under_earlier_settings_cannot_be_confirmed() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"document": {"finalize": false}}));
    let desk = Desk::new(&world, &seller);
    let sale = desk.sell(&untaxed("Consulta", "Rita Exemplo"));
    let form = Form::open(&desk.browser, &desk.url(&sale), "stated").with("stated", &standard_rate(&seller));
    let preview = form.with("do", "stated").next(&desk.browser, "Create the draft");

    world.apply(&seller, json!({"document": {"finalize": true}})).unwrap();
    assert!(complaint(&preview.submit(&desk.browser)).contains("was not applied"));
    world.settle();
    assert!(seller.books.documents().is_empty());
}

#[test]
fn the_mail_settings_and_a_persons_form_carry_their_version_too() {
    let world = World::new();
    let (ana, rui) = (Browser::administrator(&world), colleague(&world));
    let mail =
        |browser, host| Form::open(browser, "/settings/mail", "host").with("host", host).with("from", "a@example.com");
    let stale = mail(&ana, "localhost").with("port", "1");
    assert_eq!(mail(&rui, "127.0.0.1").with("port", "1").send(&rui).status, 303);
    assert!(complaint(&stale.submit(&ana)).contains("rui@example.com"));

    let stale = Form::open(&ana, "/settings/people/2", "role").with("name", "Rui");
    let unrelated = Form::open(&ana, "/settings/people/1", "role").with("name", "Ana");
    Form::open(&ana, "/settings/people/2", "role").with("disabled", "on").send(&ana);
    assert_eq!((stale.send(&ana).status, unrelated.send(&ana).status), (422, 303));
}

#[test]
fn a_double_click_shows_the_one_time_result_twice_and_makes_it_once() {
    let world = World::new();
    world.invoicexpress("oficina");
    let ana = Browser::administrator(&world);
    let invitation =
        Form::open(&ana, "/settings/people/new", "role").with("email", "eva@example.com").with("reach", "all");
    let token = Form::open(&ana, "/companies/oficina/tokens", "access").with("name", "Loja");
    let shown =
        |page: String| page.split(r#"class="copy">"#).nth(1).expect("a secret").split('<').next().unwrap().to_owned();
    for form in [invitation, token] {
        let [first, second] = form.double_click(&ana);
        assert_eq!(shown(first.text()), shown(second.text()));
    }

    let question = Form::open(&ana, "/settings/people/2", "/reset").next(&ana, "confirmed");
    let [first, second] = question.double_click(&ana).map(|answer| shown(answer.text()));
    assert_eq!(first, second);
    assert_eq!(Browser::anonymous(&world).get(&first[first.find("/welcome").unwrap()..]).status, 200);
}

#[test]
fn the_same_form_after_another_is_a_new_request() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let ana = Browser::administrator(&world);
    let pause = Form::open(&ana, "/companies/oficina", "/pause");
    pause.send(&ana);
    Form::open(&ana, "/companies/oficina/setup/activate", "revision").with("anyway", "on").send(&ana);
    assert!(world.company(&seller).settings.active);
    pause.send(&ana);
    assert!(!world.company(&seller).settings.active);
}

#[test]
fn what_is_hard_to_undo_is_asked_first_and_no_changes_nothing() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"exclusions": [{"application": "ca_loja"}]}));
    let ana = Browser::administrator(&world);
    let question = Form::open(&ana, "/companies/oficina/setup/exclusions", "/remove").next(&ana, "confirmed");
    assert!(question.clone().with("edit", "on").submit(&ana).contains("ca_loja"));
    assert_eq!(world.company(&seller).policy().exclusions.len(), 1);
    question.send(&ana);
    assert!(world.company(&seller).policy().exclusions.is_empty());
}

#[test]
fn an_address_that_only_takes_a_form_leads_to_the_page_above() {
    let world = World::new();
    world.invoicexpress("oficina");
    let ana = Browser::administrator(&world);
    let cases =
        [("/companies/oficina/pause", "/companies/oficina"), ("/account/totp/off", "/account/totp"), ("/logout", "/")];
    for (path, page) in cases {
        assert_eq!(ana.get(path).header("location"), Some(page));
    }
    assert!(ana.page("/companies/oficina").contains("/companies/oficina/pause"), "nothing was done");
}

#[test]
fn a_mistyped_date_leaves_the_filters_on_the_page() {
    let world = World::new();
    world.invoicexpress("oficina");
    let ana = Browser::administrator(&world);
    for list in ["/sales", "/settings/audit"] {
        let page = ana.get(&format!("{list}?from=0027-03-01&to=2027-03-09")).text();
        assert!(complaint(&page).contains("#from") && page.contains(r#"value="2027-03-09""#), "{list}");
    }
}
