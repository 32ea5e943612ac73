//! What a line says of what was sold, and of how much.

use faturista::fiscal::ReasonCode;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{LineSpec, SaleSpec};
use serde_json::json;

use super::{invoiced, issued, stopped, untaxed};
use crate::world::{Provider, World, on_both_providers};

#[test]
fn a_fractional_quantity_goes_into_the_description() {
    on_both_providers(json!({}), |world, seller| {
        let lines = [
            LineSpec::new("Horas de consultoria", 10_000).quantity_decimal("2.5"),
            LineSpec::new("0.75 × Queijo", 900).quantity_decimal("0.750"),
            LineSpec::new("Lugar", 3000).quantity_decimal("3.0"),
        ];
        let lines = invoiced(world, seller, &SaleSpec::of(lines)).lines;
        let said: Vec<_> = lines.iter().map(|line| (line.quantity, &*line.text)).collect();
        assert_eq!(said, [(1.into(), "2,5 × Horas de consultoria"), (1.into(), "0.75 × Queijo"), (3.into(), "Lugar")]);
    });
}

#[test]
fn an_order_number_is_no_description() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::TocOnline, json!({"default_exemption": "M07"}));
    let text_of = |given| issued(&world, &seller, &seller.shop.payment_intent(&untaxed(given))).lines.remove(0).text;
    let bare_number = seller.shop.payment_intent(&untaxed("S00042"));
    stopped(&world, &seller, &bare_number, SaleStatus::Review, &[ReasonCode::DescriptionMissing]);
    assert_eq!(text_of("Loja Exemplo - Order 12"), "Loja Exemplo - Order 12");

    world.apply(&seller, json!({"default_exemption": "M07", "default_description": "Consulta"})).unwrap();
    for given in [
        "S00042",
        "Order #12",
        "Ordem 55",
        "Encomenda n.º 7",
        "INV-2027-001",
        "Payment for invoice AB12CD34-0001",
        "Pagamento",
    ] {
        assert_eq!(text_of(given), "Consulta", "{given}");
    }
    assert_eq!(text_of("Loja Exemplo - Order 12"), "Consulta (Loja Exemplo - Order 12)");
    for given in ["PS5", "Curso-2027", "Quota 2027", "Encomenda de 200 pães"] {
        assert_eq!(text_of(given), given);
    }
    for name in ["RTX4090", "WH-1000XM5", "i7-13700K", "Encomenda"] {
        assert_eq!(invoiced(&world, &seller, &untaxed(name)).lines[0].text, name);
    }
    assert_eq!(invoiced(&world, &seller, &untaxed("S00042")).lines[0].text, "Consulta");
    assert_eq!(invoiced(&world, &seller, &untaxed("Order 1234")).lines[0].text, "Consulta");
}

#[test]
fn a_number_in_a_products_name_is_not_taken_for_its_quantity() {
    let world = World::new();
    let seller = world.toconline("oficina");
    let lines = [
        LineSpec::new("3 meses de ginásio", 9000).quantity(3).discount(100),
        LineSpec::new("3 lugares × Plano", 9000).quantity(3).discount(100),
    ];
    let lines = invoiced(&world, &seller, &SaleSpec::of(lines)).lines;
    assert_eq!([&lines[0].text, &lines[1].text], ["3 × 3 meses de ginásio", "3 lugares × Plano"]);
}

#[test]
fn an_invoice_line_without_a_description_takes_its_products_name() {
    let world = World::new();
    let seller = world.toconline("oficina");
    let sale = seller.shop.invoice(&SaleSpec::of([LineSpec::new("", 1000).product("prod_caneca")]));
    seller.shop.overwrite("prod_caneca", json!({"name": "Caneca"}));
    assert_eq!(issued(&world, &seller, &sale).lines[0].text, "Caneca");
}
