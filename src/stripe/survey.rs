//! What an account sells, for the set-up's choices: its products, its tax rates and an outline of its latest sales.

use std::collections::{BTreeMap, HashMap};
use std::thread::ScopedJoinHandle;

use jiff::Timestamp;

use super::client::{Page, Query, if_allowed};
use super::wire::subscription;
use super::wire::survey::{InvoiceLink, Outline, OutlineLine, PaymentStatus, TaxRate};
use super::wire::{Identified, id_of};
use super::{Result, Stripe};
use crate::fiscal::{Cents, Line, LineTax, Sale, TaxRule};
use crate::net::Cause;

const MAX_PRODUCT_PAGES: usize = 5;

#[derive(Clone)]
pub struct Product {
    pub id: String,
    pub name: String,
}

impl Product {
    fn of(product: &subscription::Product) -> Self {
        Self { id: product.id.clone(), name: product.name.get().unwrap_or_else(|| product.id.clone()) }
    }
}

#[derive(Default)]
pub struct Products {
    /// Newest first.
    pub listed: Vec<Product>,
    pub has_more: bool,
}

impl Stripe {
    pub fn products(&self) -> Result<Products> {
        let mut listed = Vec::new();
        let mut after = None;
        for _ in 0..MAX_PRODUCT_PAGES {
            let page = self.page(&["products"], &[], after.as_deref())?;
            listed.extend(page.entries.iter().map(Product::of));
            after = page.next;
            if after.is_none() {
                break;
            }
        }
        Ok(Products { listed, has_more: after.is_some() })
    }

    /// `None` when the account has no product with this id.
    pub fn product(&self, id: &str) -> Result<Option<Product>> {
        match self.get(&["products", id], &[]) {
            Ok(product) => Ok(Some(Product::of(&product))),
            Err(failure) if matches!(failure.cause, Cause::NotFound | Cause::Refused) => Ok(None),
            Err(failure) => Err(failure),
        }
    }

    /// The condition of the rule that each of the newest hundred tax rates needs. Empty when the key may not list them.
    pub fn rate_conditions(&self) -> Result<Vec<TaxRule>> {
        let Some(page) = if_allowed(self.page::<TaxRate>(&["tax_rates"], &[], None))? else { return Ok(Vec::new()) };
        Ok(page.entries.iter().map(condition).collect())
    }

    /// The latest sales since then, from one page of each list. Each has only its products, application and metadata.
    pub fn latest_sales(&self, since: Timestamp) -> Result<Vec<Sale>> {
        let from = since.as_second().to_string();
        let recent = ("created[gte]", from.as_str());
        let with_lines = ("expand[]", "data.line_items");
        let (invoices, sessions, payments, links) = std::thread::scope(|scope| {
            let invoices = scope.spawn(|| self.outlines(&["invoices"], &[recent, ("status", "paid")]));
            let sessions =
                scope.spawn(|| self.outlines(&["checkout", "sessions"], &[recent, ("status", "complete"), with_lines]));
            let payments = scope.spawn(|| self.outlines(&["payment_intents"], &[recent]));
            let links = self.page::<InvoiceLink>(&["invoice_payments"], &[("status", "paid")], None);
            Ok((joined(invoices)?, joined(sessions)?, joined(payments)?, links?))
        })?;

        // A list that was cut short would leave the older sales of the other lists without their other parts.
        let ends = [&invoices, &sessions, &payments].map(cut_short_at);
        let whole_from = ends.into_iter().flatten().max().unwrap_or_default();
        let invoice_of: HashMap<String, String> = links.entries.iter().filter_map(payment_and_invoice).collect();
        let mut sales = BTreeMap::new();
        let succeeded = payments.entries.iter().filter(|payment| payment.status == Some(PaymentStatus::Succeeded));
        for outline in invoices.entries.iter().chain(&sessions.entries).chain(succeeded) {
            if outline.created >= whole_from {
                add_to(sales.entry(sale_id(outline, &invoice_of)).or_default(), outline);
            }
        }
        Ok(sales.into_values().collect())
    }

    fn outlines(&self, path: &[&str], query: Query) -> Result<Page<Outline>> {
        self.page(path, query, None)
    }
}

fn joined<T>(read: ScopedJoinHandle<T>) -> T {
    read.join().expect("a read does not panic")
}

fn condition(rate: &TaxRate) -> TaxRule {
    let tax = LineTax {
        rate: rate.percentage.0,
        country: rate.country.to_uppercase(),
        state: rate.state.to_uppercase(),
        ..LineTax::default()
    };
    TaxRule::condition_for(&tax)
}

fn cut_short_at(page: &Page<Outline>) -> Option<i64> {
    page.next.as_ref()?;
    Some(page.entries.last()?.created)
}

fn payment_and_invoice(link: &InvoiceLink) -> Option<(String, String)> {
    Some((id_of(&link.payment.payment_intent)?, id_of(&link.invoice)?))
}

/// The invoice that the object belongs to, or else its payment.
fn sale_id(outline: &Outline, invoice_of: &HashMap<String, String>) -> String {
    let named = id_of(&outline.invoice).or_else(|| id_of(&outline.payment_intent));
    let id = named.unwrap_or_else(|| outline.id().to_owned());
    invoice_of.get(&id).cloned().unwrap_or(id)
}

fn add_to(sale: &mut Sale, outline: &Outline) {
    let subscription = &outline.parent.subscription_details;
    if sale.application.is_none() {
        sale.application = id_of(&outline.application).or_else(|| id_of(&subscription.application));
    }
    sale.metadata.extend(outline.metadata.entries().chain(subscription.metadata.entries()));
    for lines in [&outline.lines, &outline.line_items].into_iter().flatten() {
        sale.lines.extend(lines.data.iter().map(line));
    }
}

fn line(line: &OutlineLine) -> Line {
    Line {
        description: line.description.get(),
        gross: line.amount_total.or(line.amount).unwrap_or(Cents::ZERO),
        product: id_of(&line.pricing.price_details.product).or_else(|| id_of(&line.price.product)),
        ..Line::default()
    }
}
