//! VAT rules and series: checked against the provider's lists, kept in a history, and releasing what they cure.

use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{BuyerSpec, LineSpec, SaleSpec, TaxSpec};
use faturista::store::access::users::Role;
use serde_json::json;

use super::{gaps, open, refused, submit, submit_and_agree};
use crate::browser::Browser;
use crate::world::{ACTOR, Provider, World, on_both_providers};

fn taxed(tax: TaxSpec) -> SaleSpec {
    SaleSpec::of([LineSpec::new("Livro", 1000).tax(tax)])
}

#[test]
fn a_missing_rule_is_filled_in_and_releases_only_the_sales_that_it_cures() {
    on_both_providers(json!({}), |world, seller| {
        let (ana, madeira) = (Browser::administrator(world), || taxed(TaxSpec::new("22", "PT")));
        let bad_nif = madeira().buyer(BuyerSpec::new("Rui Exemplo").custom_field("nif", "123456780"));
        let specs = [madeira(), madeira(), bad_nif, taxed(TaxSpec::new("16", "PT"))];
        let sales = specs.map(|spec| seller.shop.checkout(&spec));
        world.process(seller, sales.iter().flat_map(|sale| &sale.events));
        let page = open(&ana, "/taxes");
        let [(condition, field), _] = &gaps(&page)[..] else { panic!("two rules are missing") };
        assert!(condition.contains("22") && page.contains("3 sales"));
        assert!(!page.contains("Release"));

        let choice = |rate, region| format!("tax:{}", seller.books.tax_id(rate, region));
        refused(&ana, "/taxes", &[("condition", condition), (field, "")], "at least one");
        refused(&ana, "/taxes", &[("condition", condition), (field, &choice("23", "PT"))], "charged 22%");
        refused(&ana, "/taxes", &[("condition", condition), (field, "exemption:M07")], "charged 22%");
        let page = submit(&ana, "/taxes", &[("condition", condition), (field, &choice("22", "PT-MA"))]);
        assert!(page.contains("Preview 2 sales") && gaps(&page).len() == 1);
        assert!(submit_and_agree(&ana, "/release", &[]).contains("2 documents are not issued yet"));
        assert!(submit(&ana, "/release", &[]).contains("was not applied"));
        world.settle();
        use SaleStatus::*;
        assert_eq!(sales.map(|sale| world.sale(seller, &sale.id).status()), [Issued, Issued, Review, Review]);
    });
}

#[test]
fn an_excluded_sale_asks_for_no_rule() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"exclusions": [{"application": "ca_loja"}]}));
    world.process(&seller, &seller.shop.checkout(&taxed(TaxSpec::new("22", "PT")).application("ca_loja")).events);
    assert_eq!(world.sales(&seller)[0].status(), SaleStatus::Skipped);
    assert!(gaps(&open(&Browser::administrator(&world), "/taxes")).is_empty());
}

#[test]
fn rules_by_rate_reason_product_and_stripe_id_are_added_changed_and_removed_with_a_history() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"taxes": []}));
    let ana = Browser::administrator(&world);
    seller.shop.invoice(&taxed(TaxSpec::new("22", "PT").id("txr_madeira")));
    seller.shop.invoice(&SaleSpec::of([LineSpec::new("Aula", 1000).product("prod_1")]));
    let id = |rate, region| seller.books.tax_id(rate, region);
    let (normal, madeira) = (format!("tax:{}", id("23", "PT")), format!("tax:{}", id("22", "PT-MA")));
    let by_id = |rate_id, tax| [("by", "id"), ("tax_rate_id", rate_id), ("id_tax", tax)];
    let by_reason = |tax| [("by", "reason"), ("reason", "product_exempt"), ("product", "prod_1"), ("reason_tax", tax)];

    submit(&ana, "/taxes/new", &[("by", "rate"), ("rate", " 23,0 % "), ("country", "pt"), ("rate_tax", &normal)]);
    refused(&ana, "/taxes/new", &by_id("txr_madeira", &normal), "charged 22%");
    refused(&ana, "/taxes/new", &by_id("txr_nenhuma", &madeira), "no tax rate");
    submit(&ana, "/taxes/new", &by_id("txr_madeira", &madeira));
    refused(&ana, "/taxes/new", &by_reason("exemption:M03"), "not a current exemption");
    submit(&ana, "/taxes/new", &by_reason("exemption:M07"));
    let exempt = r#"{"reason":"product_exempt","product":"prod_1"}"#;
    submit(&ana, "/taxes/rule", &[("condition", exempt), ("tax", "exemption:M05")]);
    let page = submit(&ana, "/taxes/rule/remove", &[("condition", r#"{"rate":"23","country":"PT"}"#)]);

    assert_eq!(
        json!(world.company(&seller).policy().taxes),
        json!([
            {"tax_rate_id": "txr_madeira", "provider_tax": id("22", "PT-MA")},
            {"reason": "product_exempt", "product": "prod_1", "exemption": "M05"},
        ])
    );
    let history = page.split_once("History of changes (5)").unwrap().1;
    assert!(
        history.contains("Before: 23% · Portugal")
            && history.contains("M07 · Isento artigo 9.º")
            && history.contains(ACTOR)
    );
    let reader = Browser::signed_in(&world, "leitor@example.com", Role::Reader, None);
    let shown = open(&reader, "/taxes");
    assert!(shown.contains("M05") && !shown.split_once("<main").unwrap().1.contains("<form"));
}

#[test]
fn sales_without_tax_data_take_a_standing_instruction_or_the_default_exemption() {
    let world = World::new();
    let (seller, ana) = (world.invoicexpress("oficina"), Browser::administrator(&world));
    let untaxed = |product| SaleSpec::of([LineSpec::new("Aula", 1230).untaxed().product(product)]);
    let sales = ["prod_1", "prod_2"].map(|product| seller.shop.invoice(&untaxed(product)));
    world.process(&seller, sales.iter().flat_map(|sale| &sale.events));

    let normal = format!("tax:{}", seller.books.tax_id("23", "PT"));
    let page = submit(&ana, "/taxes/standing", &[("product", "prod_1"), ("standing_tax", &normal)]);
    assert!(page.contains(&format!("Decided by {ACTOR}")) && page.contains("Preview 1 sale<"));
    assert!(submit(&ana, "/taxes/default", &[("default_exemption", "exemption:M07")]).contains("Preview 2 sales"));
    submit_and_agree(&ana, "/release", &[]);
    world.settle();
    assert_eq!(sales.map(|sale| seller.document(&sale.id).tax), [230, 0]);

    refused(&ana, "/taxes/exempt", &[("exempt_tax", &seller.books.tax_id("23", "PT"))], "Choose");
    submit(&ana, "/taxes/standing/remove", &[("product", "prod_1")]);
    submit(&ana, "/taxes/default", &[("default_exemption", "")]);
    let company = world.company(&seller);
    assert!(company.policy().standing_taxes.is_empty() && company.policy().default_exemption.is_none());
}

#[test]
fn only_a_registered_series_is_chosen_and_it_releases_its_years_sales() {
    on_both_providers(json!({"series": [{"name": "WEB", "year": 2026}]}), |world, seller| {
        let (ana, sale) = (Browser::administrator(world), seller.shop.invoice(&SaleSpec::new()));
        seller.books.add_series("NOVA", false);
        world.process(seller, &sale.events);
        seller.books.add_series("WEB2027", true);
        let page = open(&ana, "/series?fresh=1");
        assert!(
            page.contains("No series is chosen for 2027")
                && page.contains(r#"NOVA</th><td><span class="badge plain">No<"#)
        );
        assert!(page.contains(r#"<option value="WEB2027">"#) && !page.contains(r#"<option value="NOVA">"#));

        refused(&ana, "/series", &[("year", "2027"), ("series", "NOVA")], "no series NOVA registered");
        assert!(submit(&ana, "/series", &[("year", "2027"), ("series", "WEB2027")]).contains("Preview 1 sale<"));
        submit_and_agree(&ana, "/release", &[]);
        world.settle();
        assert!(seller.document(&sale.id).number.unwrap().contains("WEB2027"));
    });
}
