//! Rates, regions, exemptions and currencies: only what a person mapped, never a guess.

use faturista::fiscal::ReasonCode::*;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{BuyerSpec, Effect, Fault, LineSpec, SaleSpec, Service, TaxSpec};
use jiff::civil::date;
use serde_json::json;

use super::{in_review, invoiced, issued, stopped, taxed};
use crate::world::{World, notes, on_both_providers};

fn berliner() -> BuyerSpec {
    BuyerSpec::new("Beispiel GmbH").address("DE", "10115", "Berlin")
}

fn reverse_charge() -> SaleSpec {
    taxed(TaxSpec::new("19", "DE").id("txr_de").reason("reverse_charge"))
}

#[test]
fn madeira_the_azores_and_oss_rates_take_the_tax_that_their_rule_names() {
    on_both_providers(json!({}), |world, seller| {
        let tax = |rate, region| seller.books.tax_id(rate, region);
        let taxes = json!([
            {"rate": "4", "country": "PT", "state": "30", "provider_tax": tax("4", "PT-MA")},
            {"rate": "4", "country": "PT", "state": "20", "provider_tax": tax("4", "PT-AC")},
            {"tax_rate_id": "txr_madeira", "provider_tax": tax("22", "PT-MA")},
            seller.rule("23", "PT"), seller.rule("23", "IE"), seller.rule("21", "ES"),
        ]);
        world.apply(seller, json!({"taxes": taxes})).unwrap();
        for (tax, rate, region) in [
            (TaxSpec::new("4", "PT").state("30"), 4, "PT-MA"),
            (TaxSpec::new("4", "PT").state("20"), 4, "PT-AC"),
            (TaxSpec::new("22", "").id("txr_madeira"), 22, "PT-MA"),
            (TaxSpec::new("23", "IE"), 23, "IE"),
            (TaxSpec::new("21", "ES").inclusive(), 21, "ES"),
        ] {
            let line = invoiced(world, seller, &taxed(tax)).lines.remove(0);
            assert_eq!((line.rate, &*line.region), (rate.into(), region));
        }
    });
}

#[test]
fn promise_5_a_rate_is_never_matched_by_its_percentage_alone() {
    on_both_providers(json!({"default_exemption": "M10"}), |world, seller| {
        let unlike = [TaxSpec::new("23", "IE"), TaxSpec::new("23", ""), TaxSpec::new("23", "PT").state("30")];
        unlike.into_iter().for_each(|tax| in_review(world, seller, &taxed(tax), &[TaxUnmapped]));
    });
}

#[test]
fn promise_5_no_tax_data_is_not_zero_and_the_default_exemption_covers_nothing_else() {
    on_both_providers(json!({}), |world, seller| {
        let untaxed = SaleSpec::of([LineSpec::new("Aula de guitarra", 2500).untaxed()]);
        in_review(world, seller, &untaxed, &[TaxMissing]);
        world.apply(seller, json!({"default_exemption": "m10"})).unwrap();
        let document = issued(world, seller, &seller.shop.payment_intent(&untaxed));
        assert_eq!((document.tax, document.exemption.as_deref()), (0, Some("M10")));

        in_review(world, seller, &taxed(TaxSpec::new("0", "PT").reason("not_supported")), &[TaxUnmapped]);
        let failed = seller.shop.invoice(&untaxed);
        seller.shop.overwrite(&failed.id, json!({"automatic_tax": {"enabled": true, "status": "failed"}}));
        stopped(world, seller, &failed, SaleStatus::Review, &[TaxMissing]);
    });
}

#[test]
fn a_reverse_charge_needs_a_foreign_buyer_with_a_vat_id_and_beats_a_rule_for_its_rate() {
    on_both_providers(json!({}), |world, seller| {
        let by_id = json!({"tax_rate_id": "txr_de", "provider_tax": seller.books.tax_id("19", "DE")});
        world.apply(seller, json!({"taxes": [by_id, {"reason": "reverse_charge", "exemption": "M40"}]})).unwrap();
        let document = invoiced(world, seller, &reverse_charge().buyer(berliner().tax_id("eu_vat", "DE123456789")));
        assert_eq!((document.tax, document.exemption.as_deref()), (0, Some("M40")));
        assert_eq!(
            (document.buyer.tax_id.as_deref(), document.buyer.country.as_deref()),
            (Some("DE123456789"), Some("DE"))
        );

        in_review(world, seller, &reverse_charge().buyer(berliner()), &[TaxIdMissing]);
        in_review(world, seller, &reverse_charge(), &[CountryMissing, TaxIdMissing]);
    });
}

#[test]
fn not_collecting_covers_an_eu_country_only_when_the_rule_names_it() {
    on_both_providers(json!({"taxes": [{"reason": "not_collecting", "exemption": "M44"}]}), |world, seller| {
        let untaxed_in = |country| taxed(TaxSpec::new("0", country).reason("not_collecting"));
        let american = BuyerSpec::new("Example Inc").address("US", "10001", "New York");
        assert_eq!(invoiced(world, seller, &untaxed_in("US").buyer(american)).exemption.unwrap(), "M44");
        in_review(world, seller, &untaxed_in("DE").buyer(berliner()), &[TaxUnmapped]);
    });
}

#[test]
fn a_document_holds_taxed_and_exempt_lines_but_only_one_exemption() {
    on_both_providers(json!({}), |world, seller| {
        let taxes = json!([seller.rule("23", "PT"), {"reason": "product_exempt", "exemption": "M07"}]);
        world.apply(seller, json!({"taxes": taxes, "default_exemption": "M10"})).unwrap();
        let exempt = LineSpec::new("Formação", 5000).tax(TaxSpec::new("23", "PT").reason("product_exempt"));
        let document = invoiced(world, seller, &SaleSpec::of([exempt.clone(), LineSpec::new("Manual", 1000)]));
        assert_eq!((document.tax, document.exemption.as_deref()), (230, Some("M07")));
        in_review(world, seller, &SaleSpec::of([exempt, LineSpec::new("Manual", 1000).untaxed()]), &[ExemptionsMixed]);
    });
}

#[test]
fn a_rule_whose_tax_is_gone_or_has_another_rate_is_not_used() {
    on_both_providers(json!({}), |world, seller| {
        for provider_tax in ["404".to_owned(), seller.books.tax_id("13", "PT")] {
            world
                .apply(seller, json!({"taxes": [{"rate": "23", "country": "PT", "provider_tax": provider_tax}]}))
                .unwrap();
            in_review(world, seller, &SaleSpec::new(), &[TaxMappingInvalid]);
        }
    });
}

#[test]
fn a_sale_in_review_has_every_reason_and_the_lines_concerned() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let lines = [
        LineSpec::new("Livro", 100),
        LineSpec::new("", 200).product("prod_sem_nome"),
        LineSpec::new("Curso", 300).tax(TaxSpec::new("20", "FR")),
    ];
    let sale =
        world.sell(&seller, &SaleSpec::of(lines).buyer(BuyerSpec::new("Rui Exemplo").custom_field("NIF", "123")));
    let reasons: Vec<_> =
        world.sale(&seller, &sale.id).state.reasons().iter().map(|it| (it.code(), it.split_lines().1)).collect();
    assert_eq!(reasons, [(DescriptionMissing, vec![2]), (TaxUnmapped, vec![3]), (TaxIdInvalid, vec![])]);
}

#[test]
fn foreign_and_zero_decimal_currencies_convert_at_the_ecbs_rate_of_the_day_before() {
    on_both_providers(json!({}), |world, seller| {
        let rate = |currency| world.ecb.rate_before(currency, date(2027, 3, 10)).unwrap().to_string();
        assert_eq!([rate("usd"), rate("jpy")], ["1.102", "165.564"]);
        let dollars = invoiced(world, seller, &SaleSpec::new().currency("usd"));
        assert_eq!((dollars.total, dollars.tax), (1116, 209));
        assert_eq!(notes(&dollars), "Valor original: 12,30 USD; câmbio 1 EUR = 1,102 USD (BCE, 09/03/2027).");
        assert_eq!(invoiced(world, seller, &SaleSpec::new().currency("jpy")).total, 743);
        in_review(world, seller, &SaleSpec::new().currency("aoa"), &[ExchangeRateMissing]);
    });
}

#[test]
fn a_foreign_sale_older_than_the_ecbs_recent_file_takes_its_rate_from_the_history() {
    let world = World::new();
    let seller = world.seller("oficina", crate::world::Provider::InvoiceXpress, json!({"start_date": "2026-01-01"}));
    for day in ["2026-06-10", "2026-08-12"] {
        let spec = SaleSpec::new().currency("usd").paid_at(format!("{day}T12:00:00Z").parse().unwrap());
        let sale = world.sell(&seller, &spec);
        let rate = world.sale(&seller, &sale.id).exchange.map(|exchange| exchange.per_euro);
        assert_eq!(rate, world.ecb.rate_before("usd", day.parse().unwrap()));
    }
    assert_eq!(world.ecb.faults().total_calls(), 2, "each file is read once");
}

#[test]
fn while_the_ecb_is_down_only_foreign_sales_wait() {
    let world = World::new();
    let seller = world.toconline("oficina");
    world.ecb.faults().add(Fault::any(Effect::Status(503)));
    in_review(&world, &seller, &SaleSpec::new().currency("usd"), &[ExchangeRateMissing]);
    assert_eq!((invoiced(&world, &seller, &SaleSpec::new()).total, world.problems(&seller)), (1230, vec![]));
}

#[test]
fn a_reverse_charge_without_a_rate_does_not_take_the_default_exemption() {
    on_both_providers(json!({"default_exemption": "M10"}), |world, seller| {
        let buyer = BuyerSpec::new("Exemplo GmbH").address("DE", "10115", "Berlin").tax_id("eu_vat", "DE123456788");
        let sale = seller.shop.invoice(&SaleSpec::of([LineSpec::new("Consultoria", 1000).untaxed()]).buyer(buyer));
        seller.shop.overwrite(&sale.id, json!({"customer_tax_exempt": "reverse"}));
        assert_eq!(issued(world, seller, &sale).exemption.as_deref(), Some("M40"));
    });
}
