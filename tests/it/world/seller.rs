//! A client company from the outside: its Stripe account, its provider's books and its usual settings.

use std::sync::Arc;

use faturista::sandbox::{
    Books, Effect, Fault, HeldDocument, InvoiceXpressSim, MoloniSim, Operation, Shop, TocOnlineSim,
};
use serde_json::{Value, json};

use super::World;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    InvoiceXpress,
    TocOnline,
    Moloni,
}

#[derive(Clone)]
pub struct Seller {
    pub slug: String,
    pub shop: Shop,
    pub books: Arc<dyn Books>,
    pub provider_url: String,
}

impl Seller {
    /// With a provider account of its own. The product knows nothing of it until `World::add`.
    pub fn new(world: &World, slug: &str, provider: Provider, shop: Shop) -> Self {
        let clock = world.clock.clone();
        let (books, provider_url): (Arc<dyn Books>, _) = match provider {
            Provider::InvoiceXpress => {
                (Arc::new(InvoiceXpressSim::new(clock, slug)), format!("https://{slug}.app.invoicexpress.com"))
            }
            Provider::Moloni => (Arc::new(MoloniSim::new(clock, slug)), format!("https://api-{slug}.moloni.pt")),
            Provider::TocOnline => {
                (Arc::new(TocOnlineSim::new(clock, slug)), format!("https://api-{slug}.toconline.pt"))
            }
        };
        world.bridge.route(&provider_url, books.clone());
        Self { slug: slug.into(), shop, books, provider_url }
    }

    /// Final FRs in series WEB from 2027 on, with the mainland's three rates and the EU reverse charge.
    pub fn settings(&self, changes: Value) -> Value {
        let mut taxes = ["23", "13", "6"].map(|rate| self.rule(rate, "PT")).to_vec();
        taxes.push(json!({"reason": "reverse_charge", "exemption": "M40"}));
        let mut settings = json!({
            "slug": self.slug, "name": format!("{} Exemplo, Lda", self.slug), "active": true,
            "time_zone": "Europe/Lisbon", "start_date": "2027-01-01",
            "stripe": self.shop.settings(), "provider": self.books.settings(&self.provider_url),
            "document": {"type": "FR", "finalize": true}, "series": [{"name": "WEB"}], "taxes": taxes,
        });
        if changes.is_object() {
            merge(&mut settings, changes);
        }
        settings
    }

    /// Maps Stripe's rate in a region, such as `PT`, `PT-MA` or `ES`, to the provider's tax.
    pub fn rule(&self, rate: &str, region: &str) -> Value {
        json!({"rate": rate, "country": region[..2], "provider_tax": self.books.tax_id(rate, region)})
    }

    pub fn webhook_path(&self) -> String {
        match self.shop.settings().get("connect_account") {
            Some(_) => "/webhooks/stripe-connect".into(),
            None => format!("/webhooks/stripe/{}", self.slug),
        }
    }

    /// The provider's only document with this reference.
    #[track_caller]
    pub fn document(&self, reference: &str) -> HeldDocument {
        let mut held = self.books.documents_for(reference);
        held.retain(|document| document.reference == reference);
        assert_eq!(held.len(), 1, "documents for {reference}: {held:?}");
        held.remove(0)
    }

    /// Breaks the provider's next call of this kind.
    pub fn once(&self, operation: Operation, effect: Effect) {
        self.books.faults().add(Fault::on(operation, effect).times(1));
    }
}

fn merge(into: &mut Value, changes: Value) {
    match changes {
        Value::Object(changes) if into.is_object() => {
            changes.into_iter().for_each(|(key, change)| merge(&mut into[key], change));
        }
        change => *into = change,
    }
}
