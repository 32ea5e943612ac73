//! Lines: one for one, from every source, with their quantities, discounts and credits.

use faturista::fiscal::lifecycle::SaleStatus;
use faturista::fiscal::{Cents, ReasonCode, Source};
use faturista::sandbox::{HeldDocument, LineSpec, SaleSpec, TaxSpec};
use serde_json::json;

use super::{in_review, invoiced, issued, stopped, taxed};
use crate::world::{notes, on_both_providers, on_every_side};

fn grosses(document: &HeldDocument) -> Vec<i64> {
    document.lines.iter().map(|line| line.gross).collect()
}

fn basket() -> SaleSpec {
    let book = LineSpec::new("Livro de receitas", 4000).quantity(2).discount(1000).tax(TaxSpec::new("6", "PT"));
    SaleSpec::of([book, LineSpec::new("Avental", 2000)]).shipping(LineSpec::new("Correio", 500))
}

#[test]
fn an_invoice_a_checkout_and_a_tax_calculation_keep_their_lines_discounts_and_shipping() {
    on_every_side(json!({}), |world, seller| {
        let sales =
            [seller.shop.invoice(&basket()), seller.shop.checkout(&basket()), seller.shop.payment_intent(&basket())];
        for (sale, source) in sales.iter().zip([Source::Invoice, Source::Checkout, Source::PaymentIntent]) {
            let document = issued(world, seller, sale);
            assert_eq!((grosses(&document), document.tax), (vec![3180, 2460, 615], sale.tax), "{source}");
            assert!(
                document.lines[0].text.contains("Livro de receitas") && document.lines[2].text == "Portes de envio"
            );
            assert_eq!((document.lines[0].quantity, world.sale(seller, &sale.id).source), (2.into(), source));
        }
    });
}

#[test]
fn promise_4_fifteen_euros_including_23_percent_come_out_as_fifteen() {
    on_every_side(json!({}), |world, seller| {
        let spec = SaleSpec::of([LineSpec::new("Plano mensal", 1500).tax(TaxSpec::new("23", "PT").inclusive())]);
        let document = invoiced(world, seller, &spec);
        assert_eq!((document.total, document.tax), (1500, 280));
    });
}

#[test]
fn more_than_ten_and_more_than_a_hundred_lines_all_arrive() {
    on_both_providers(json!({}), |world, seller| {
        for count in [11, 130] {
            let spec = SaleSpec::of((0..count).map(|at| LineSpec::new(&format!("Artigo {at}"), 100 + at)));
            for sale in [seller.shop.invoice(&spec), seller.shop.checkout(&spec)] {
                let lines = issued(world, seller, &sale).lines;
                assert_eq!(
                    (lines.len() as i64, &lines.last().unwrap().text),
                    (count, &format!("Artigo {}", count - 1))
                );
            }
        }
    });
}

#[test]
fn under_both_of_stripes_roundings_the_total_is_exact_and_any_gap_in_the_vat_is_recorded() {
    on_every_side(json!({}), |world, seller| {
        let per_line = SaleSpec::of([(); 4].map(|()| LineSpec::new("Selo", 50)));
        for (spec, tax) in [(per_line.clone(), 48), (per_line.sum_first(), 46)] {
            let sale = seller.shop.invoice(&spec);
            let document = issued(world, seller, &sale);
            assert_eq!((sale.tax, world.documents(seller, &sale.id)[0].rounding), (tax, Cents(document.tax - tax)));
        }
    });
}

#[test]
fn rounding_is_measured_against_stripes_vat_when_credits_are_netted() {
    on_both_providers(json!({}), |world, seller| {
        // Each credit's VAT rounds up by half a cent, which the one line that remains cannot carry.
        let credits = (0..8).map(|_| LineSpec::new("Tempo não usado", -50).proration());
        let sale = seller.shop.invoice(&SaleSpec::of(credits.chain([LineSpec::new("Plano maior", 2000)])));
        let document = issued(world, seller, &sale);
        assert!(document.tax - sale.tax > 1);
        assert_eq!(world.documents(seller, &sale.id)[0].rounding, Cents(document.tax - sale.tax));
    });
}

#[test]
fn a_quantity_that_does_not_divide_goes_into_the_description() {
    on_both_providers(json!({}), |world, seller| {
        let lines =
            [LineSpec::new("Pedidos à API", 1234).quantity(98_765), LineSpec::new("3 × Lugar", 1000).quantity(3)];
        let lines = invoiced(world, seller, &SaleSpec::of(lines)).lines;
        assert_eq!([&lines[0].text, &lines[1].text], ["98765 × Pedidos à API", "3 × Lugar"]);
        assert!(lines.iter().all(|line| line.quantity == 1.into()));
    });
}

#[test]
fn billing_credits_lower_their_line_and_free_lines_are_dropped() {
    on_both_providers(json!({}), |world, seller| {
        let lines = [
            LineSpec::new("Consumo", 3000).discount(500).billing_credit(500),
            LineSpec::new("Oferta", 900).discount(900),
        ];
        assert_eq!(grosses(&invoiced(world, seller, &SaleSpec::of(lines))), [2460]);
    });
}

#[test]
fn a_proration_credit_is_netted_and_named_in_the_notes() {
    on_both_providers(json!({}), |world, seller| {
        let credit = LineSpec::new("Tempo não usado", -400).proration();
        let document = invoiced(world, seller, &SaleSpec::of([credit.clone(), LineSpec::new("Tempo restante", 1400)]));
        assert_eq!(
            (grosses(&document), notes(&document)),
            (vec![1230], "Crédito deduzido: 4,92 EUR (Tempo não usado).")
        );

        let at_another_rate = LineSpec::new("Livro", 2000).tax(TaxSpec::new("6", "PT"));
        in_review(world, seller, &SaleSpec::of([credit.clone(), at_another_rate]), &[ReasonCode::NegativeAmount]);
        in_review(world, seller, &SaleSpec::of([credit]), &[ReasonCode::NegativeAmount]);
    });
}

#[test]
fn lines_that_do_not_add_up_are_never_approximated() {
    on_both_providers(json!({}), |world, seller| {
        let sale = seller.shop.invoice(&taxed(TaxSpec::new("23", "PT")));
        let mut lines = seller.shop.object(&sale.id)["lines"].take();
        lines["data"][0]["amount"] = 999.into();
        seller.shop.overwrite(&sale.id, json!({"lines": lines}));
        stopped(world, seller, &sale, SaleStatus::Review, &[ReasonCode::AmountsInconsistent]);
    });
}

#[test]
fn a_long_description_with_accents_and_markup_stays_text() {
    on_both_providers(json!({}), |world, seller| {
        let description = format!("<b>Ação</b> & \"mais\"\r\n{}", "ção ".repeat(100));
        let text = invoiced(world, seller, &SaleSpec::of([LineSpec::new(&description, 1000)])).lines.remove(0).text;
        assert!(text.starts_with("‹b›Ação‹/b› & \"mais\" ção") && text.ends_with('…') && text.chars().count() <= 200);
    });
}

#[test]
fn a_sale_that_does_not_say_what_was_sold_takes_the_default_description_or_waits() {
    on_both_providers(json!({}), |world, seller| {
        let specs = ["", "Payment for Invoice", "pi_3MtwBwLkdIwHu7ix28a3tqPa"]
            .map(|text| SaleSpec::of([LineSpec::new(text, 1000)]));
        specs.iter().for_each(|spec| in_review(world, seller, spec, &[ReasonCode::DescriptionMissing]));
        world.apply(seller, json!({"default_description": "Aulas de guitarra"})).unwrap();
        assert_eq!(invoiced(world, seller, &specs[0]).lines[0].text, "Aulas de guitarra");
    });
}
