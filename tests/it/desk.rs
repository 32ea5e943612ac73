//! An administrator who works through the queue of `oficina` with the console's own forms.

use faturista::fiscal::ReasonCode;
use faturista::fiscal::lifecycle::SaleStatus;
use faturista::sandbox::{HeldDocument, HeldState, HeldType, Sale, SaleSpec};

use crate::browser::{Browser, complaint};
use crate::world::{Answer, Seller, World};

pub struct Desk<'a> {
    pub world: &'a World,
    pub seller: &'a Seller,
    pub browser: Browser<'a>,
}

impl<'a> Desk<'a> {
    pub fn new(world: &'a World, seller: &'a Seller) -> Self {
        Self { world, seller, browser: Browser::administrator(world) }
    }

    pub fn sell(&self, spec: &SaleSpec) -> Sale {
        self.world.sell(self.seller, spec)
    }

    pub fn url(&self, sale: &Sale) -> String {
        format!("/companies/oficina/sales/{}", sale.id)
    }

    /// The first group on the home page.
    #[track_caller]
    pub fn group(&self) -> String {
        let home = self.browser.page("/");
        let rest = home.split_once("/companies/oficina/queue").expect("a group").1;
        format!("/companies/oficina/queue{}", rest.split(['"', '&']).next().unwrap())
    }

    /// Sends the page's form with all its items, and these fields.
    #[track_caller]
    pub fn send(&self, path: &str, fields: &[(&str, &str)]) -> Answer {
        let page = self.browser.page(path);
        let mut items: Vec<&str> =
            page.split(r#"name="item" value=""#).skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
        items.dedup();
        let items: Vec<_> = items.into_iter().map(|item| ("item", item)).collect();
        self.browser.post(path, &[fields, &items].concat())
    }

    /// Sends a form that needs no preview, and gives the page that follows. No job runs.
    #[track_caller]
    pub fn act(&self, path: &str, fields: &[(&str, &str)]) -> String {
        let answer = self.send(path, fields);
        assert_eq!(answer.status, 303, "{}", complaint(&answer.text()));
        self.browser.follow(answer)
    }

    /// Previews, confirms with a double click, and lets the jobs run. Returns the preview.
    #[track_caller]
    pub fn fix(&self, path: &str, fields: &[(&str, &str)]) -> String {
        let before = self.seller.books.documents().len();
        let preview = self.send(path, fields);
        self.world.settle();
        assert_eq!(self.seller.books.documents().len(), before, "a preview writes nothing");
        let first = self.browser.confirm(path, &preview);
        assert_eq!(first.status, 303, "{}", complaint(&first.text()));
        let second = self.browser.confirm(path, &preview);
        assert_eq!(second.header("location"), first.header("location"));
        self.world.settle();
        preview.text()
    }

    /// Links the documents with these numbers to the sale, and gives the page that follows. No job runs.
    #[track_caller]
    pub fn link(&self, sale: &Sale, numbers: &str) -> String {
        self.act(&format!("{}/link", self.url(sale)), &[("numbers", numbers), ("confirmed", "1")])
    }

    /// Issues an FR in the provider's own site.
    pub fn invoice_by_hand(&self, total: i64) -> HeldDocument {
        self.seller.books.issue_by_hand(HeldType::FR, self.world.company(self.seller).today(), "", total, None)
    }

    /// The provider's final documents of this kind, oldest first.
    pub fn issued(&self, kind: HeldType) -> Vec<HeldDocument> {
        let mut documents = self.seller.books.documents();
        documents.retain(|document| document.kind == kind && document.state == HeldState::Final);
        documents
    }

    pub fn state(&self, sale: &Sale) -> SaleStatus {
        self.world.state(self.seller, &sale.id)
    }

    #[track_caller]
    pub fn assert_waits_for(&self, sale: &Sale, reason: ReasonCode) {
        let report = self.world.report(self.seller, &sale.id);
        assert_eq!((report.state, report.reasons), (SaleStatus::Review, vec![reason]));
    }
}
