//! A hurried choice of a series or a rule never replaces another, or matches nothing, without a word.

use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{LineSpec, SaleSpec, TaxSpec};
use serde_json::json;

use super::{agree, asked, open, refused, submit};
use crate::browser::Browser;
use crate::world::{HOUR, Provider, World, request};

#[test]
fn a_series_that_replaces_another_or_is_named_for_another_year_is_asked_about() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let ana = Browser::administrator(&world);
    seller.books.add_series("WEB2028", true);
    assert!(open(&ana, "/series?fresh=1").contains(r#"name="year"><option value="">"#));
    let question = asked(&ana, "/series", &[("year", "2027"), ("series", "WEB2028")]);
    assert!(question.text().contains("is named for 2028") && question.text().contains("no longer go into WEB."));
    assert_eq!(world.company(&seller).policy().series_name(2027), Some("WEB"));

    submit(&ana, "/series", &[("year", "2028"), ("series", "WEB2028")]);
    agree(&ana, "/series", &asked(&ana, "/series", &[("year", "2028"), ("series", "WEB")]));
    assert_eq!(world.company(&seller).policy().series_name(2028), Some("WEB"));
}

#[test]
fn in_the_first_days_of_january_last_years_sales_need_their_series_too() {
    let world = World::with("2027-01-02T10:00:00Z", Default::default());
    let changes = json!({"active": false, "start_date": "2026-12-01", "series": [{"name": "WEB", "year": 2027}]});
    world.seller("oficina", Provider::InvoiceXpress, changes);
    let ana = Browser::administrator(&world);
    assert!(open(&ana, "/series").contains("No series is chosen for 2026"));
    assert!(!open(&ana, "/setup/activate").contains("were checked just now"));
    submit(&ana, "/series", &[("year", "2026"), ("series", "WEB")]);
    assert!(open(&ana, "/setup/activate").contains("were checked just now"));
}

#[test]
fn steps_are_not_done_with_an_unusable_series_a_stale_rule_or_refused_deliveries() {
    let world = World::new();
    let stale = json!([{"rate": "23", "country": "PT", "provider_tax": "999"}]);
    let seller =
        world.seller("oficina", Provider::InvoiceXpress, json!({"series": [{"name": "VELHA"}], "taxes": stale}));
    request("POST", &world.url(&seller.webhook_path()), &[("stripe-signature", "t=1,v1=00")], b"{}");
    world.run_for(2 * HOUR);
    assert_eq!(open(&Browser::administrator(&world), "/setup").matches("Not working").count(), 3);
}

#[test]
fn a_series_with_a_space_is_not_offered() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let ana = Browser::administrator(&world);
    seller.books.add_series("LOJA 2", true);
    let page = open(&ana, "/series?fresh=1");
    assert!(!page.contains(r#"<option value="LOJA 2">"#) && page.contains("a space or a slash"));
}

#[test]
fn a_rule_or_an_instruction_that_replaces_its_twin_is_asked_about() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let ana = Browser::administrator(&world);
    let before = world.company(&seller).policy().taxes.clone();
    let twin = [("by", "reason"), ("reason", "reverse_charge"), ("reason_tax", "exemption:M16")];
    let question = asked(&ana, "/taxes/new", &twin);
    assert!(question.text().contains("M40") && world.company(&seller).policy().taxes == before);
    assert!(agree(&ana, "/taxes/new", &question).contains("M16"));

    submit(&ana, "/taxes/standing", &[("standing_tax", "exemption:M07")]);
    assert!(asked(&ana, "/taxes/standing", &[("standing_tax", "exemption:M10")]).text().contains("M07"));
}

#[test]
fn a_rate_is_not_mapped_to_another_countrys_tax() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"taxes": []}));
    let ana = Browser::administrator(&world);
    world.sell(&seller, &SaleSpec::new());
    let irish = format!("tax:{}", seller.books.tax_id("23", "IE"));
    let gaps = open(&ana, "/taxes");
    assert!(!gaps.split_once("</form>\n<section").unwrap().0.contains(&format!("\"{irish}\"")));
    let rule = |country| [("by", "rate"), ("rate", "23"), ("country", country), ("rate_tax", &irish)];
    refused(&ana, "/taxes/new", &rule("PT"), "in PT, and that tax is of IE");
    assert!(asked(&ana, "/taxes/new", &rule("")).text().contains("is a tax of Ireland"));

    let mapped = json!([{"rate": "23", "country": "PT", "provider_tax": seller.books.tax_id("23", "IE")}]);
    world.apply(&seller, json!({"taxes": mapped})).unwrap();
    assert!(open(&ana, "/setup/activate").contains("that tax is of IE"));
}

#[test]
fn a_region_typed_by_its_name_matches_however_stripe_writes_it() {
    for tax in [TaxSpec::new("22", "PT").state("30"), TaxSpec::new("22", "PT")] {
        let world = World::new();
        let seller = world.invoicexpress("oficina");
        let ana = Browser::administrator(&world);
        let sale = seller.shop.invoice(&SaleSpec::of([LineSpec::new("Livro", 1000).tax(tax)]));
        let madeira = format!("tax:{}", seller.books.tax_id("22", "PT-MA"));
        let rule = |state| [("by", "rate"), ("rate", "22"), ("state", state), ("rate_tax", &madeira)];
        refused(&ana, "/taxes/new", &rule("Funchal"), "is not a region");
        submit(&ana, "/taxes/new", &rule(" Madeira "));
        world.process(&seller, &sale.events);
        assert_eq!(world.state(&seller, &sale.id), SaleStatus::Issued);
    }
}

#[test]
fn the_first_company_is_offered_beside_the_reminder_about_the_master_key() {
    let world = World::new();
    world.app.store.write(faturista::actions::keys::remind).unwrap();
    let page = Browser::administrator(&world).page("/");
    assert!(page.contains("Add the first company") && page.contains("master key"));
}
