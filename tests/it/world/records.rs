//! Short ways to make a sale, and to read what the product has recorded about it.

use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{Sale, SaleSpec};
use faturista::store::billing::documents::{self, DocumentRow};
use faturista::store::billing::refunds::{self, RefundRow};
use faturista::store::review::findings::{self, FindingKind};

use super::{Seller, World};

impl World {
    /// Makes a paid invoice, delivers its events and settles.
    #[track_caller]
    pub fn sell(&self, seller: &Seller, spec: &SaleSpec) -> Sale {
        let sale = seller.shop.invoice(spec);
        self.process(seller, &sale.events);
        sale
    }

    /// Delivers every event that the account has had since this was last called, and settles.
    #[track_caller]
    pub fn catch_up(&self, seller: &Seller) {
        self.process(seller, &seller.shop.take_events());
    }

    #[track_caller]
    pub fn state(&self, seller: &Seller, id: &str) -> SaleStatus {
        self.sale(seller, id).status()
    }

    #[track_caller]
    pub fn documents(&self, seller: &Seller, id: &str) -> Vec<DocumentRow> {
        let sale = self.sale(seller, id).id;
        self.read(|db| documents::of_sale(db, sale)).iter().cloned().collect()
    }

    #[track_caller]
    pub fn refund(&self, seller: &Seller, id: &str) -> RefundRow {
        let company = self.company(seller).id;
        self.read(|db| refunds::find(db, company, id)).expect("the refund is known")
    }

    /// Those that nobody has explained.
    pub fn finding_kinds(&self, seller: &Seller) -> Vec<FindingKind> {
        let company = self.company(seller).id;
        self.read(|db| findings::unexplained(db, company)).into_iter().map(|finding| finding.kind).collect()
    }
}
