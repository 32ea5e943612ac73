//! Who the document names, and who gets it by e-mail.

use faturista::fiscal::ReasonCode;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{BuyerSpec, Effect, Operation, SaleSpec};
use faturista::store::review::findings::FindingKind;
use serde_json::json;

use super::{in_review, invoiced, issued};
use crate::world::{World, on_both_providers};

fn by(buyer: BuyerSpec) -> SaleSpec {
    SaleSpec::new().buyer(buyer)
}

fn rui() -> BuyerSpec {
    BuyerSpec::new("Rui Exemplo")
}

#[test]
fn a_nif_is_found_wherever_and_however_it_was_typed() {
    on_both_providers(json!({"tax_id_fields": ["Número fiscal"]}), |world, seller| {
        let shop = &seller.shop;
        for sale in [
            shop.checkout(&by(rui().custom_field("NIF", " 599 999 993 "))),
            shop.checkout(&by(rui().custom_field("Contribuinte (opcional)", "pt599.999.993"))),
            shop.checkout(&by(rui().custom_field("N.º de Identificação Fiscal", "599999993"))),
            shop.checkout(&by(rui().custom_field("N.I.F. (opcional)", "599999993"))),
            shop.checkout(&by(rui().custom_field("VAT number (optional)", "599999993"))),
            shop.checkout(&by(rui().custom_field("Nome do contribuinte", "Rui").custom_field("NIF", "599999993"))),
            shop.invoice(&by(rui().custom_field("número FISCAL", "NIF: 599999993"))),
            shop.payment_intent(&by(rui()).metadata("Tax_ID", "599-999-993")),
            shop.checkout(&by(rui().tax_id("pt_nif", "599999993"))),
        ] {
            assert_eq!(issued(world, seller, &sale).buyer.tax_id.as_deref(), Some("599999993"), "{}", sale.id);
        }
        assert!(seller.books.customers().iter().filter(|customer| customer.tax_id.is_some()).count() <= 1);
    });
}

#[test]
fn a_renewal_finds_the_nif_in_its_subscriptions_first_checkout() {
    on_both_providers(json!({}), |world, seller| {
        let first = seller.shop.subscribe_through_checkout(&by(rui().custom_field("nif", "599999993")));
        for sale in [first.clone(), seller.shop.renew(first.subscription.as_ref().unwrap())] {
            assert_eq!(issued(world, seller, &sale).buyer.tax_id.as_deref(), Some("599999993"));
        }
    });
}

#[test]
fn the_invoices_frozen_buyer_wins_over_the_live_customer() {
    let world = World::new();
    let seller = world.toconline("oficina");
    let sale = seller.shop.invoice(&SaleSpec::new());
    seller.shop.overwrite(sale.customer.as_ref().unwrap(), json!({"name": "Outra Pessoa"}));
    assert_eq!(issued(&world, &seller, &sale).buyer.name, "Rita Exemplo");
}

#[test]
fn without_a_tax_id_the_buyer_is_a_final_consumer() {
    on_both_providers(json!({}), |world, seller| {
        for buyer in
            [BuyerSpec::anonymous(), rui(), rui().custom_field("nif", "999 999 990"), rui().custom_field("nif", " - ")]
        {
            assert_eq!(issued(world, seller, &seller.shop.checkout(&by(buyer))).buyer.tax_id, None);
        }
    });
}

#[test]
fn promise_5_a_doubtful_tax_id_is_never_dropped_and_no_name_is_invented() {
    on_both_providers(json!({}), |world, seller| {
        for buyer in [
            rui().custom_field("nif", "123456780"),
            rui().tax_id("eu_vat", "ESB12345678"),
            rui().custom_field("nif", "sim"),
        ] {
            in_review(world, seller, &by(buyer), &[ReasonCode::TaxIdInvalid]);
        }
        in_review(
            world,
            seller,
            &by(BuyerSpec::anonymous().tax_id("eu_vat", "PT599999993")),
            &[ReasonCode::NameMissing],
        );
    });
}

#[test]
fn two_people_of_one_name_each_keep_their_own_nif() {
    on_both_providers(json!({}), |world, seller| {
        for nif in [Some("599999993"), Some("123456789"), None, Some("599999993")] {
            let buyer = rui().email(&format!("rui{}@example.com", nif.unwrap_or_default()));
            let spec = by(buyer.custom_field("nif", nif.unwrap_or_default()));
            assert_eq!(invoiced(world, seller, &spec).buyer.tax_id.as_deref(), nif);
        }
    });
}

#[test]
fn foreign_buyers_keep_their_country_and_their_own_kind_of_id() {
    on_both_providers(json!({}), |world, seller| {
        for (country, kind, typed, printed) in [
            ("GR", "eu_vat", "el 123456789", "EL123456789"),
            ("GB", "gb_vat", "GB123456789", "GB123456789"),
            ("FR", "eu_vat", "PT599999993", "599999993"),
        ] {
            let buyer =
                BuyerSpec::new(&format!("Exemplo {country}")).address(country, "1000", "Cidade").tax_id(kind, typed);
            let buyer = invoiced(world, seller, &by(buyer)).buyer;
            assert_eq!(buyer.tax_id.as_deref(), Some(printed));
            assert!(buyer.country.as_deref() == Some(country) || printed == "599999993", "{buyer:?}");
        }
    });
}

#[test]
fn a_long_name_with_accents_and_markup_is_cut_to_fit() {
    on_both_providers(json!({}), |world, seller| {
        let buyer = BuyerSpec::new(&format!("<i>Conceição</i> {}", "D'Ávila ".repeat(30))).email("longa@example.com");
        let name = invoiced(world, seller, &by(buyer)).buyer.name;
        assert!(name.starts_with("‹i›Conceição‹/i› D'Ávila") && name.chars().count() <= 100, "{name}");
    });
}

#[test]
fn the_final_document_is_emailed_once_and_only_when_the_company_asks() {
    on_both_providers(json!({}), |world, seller| {
        invoiced(world, seller, &SaleSpec::new());
        world.apply(seller, json!({"document": {"email": true}})).unwrap();
        issued(world, seller, &seller.shop.checkout(&by(BuyerSpec::anonymous())));
        assert_eq!(seller.books.emails(), []);

        seller.once(Operation::Email, Effect::Throttle(5));
        let sale = world.sell(seller, &SaleSpec::new());
        world.restart();
        let document = issued(world, seller, &sale);
        let sent: Vec<_> = seller.books.emails().into_iter().map(|email| (email.document, email.to)).collect();
        assert_eq!(sent, [(document.id, "rita@example.com".to_owned())]);
    });
}

#[test]
fn a_refused_email_leaves_the_sale_issued_and_tells_a_person() {
    on_both_providers(json!({"document": {"email": true}}), |world, seller| {
        seller.once(Operation::Email, Effect::Status(422));
        let sale = world.sell(seller, &SaleSpec::new());
        assert_eq!(
            (world.state(seller, &sale.id), world.finding_kinds(seller)),
            (SaleStatus::Issued, vec![FindingKind::EmailRefused])
        );
    });
}
