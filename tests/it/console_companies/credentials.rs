//! Nothing is saved, dropped or imported on the strength of credentials that were not verified and confirmed.

use faturista::actions::{checkup, companies};
use faturista::sandbox::{Effect, Fault, SaleSpec, Service, sign};
use faturista::store::access::users::Role;
use faturista::words::Language;
use serde_json::{Value, json};

use super::{agree, asked, borrowed, new_company, open, provider_form, refused, submit, submit_and_agree};
use crate::browser::{Browser, complaint, hidden_fields};
use crate::world::{ACTOR, HOUR, Provider, Seller, World, request};

#[test]
fn a_stripe_key_imports_nothing_until_its_account_is_confirmed() {
    let world = World::new();
    let (ana, seller) = new_company(&world, Provider::InvoiceXpress);
    let stranger = world.stripe.shop("padaria");
    stranger.invoice(&SaleSpec::new());
    let question = asked(&ana, "/setup/stripe", &[("api_key", &stranger.api_key())]);
    assert!(question.text().contains("padaria") && !question.text().contains(&stranger.api_key()));
    world.settle();
    assert!(world.company(&seller).live.is_none() && world.sales(&seller).is_empty());

    let rui = Browser::signed_in(&world, "rui@example.com", Role::Accountant, None);
    let mut stolen = hidden_fields(question.text().split_once("<main").unwrap().1);
    stolen.retain(|(name, _)| name != "csrf");
    refused(&rui, "/setup/stripe", &borrowed(&stolen), "not a Stripe secret");

    submit_and_agree(&ana, "/setup/stripe", &[("api_key", &seller.shop.api_key())]);
    assert_eq!(world.company(&seller).settings.stripe.api_key.expose(), seller.shop.api_key());
}

#[test]
fn a_slip_in_toconlines_credentials_marks_its_field_and_changes_nothing() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::TocOnline, json!({"active": false}));
    let ana = Browser::administrator(&world);
    let before = world.company(&seller).settings.split();
    let slips = [
        ("client_id", "cliente-oficinx".to_owned(), "rejected the credentials"),
        ("client_secret", "segredo-errado".to_owned(), "rejected the credentials"),
        ("oauth_url", format!("{}/outro", seller.provider_url), "is not the address"),
        ("api_url", format!("{}/outro", seller.provider_url), "is not the address"),
        ("api_url", "https://api99.toconline.pt".to_owned(), "could not be reached"),
        ("api_url", "https://example.com".to_owned(), "not the provider"),
        ("requests_per_minute", "muitos".to_owned(), "is not a number"),
    ];
    for (field, value, why) in slips {
        let form = provider_form(&seller, json!({field: value}));
        let page = refused(&ana, "/setup/provider", &borrowed(&form), why);
        assert!(complaint(&page).contains(&format!("#{field}\"")), "{field}: {}", complaint(&page));
        assert!(!page.contains("FATURISTA_"));
        assert_eq!(world.company(&seller).settings.split(), before, "{field}");
    }
}

#[test]
fn swapped_toconline_addresses_are_put_right() {
    let world = World::new();
    let (ana, seller) = new_company(&world, Provider::TocOnline);
    let right = seller.settings(Value::Null)["provider"].take();
    let form = provider_form(&seller, json!({"api_url": right["oauth_url"], "oauth_url": right["api_url"]}));
    submit_and_agree(&ana, "/setup/provider", &borrowed(&form));
    assert_eq!(world.company(&seller).settings.split().0["provider"]["api_url"], right["api_url"]);
}

#[test]
fn a_wrong_address_is_no_outage_and_the_key_need_not_be_typed_again() {
    let world = World::new();
    let (ana, seller) = new_company(&world, Provider::InvoiceXpress);
    let form = provider_form(&seller, json!({}));
    seller.books.faults().add(Fault::any(Effect::Status(503)));
    refused(&ana, "/setup/provider", &borrowed(&form), "not answering");
    seller.books.faults().clear();
    seller.books.faults().add(Fault::any(Effect::Status(404)));
    let page = refused(&ana, "/setup/provider", &borrowed(&form), "is not the address");
    assert!(complaint(&page).contains("#url\""));

    seller.books.faults().clear();
    let kept = hidden_fields(page.split_once("<main").unwrap().1);
    let corrected = [borrowed(&kept), vec![("url", "https://oficina.web.invoicexpress.com/invoices")]].concat();
    let question = asked(&ana, "/setup/provider", &corrected);
    assert!(question.text().contains("WEB") && world.company(&seller).settings.provider.is_none());
    assert!(agree(&ana, "/setup/provider", &question).contains("accepted the credentials"));

    seller.books.faults().add(Fault::any(Effect::Status(404)));
    let checkup = checkup::check(&world.app, &world.company(&seller), Language::En).unwrap();
    assert!(checkup.faults.concat().contains("is not the address"));
}

#[test]
fn steps_are_not_done_while_their_credentials_are_rejected() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"active": false}));
    let ana = Browser::administrator(&world);
    assert!(open(&ana, "/setup").contains("8 of 11 steps done"));
    seller.shop.revoke_keys();
    seller.books.change_credentials();
    world.clock.advance(HOUR);
    let page = open(&ana, "/setup");
    assert!(page.contains("6 of 11 steps done") && page.matches("rejected the credentials").count() == 2);
}

#[test]
fn activation_does_not_call_a_company_without_any_rule_ready() {
    let world = World::new();
    world.seller("oficina", Provider::InvoiceXpress, json!({"active": false, "taxes": []}));
    let page = open(&Browser::administrator(&world), "/setup/activate");
    assert!(page.contains("no VAT rule") && !page.contains("were checked just now"));
}

#[test]
fn creating_a_webhook_that_exists_does_not_claim_to_save_its_secret() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let ana = Browser::administrator(&world);
    world.company(&seller).stripe.create_endpoint(&world.url(&seller.webhook_path())).unwrap();
    let page = submit(&ana, "/setup/webhook/create", &[]);
    assert!(page.contains("no secret was saved") && !page.contains("its secret is saved"));
}

#[test]
fn a_secret_that_never_worked_can_be_taken_back_and_one_that_did_is_remembered() {
    let mut world = World::new();
    let seller = world.invoicexpress("oficina");
    let ana = Browser::administrator(&world);
    submit(&ana, "/setup/webhook", &[("webhook_secret", "whsec_engano")]);
    submit(&ana, "/setup/webhook/drop-newest", &[("confirmed", "on")]);
    refused(&ana, "/setup/webhook/drop-newest", &[("confirmed", "on")], "was not applied");
    submit(&ana, "/setup/webhook", &[("webhook_secret", "whsec_novo")]);
    let body = seller.shop.invoice(&SaleSpec::new()).events[0].body.clone();
    let signature = sign(&body, "whsec_novo", world.clock.now());
    request("POST", &world.url(&seller.webhook_path()), &[("stripe-signature", &signature)], body.as_bytes());
    faturista::work::upkeep(&world.app).unwrap();

    world.restart();
    let rui = Browser::signed_in(&world, "rui@example.com", Role::Accountant, None);
    submit(&rui, "/setup/webhook/drop-old", &[("confirmed", "on")]);
    let company = world.company(&seller);
    let secrets: Vec<&str> = company.settings.stripe.webhook_secrets.iter().map(|secret| secret.expose()).collect();
    assert_eq!(secrets, ["whsec_novo"]);
}

#[test]
fn connect_refuses_an_invented_key_and_its_webhook_needs_a_secret() {
    let world = World::new();
    let ana = Browser::administrator(&world);
    let page = ana.post("/settings/connect", &[("api_key", "sk_live_inventada")]).text();
    assert!(complaint(&page).contains("rejected the credentials") && complaint(&page).contains("#api_key"));
    assert!(world.app.directory().platform.is_none());

    let mut platform = world.stripe.platform_settings();
    platform["webhook_secrets"] = json!([]);
    companies::apply_platform(&world.app, ACTOR, platform).unwrap();
    let shop = world.stripe.connected_shop("oficina");
    world.add(crate::world::Seller::new(&world, "oficina", Provider::InvoiceXpress, shop), json!({"active": false}));
    for page in ["/setup", "/setup/webhook", "/setup/activate"] {
        assert!(open(&ana, page).contains("Connect webhook has no secret"), "{page}");
    }
    assert!(open(&ana, "/setup").contains("7 of 11 steps done"));
}

#[test]
fn a_yes_does_not_cover_what_a_colleague_has_set_up_since_the_question() {
    let world = World::new();
    let (ana, seller) = new_company(&world, Provider::InvoiceXpress);
    let stranger = Seller::new(&world, "padaria", Provider::InvoiceXpress, world.stripe.shop("padaria"));
    let questions = [
        ("/setup/stripe", asked(&ana, "/setup/stripe", &[("api_key", &stranger.shop.api_key())])),
        ("/setup/provider", asked(&ana, "/setup/provider", &borrowed(&provider_form(&stranger, json!({}))))),
    ];
    let colleagues = world.apply(&seller, json!({"active": false})).unwrap();

    for (page, question) in questions {
        let again = ana.confirm(&format!("/companies/oficina{page}"), &question);
        assert_eq!((again.status, world.company(&seller).revision), (422, colleagues.revision), "{page}");
    }
}
