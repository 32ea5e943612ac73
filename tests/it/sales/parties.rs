//! A buyer is one party, whichever of Stripe's objects name them.

use faturista::fiscal::lifecycle::SaleStatus;
use faturista::fiscal::{Buyer, ReasonCode};
use faturista::sandbox::{BuyerSpec, Sale, SaleSpec};
use faturista::work::current;
use serde_json::json;

use super::{issued, stopped, untaxed};
use crate::world::{Provider, Seller, World, on_both_providers};

const BAKERY: &str = "Padaria Exemplo, Lda";
const NIF: &str = "599999993";
const PERSONAL_NIF: &str = "299999998";

fn bakery() -> BuyerSpec {
    BuyerSpec::new(BAKERY).address("PT", "4000-001", "Porto").tax_id("eu_vat", "PT599999993")
}

fn rui() -> BuyerSpec {
    BuyerSpec::new("Rui Fictício")
}

fn open() -> (World, Seller) {
    let world = World::new();
    let seller = world.seller("oficina", Provider::TocOnline, json!({"default_exemption": "M07"}));
    (world, seller)
}

/// A bare payment of a saved Customer.
fn paid_with_card_of(seller: &Seller, customer: BuyerSpec, cardholder: BuyerSpec) -> Sale {
    seller.shop.payment_intent(&untaxed("Farinha").buyer(customer).cardholder(cardholder))
}

fn buyer_of(world: &World, seller: &Seller, sale: &Sale) -> Buyer {
    world.process(seller, &sale.events);
    current::read_sale(&world.company(seller), &world.sale(seller, &sale.id)).unwrap().buyer
}

#[track_caller]
fn assert_named(buyer: &Buyer, name: &str, city: Option<&str>) {
    assert_eq!((buyer.name.as_deref(), buyer.address.city.as_deref()), (Some(name), city));
}

#[test]
fn a_company_is_invoiced_in_its_own_name_whoever_holds_the_card() {
    on_both_providers(json!({"default_exemption": "M07"}), |world, seller| {
        let named = issued(world, seller, &paid_with_card_of(seller, bakery(), rui())).buyer;
        assert_eq!((&*named.name, named.tax_id.as_deref()), (BAKERY, Some(NIF)));
        assert!(seller.books.customers().iter().all(|customer| !customer.name.contains("Rui")));
    });
}

#[test]
fn the_address_and_the_email_go_with_the_tax_id() {
    let (world, seller) = open();
    let buyer = buyer_of(&world, &seller, &paid_with_card_of(&seller, bakery(), rui()));
    assert_named(&buyer, BAKERY, Some("Porto"));
    assert_eq!(buyer.email.as_deref(), Some("padariaexemplolda@example.com"));

    let without_address = paid_with_card_of(&seller, bakery().only_country("PT"), rui());
    assert_named(&buyer_of(&world, &seller, &without_address), BAKERY, None);
}

#[test]
fn a_cardholder_never_lends_a_name_to_a_companys_tax_id() {
    let (world, seller) = open();
    let sale = paid_with_card_of(&seller, BuyerSpec::anonymous().tax_id("eu_vat", "PT599999993"), rui());
    stopped(&world, &seller, &sale, SaleStatus::Review, &[ReasonCode::NameMissing]);
}

#[test]
fn a_customer_with_only_a_persons_nif_is_named_by_the_card() {
    let (world, seller) = open();
    for customer in [BuyerSpec::anonymous(), BuyerSpec::new("Rui")] {
        let sale = paid_with_card_of(&seller, customer.tax_id("eu_vat", &format!("PT{PERSONAL_NIF}")), rui());
        let named = issued(&world, &seller, &sale).buyer;
        assert_eq!((&*named.name, named.tax_id.as_deref()), ("Rui Fictício", Some(PERSONAL_NIF)));
    }
}

/// The buyer typed a name and a NIF in Checkout, and the seller then renamed the Customer.
fn buyer_of_renewal(typed_name: &str, nif: &str, customer_name: &str) -> Buyer {
    let (world, seller) = open();
    let first = seller
        .shop
        .subscribe_through_checkout(&SaleSpec::new().buyer(BuyerSpec::new(typed_name).custom_field("NIF", nif)));
    let renewal = seller.shop.renew(first.subscription.as_ref().unwrap());
    let address = json!({"line1": "Rua Inventada 2", "postal_code": "4000-001", "city": "Porto", "country": "PT"});
    let changes = json!({"customer_name": customer_name, "customer_address": address, "custom_fields": null});
    seller.shop.overwrite(&renewal.id, changes);
    buyer_of(&world, &seller, &renewal)
}

#[test]
fn a_nif_typed_in_checkout_keeps_the_invoices_name_for_the_same_party() {
    assert_named(&buyer_of_renewal("Rui Fictício", NIF, BAKERY), BAKERY, Some("Porto"));
    assert_named(&buyer_of_renewal("RUI FICTICIO", PERSONAL_NIF, "Rui Sá Fictício"), "Rui Sá Fictício", Some("Porto"));

    assert_named(&buyer_of_renewal("Rui Fictício", PERSONAL_NIF, BAKERY), "Rui Fictício", Some("Lisboa"));
    assert_named(&buyer_of_renewal(BAKERY, NIF, "Outra Exemplo, S.A."), BAKERY, Some("Lisboa"));
}

#[test]
fn the_name_that_checkout_collects_with_a_tax_id_is_its_holders() {
    let (world, seller) = open();
    let buyer = BuyerSpec::new("Padaria Exemplo").tax_id("eu_vat", "PT599999993");
    let first = seller.shop.subscribe_through_checkout(&SaleSpec::new().buyer(buyer));
    let renewal = seller.shop.renew(first.subscription.as_ref().unwrap());
    seller.shop.overwrite(&renewal.id, json!({"customer_name": "Outra, Lda", "customer_tax_ids": []}));
    seller.shop.overwrite(renewal.customer.as_ref().unwrap(), json!({"name": "Outra, Lda", "+tax_ids": null}));
    assert_eq!(buyer_of(&world, &seller, &renewal).name.as_deref(), Some("Padaria Exemplo"));
}

#[test]
fn a_nif_in_a_payments_metadata_is_the_customers_before_the_cardholders() {
    let (world, seller) = open();
    let spec = untaxed("Farinha").metadata("nif", NIF);
    let customer = BuyerSpec::new(BAKERY).address("PT", "4000-001", "Porto");
    let saved = seller.shop.payment_intent(&spec.clone().buyer(customer).cardholder(rui()));
    assert_named(&buyer_of(&world, &seller, &saved), BAKERY, Some("Porto"));
    let guest = seller.shop.payment_intent(&spec.buyer(rui()));
    assert_named(&buyer_of(&world, &seller, &guest), "Rui Fictício", Some("Lisboa"));
}

#[test]
fn a_tax_id_from_the_live_customer_brings_its_name() {
    let (world, seller) = open();
    let sale = seller.shop.invoice(&SaleSpec::new().buyer(rui()));
    let tax_ids = json!({"object": "list", "data": [{"type": "eu_vat", "value": "PT599999993"}]});
    let changes = json!({"name": BAKERY, "address": null, "+tax_ids": tax_ids});
    seller.shop.overwrite(sale.customer.as_ref().unwrap(), changes);
    assert_named(&buyer_of(&world, &seller, &sale), BAKERY, None);
}

#[test]
fn a_fragment_never_hides_a_whole_value() {
    let (world, seller) = open();
    let on_card = BuyerSpec::new("RUI FICTICIO").only_country("ES");
    let buyer = buyer_of(&world, &seller, &paid_with_card_of(&seller, rui(), on_card));
    assert_named(&buyer, "Rui Fictício", Some("Lisboa"));

    let first_name_only = paid_with_card_of(&seller, BuyerSpec::new("Rui").only_country("PT"), rui());
    assert_named(&buyer_of(&world, &seller, &first_name_only), "Rui Fictício", Some("Lisboa"));

    let cut_short =
        seller.shop.payment_intent(&untaxed("Pão").buyer(bakery()).cardholder(rui()).metadata("nif", "5999"));
    assert_eq!(issued(&world, &seller, &cut_short).buyer.tax_id.as_deref(), Some(NIF));

    let blank_email = seller.shop.payment_intent(&untaxed("Pão").buyer(rui().email("")));
    seller.shop.overwrite(&blank_email.id, json!({"receipt_email": "recibo@example.com"}));
    assert_eq!(buyer_of(&world, &seller, &blank_email).email.as_deref(), Some("recibo@example.com"));
}

#[test]
fn an_invoices_country_stands_when_the_customer_has_since_moved_abroad() {
    let (world, seller) = open();
    let sale = seller.shop.invoice(&SaleSpec::new().buyer(rui().only_country("PT")));
    let abroad = json!({"line1": "Calle Inventada 1", "postal_code": "28001", "city": "Madrid", "country": "ES"});
    seller.shop.overwrite(sale.customer.as_ref().unwrap(), json!({"address": abroad}));
    assert_eq!(buyer_of(&world, &seller, &sale).address.country.as_deref(), Some("PT"));
}

#[test]
fn the_tax_id_of_a_tax_calculation_is_not_lost() {
    let (world, seller) = open();
    let sale = seller.shop.payment_intent(&SaleSpec::new().buyer(bakery()));
    assert_eq!(issued(&world, &seller, &sale).buyer.tax_id.as_deref(), Some(NIF));
}

#[test]
fn of_several_vat_numbers_the_one_of_the_buyers_country_is_taken() {
    let (world, seller) = open();
    let buyer = rui().tax_id("eu_vat", "ESB12345678").tax_id("eu_vat", "PT599999993");
    let sale = seller.shop.invoice(&SaleSpec::new().buyer(buyer));
    assert_eq!(issued(&world, &seller, &sale).buyer.tax_id.as_deref(), Some(NIF));
}

#[test]
fn a_customers_business_name_comes_before_its_contacts() {
    let (world, seller) = open();
    let sale = paid_with_card_of(&seller, rui().tax_id("eu_vat", "PT599999993"), rui());
    seller.shop.overwrite(sale.customer.as_ref().unwrap(), json!({"business_name": BAKERY}));
    assert_eq!(issued(&world, &seller, &sale).buyer.name, BAKERY);
}
