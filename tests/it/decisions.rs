//! What a person decided is never dropped or bypassed, and nothing leads to a second document.

mod cancellations;
mod corrections;
mod credits;
mod requests;
mod settings;

use faturista::sandbox::{Effect, Fault, LineSpec, Operation, SaleSpec};

use crate::world::Seller;

/// It waits in review as `tax_missing`.
fn untaxed(total: i64) -> SaleSpec {
    SaleSpec::of([LineSpec::new("Consulta", total).untaxed()])
}

/// Until the faults are cleared.
fn refuse(seller: &Seller, operation: Operation) {
    seller.books.faults().add(Fault::on(operation, Effect::Status(500)));
}
