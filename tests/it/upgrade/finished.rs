//! Comparing what becomes of the unfinished work with what the release made of it.
//!
//! The lines hold no document's id or number, since those depend on the order of the jobs.

use faturista::sandbox::HeldDocument;
use serde_json::Value;

use super::release::{Upgraded, read_json};
use crate::world::{DAY, Seller};

pub fn assert_finishes_as_the_release_did(upgraded: &Upgraded) {
    upgraded.world.run_for(DAY);
    let mut unexpected = outcomes(upgraded);
    let mut missing = Vec::new();
    for line in read_json::<Vec<String>>("finished.json") {
        let line = super::changes::expected_outcome(&line);
        match unexpected.iter().position(|found| *found == line) {
            Some(index) => _ = unexpected.remove(index),
            None => missing.push(line),
        }
    }
    assert!(missing.is_empty() && unexpected.is_empty(), "missing: {missing:#?}\nunexpected: {unexpected:#?}");
}

/// A line for each sale, and for each document that a provider holds.
pub fn outcomes(upgraded: &Upgraded) -> Vec<String> {
    let mut lines = Vec::new();
    for company in upgraded.contents.ids.keys() {
        for sale in upgraded.sales(company) {
            lines.push(format!("{company}: {}", upgraded.named(company, &describe_sale(&sale))));
        }
    }
    for (provider, seller) in &upgraded.accounts {
        for document in seller.books.documents() {
            let line = upgraded.named(&seller.slug, &describe_document(seller, &document));
            lines.push(format!("{}: {line} at {provider}", seller.slug));
        }
    }
    lines
}

fn describe_sale(sale: &Value) -> String {
    let each = |list: &str| sale[list].as_array().unwrap().iter();
    let mut parts = Vec::new();
    parts.extend(each("reasons").map(Value::to_string));
    parts.extend(each("documents").map(|it| format!("{} {} {}", it["type"], it["state"], it["total"])));
    parts.extend(each("refunds").map(|it| format!("refund {} {}", it["amount"], it["credit"])));
    parts.extend(each("disputes").map(|it| format!("dispute {}", it["status"])));
    parts.sort();
    format!("{} is {} ({})", sale["id"], sale["state"], parts.join(", ")).replace('"', "")
}

fn describe_document(seller: &Seller, document: &HeldDocument) -> String {
    let HeldDocument { reference, kind, state, date, total, tax, .. } = document;
    let owner = if reference.is_empty() { "no reference" } else { reference };
    let lines: Vec<i64> = document.lines.iter().map(|line| line.gross).collect();
    let buyer = document.buyer.tax_id.as_deref().unwrap_or("none");
    let emails = seller.books.emails().iter().filter(|email| email.document == document.id).count();
    format!(
        "{owner} has {kind} {state:?} {date} (total {total}, VAT {tax}, lines {lines:?}, NIF {buyer}, e-mails {emails})"
    )
}
