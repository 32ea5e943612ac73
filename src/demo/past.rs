//! The newcomer's messy past: sales that somebody invoiced by hand, some twice, some wrongly and some never.

use jiff::ToSpan;
use jiff::civil::Date;

use super::cast;
use super::seller::Seller;
use crate::sandbox::{Books, BuyerSpec, HeldType, Sale, SaleSpec, Typed};

use Habit::*;

const SERIES: &str = "LOJA";
const NAMES: [&str; 11] =
    ["Rita", "Bruno", "Carla", "Duarte", "Inês", "João", "Marta", "Tiago", "Olga", "Nuno", "Vera"];
const SURNAMES: [&str; 2] = ["Exemplo", "Amostra"];

/// What was done about a sale.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Habit {
    Careful,
    QuotesThePayment,
    LeavesTheBuyerOut,
    Forgets,
    InvoicesTwice,
    WrongRate,
    WrongTotal,
    CancelsAndRepeats,
    RefundsAndCredits,
    OnlyRefunds,
    /// Careful, and there is a sale at the counter too.
    AlsoSellsInTheShop,
}

#[rustfmt::skip]
const HABITS: [Habit; 22] = [
    Careful, QuotesThePayment, Forgets, Careful, InvoicesTwice, LeavesTheBuyerOut, RefundsAndCredits, Careful,
    WrongRate, AlsoSellsInTheShop, Forgets, CancelsAndRepeats, QuotesThePayment, OnlyRefunds, Careful,
    LeavesTheBuyerOut, WrongTotal, Careful, Forgets, AlsoSellsInTheShop, QuotesThePayment, Careful,
];
pub const SALES: usize = HABITS.len();

/// Makes the sale of that number, and types its documents into each of the seller's accounts.
pub fn play(seller: &Seller, number: usize, today: Date) {
    let Seller { profile, shop, .. } = seller;
    let habit = HABITS[number];
    let name = format!("{} {}", NAMES[number % NAMES.len()], SURNAMES[number / NAMES.len()]);
    let nif = cast::nif(19_999_800 + number);
    let buyer = BuyerSpec::new(&name).address("PT", "1000-001", "Lisboa").tax_id("eu_vat", &format!("PT{nif}"));
    let product = &profile.products[number % profile.products.len()];
    let spec = SaleSpec::of([profile.line(product, 1 + number as i64 % 4, None)]).buyer(buyer);
    let sale = if number % 4 == 3 { shop.invoice(&spec) } else { shop.checkout(&spec) };
    if matches!(habit, RefundsAndCredits | OnlyRefunds) {
        shop.refund(&sale, sale.total);
    }
    let careful = Typed {
        kind: HeldType::FR,
        date: today + (number as i64 % 2).days(),
        series: SERIES,
        total: sale.total,
        rate: product.2.parse().expect("the newcomer's rates are whole numbers"),
        name: Some(&name),
        tax_id: Some(&nif),
        ..Typed::default()
    };
    for account in &seller.accounts {
        account.books.add_series(SERIES, true);
        type_in(&*account.books, habit, &sale, careful);
    }
}

fn type_in(books: &dyn Books, habit: Habit, sale: &Sale, careful: Typed) {
    let nameless = Typed { name: None, tax_id: None, ..careful };
    let notes = format!("Pago por Stripe ({})", sale.id);
    let first = match habit {
        Forgets => return,
        QuotesThePayment => Typed { notes: &notes, ..nameless },
        LeavesTheBuyerOut => nameless,
        WrongRate => Typed { rate: 13, ..careful },
        WrongTotal => Typed { total: sale.total - 100, reference: &sale.id, ..careful },
        _ => careful,
    };
    let first = books.type_in(&first);
    if habit == CancelsAndRepeats {
        books.cancel_by_hand(&first.id);
    }
    let second = match habit {
        InvoicesTwice | CancelsAndRepeats => careful,
        RefundsAndCredits => Typed { kind: HeldType::NC, parent: Some(&first.id), ..careful },
        AlsoSellsInTheShop => Typed { total: 780, ..nameless },
        _ => return,
    };
    books.type_in(&second);
}
