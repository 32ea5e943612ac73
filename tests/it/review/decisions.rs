//! What an accountant can decide about a sale: its buyer, amount, lines, tax and exchange rate.

use faturista::actions::decisions;
use faturista::fiscal::ReasonCode::*;
use faturista::fiscal::lifecycle::SaleStatus::{Review, Skipped};
use faturista::fiscal::{AmountChoice, BuyerCorrection, Cents, Decisions, EditedLine, StatedTax, Verdict};
use faturista::sandbox::{BuyerSpec, LineSpec, SaleSpec, TaxSpec};
use serde_json::json;

use super::Desk;
use crate::world::{ACTOR, World, on_both_providers, refusal};

fn mistyped() -> SaleSpec {
    SaleSpec::new().buyer(BuyerSpec::new("Rui Exemplo").custom_field("nif", "599999939 9"))
}

fn with_tax_id(typed: &str) -> Decisions {
    Decisions {
        buyer: Some(BuyerCorrection { tax_id: Some(typed.into()), ..Default::default() }),
        ..Default::default()
    }
}

fn untaxed() -> SaleSpec {
    SaleSpec::of([LineSpec::new("Aula de guitarra", 1230).untaxed()])
}

#[test]
fn a_buyer_is_corrected_or_made_a_final_consumer() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller, &mistyped());
        assert_eq!(refusal(desk.decide(with_tax_id("599999994"))), "tax_id_invalid");
        desk.decide(with_tax_id("pt 599 999 993")).unwrap();
        assert_eq!(desk.document().buyer.tax_id.unwrap(), "599999993");

        let next = Desk::new(world, seller, &mistyped());
        let buyer = Some(BuyerCorrection { final_consumer: true, ..Default::default() });
        next.decide(Decisions { buyer, ..Default::default() }).unwrap();
        assert_eq!(next.document().buyer.tax_id, None);
    });
}

#[test]
fn a_missing_name_country_and_vat_id_can_be_supplied() {
    on_both_providers(json!({}), |world, seller| {
        let line = LineSpec::new("Licença", 1000).tax(TaxSpec::new("21", "ES").reason("reverse_charge"));
        let desk = Desk::new(world, seller, &SaleSpec::of([line]).buyer(BuyerSpec::anonymous()));
        desk.is(Review, &[CountryMissing, TaxIdMissing]);
        let [name, tax_id, country] = ["Ejemplo SL", "B-12345678", " es"].map(|text| Some(text.to_owned()));
        let buyer = Some(BuyerCorrection { name, tax_id, country, final_consumer: false, usual_withholding: None });
        desk.decide(Decisions { buyer, ..Default::default() }).unwrap();
        assert_eq!(desk.document().buyer.tax_id.unwrap(), "ESB12345678");
    });
}

#[test]
fn a_correction_can_stand_for_the_customers_later_sales_until_it_is_withdrawn() {
    on_both_providers(json!({}), |world, seller| {
        let first = Desk::new(world, seller, &mistyped());
        decisions::decide(&world.app, ACTOR, first.id, None, with_tax_id("599999993"), true).unwrap();
        assert_eq!(Desk::new(world, seller, &mistyped()).document().buyer.tax_id.unwrap(), "599999993");
        decisions::undo(&world.app, ACTOR, first.id, None).unwrap();
        Desk::new(world, seller, &mistyped()).is(Review, &[TaxIdInvalid]);
    });
}

#[test]
fn a_sale_is_issued_for_its_total_or_for_what_was_paid() {
    on_both_providers(json!({}), |world, seller| {
        let for_the = |amount| Decisions { amount: Some(amount), ..Default::default() };
        for (amount, total) in [(AmountChoice::Total, 1230), (AmountChoice::Paid, 615)] {
            let desk = Desk::new(world, seller, &SaleSpec::new().customer_balance(615));
            desk.decide(for_the(amount)).unwrap();
            assert_eq!(desk.document().total, total);
        }
        let outside = Desk::at(world, seller, seller.shop.pay_out_of_band(&seller.shop.open_invoice(&SaleSpec::new())));
        outside.decide(for_the(AmountChoice::Paid)).unwrap();
        outside.is(Skipped, &[ZeroTotal]);
        outside.decide(for_the(AmountChoice::Total)).unwrap();
        assert_eq!(outside.document().total, 1230);
    });
}

#[test]
fn lines_can_be_edited_with_the_total_fixed() {
    on_both_providers(json!({}), |world, seller| {
        let desk = Desk::new(world, seller, &SaleSpec::of([LineSpec::new("", 1000)]));
        let edit = |second| {
            let line =
                |description: &str, gross, tax| EditedLine { description: description.into(), quantity: 1, gross, tax };
            let taxed = line("Manual", Cents(615), StatedTax::ProviderTax(seller.books.tax_id("23", "PT")));
            let lines = Some(vec![taxed, line("Formação", second, StatedTax::Exemption(" m07".into()))]);
            desk.decide(Decisions { lines, ..Default::default() })
        };
        assert_eq!(
            [refusal(edit(Cents(616))), refusal(edit(Cents(-1))), refusal(edit(Cents(i64::MAX)))],
            ["lines_total", "line_invalid", "lines_total"]
        );
        edit(Cents(615)).unwrap();
        let document = desk.document();
        assert_eq!((document.lines.len(), document.tax, document.exemption.as_deref()), (2, 115, Some("M07")));
        assert_eq!(
            world.documents(seller, &desk.sale.id)[0].rounding,
            Cents::ZERO,
            "VAT that a person stated is not rounding"
        );
    });
}

#[test]
fn a_person_states_the_tax_that_a_price_includes_for_one_sale_or_as_a_standing_instruction() {
    on_both_providers(json!({}), |world, seller| {
        let tax = StatedTax::ProviderTax(seller.books.tax_id("23", "PT"));
        let desk = Desk::new(world, seller, &untaxed());
        desk.decide(Decisions { stated_tax: Some(tax.clone()), ..Default::default() }).unwrap();
        assert_eq!((desk.document().tax, world.documents(seller, &desk.sale.id)[0].rounding), (230, Cents::ZERO));
        Desk::new(world, seller, &untaxed()).is(Review, &[TaxMissing]);

        world.apply(seller, json!({"standing_taxes": [{"tax": tax, "decided_by": ACTOR}]})).unwrap();
        assert_eq!(Desk::new(world, seller, &untaxed()).document().tax, 230);
        let abroad = untaxed().buyer(BuyerSpec::new("Jean Exemple").address("FR", "75001", "Paris"));
        Desk::new(world, seller, &abroad).is(Review, &[TaxMissing]);
    });
}

#[test]
fn an_exchange_rate_can_be_typed_and_previewed_first() {
    let world = World::new();
    let seller = world.invoicexpress("oficina");
    let desk = Desk::new(&world, &seller, &SaleSpec::new().currency("aoa"));
    let at = |rate: &str| Decisions { exchange_rate: rate.parse().ok(), ..Default::default() };
    assert_eq!(refusal(desk.decide(at("0"))), "exchange_rate_invalid");
    let (company, row) = (world.company(&seller), world.sale(&seller, &desk.sale.id));
    let verdict = decisions::preview(&world.app, &company, company.policy(), &row, Some(at("2"))).unwrap();
    assert!(
        matches!(verdict, Verdict::Issue(plan, _) if plan.total() == Cents(615)) && seller.books.documents().is_empty()
    );
    desk.decide(at("2.5")).unwrap();
    assert_eq!(desk.document().total, 492);
}

#[test]
fn a_person_can_vouch_that_nobody_else_invoices_a_sale() {
    on_both_providers(json!({"exclusions": [{"application": "ca_loja"}]}), |world, seller| {
        let early = SaleSpec::new().paid_at("2026-12-30T10:00:00Z".parse().unwrap());
        for spec in [SaleSpec::new().managed_payments(), SaleSpec::new().application("ca_loja"), early] {
            let desk = Desk::new(world, seller, &spec);
            desk.decide(Decisions { not_invoiced_elsewhere: true, ..Default::default() }).unwrap();
            assert_eq!(desk.document().total, 1230);
        }
    });
}
