//! A real adapter in front of its simulator, and the plans and buyers that the tests give it.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use faturista::clock::Clock;
use faturista::fiscal::{
    Address, Catalog, Cents, Document, DocumentKind, Party, PaymentMethod, Plan, PlanLine, TaxId, money,
};
use faturista::net::Cause;
use faturista::provider::{
    AdapterCache, Addressee, Connection, Guard, Lesson, Order, Provider, ProviderDeps, RateLimiter, Receipt, Result,
    Search,
};
use faturista::sandbox::{Books, Effect, Fault, HeldDocument, InvoiceXpressSim, Operation, Quirks, RepeatedUid};
use faturista::sandbox::{Reply, Request, TocOnlineSim};
use jiff::civil::{Date, date};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::bridge::Bridge;

pub const TODAY: Date = date(2027, 3, 10);
pub const NIF: &str = "123456789";
pub const OTHER_NIF: &str = "234567899";

#[derive(Default)]
pub struct MemoryCache {
    values: Mutex<HashMap<String, String>>,
    lessons: Vec<Lesson>,
    lock: Mutex<()>,
    pub is_full: AtomicBool,
}

impl AdapterCache for MemoryCache {
    fn load(&self, name: &str) -> anyhow::Result<Option<String>> {
        Ok(self.values.lock().get(name).cloned())
    }

    fn save(&self, name: &str, value: &str) -> anyhow::Result<()> {
        anyhow::ensure!(!self.is_full.load(Ordering::Relaxed), "the disk is full");
        self.values.lock().insert(name.to_owned(), value.to_owned());
        Ok(())
    }

    fn lock(&self) -> anyhow::Result<Box<dyn Guard + '_>> {
        Ok(Box::new(self.lock.lock()))
    }

    fn has_learnt(&self, lesson: Lesson) -> bool {
        self.lessons.contains(&lesson)
    }
}

pub struct Rig {
    pub provider: Box<dyn Provider>,
    pub books: Arc<dyn Books>,
    pub catalog: Catalog,
    pub deps: ProviderDeps,
    pub quirks: Quirks,
    pub url: &'static str,
}

/// Both providers, each on both sides of what is unconfirmed about it.
pub fn every_rig() -> impl Iterator<Item = Rig> {
    let conflicting = Quirks { repeated_uid: RepeatedUid::Conflicts, ..Quirks::default() };
    let invoicexpress = [Quirks::default(), Quirks::contrary(), conflicting].into_iter().map(Rig::invoicexpress);
    invoicexpress.chain([Quirks::default(), Quirks::contrary()].into_iter().map(Rig::toconline))
}

impl Rig {
    pub fn invoicexpress(quirks: Quirks) -> Self {
        Self::new("https://oficina.app.invoicexpress.com", quirks, |clock| InvoiceXpressSim::new(clock, "oficina"))
    }

    pub fn toconline(quirks: Quirks) -> Self {
        Self::new("https://api10.toconline.pt", quirks, |clock| TocOnlineSim::new(clock, "oficina"))
    }

    fn new<B: Books + 'static>(url: &'static str, quirks: Quirks, simulator: impl Fn(Clock) -> B) -> Self {
        // Shown only when a test fails.
        println!("{url} with {quirks:?}");
        let clock = Clock::manual("2027-03-10T10:00:00Z".parse().unwrap());
        let (books, bridge) = (Arc::new(simulator(clock.clone())), Bridge::default());
        books.set_quirks(quirks.clone());
        bridge.route(url, books.clone());
        let deps = ProviderDeps {
            transport: Arc::new(bridge),
            cache: Arc::new(MemoryCache::default()),
            rate_limiter: Arc::new(RateLimiter::new(1e9, clock.clone())),
            clock,
            extra_hosts: Vec::new(),
        };
        let provider = connection(books.settings(url)).open(deps.clone());
        Self { catalog: provider.catalog().unwrap(), provider, books, deps, quirks, url }
    }

    /// A new adapter with today's credentials, as after a restart.
    pub fn reopen(&mut self) {
        self.provider = connection(self.books.settings(self.url)).open(self.deps.clone());
    }

    pub fn lose_database(&mut self) {
        self.deps.cache = Arc::new(MemoryCache::default());
        self.reopen();
    }

    /// As after a self-test that learnt this.
    pub fn having_learnt(mut self, lesson: Lesson) -> Self {
        self.deps.cache = Arc::new(MemoryCache { lessons: vec![lesson], ..MemoryCache::default() });
        self.reopen();
        self
    }

    pub fn let_the_search_catch_up(&self) {
        self.deps.clock.advance(Duration::from_secs(60));
    }

    pub fn line(&self, gross: Cents, rate: &str, region: &str) -> PlanLine {
        let provider_tax = self.catalog.tax(&self.books.tax_id(rate, region)).unwrap().clone();
        PlanLine {
            description: "Plano mensal".into(),
            quantity: 1,
            gross,
            tax: money::included_tax(gross, provider_tax.rate),
            exemption: provider_tax.rate.is_zero().then(|| "M07".into()),
            provider_tax,
            ..PlanLine::default()
        }
    }

    /// 15.00 including 23%, which no net price in cents gives.
    pub fn plan(&self, kind: DocumentKind) -> Plan {
        let series = self.catalog.usable_series("WEB", kind).unwrap().clone();
        Plan {
            kind,
            series,
            date: TODAY,
            lines: vec![self.line(Cents(1500), "23", "PT")],
            amount: Cents(1500),
            ..Plan::default()
        }
    }

    pub fn create(&self, reference: &str, plan: &Plan, addressee: Addressee) -> Result<Document> {
        self.provider.create_draft(&Order { reference, key: &format!("{reference}-1"), plan, addressee })
    }

    pub fn draft_for(&self, reference: &str, plan: &Plan, addressee: Addressee) -> Result<Document> {
        let draft = self.create(reference, plan, addressee)?;
        if self.provider.capabilities().drafts_in_one_write {
            Ok(draft)
        } else {
            self.provider.complete_draft(draft, plan)
        }
    }

    pub fn draft(&self, reference: &str, plan: &Plan) -> Document {
        self.draft_for(reference, plan, Addressee::Buyer(&rita())).unwrap()
    }

    pub fn issue(&self, reference: &str, plan: &Plan) -> Document {
        self.provider.finalise(&self.draft(reference, plan)).unwrap()
    }

    /// Issues an FR, and gives it as the provider holds it.
    pub fn sell_to(&self, party: &Party) -> HeldDocument {
        let reference = format!("pi_{}", self.books.documents().len());
        let draft = self.draft_for(&reference, &self.plan(DocumentKind::FR), Addressee::Buyer(party)).unwrap();
        assert_eq!(draft.irregularity, None);
        self.held(&self.provider.finalise(&draft).unwrap())
    }

    pub fn pay(&self, invoice: &Document, method: PaymentMethod) -> Result<Document> {
        let series = self.catalog.usable_series("WEB", DocumentKind::RC).unwrap();
        let receipt = Receipt { reference: "pi_1", series, date: TODAY, amount: invoice.total, method };
        self.provider.create_receipt(invoice, &receipt)
    }

    /// Does what a person would in InvoiceXpress's own pages.
    pub fn client_by_hand(&self, method: &str, path: &str, fields: Value) {
        let settings = self.books.settings(self.url);
        let url = format!("{}{path}.json?api_key={}", self.url, settings["api_key"].as_str().unwrap());
        let headers = vec![("content-type".into(), "application/json".into())];
        let body = json!({ "client": fields }).to_string();
        let reply = self.books.handle(Request::new(method, &url, headers, body.into()));
        assert!(reply.unwrap().status < 300);
    }

    pub fn held(&self, document: &Document) -> HeldDocument {
        self.books.documents().into_iter().find(|held| held.id == document.id).unwrap()
    }

    pub fn find(&self, reference: &str, thorough: bool) -> Result<Vec<Document>> {
        self.provider.find(&Search { reference, kinds: DocumentKind::INVOICES, since: TODAY, thorough })
    }

    pub fn once(&self, operation: Operation, effect: Effect) {
        self.books.faults().add(Fault::on(operation, effect).times(1));
    }

    pub fn calls_made_by(&self, work: impl FnOnce()) -> usize {
        let before = self.books.faults().total_calls();
        work();
        self.books.faults().total_calls() - before
    }
}

pub fn connection(settings: Value) -> Connection {
    serde_json::from_value(settings).unwrap()
}

pub fn answer(status: u16, body: Value) -> Effect {
    Effect::Answer(Reply::json(status, &body))
}

#[track_caller]
pub fn cause<T>(result: Result<T>) -> Cause {
    result.err().expect("a failure").cause
}

pub fn buyer(name: &str, tax_id: &str, country: &str) -> Party {
    Party {
        name: Some(name.to_owned()).filter(|name| !name.is_empty()),
        tax_id: TaxId::parse(tax_id, None, Some(country)).unwrap(),
        address: Address { country: Some(country.into()), ..Address::default() },
        ..Party::default()
    }
}

pub fn rita() -> Party {
    let [street, postcode, city, country] =
        ["Rua Inventada 1", "1000 001", "Lisboa", "PT"].map(|text| Some(text.into()));
    let address = Address { street, postcode, city, country };
    Party { address, email: Some("rita@example.com".into()), ..buyer("Rita Exemplo", NIF, "PT") }
}
