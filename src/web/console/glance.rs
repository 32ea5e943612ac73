//! What every list says of a sale: what was sold, and to whom.

use std::sync::Arc;

use askama::Template;
use askama::filters::HtmlSafe;

use super::RequestContext;
use super::names::{Name, Subject, Wanted};
use crate::app::{ActionResult, Company};
use crate::fiscal::summary::{Sold, Summary};
use crate::fiscal::{BuyerKind, Reason, ReasonCode, Remedy, Source, regions};
use crate::store::billing::documents::{self, DocumentRow};
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::{decisions, summaries};
use crate::store::review::problems;
use crate::store::{Db, SaleId};

/// A buyer's name, or why there is none. The script replaces one that is still awaited.
#[derive(Template)]
#[template(path = "parts/buyer_name.html")]
pub struct BuyerName {
    id: String,
    text: String,
    is_known: bool,
    is_awaited: bool,
}

impl HtmlSafe for BuyerName {}

impl BuyerName {
    /// For a second place on the same page.
    pub fn again(&self) -> Self {
        Self { id: format!("{}_again", self.id), text: self.text.clone(), ..*self }
    }
}

pub struct Glance {
    /// Such as `Plano mensal +2 lines`.
    pub sold: String,
    /// Such as `Spain · EU business`. Empty for a sale that was stored without it.
    pub buyer: String,
    /// Only on pages where someone decides.
    pub name: Option<BuyerName>,
}

/// The buyer as an issued document names them.
pub struct PrintedBuyer {
    pub name: BuyerName,
    pub tax_id: BuyerName,
}

impl RequestContext {
    /// A country or a Portuguese VAT region, by its code.
    pub fn country(&self, code: impl AsRef<str>) -> String {
        regions::name(code.as_ref(), self.language)
    }

    pub fn place(&self, country: Option<&str>, state: Option<&str>) -> Option<String> {
        regions::place_name(country, state, self.language)
    }

    /// Both amounts, for a sale that waits for a person to choose between them.
    pub fn paid_differs(&self, sale: &SaleRow) -> Option<String> {
        let mut remedies = sale.state.reasons().iter().flat_map(Reason::remedies);
        let differs = remedies.any(|remedy| matches!(remedy, Remedy::ChooseAmount { .. }));
        let [total, paid] = [sale.total, sale.paid].map(|amount| self.money(amount, &sale.currency));
        differs.then(|| self.t2("glance-paid-differs", "total", total, "paid", paid))
    }

    /// From the database alone.
    pub fn glance(&self, db: &Db, sale: &SaleRow) -> anyhow::Result<Glance> {
        let (sold, buyer) = match summaries::get(db, sale.id)? {
            Some(summary) => (summary.sold.clone(), self.describe_buyer(sale, &summary)),
            None => (invoiced(db, sale)?, String::new()),
        };
        let mut text = sold.description.unwrap_or_else(|| self.t("glance-no-description"));
        if sold.other_lines > 0 {
            text = format!("{text} {}", self.tn("glance-other-lines", sold.other_lines));
        }
        Ok(Glance { sold: text, buyer, name: None })
    }

    /// What names a sale in a list that is not about its buyer.
    pub fn sold_in(&self, sale: SaleId) -> ActionResult<String> {
        self.read(|db| Ok(self.glance(db, &sales::get(db, sale)?)?.sold))
    }

    /// With each buyer's name, as a person corrected it or else as Stripe has it.
    pub fn named_glances<'a>(&self, sales: impl IntoIterator<Item = &'a SaleRow>) -> ActionResult<Vec<Glance>> {
        let sales: Vec<&SaleRow> = sales.into_iter().collect();
        let mut wanted = Vec::new();
        for sale in &sales {
            let subject = Subject::Sale { id: sale.stripe_id.clone(), is_invoice: sale.source == Source::Invoice };
            wanted.push((self.company_by_id(sale.company_id)?.clone(), subject));
        }
        let names = self.state.console.names.get(&wanted);
        self.read(|db| {
            let mut glances = Vec::new();
            for (sale, name) in sales.iter().zip(names) {
                let name = match decisions::shown_correction(db, sale)?.and_then(|correction| correction.name) {
                    Some(corrected) => Name::Known { name: Some(corrected), tax_id: None },
                    None if has_wrong_tax_id(sale) => with_tax_id(name),
                    None => name,
                };
                let name = self.buyer_name(format!("buyer_of_sale_{}", sale.id), name);
                glances.push(Glance { name: Some(name), ..self.glance(db, sale)? });
            }
            Ok(glances)
        })
    }

    pub fn named_glance(&self, sale: &SaleRow) -> ActionResult<Glance> {
        Ok(self.named_glances([sale])?.remove(0))
    }

    /// Each is a company and the id of one of its customers at Stripe.
    pub fn customer_names(&self, customers: Vec<(Arc<Company>, String)>) -> Vec<BuyerName> {
        let ids: Vec<String> = customers.iter().map(|(company, id)| format!("buyer_{}_{id}", company.id)).collect();
        let wanted: Vec<Wanted> =
            customers.into_iter().map(|(company, id)| (company, Subject::Customer { id })).collect();
        ids.into_iter().zip(self.state.console.names.get(&wanted)).map(|(id, name)| self.buyer_name(id, name)).collect()
    }

    /// Read from the provider, since the buyer can have changed at Stripe after the document was issued.
    pub fn printed_buyers(&self, documents: &[&DocumentRow]) -> ActionResult<Vec<PrintedBuyer>> {
        // A read can renew a token, and so spend the one that another server holds.
        if self.company().is_archived || self.read(problems::awaits_takeover)? {
            return Ok(documents.iter().map(|document| self.printed_buyer(document, Name::Unavailable)).collect());
        }
        let mut wanted = Vec::new();
        for document in documents {
            let id = document.provider_id()?.to_owned();
            let subject = Subject::Document { account: document.account.clone(), kind: document.kind, id };
            wanted.push((self.company().clone(), subject));
        }
        let names = documents.iter().zip(self.state.console.names.get(&wanted));
        Ok(names.map(|(document, name)| self.printed_buyer(document, name)).collect())
    }

    fn printed_buyer(&self, document: &DocumentRow, name: Name) -> PrintedBuyer {
        let tax_id = match &name {
            Name::Known { tax_id: None, .. } => Name::Unavailable,
            Name::Known { tax_id: Some(number), .. } => {
                let text = if number.is_empty() { self.t("sale-final-consumer") } else { number.clone() };
                Name::Known { name: Some(text), tax_id: None }
            }
            unknown => unknown.clone(),
        };
        PrintedBuyer {
            name: self.buyer_name(format!("buyer_of_document_{}", document.id), name),
            tax_id: self.buyer_name(format!("tax_id_of_document_{}", document.id), tax_id),
        }
    }

    fn buyer_name(&self, id: String, name: Name) -> BuyerName {
        let is_awaited = name == Name::Awaited;
        let key = match name {
            Name::Known { name: Some(text), .. } => return BuyerName { id, text, is_known: true, is_awaited },
            Name::Known { name: None, .. } => "glance-no-name",
            Name::Awaited => "glance-awaited",
            Name::Unavailable => "glance-unavailable",
        };
        BuyerName { id, text: self.t(key), is_known: false, is_awaited }
    }

    fn describe_buyer(&self, sale: &SaleRow, summary: &Summary) -> String {
        let kind = match summary.kind {
            _ if has_wrong_tax_id(sale) => self.t("glance-tax-id-to-check"),
            BuyerKind::Portugal if summary.has_tax_id => self.t("glance-with-nif"),
            kind => self.name("glance-buyer", kind),
        };
        let country = summary.country.as_ref().map_or_else(|| self.t("glance-no-country"), |code| self.country(code));
        format!("{country} · {kind}")
    }
}

fn has_wrong_tax_id(sale: &SaleRow) -> bool {
    sale.state.reason_codes().iter().any(|code| matches!(code, ReasonCode::TaxIdInvalid | ReasonCode::VatIdInvalid))
}

/// Whoever corrects a tax id needs to see the one that was typed.
fn with_tax_id(name: Name) -> Name {
    let Name::Known { name, tax_id: Some(tax_id) } = name else { return name };
    let parts: Vec<String> = name.into_iter().chain([tax_id]).collect();
    Name::Known { name: Some(parts.join(" · ")), tax_id: None }
}

/// For a sale that was stored without a summary: what its invoice says.
fn invoiced(db: &Db, sale: &SaleRow) -> anyhow::Result<Sold> {
    let documents = documents::of_sale(db, sale.id)?;
    let Some(invoice) = documents.current_invoices().next() else { return Ok(Sold::default()) };
    Ok(documents::plan(db, invoice.id)?.as_ref().map(Sold::of_plan).unwrap_or_default())
}
