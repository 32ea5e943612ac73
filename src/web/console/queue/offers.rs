//! Which ways out to offer for a sale, or for a group of them, and the choices that each needs.

use std::sync::Arc;

use crate::fiscal::{Catalog, Reason, ReasonCode, TaxRule};
use crate::store::billing::sales::{SaleRow, SaleState};
use crate::web::console::RequestContext;
use crate::web::console::companies::tax_options;

type Options = Vec<(String, String)>;

pub struct Offers {
    reasons: Vec<Reason>,
    /// `None` while the provider does not answer.
    catalog: Option<Arc<Catalog>>,
    pub state: SaleState,
    pub currency: String,
    /// One buyer's correction makes sense for all of them.
    pub same_buyer: bool,
    pub has_customer: bool,
    /// Its invoice is issued, and only a later step is stuck.
    pub is_issued: bool,
}

impl Offers {
    pub fn for_sale(v: &RequestContext, sale: &SaleRow, is_issued: bool) -> Self {
        Self::new(v, sale, sale.reasons.clone(), true, is_issued)
    }

    /// Only for the cause that they share.
    pub fn for_group(v: &RequestContext, first: &SaleRow, all: &[SaleRow]) -> Self {
        let after_issue =
            first.reasons.first().is_some_and(|reason| matches!(reason.arg("step"), Some("receipt" | "email")));
        Self::new(v, first, first.reasons.iter().take(1).cloned().collect(), same_buyer(all.iter()), after_issue)
    }

    fn new(v: &RequestContext, sale: &SaleRow, reasons: Vec<Reason>, same_buyer: bool, is_issued: bool) -> Self {
        use ReasonCode::{SeriesMissing, TaxMissing, TaxUnmapped};
        let needs_lists = reasons.iter().any(|reason| matches!(reason.code, TaxUnmapped | TaxMissing | SeriesMissing));
        let catalog = needs_lists.then(|| v.catalog()).flatten();
        let (state, currency, has_customer) = (sale.state, sale.currency.clone(), sale.customer.is_some());
        Self { reasons, catalog, state, currency, same_buyer, has_customer, is_issued }
    }

    fn reason(&self, code: &str) -> Option<&Reason> {
        self.reasons.iter().find(|reason| reason.code.to_string() == code)
    }

    /// Whether any of these codes, separated by spaces, is among the reasons.
    pub fn has(&self, codes: &str) -> bool {
        codes.split(' ').any(|code| self.reason(code).is_some())
    }

    pub fn arg(&self, code: &str, name: &str) -> &str {
        self.reason(code).and_then(|reason| reason.arg(name)).filter(|value| *value != "-").unwrap_or_default()
    }

    pub fn lacks_lists(&self) -> bool {
        self.catalog.is_none() && self.has("tax_unmapped tax_missing series_missing")
    }

    /// A tax that Stripe failed to work out is no case for a rule.
    pub fn rule_options(&self, v: &RequestContext) -> Option<Options> {
        let missing = TaxRule::condition_missing(self.reason("tax_unmapped")?);
        let catalog = self.catalog.as_ref().filter(|_| missing.reason.as_deref() != Some("not_calculated"))?;
        Some(tax_options(v, catalog, Some(missing.rate.unwrap_or_default())))
    }

    pub fn stated_options(&self, v: &RequestContext) -> Option<Options> {
        self.reason("tax_missing").and(self.catalog.as_ref()).map(|catalog| tax_options(v, catalog, None))
    }

    pub fn keep_options(&self, v: &RequestContext) -> Options {
        let has_product = !self.arg("tax_missing", "product").is_empty();
        v.options(
            "fix-keep",
            ["once", "product", "company"].into_iter().filter(|scope| *scope != "product" || has_product),
        )
    }

    pub fn series_options(&self, v: &RequestContext) -> Option<Options> {
        let kind = self.reason("series_missing")?.arg("kind")?.parse().ok()?;
        let usable = self.catalog.as_ref()?.series.iter().filter(|series| series.kind == kind && series.registered);
        Some(
            [(String::new(), v.t("choose"))]
                .into_iter()
                .chain(usable.map(|series| (series.name.clone(), series.name.clone())))
                .collect(),
        )
    }
}

pub fn same_buyer<'a>(mut sales: impl Iterator<Item = &'a SaleRow>) -> bool {
    let Some(first) = sales.next() else { return true };
    sales.all(|sale| sale.customer.is_some() && sale.customer == first.customer)
}
