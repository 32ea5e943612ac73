//! The audit of a company's past, the matcher under it, and the guard on late issuing.

mod audit;
mod guard;
mod matcher;
mod years;

use faturista::sandbox::{BuyerSpec, HeldDocument, HeldType, LineSpec, Sale, SaleSpec, TaxSpec, Typed};
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::world::{Provider, Seller};

const PROVIDERS: [Provider; 3] = [Provider::InvoiceXpress, Provider::TocOnline, Provider::Moloni];

/// A name and a NIF.
type Buyer = (&'static str, &'static str);
const ANA: Buyer = ("Ana Inventada", "123456789");
const RUI: Buyer = ("Rui Suposto", "599999993");

fn spec(day: Date, total: i64, (name, nif): Buyer) -> SaleSpec {
    let line = LineSpec::new("Plano anual", total).tax(TaxSpec::new("23", "PT").inclusive());
    let mut buyer = BuyerSpec::new(name).address("PT", "1000-001", "Lisboa");
    if !nif.is_empty() {
        buyer = buyer.tax_id("eu_vat", &format!("PT{nif}"));
    }
    SaleSpec::of([line]).buyer(buyer).paid_at(TimeZone::UTC.to_timestamp(day.at(9, 0, 0, 0)).unwrap())
}

fn paid(seller: &Seller, day: Date, total: i64, buyer: Buyer) -> Sale {
    seller.shop.invoice(&spec(day, total, buyer))
}

fn typed(date: Date, total: i64, buyer: Option<Buyer>) -> Typed<'static> {
    let (name, tax_id) = buyer.unzip();
    Typed { kind: HeldType::FR, date, series: "LOJA", total, rate: 23, name, tax_id, ..Typed::default() }
}

fn by_hand(seller: &Seller, typed: Typed) -> HeldDocument {
    seller.books.add_series("LOJA", true);
    seller.books.type_in(&typed)
}

fn number(document: &HeldDocument) -> String {
    document.number.clone().unwrap()
}
