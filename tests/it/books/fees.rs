//! Stripe's fees, by the months of its own invoice.

use faturista::app::Config;
use faturista::close::returns::Returns;
use faturista::fiscal::Cents;
use faturista::fiscal::books::Role;
use faturista::fiscal::books::fees::FeeTotals;
use jiff::civil::date;
use serde_json::{Value, json};

use super::{balance, books, jump, priced};
use crate::browser::Browser;
use crate::sweep::reconcile;
use crate::world::{Provider, Seller, World};

/// June's invoice from Stripe has 210 + 43 for processing and 1500 for products. The 43 are July's in Lisbon.
fn june() -> (World, Seller) {
    let world = World::with("2027-06-15T10:00:00Z", Config::default());
    let seller = world.seller("oficina", Provider::InvoiceXpress, json!({"start_date": "2027-06-01"}));
    let sale = seller.shop.invoice(&priced(10_000));
    seller.shop.add_fee(&sale, "application_fee", 500);
    seller.shop.add_fee(&sale, "tax", 48);
    seller.shop.product_fee(1500);
    jump(&world, "2027-06-30T23:30:00Z");
    seller.shop.invoice(&priced(1000));
    jump(&world, "2027-07-02T10:00:00Z");
    reconcile(&world, &seller);
    (world, seller)
}

#[test]
fn fees_go_by_kind_and_utc_month_and_bridge_to_the_statement() {
    let (world, seller) = june();
    let june = books(&world, &seller, "2027-06");
    let expected =
        FeeTotals { processing: Cents(253), product: Cents(1500), tax_charged: Cents(48), for_others: Cents(500) };
    assert_eq!((june.fees.totals, june.fees.time_zone_shift, june.fees.complete), (expected, Cents(-43), true));
    assert_eq!((june.fees.reverse_charge, june.fees.modelo_30_due), (None, date(2027, 8, 31)));
    let booked = [Role::ProcessingFees, Role::ProductFees, Role::OtherFees].map(|role| balance(&june, role));
    assert_eq!(booked, [210, 1500, 548]);

    let july = books(&world, &seller, "2027-07").fees;
    assert_eq!((july.totals, july.time_zone_shift, july.complete), (FeeTotals::default(), Cents(43), false));
}

#[test]
fn the_reverse_charge_follows_the_treatment_the_seat_and_the_regime() {
    let (world, seller) = june();
    for (treatment, regime, region, expected) in [
        ("reverse_charge", "normal", "PT", Some((1753, 403, 403))),
        ("processing_exempt", "normal", "PT-MA", Some((1500, 330, 330))),
        ("reverse_charge", "art9", "PT-AC", Some((1753, 280, 0))),
        ("totals_only", "normal", "PT", None),
    ] {
        let vat = json!([{"from": "2027-01-01", "regime": regime, "region": region}]);
        world.apply(&seller, json!({"start_date": "2027-06-01", "vat": vat, "books": {"fee_vat": treatment}})).unwrap();
        let charge = books(&world, &seller, "2027-06").fees.reverse_charge;
        assert_eq!(charge.map(|charge| (charge.base.0, charge.tax.0, charge.deductible.0)), expected, "{treatment}");
    }
}

#[test]
fn the_return_lists_the_fees_and_takes_their_reverse_charge() {
    let (world, seller) = june();
    let returns = |books| {
        let vat = json!([{"from": "2027-01-01", "regime": "normal"}]);
        let company = world.apply(&seller, json!({"start_date": "2027-06-01", "vat": vat, "books": books})).unwrap();
        json!(world.read(|db| Returns::of(db, &company, "2027-Q2".parse().unwrap())))
    };
    let fields = |returns: &Value| -> Vec<(String, i64)> {
        let lines = returns["vat_return"].as_array().unwrap().iter();
        let lines = lines.map(|line| (line["field"].as_str().unwrap().to_owned(), line["amount"].as_i64().unwrap()));
        lines.filter(|(field, _)| ["16", "17", "24"].contains(&field.as_str())).collect()
    };

    let unchosen = returns(json!({}));
    assert_eq!(unchosen["fees"], json!([{"kind": "processing", "amount": 253}, {"kind": "product", "amount": 1500}]));
    assert!(
        fields(&unchosen).is_empty() && unchosen["warnings"].as_array().unwrap().contains(&json!("fee_vat_unchosen"))
    );

    let chosen = returns(json!({"fee_vat": "reverse_charge"}));
    assert_eq!(fields(&chosen), [("16".to_owned(), 1753), ("17".to_owned(), 403), ("24".to_owned(), 403)]);
    let page = Browser::administrator(&world).page("/companies/oficina/returns/2027-Q2");
    assert!(page.contains("17.53") && page.contains("/books/2027-06/fees"), "{page}");
}
