//! A document that is not issued yet, whole, as every preview shows it.

use askama::Template;
use askama::filters::HtmlSafe;

use super::RequestContext;
use super::glance::PrintedBuyer;
use crate::fiscal::{Party, Plan};

/// The buyer's name on an invoice.
pub enum PrintedName {
    Own,
    /// Another customer at the provider holds the name.
    Altered(String),
    /// The provider did not answer.
    Unknown,
}

pub enum Addressee {
    Buyer {
        party: Box<Party>,
        printed_name: PrintedName,
    },
    /// A credit note takes the buyer of the invoice that it corrects.
    BuyerOf {
        invoice: String,
        buyer: PrintedBuyer,
    },
}

#[derive(Template)]
#[template(path = "parts/document.html")]
pub struct DocumentPreview<'a> {
    pub context: &'a RequestContext,
    pub plan: Plan,
    pub addressee: Addressee,
}

impl HtmlSafe for DocumentPreview<'_> {}

impl RequestContext {
    /// On one line.
    pub fn postal_address(&self, party: &Party) -> String {
        let address = party.address.clone();
        let parts = [address.street, address.postcode, address.city, address.country.map(|code| self.country(code))];
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        if parts.is_empty() { "—".to_owned() } else { parts.join(", ") }
    }
}
