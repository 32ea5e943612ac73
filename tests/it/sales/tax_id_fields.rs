//! A tax id in metadata or in a custom field is neither invented nor lost.

use faturista::fiscal::ReasonCode;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{BuyerSpec, SaleSpec};

use super::{issued, stopped};
use crate::world::{Seller, World};

fn rui() -> BuyerSpec {
    BuyerSpec::new("Rui Exemplo")
}

fn tax_id_of(world: &World, seller: &Seller, spec: &SaleSpec) -> Option<String> {
    issued(world, seller, &seller.shop.checkout(spec)).buyer.tax_id
}

#[test]
fn under_an_ambiguous_name_an_amount_a_rate_or_a_yes_is_no_tax_id() {
    let world = World::new();
    let seller = world.toconline("oficina");
    let values = [
        "230.00",
        "23000",
        "23%",
        "1.234,56 €",
        "23.000000",
        "EUR 230000",
        "true",
        "Sim",
        "txr_1234567890",
        "1230.00 CAD",
        "230000 JPY",
        "507f1f77bcf86cd799439011",
    ];
    for buyer in [rui(), BuyerSpec::new("Sam Example").address("US", "10001", "New York")] {
        for value in values {
            let spec = SaleSpec::new().buyer(buyer.clone()).metadata("vat", value).metadata("tax_id", value);
            assert_eq!(tax_id_of(&world, &seller, &spec), None, "{value}");
        }
    }
    let mistyped = seller.shop.checkout(&SaleSpec::new().buyer(rui()).metadata("vat", "599999990"));
    stopped(&world, &seller, &mistyped, SaleStatus::Review, &[ReasonCode::TaxIdInvalid]);
}

#[test]
fn the_usual_ways_to_say_none_mean_none() {
    let world = World::new();
    let seller = world.toconline("oficina");
    let short = ["NA", "n/a", "não", "Nao tenho", "-", "sem NIF", "Consumidor Final", "0", "null", "PT", "xxx"];
    let longer = ["Não preciso de fatura", "não possuo", "Sem número", "I don't have one", "No, thanks", "999999999"];
    for answer in short.into_iter().chain(longer) {
        let spec = SaleSpec::new().buyer(rui().custom_field("NIF", answer));
        assert_eq!(tax_id_of(&world, &seller, &spec), None, "{answer}");
    }
}

#[test]
fn a_label_typed_before_the_nif_is_dropped() {
    let world = World::new();
    let seller = world.toconline("oficina");
    for answer in ["NIF: 599 999 993", "Contribuinte n.º 599999993", "nº599999993"] {
        let spec = SaleSpec::new().buyer(rui().custom_field("NIF", answer));
        assert_eq!(tax_id_of(&world, &seller, &spec).as_deref(), Some("599999993"), "{answer}");
    }
}

#[test]
fn the_usual_spellings_of_the_name_all_work() {
    let world = World::new();
    let seller = world.toconline("oficina");
    let names = [
        "vat",
        "_billing_nif",
        "customerTaxId",
        "billing_vat_number",
        "VAT No.",
        "Nº Contribuinte",
        "nif_do_cliente",
        "numerodecontribuinte",
        "Número de Identificação Fiscal",
        "numero_fiscal",
        "NIF/NIPC",
        "taxpayer_id",
        "tax_number",
        "eu_vat_id",
        "N.º de IVA",
        "N.I.F.",
        "VATIN",
        "vat_reg_no",
        "VAT identification number",
        "payer_nif",
    ];
    for name in names {
        let in_metadata = SaleSpec::new().buyer(rui()).metadata(name, "599999993");
        assert_eq!(tax_id_of(&world, &seller, &in_metadata).as_deref(), Some("599999993"), "{name}");
        let on_invoice = seller.shop.invoice(&SaleSpec::new().buyer(rui().custom_field(name, "599999993")));
        assert_eq!(issued(&world, &seller, &on_invoice).buyer.tax_id.as_deref(), Some("599999993"), "{name}");
    }
}

#[test]
fn a_field_about_something_else_gives_no_tax_id_and_hides_none() {
    let world = World::new();
    let seller = world.toconline("oficina");
    for name in ["seller_nif", "nif_emitente", "vat_amount", "tax_id_type", "phone"] {
        let spec = SaleSpec::new().buyer(rui()).metadata(name, "599999993");
        assert_eq!(tax_id_of(&world, &seller, &spec), None, "{name}");
    }
    let only_a_name = SaleSpec::new().buyer(rui().custom_field("Nome do contribuinte", "Rui"));
    assert_eq!(tax_id_of(&world, &seller, &only_a_name), None);
    let with_address = rui().custom_field("Morada do contribuinte", "Rua das Flores 12, 4000-001 Porto");
    let spec = SaleSpec::new().buyer(with_address.custom_field("NIF", "599999993"));
    assert_eq!(tax_id_of(&world, &seller, &spec).as_deref(), Some("599999993"));
    let kind_of_buyer = SaleSpec::new().buyer(rui()).metadata("taxpayer", "individual");
    assert_eq!(tax_id_of(&world, &seller, &kind_of_buyer), None);
    let asked = SaleSpec::new().buyer(rui().custom_field("Quer fatura com NIF?", "Sim")).metadata("nif", "599999993");
    assert_eq!(tax_id_of(&world, &seller, &asked).as_deref(), Some("599999993"));
}

#[test]
fn a_nif_that_was_added_to_the_charge_is_found() {
    let world = World::new();
    let seller = world.toconline("oficina");
    let sale = seller.shop.checkout(&SaleSpec::new().buyer(rui()));
    let intent = seller.shop.object(&sale.id);
    let metadata = serde_json::json!({"metadata": {"nif": "599999993"}});
    seller.shop.overwrite(intent["latest_charge"].as_str().unwrap(), metadata);
    assert_eq!(issued(&world, &seller, &sale).buyer.tax_id.as_deref(), Some("599999993"));
}

#[test]
fn a_nif_among_other_words_stops_the_sale_and_is_not_lost() {
    let world = World::new();
    let seller = world.toconline("oficina");
    for (label, answer) in [("Nome e NIF", "Rui Fictício Exemplo 599 999 993"), ("NIF", "não sei se é 599999993")] {
        let sale = seller.shop.checkout(&SaleSpec::new().buyer(rui().custom_field(label, answer)));
        stopped(&world, &seller, &sale, SaleStatus::Review, &[ReasonCode::TaxIdInvalid]);
    }
}
