//! Stripe's less usual ways of taxing a sale, or of not taxing it.

use faturista::fiscal::ReasonCode::*;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{BuyerSpec, HeldDocument, LineSpec, Sale, SaleSpec, TaxSpec};
use serde_json::json;

use super::{in_review, invoiced, issued, stopped, taxed, untaxed};
use crate::desk::Desk;
use crate::world::{Provider, Seller, World, on_both_providers};

fn gross_and_rate(document: &HeldDocument) -> Vec<(i64, String)> {
    document.lines.iter().map(|line| (line.gross, line.rate.normalize().to_string())).collect()
}

fn include_23_percent(world: &World, seller: &Seller) {
    let instruction = json!({"tax": {"provider_tax": seller.books.tax_id("23", "PT")}, "decided_by": "ana"});
    world.apply(seller, json!({"standing_taxes": [instruction]})).unwrap();
}

fn mixed_basket(shipping_tax: TaxSpec) -> SaleSpec {
    let book = LineSpec::new("Livro", 2000).tax(TaxSpec::new("6", "PT"));
    SaleSpec::of([book, LineSpec::new("Caneca", 2000)]).shipping(LineSpec::new("Correio", 1000).tax(shipping_tax))
}

/// Presses a button of the sale's page.
fn fix(world: &World, seller: &Seller, sale: &Sale, fields: &[(&str, &str)]) {
    let desk = Desk::new(world, seller);
    desk.fix(&desk.url(sale), fields);
}

#[test]
fn a_tip_is_a_line_of_its_own_that_takes_its_own_rule() {
    on_both_providers(json!({}), |world, seller| {
        include_23_percent(world, seller);
        let haircut = SaleSpec::of([LineSpec::new("Corte de cabelo", 1000).untaxed()]).tip(200);
        stopped(world, seller, &seller.shop.payment_intent(&haircut), SaleStatus::Review, &[TaxUnmapped]);

        let taxes = json!([seller.rule("23", "PT"), {"reason": "tip", "exemption": "M99"}]);
        let instruction = json!({"tax": {"provider_tax": seller.books.tax_id("23", "PT")}, "decided_by": "ana"});
        world.apply(seller, json!({"taxes": taxes, "standing_taxes": [instruction]})).unwrap();
        let document = issued(world, seller, &seller.shop.payment_intent(&haircut));
        assert_eq!((document.total, document.tax, &*document.lines[1].text), (1200, 187, "Gratificação"));
        let calculated = issued(world, seller, &seller.shop.payment_intent(&SaleSpec::new().tip(200)));
        assert_eq!((calculated.total, calculated.tax), (1430, 230));
    });
}

#[test]
fn the_rule_for_tips_that_the_queue_saves_covers_buyers_from_any_country() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let first = seller.shop.payment_intent(&SaleSpec::new().tip(200));
    stopped(&world, &seller, &first, SaleStatus::Review, &[TaxUnmapped]);
    fix(&world, &seller, &first, &[("do", "rule"), ("rule", "exemption:M99")]);

    let tourist = BuyerSpec::new("Sam Example").address("US", "10001", "New York");
    let second = seller.shop.payment_intent(&SaleSpec::new().buyer(tourist).tip(200));
    assert_eq!(issued(&world, &seller, &second).total, 1430);
}

#[test]
fn shipping_at_a_weighted_rate_is_split_between_the_baskets_rates() {
    on_both_providers(json!({}), |world, seller| {
        let spec = mixed_basket(TaxSpec::new("23", "PT").weighted("14.5"));
        let expected = [(2120, "6"), (2460, "23"), (530, "6"), (615, "23")].map(|(gross, rate)| (gross, rate.into()));
        for sale in [seller.shop.invoice(&spec), seller.shop.checkout(&spec), seller.shop.payment_intent(&spec)] {
            let document = issued(world, seller, &sale);
            assert_eq!((gross_and_rate(&document), document.tax), (expected.to_vec(), 725));
        }
        let inclusive = invoiced(world, seller, &mixed_basket(TaxSpec::new("23", "PT").weighted("14.5").inclusive()));
        assert_eq!((inclusive.total, inclusive.lines.len()), (5580, 4));
    });
}

#[test]
fn a_weighted_rate_that_the_basket_does_not_explain_asks_for_the_lines_and_not_for_a_rule() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    in_review(&world, &seller, &mixed_basket(TaxSpec::new("23", "PT").weighted("20")), &[AmountsInconsistent]);
    in_review(&world, &seller, &taxed(TaxSpec::new("23", "PT").weighted("14.5")), &[AmountsInconsistent]);
}

#[test]
fn a_tax_that_is_not_vat_never_passes_as_vat() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let tourist = taxed(TaxSpec::new("6", "PT").kind("tourism_tax"));
    in_review(&world, &seller, &tourist, &[AmountsInconsistent]);
    stopped(&world, &seller, &seller.shop.payment_intent(&tourist), SaleStatus::Review, &[AmountsInconsistent]);
    in_review(&world, &seller, &taxed(TaxSpec::new("0", "PT").flat(200)), &[AmountsInconsistent]);
}

#[test]
fn an_exempt_customer_pays_an_inclusive_price_less_its_tax() {
    on_both_providers(json!({}), |world, seller| {
        let buyer = BuyerSpec::new("Beispiel GmbH").address("DE", "10115", "Berlin").tax_id("eu_vat", "DE123456789");
        let manual = TaxSpec::new("23", "PT").inclusive().reason("not_available");
        let lines = [12_300, 1000].map(|amount| LineSpec::new("Licença", amount).tax(manual.clone()));
        let document = invoiced(world, seller, &SaleSpec::of(lines).buyer(buyer.tax_exempt("reverse")));
        assert_eq!(gross_and_rate(&document), [(10_000, "0".into()), (813, "0".into())]);
        assert_eq!(document.exemption.as_deref(), Some("M40"));
    });
}

#[test]
fn an_instruction_to_include_vat_does_not_cover_a_customer_that_stripe_exempts() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    include_23_percent(&world, &seller);
    let embassy = BuyerSpec::new("Embaixada Exemplo").tax_exempt("exempt");
    in_review(&world, &seller, &untaxed("Tradução").buyer(embassy), &[TaxMissing]);

    let business = BuyerSpec::new("Beispiel GmbH").address("DE", "10115", "Berlin").tax_id("eu_vat", "DE123456789");
    let spec = untaxed("Tradução").buyer(business.tax_exempt("reverse")).cardholder(BuyerSpec::anonymous());
    assert_eq!(issued(&world, &seller, &seller.shop.payment_intent(&spec)).exemption.as_deref(), Some("M40"));
}

#[test]
fn no_default_contradicts_the_tax_that_a_payment_declares() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"default_exemption": "M07"}));
    let declaring = |tax| seller.shop.payment_intent(&untaxed("Auscultadores").declared_tax(tax));
    stopped(&world, &seller, &declaring(748), SaleStatus::Review, &[AmountsInconsistent]);
    include_23_percent(&world, &seller);
    stopped(&world, &seller, &declaring(226), SaleStatus::Review, &[AmountsInconsistent]);
    assert_eq!(issued(&world, &seller, &declaring(748)).tax, 748);
}

#[test]
fn no_default_covers_a_sale_that_stripe_tax_was_to_tax() {
    let world = World::new();
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"default_exemption": "M07"}));
    let shop = &seller.shop;
    let spec = untaxed("Auscultadores");
    let first = shop.subscribe(&spec);
    issued(&world, &seller, &first);
    let subscription = first.subscription.unwrap();
    shop.disable_stripe_tax(&subscription);
    for sale in [
        shop.invoice(&spec.clone().stripe_tax("complete")),
        shop.checkout(&spec.clone().stripe_tax("complete")),
        shop.invoice(&spec.clone().stripe_tax_disabled()),
        shop.renew(&subscription),
    ] {
        stopped(&world, &seller, &sale, SaleStatus::Review, &[TaxMissing]);
    }
    include_23_percent(&world, &seller);
    let sale = shop.invoice(&spec.stripe_tax("failed"));
    stopped(&world, &seller, &sale, SaleStatus::Review, &[TaxMissing]);

    let stated = format!("tax:{}", seller.books.tax_id("23", "PT"));
    fix(&world, &seller, &sale, &[("do", "stated"), ("stated", &stated)]);
    assert_eq!((seller.document(&sale.id).total, seller.document(&sale.id).tax), (4000, 748));
}

#[test]
fn a_rule_that_names_the_failure_still_covers_it() {
    let world = World::new();
    let settings = json!({"taxes": [{"reason": "not_calculated", "exemption": "M07"}]});
    let seller = world.seller("oficina", Provider::InvoiceXpress, settings);
    assert_eq!(invoiced(&world, &seller, &untaxed("Consulta").stripe_tax("failed")).exemption.as_deref(), Some("M07"));
}

#[test]
fn a_three_decimal_currency_is_converted_from_its_thousandths() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let sale = world.sell(&seller, &SaleSpec::of([LineSpec::new("Licença", 10_000)]).currency("kwd"));
    assert_eq!(world.reasons(&seller, &sale.id), [ExchangeRateMissing]);
    fix(&world, &seller, &sale, &[("do", "exchange"), ("rate", "0,3")]);
    let document = seller.document(&sale.id);
    assert_eq!(document.total, 4100);
    assert!(document.notes.starts_with("Valor original: 12,300 KWD"), "{}", document.notes);
}
