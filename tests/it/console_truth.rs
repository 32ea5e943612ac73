//! The console shows what is being decided, says only what happened, and loses nothing that was typed.

mod access;
mod forms;
mod outcomes;
mod queue;
mod seeing;

use faturista::sandbox::{BuyerSpec, LineSpec, SaleSpec};
use faturista::store::access::users::Role;

use crate::browser::Browser;
use crate::world::{Seller, World};

/// It waits for a person to state its VAT. The buyer has no tax id.
fn untaxed(sold: &str, buyer: &str) -> SaleSpec {
    SaleSpec::of([LineSpec::new(sold, 1230).untaxed()]).buyer(BuyerSpec::new(buyer))
}

fn standard_rate(seller: &Seller) -> String {
    format!("tax:{}", seller.books.tax_id("23", "PT"))
}

fn colleague(world: &World) -> Browser<'_> {
    Browser::signed_in(world, "rui@example.com", Role::Administrator, None)
}

/// The tone and the words of a page's notice.
#[track_caller]
fn notice(page: &str) -> (&str, &str) {
    let (tone, rest) = page.split_once(r#"id="notice" class="notice "#).expect("a notice").1.split_once('"').unwrap();
    (tone, rest.split_once("</div>").unwrap().0)
}

#[track_caller]
fn assert_says(page: &str, tone: &str, words: &[&str]) {
    let (shown, text) = notice(page);
    assert!(shown == tone && words.iter().all(|words| text.contains(words)), "{shown}: {text}");
}

/// The page once the names that it waits for have come.
#[track_caller]
fn with_names(browser: &Browser, path: &str) -> String {
    let pages = std::iter::repeat_with(|| browser.page(path)).take(2000);
    pages.into_iter().find(|page| !page.contains("Still being read")).expect("the names come")
}
