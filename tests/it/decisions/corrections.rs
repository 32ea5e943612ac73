//! Corrections of the buyer add up, and show only where they apply.

use faturista::fiscal::ReasonCode;
use faturista::sandbox::{BuyerSpec, HeldCustomer, HeldType, Sale, SaleSpec};
use serde_json::json;

use crate::desk::Desk;
use crate::world::{World, on_both_providers};

const NIF: &str = "599999993";

fn buyer_on_the_invoice(desk: &Desk) -> HeldCustomer {
    desk.issued(HeldType::FR).pop().expect("an invoice").buyer
}

/// Cancels the latest invoice at the provider, and replaces it. Returns the preview.
fn replace(desk: &Desk, sale: &Sale, fields: &[(&str, &str)]) -> String {
    assert!(desk.seller.books.cancel_by_hand(&desk.issued(HeldType::FR).pop().unwrap().id));
    desk.fix(&format!("{}/replace", desk.url(sale)), &[&[("do", "replace")], fields].concat())
}

#[test]
fn promise_8_a_name_typed_after_a_nif_keeps_the_nif() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = desk.sell(&SaleSpec::new().buyer(BuyerSpec::anonymous().custom_field("nif", "12345")));
        desk.fix(&desk.url(&sale), &[("do", "buyer"), ("tax_id", NIF)]);
        desk.assert_waits_for(&sale, ReasonCode::NameMissing);
        desk.fix(&desk.url(&sale), &[("do", "buyer"), ("name", "Teresa Exemplo")]);
        let buyer = buyer_on_the_invoice(&desk);
        assert_eq!((buyer.name.as_str(), buyer.tax_id.as_deref()), ("Teresa Exemplo", Some(NIF)));
    });
}

#[test]
fn a_replacement_for_the_name_keeps_the_nif_of_the_one_before() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let sale = desk.sell(&SaleSpec::new().buyer(BuyerSpec::new("Teresa Exemplo")));
        let preview = replace(&desk, &sale, &[("tax_id", NIF)]);
        assert_eq!(buyer_on_the_invoice(&desk).name, "Teresa Exemplo");
        assert!(preview.contains("Teresa Exemplo"));

        assert!(replace(&desk, &sale, &[("name", "Teresa Maria Exemplo")]).contains(NIF));
        let buyer = buyer_on_the_invoice(&desk);
        assert_eq!((buyer.name.as_str(), buyer.tax_id.as_deref()), ("Teresa Maria Exemplo", Some(NIF)));

        replace(&desk, &sale, &[("no_tax_id", "1")]);
        assert_eq!(buyer_on_the_invoice(&desk).tax_id, None);
    });
}

#[test]
fn a_correction_for_later_sales_does_not_show_on_an_earlier_invoice() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller);
        let spec = SaleSpec::new().buyer(BuyerSpec::new("Teresa Exemplo"));
        let earlier = desk.sell(&spec);
        let corrected = desk.sell(&spec);
        replace(&desk, &corrected, &[("tax_id", NIF), ("for_customer", "1")]);
        let later = desk.sell(&spec);

        assert_eq!(seller.document(&later.id).buyer.tax_id.as_deref(), Some(NIF));
        assert!(desk.browser.page(&desk.url(&later)).contains(NIF));
        assert!(!desk.browser.page(&desk.url(&earlier)).contains(NIF));
    });
}

#[test]
fn the_preview_shows_the_name_that_invoicexpress_will_print() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller);
    desk.sell(&SaleSpec::new());
    let namesake = desk.sell(&SaleSpec::new().buyer(BuyerSpec::new("Rita Exemplo").custom_field("nif", "12345")));
    let preview = desk.fix(&desk.url(&namesake), &[("do", "buyer"), ("tax_id", NIF)]);
    let printed = buyer_on_the_invoice(&desk).name;
    assert_ne!(printed, "Rita Exemplo");
    assert!(preview.contains(&printed));
}
