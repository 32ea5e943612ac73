//! How a refund is split between an invoice's lines and rates.

use faturista::sandbox::{CreditSpec, HeldDocument, LineSpec, Sale, SaleSpec, TaxSpec};
use serde_json::json;

use super::{credited, grosses, refunded, two_rates};
use crate::world::{Seller, World, on_both_providers, on_every_side};

fn at_6(description: &str, amount: i64) -> LineSpec {
    LineSpec::new(description, amount).tax(TaxSpec::new("6", "PT"))
}

/// The gross at 23% and at 6%.
fn by_rate(note: &HeldDocument) -> [i64; 2] {
    [23, 6].map(|rate| note.lines.iter().filter(|line| line.rate == rate.into()).map(|line| line.gross).sum())
}

fn credit_as_stripe(world: &World, seller: &Seller, sale: &Sale, notes: &[&[CreditSpec]], extra: i64) -> HeldDocument {
    let refund = seller.shop.credit_and_refund(sale, notes, extra);
    world.process(seller, &refund.events);
    credited(world, seller, &refund.id)
}

#[test]
fn stripes_credit_for_the_shipping_is_taken_from_the_shipping() {
    on_both_providers(json!({}), |world, seller| {
        let spec = SaleSpec::of([at_6("Livro", 2000)]).shipping(LineSpec::new("Correio", 500));
        let note = credit_as_stripe(world, seller, &world.sell(seller, &spec), &[&[CreditSpec::Shipping]], 0);
        assert_eq!((by_rate(&note), note.tax, &*note.lines[0].text), ([615, 0], 115, "Portes de envio"));

        let with_half_the_book = [CreditSpec::Line(0, 1060), CreditSpec::Shipping];
        let note = credit_as_stripe(world, seller, &world.sell(seller, &spec), &[&with_half_the_book], 0);
        assert_eq!(grosses(&note), [1060, 615]);

        let weighted = LineSpec::new("Correio", 900).tax(TaxSpec::new("23", "PT").weighted("17.3333"));
        let sale = world.sell(seller, &two_rates().shipping(weighted));
        assert_eq!(by_rate(&credit_as_stripe(world, seller, &sale, &[&[CreditSpec::Shipping]], 0)), [738, 318]);
    });
}

#[test]
fn a_custom_line_is_taken_from_its_rate_and_without_one_from_all_that_is_left() {
    let world = World::new();
    let seller = world.toconline("oficina");
    let credit = |parts: &[CreditSpec]| {
        by_rate(&credit_as_stripe(&world, &seller, &world.sell(&seller, &two_rates()), &[parts], 0))
    };
    assert_eq!(credit(&[CreditSpec::custom(at_6("Desconto", 500))]), [0, 530]);
    assert_eq!(
        credit(&[CreditSpec::custom(LineSpec::new("Gesto", 200).untaxed()), CreditSpec::Line(1, 1060)]),
        [200, 1060]
    );
}

#[test]
fn one_refund_follows_all_its_credit_notes_and_the_rest_is_pro_rata() {
    let world = World::new();
    let seller = world.toconline("oficina");
    let notes: [&[CreditSpec]; 2] = [&[CreditSpec::Line(0, 123)], &[CreditSpec::Line(1, 1060)]];
    assert_eq!(by_rate(&credit_as_stripe(&world, &seller, &world.sell(&seller, &two_rates()), &notes, 0)), [123, 1060]);
    assert_eq!(
        by_rate(&credit_as_stripe(&world, &seller, &world.sell(&seller, &two_rates()), &notes[1..], 500)),
        [500, 1060]
    );
}

#[test]
fn a_line_that_was_netted_with_a_proration_is_credited_at_its_rate() {
    let world = World::new();
    let seller = world.toconline("oficina");
    let lines =
        [LineSpec::new("Tempo não usado", -1000).proration(), LineSpec::new("Plano", 3000), at_6("Livro", 1000)];
    let sale = world.sell(&seller, &SaleSpec::of(lines));
    let parts = [CreditSpec::Line(0, -1230), CreditSpec::Line(1, 3690)];
    assert_eq!(by_rate(&credit_as_stripe(&world, &seller, &sale, &[&parts], 0)), [2460, 0]);
}

#[test]
fn a_small_refund_of_many_lines_holds_each_rate_and_its_vat_to_the_cent() {
    on_every_side(json!({}), |world, seller| {
        let books = (0..50).map(|number| at_6(&format!("Livro {number}"), 1000));
        let mugs = (0..50).map(|number| LineSpec::new(&format!("Caneca {number}"), 1000));
        let sale = world.sell(seller, &SaleSpec::of(books.chain(mugs)));
        let note = credited(world, seller, &refunded(world, seller, &sale, 229));
        assert_eq!((by_rate(&note), note.tax), ([123, 106], 29));
    });
}
