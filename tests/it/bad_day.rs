//! The operator's bad day: a wrong clock, a restore, a clone, and outages that are about no one sale.

mod clock;
mod clones;
mod outages;
mod restores;
mod second_thoughts;

use faturista::sandbox::{HeldDocument, HeldState};

use crate::world::Seller;

fn final_documents(seller: &Seller) -> Vec<HeldDocument> {
    let mut documents = seller.books.documents();
    documents.retain(|document| document.state == HeldState::Final);
    documents
}
