//! The company's products in Stripe as the options of a field, and how many of its latest sales a setting matches.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use askama::Template;
use askama::filters::HtmlSafe;

use super::{ask, in_field};
use crate::actions::products;
use crate::app::{ActionResult, Company};
use crate::fiscal::{Exclusion, Sale};
use crate::net::Service;
use crate::stripe::survey::Products;
use crate::web::console::RequestContext;

const RECENT: Duration = Duration::from_secs(90 * 24 * 3600);
const MAX_MARKS_SHOWN: usize = 10;

/// What Stripe says that the company sells.
#[derive(Default)]
pub(super) struct Sold {
    products: Products,
    /// `None` when Stripe did not list them.
    sales: Option<Vec<Sale>>,
    /// Why Stripe did not list the products.
    pub fault: Option<String>,
}

impl Sold {
    pub fn read(context: &RequestContext) -> Self {
        if context.company().live.is_none() {
            return Self { fault: Some(context.t("products-unconnected")), ..Self::default() };
        }
        let since = context.app.now() - RECENT;
        let read = move |company: &Company| {
            Ok(Self {
                products: company.stripe.products()?,
                sales: company.stripe.latest_sales(since).ok(),
                fault: None,
            })
        };
        ask(context, Service::Stripe, read).unwrap_or_else(|fault| Self { fault: Some(fault), ..Self::default() })
    }

    /// Such as `Curso (prod_exemplo)`, or the id alone.
    pub fn name(&self, id: &str) -> String {
        let listed = self.products.listed.iter().find(|product| product.id == id);
        let line = self.sales().iter().flat_map(|sale| &sale.lines).find(|line| line.product.as_deref() == Some(id));
        let name = listed.map(|product| &product.name).or_else(|| line?.description.as_ref());
        name.map_or_else(|| id.to_owned(), |name| format!("{name} ({id})"))
    }

    fn sales(&self) -> &[Sale] {
        self.sales.as_deref().unwrap_or_default()
    }

    fn count(&self, exclusion: &Exclusion) -> usize {
        self.sales().iter().filter(|sale| exclusion.concerns(sale)).count()
    }

    /// `None` when there are no recent sales to tell by.
    pub fn matches(&self, context: &RequestContext, exclusion: &Exclusion) -> Option<Matches> {
        if self.sales().is_empty() {
            return None;
        }
        let count = self.count(exclusion);
        let text = match self.sales().len() {
            1 => context.tn("matches-only", count),
            total => context.t2("matches-count", "count", count, "total", total),
        };
        Some(Matches { text, count })
    }

    pub fn product_matches(&self, context: &RequestContext, id: Option<&String>) -> Option<Matches> {
        self.matches(context, &Exclusion::Product(id?.clone()))
    }

    /// The Connect applications of the latest sales, such as `ca_exemplo (12)`.
    pub fn applications(&self) -> String {
        commonest(self.sales().iter().filter_map(|sale| sale.application.as_deref()))
    }

    /// Their metadata keys. The values can be personal data.
    pub fn metadata_keys(&self) -> String {
        commonest(self.sales().iter().flat_map(keys_of))
    }

    /// `blank` is the message of the option that names no product.
    pub fn field<'a>(&self, context: &'a RequestContext, label: &'static str, blank: &str) -> ProductField<'a> {
        let listed = self.products.listed.iter().map(|product| &product.id);
        let sold = self.sales().iter().flat_map(|sale| &sale.lines).filter_map(|line| line.product.as_ref());
        let ids: BTreeSet<&String> = listed.chain(sold).collect();
        let mut counted: Vec<_> = ids
            .into_iter()
            .map(|id| (Reverse(self.count(&Exclusion::Product(id.clone()))), self.name(id), id))
            .collect();
        counted.sort();
        let mut options = vec![(String::new(), context.t(blank))];
        for (Reverse(count), mut name, id) in counted {
            if self.sales.is_some() {
                name = format!("{name} · {}", context.tn("products-sales", count));
            }
            options.push((id.clone(), name));
        }
        ProductField { context, label, options, has_more: self.products.has_more, fault: self.fault.clone() }
    }
}

fn keys_of(sale: &Sale) -> BTreeSet<&str> {
    sale.metadata.iter().map(|(key, _)| key.as_str()).collect()
}

fn commonest<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut counts = BTreeMap::<&str, usize>::new();
    for name in names {
        *counts.entry(name).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| Reverse(*count));
    let shown: Vec<String> =
        counts.iter().take(MAX_MARKS_SHOWN).map(|(name, count)| format!("{name} ({count})")).collect();
    shown.join(", ")
}

#[derive(Template)]
#[template(
    source = r#"<span class="badge {% if count == 0 %}warn{% else %}plain{% endif %}">{{ text }}</span>"#,
    ext = "html"
)]
pub(super) struct Matches {
    pub text: String,
    pub count: usize,
}

impl HtmlSafe for Matches {}

#[derive(Template)]
#[template(path = "companies/product_field.html")]
pub(super) struct ProductField<'a> {
    context: &'a RequestContext,
    label: &'static str,
    options: Vec<(String, String)>,
    /// Stripe has more products than the options.
    has_more: bool,
    fault: Option<String>,
}

impl HtmlSafe for ProductField<'_> {}

/// The id of the product that a `ProductField` names, if it names any.
pub(super) fn chosen(context: &RequestContext) -> ActionResult<Option<String>> {
    for field in ["other_product", "product"] {
        if let Some(typed) = context.form.given(field) {
            return in_field(field, products::resolve(context.company(), typed)).map(Some);
        }
    }
    Ok(None)
}
