//! What each kind of Stripe sale becomes, at both providers.

mod buyers;
mod dates;
mod descriptions;
mod lines;
mod parties;
mod payments;
mod sellers;
mod tax_id_fields;
mod tax_shapes;
mod taxes;

use faturista::fiscal::ReasonCode;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{HeldDocument, HeldState, LineSpec, Sale, SaleSpec, TaxSpec};

use crate::world::{Seller, World};

/// Delivers the sale's events, and gives its final document, whose total must be Stripe's.
#[track_caller]
fn issued(world: &World, seller: &Seller, sale: &Sale) -> HeldDocument {
    world.process(seller, &sale.events);
    assert_eq!((world.state(seller, &sale.id), world.reasons(seller, &sale.id)), (SaleStatus::Issued, vec![]));
    let document = seller.document(&sale.id);
    assert_eq!(document.state, HeldState::Final);
    assert!(document.total == sale.total || world.sale(seller, &sale.id).currency != "eur", "{document:?}");
    document
}

#[track_caller]
fn invoiced(world: &World, seller: &Seller, spec: &SaleSpec) -> HeldDocument {
    issued(world, seller, &seller.shop.invoice(spec))
}

/// Delivers the sale's events, and checks that it stopped for these reasons with nothing sent to the provider.
#[track_caller]
fn stopped(world: &World, seller: &Seller, sale: &Sale, state: SaleStatus, reasons: &[ReasonCode]) {
    world.process(seller, &sale.events);
    assert_eq!((world.state(seller, &sale.id), &world.reasons(seller, &sale.id)[..]), (state, reasons));
    assert!(seller.books.documents_for(&sale.id).is_empty());
}

#[track_caller]
fn in_review(world: &World, seller: &Seller, spec: &SaleSpec, reasons: &[ReasonCode]) {
    stopped(world, seller, &seller.shop.invoice(spec), SaleStatus::Review, reasons);
}

/// 40.00 with no tax data.
fn untaxed(description: &str) -> SaleSpec {
    SaleSpec::of([LineSpec::new(description, 4000).untaxed()])
}

fn taxed(tax: TaxSpec) -> SaleSpec {
    SaleSpec::of([LineSpec::new("Plano mensal", 1000).tax(tax)])
}
