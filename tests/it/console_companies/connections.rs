//! Keys, webhooks and providers' credentials: tried before they are saved, and never shown.

use faturista::actions::{checkup, companies};
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{Effect, Fault, Operation, Quirks, Request, SaleSpec, Service, sign};
use faturista::store;
use faturista::store::firm::companies::Accounts;
use faturista::words::Language;
use serde_json::json;

use super::{agree, asked, borrowed, link, new_company, open, provider_form, refused, submit, submit_and_agree};
use crate::browser::{Browser, hidden_fields};
use crate::world::{ACTOR, Provider, Seller, World, refusal, request};

#[test]
fn a_key_that_is_rejected_shared_or_of_another_account_or_mode_changes_nothing() {
    let world = World::new();
    let (seller, other) = (world.invoicexpress("oficina"), world.invoicexpress("atelier"));
    let ana = Browser::administrator(&world);
    let refuse = |key: &str, why| assert!(!refused(&ana, "/setup/stripe", &[("api_key", key)], why).contains(key));
    checkup::check(&world.app, &world.company(&other), Language::En).unwrap();
    refuse("pk_live_publica", "not a Stripe secret");
    refuse("rk_live_revogada", "rejected the credentials");
    refuse(&other.shop.new_key(&[]), "Another company");
    let test_shop = world.stripe.test_shop("ensaio");
    refuse(&test_shop.api_key(), "Pause the company");

    world.process(&seller, &seller.shop.invoice(&SaleSpec::new()).events);
    refuse(&test_shop.api_key(), "add a new company");
    refuse(&world.stripe.shop("outra").new_key(&["connected_account_read"]), "add a new company");
    assert_eq!(refusal(world.apply(&seller, json!({"stripe": test_shop.settings()}))), "stripe_account_changed");
    assert_eq!(world.company(&seller).settings.stripe.api_key.expose(), seller.shop.api_key());
}

#[test]
fn an_account_is_free_for_another_company_once_disconnected_or_in_the_other_mode() {
    let world = World::new();
    let (seller, ana) = (world.invoicexpress("oficina"), Browser::administrator(&world));
    let rehearsing = Seller::new(&world, "ensaio", Provider::InvoiceXpress, world.stripe.test_shop("ensaio"));
    let test_company = world.company(&world.add(rehearsing, json!({}))).id;
    let same_id = Accounts { stripe: Some(seller.shop.account_id()), provider: None };
    world.app.store.write(|db| store::firm::companies::set_accounts(db, test_company, &same_id)).unwrap();
    submit(&ana, "/setup/stripe", &[("api_key", &seller.shop.new_key(&[]))]);

    world.seller("atelier", Provider::InvoiceXpress, json!({"active": false}));
    let take_over = || ana.post("/companies/atelier/setup/stripe", &[("api_key", &seller.shop.new_key(&[]))]).status;
    refused(&ana, "/setup/stripe/disconnect", &[], "needs a Stripe key");
    assert_eq!(take_over(), 422);
    submit(&ana, "/pause", &[]);
    submit(&ana, "/setup/stripe/disconnect", &[]);
    assert_eq!((world.company(&seller).live, take_over()), (None, 200));
}

#[test]
fn a_double_click_creates_one_endpoint() {
    let world = World::new();
    let (ana, seller) = new_company(&world, Provider::InvoiceXpress);
    submit_and_agree(&ana, "/setup/stripe", &[("api_key", &seller.shop.new_key(&["webhook_write"]))]);
    refused(&ana, "/setup/webhook/create", &[], "may not create webhooks");
    submit(&ana, "/setup/stripe", &[("api_key", &seller.shop.new_key(&[]))]);
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| submit(&ana, "/setup/webhook/create", &[]));
        }
    });
    let endpoints = world.company(&seller).stripe.endpoints().unwrap();
    assert_eq!(endpoints.iter().map(|it| &it.url).collect::<Vec<_>>(), [&world.url(&seller.webhook_path())]);
}

#[test]
fn an_endpoint_whose_reply_was_lost_is_not_created_again() {
    let world = World::new();
    let (ana, seller) = new_company(&world, Provider::InvoiceXpress);
    submit_and_agree(&ana, "/setup/stripe", &[("api_key", &seller.shop.api_key())]);
    world.stripe.faults().add(Fault::on(Operation::StripeWrite, Effect::LoseReply).times(1));
    refused(&ana, "/setup/webhook/create", &[], "not answering");
    refused(&ana, "/setup/webhook/create", &[], "reveal its signing secret");
    assert_eq!(world.company(&seller).stripe.endpoints().unwrap().len(), 1);
}

#[test]
fn both_secrets_work_while_one_is_rolled() {
    let world = World::new();
    let (seller, ana) = (world.invoicexpress("oficina"), Browser::administrator(&world));
    let body = seller.shop.invoice(&SaleSpec::new()).events[0].body.clone();
    let status = |secret: &str| {
        let signature = sign(&body, secret, world.clock.now());
        request("POST", &world.url(&seller.webhook_path()), &[("stripe-signature", &signature)], body.as_bytes()).status
    };
    assert!(!refused(&ana, "/setup/webhook", &[("webhook_secret", "we_engano")], "whsec_").contains("we_engano"));
    assert!(!submit(&ana, "/setup/webhook", &[("webhook_secret", "whsec_novo")]).contains("whsec_novo"));
    assert_eq!(status(&seller.shop.webhook_secret()), 200);
    refused(&ana, "/setup/webhook/drop-old", &[("confirmed", "on")], "No delivery has been signed with the newest");
    assert_eq!(status("whsec_novo"), 200);
    submit(&ana, "/setup/webhook/drop-old", &[("confirmed", "on")]);
    submit(&ana, "/setup/webhook/drop-old", &[("confirmed", "on")]);
    assert_eq!([status(&seller.shop.webhook_secret()), status("whsec_novo")], [400, 200]);
}

#[test]
fn wrong_credentials_do_not_replace_working_ones_and_a_blank_secret_is_kept() {
    for (provider, secret) in [(Provider::InvoiceXpress, "api_key"), (Provider::TocOnline, "client_secret")] {
        let world = World::new();
        let (seller, ana) = (world.seller("oficina", provider, json!({})), Browser::administrator(&world));
        let wrong = provider_form(&seller, json!({secret: "segredo-errado"}));
        let page = refused(&ana, "/setup/provider", &borrowed(&wrong), "rejected the credentials");
        let stored = seller.settings(json!({}))["provider"][secret].take();
        assert!(!page.contains("segredo-errado") && !page.contains(stored.as_str().unwrap()));

        let kept = provider_form(&seller, json!({secret: "", "requests_per_minute": "90,5"}));
        submit(&ana, "/setup/provider", &borrowed(&kept));
        assert!(open(&ana, "/setup/provider").contains("value=\"90.5\""));
        let sale = seller.shop.invoice(&SaleSpec::new());
        world.process(&seller, &sale.events);
        assert_eq!(world.sale(&seller, &sale.id).status(), SaleStatus::Issued);
    }
}

#[test]
fn a_provider_that_wants_a_person_is_authorised_by_hand() {
    let world = World::new();
    let (ana, seller) = new_company(&world, Provider::TocOnline);
    seller.books.set_quirks(Quirks { auth_needs_person: true, ..Quirks::default() });
    let page = asked(&ana, "/setup/provider", &borrowed(&provider_form(&seller, json!({})))).text();
    assert!(world.company(&seller).settings.provider.is_none());
    let consent = seller.books.handle(Request::new("GET", &link(&page, &seller.provider_url), Vec::new(), Vec::new()));
    let landed = link(&String::from_utf8(consent.unwrap().body).unwrap(), "https://");
    let kept = hidden_fields(page.split_once("<main").unwrap().1);
    let with_code = |code| [borrowed(&kept), vec![("code", code)]].concat();
    assert!(refused(&ana, "/setup/provider", &with_code("errado"), "did not accept").contains("Authorise access"));
    // The form is sent twice.
    asked(&ana, "/setup/provider", &with_code(&landed));
    submit_and_agree(&ana, "/setup/provider", &with_code(&landed));
    assert!(open(&ana, "/setup/provider").contains("connected and answering"));
    assert!(open(&ana, "/setup").contains("2 of 11 steps done"));
}

#[test]
fn another_provider_account_drops_the_rules_that_named_the_earlier_ones_taxes() {
    let world = World::new();
    let (seller, ana) = (world.invoicexpress("oficina"), Browser::administrator(&world));
    let moved = Seller::new(&world, "nova", Provider::TocOnline, seller.shop.clone());
    let question = asked(&ana, "/setup/provider", &borrowed(&provider_form(&moved, json!({}))));
    assert!(question.text().contains("3 VAT settings") && world.company(&seller).policy().taxes.len() == 4);
    assert!(agree(&ana, "/setup/provider", &question).contains("were removed"));
    assert_eq!(json!(world.company(&seller).policy().taxes), json!([{"reason": "reverse_charge", "exemption": "M40"}]));
}

#[test]
fn another_provider_account_gets_only_drafts_until_it_is_tested() {
    for active in [true, false] {
        let world = World::new();
        let (seller, ana) = (world.invoicexpress("oficina"), Browser::administrator(&world));
        world.apply(&seller, json!({"active": active})).unwrap();
        let moved = Seller::new(&world, "nova", Provider::TocOnline, seller.shop.clone());
        let question = asked(&ana, "/setup/provider", &borrowed(&provider_form(&moved, json!({}))));
        assert!(question.text().contains("only drafts"));
        agree(&ana, "/setup/provider", &question);
        let company = world.company(&seller);
        assert!(!company.policy().document.finalize);

        let finalising = companies::update(&world.app, ACTOR, company.id, "test", |settings| {
            settings.active = true;
            settings.policy.document.finalize = true;
            Ok(())
        });
        assert_eq!(refusal(finalising), "selftest_required");
    }
}

#[test]
fn a_provider_with_several_companies_is_authorised_and_then_one_is_chosen() {
    let world = World::new();
    let (ana, seller) = new_company(&world, Provider::Moloni);
    let typed = provider_form(&seller, json!({"company_id": "", "refresh_token": ""}));
    let page = asked(&ana, "/setup/provider", &borrowed(&typed)).text();
    let consent = seller.books.handle(Request::new("GET", &link(&page, &seller.provider_url), Vec::new(), Vec::new()));
    let landed = link(&String::from_utf8(consent.unwrap().body).unwrap(), "https://");
    let kept = hidden_fields(page.split_once("<main").unwrap().1.split_once("</form>").unwrap().0);
    let with = |name, value| [borrowed(&kept), vec![(name, value)]].concat();

    refused(&ana, "/setup/provider", &with("code", " "), "Fill in");
    refused(&ana, "/setup/provider", &with("code", "https://example.com/"), "has no code in it");
    let mistyped =
        |name: &str, value: &str| provider_form(&seller, json!({"company_id": "", "refresh_token": "", name: value}));
    refused(&ana, "/setup/provider", &borrowed(&mistyped("redirect_uri", "o meu site")), "whole web address");
    let wrong_secret = mistyped("client_secret", "errado");
    let with_wrong_secret = [borrowed(&wrong_secret), vec![("code", landed.as_str())]].concat();
    refused(&ana, "/setup/provider", &with_wrong_secret, "href=\"#client_secret\"");

    // The form is sent twice.
    for _ in 0..2 {
        let page = asked(&ana, "/setup/provider", &with("code", landed.as_str())).text();
        assert!(page.contains("Outra Empresa Inventada") && !page.contains("Empresa de Demonstração"));
    }
    refused(&ana, "/setup/provider", &with_wrong_secret, "did not accept");
    refused(&ana, "/setup/provider", &borrowed(&kept), "Choose one of the options");
    let page = refused(&ana, "/setup/provider", &with("company_id", "77"), "cannot open this company");
    let (before_the_other, _) = page.split_once("Outra Empresa Inventada").unwrap();
    let other = before_the_other.rsplit_once("value=\"").unwrap().1.split_once('"').unwrap().0;
    refused(&ana, "/setup/provider", &with("company_id", other), "cannot open this company");
    assert!(world.company(&seller).settings.provider.is_none());
    refused(&ana, "/setup/provider", &with("company_id", "5"), "demonstration company");

    let own = seller.settings(json!({}))["provider"]["company_id"].to_string();
    submit_and_agree(&ana, "/setup/provider", &with("company_id", own.as_str()));
    let page = open(&ana, "/setup/provider");
    assert!(page.contains("connected and answering"));
    assert!(page.contains("Client Secret (leave blank") && !page.contains("Refresh token (leave blank"));
}
