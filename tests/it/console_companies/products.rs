//! Exclusions and instructions name products that Stripe has, and say how many recent sales they match.

use faturista::actions::checkup;
use faturista::fiscal::Exclusion;
use faturista::sandbox::{LineSpec, SaleSpec};
use faturista::words::Language;
use serde_json::json;

use super::{agree, asked, open, refused, submit};
use crate::browser::Browser;
use crate::world::{Seller, World, refusal};

/// Two of an e-book, one of a course through a shop's plug-in, and a bare payment.
fn with_four_sales(world: &World) -> Seller {
    let seller = world.invoicexpress("oficina");
    let ebook = SaleSpec::of([LineSpec::new("Ebook", 1000).product("prod_ebook")]);
    let course = SaleSpec::of([LineSpec::new("Curso", 5000).product("prod_curso")]);
    seller.shop.invoice(&ebook);
    seller.shop.checkout(&ebook);
    seller.shop.checkout(&course.application("ca_loja").metadata("order_id", "7"));
    seller.shop.payment_intent(&SaleSpec::new());
    seller
}

#[test]
fn products_are_chosen_from_stripes_list_with_their_recent_sales() {
    let world = World::new();
    let seller = with_four_sales(&world);
    let ana = Browser::administrator(&world);
    for page in ["/setup/exclusions", "/taxes/standing", "/taxes/new"] {
        assert!(
            open(&ana, page).contains(r#"<option value="prod_ebook">Ebook (prod_ebook) · 2 recent sales"#),
            "{page}"
        );
    }
    let page = submit(&ana, "/setup/exclusions", &[("by", "product"), ("product", " ebook ")]);
    assert!(page.contains("Matches 2 of the last 4 sales"));
    assert_eq!(world.company(&seller).policy().exclusions, [Exclusion::Product("prod_ebook".into())]);

    let tax = format!("tax:{}", seller.books.tax_id("23", "PT"));
    refused(&ana, "/taxes/standing", &[("product", "Livro"), ("standing_tax", &tax)], "has no product");
    let page = submit(&ana, "/taxes/standing", &[("product", "Curso"), ("standing_tax", &tax)]);
    assert!(page.contains("Matches 1 of the last 4 sales"));
    assert_eq!(world.company(&seller).policy().standing_taxes[0].product.as_deref(), Some("prod_curso"));
}

#[test]
fn an_exclusion_that_matches_no_recent_sale_is_asked_about() {
    let world = World::new();
    let seller = with_four_sales(&world);
    let ana = Browser::administrator(&world);
    let page = submit(&ana, "/setup/exclusions", &[("by", "application"), ("application", "ca_loja")]);
    assert!(page.contains("Matches 1 of the last 4 sales") && page.contains("order_id"));
    let question = asked(&ana, "/setup/exclusions", &[("by", "metadata"), ("key", "orderid")]);
    assert!(question.text().contains("none of the last 4 sales"));
    assert_eq!(world.company(&seller).policy().exclusions.len(), 1);
    assert!(agree(&ana, "/setup/exclusions", &question).contains("none of the last 4 sales"));
}

#[test]
fn a_products_name_in_applied_settings_is_refused_or_reported_by_the_check() {
    let world = World::new();
    let seller = with_four_sales(&world);
    let instruction = json!({"product": "Plano mensal", "tax": {"exemption": "M07"}, "decided_by": "ana"});
    assert_eq!(refusal(world.apply(&seller, json!({"standing_taxes": [instruction]}))), "stripe_id_invalid");
    let company = world.apply(&seller, json!({"exclusions": [{"product": "Ebook"}]})).unwrap();
    let faults = checkup::check(&world.app, &company, Language::En).unwrap().faults;
    assert!(faults.concat().contains("has no product “Ebook”"));
}
