//! Which ways out to offer for a sale, or for a group of them, and the choices that each needs.

use std::mem::discriminant;
use std::sync::Arc;

use crate::actions::release;
use crate::fiscal::lifecycle::{Request, SaleEvent, SaleState};
use crate::fiscal::{BuyerKind, Catalog, Cents, DocumentKind, Reason, Remedy, SkipReason, TaxRule, tax_rules};
use crate::store::billing::sales::SaleRow;
use crate::web::console::RequestContext;
use crate::web::console::companies::{rule_options, tax_options};

type Options = Vec<(String, String)>;

pub struct Offers {
    /// At most one of each kind, since they share a form.
    pub remedies: Vec<Remedy>,
    /// `None` while the provider does not answer, or no remedy needs it.
    catalog: Option<Arc<Catalog>>,
    pub state: SaleState,
    pub currency: String,
    /// One buyer's correction makes sense for all of them.
    pub same_buyer: bool,
    pub has_customer: bool,
    /// Stripe took nothing for one of them, so an invoice for what was paid would be no invoice.
    has_unpaid: bool,
    /// What they waited for has been saved since.
    pub is_covered: bool,
    /// What one sale that was paid in part lacks of its total.
    pub shortfall: Option<Cents>,
    /// They are for one sale that is invoiced ahead of its payments, so no payment shows that tax is withheld.
    pub is_invoiced_ahead: bool,
    /// The sale's own page, when the offers are for one sale.
    pub sale_url: Option<String>,
}

impl Offers {
    pub fn for_sale(context: &RequestContext, sale: &SaleRow) -> Self {
        let mut remedies: Vec<Remedy> = sale.state.reasons().iter().flat_map(Reason::remedies).collect();
        remedies.extend(sale.state.skip_reason().into_iter().flat_map(SkipReason::remedies));
        let is_part_paid = sale.paid.is_positive() && sale.paid < sale.total;
        let shortfall = is_part_paid.then_some(sale.total - sale.paid);
        let is_invoiced_ahead = sale.terms.is_some();
        Self {
            sale_url: Some(context.sale_url(sale)),
            shortfall,
            is_invoiced_ahead,
            ..Self::new(context, sale, std::slice::from_ref(sale), remedies)
        }
    }

    /// Only for the cause that they share.
    pub fn for_group(context: &RequestContext, first: &SaleRow, all: &[SaleRow]) -> Self {
        let remedies = first.state.reasons().first().map(Reason::remedies).unwrap_or_default();
        let sale_url = (all.len() == 1).then(|| context.sale_url(first));
        Self { same_buyer: same_buyer(all), sale_url, ..Self::new(context, first, all, remedies) }
    }

    fn new(context: &RequestContext, sale: &SaleRow, sales: &[SaleRow], all: Vec<Remedy>) -> Self {
        let mut remedies: Vec<Remedy> = Vec::new();
        for remedy in all {
            if remedies.iter().all(|earlier| discriminant(earlier) != discriminant(&remedy)) {
                remedies.push(remedy);
            }
        }
        // Both ask for the same field, and the first can also state a tax once.
        if remedies.iter().any(|remedy| matches!(remedy, Remedy::StateTax { .. })) {
            remedies.retain(|remedy| *remedy != Remedy::StateTaxOnce);
        }
        let catalog = if remedies.iter().any(needs_catalog) { context.catalog() } else { None };
        Self {
            is_covered: catalog.as_ref().is_some_and(|catalog| release::covers_all(context.company(), catalog, sales)),
            has_unpaid: sales.iter().any(|sale| sale.paid.is_zero()),
            catalog,
            remedies,
            state: sale.state.clone(),
            currency: sale.currency.clone(),
            same_buyer: true,
            has_customer: sale.customer.is_some(),
            shortfall: None,
            is_invoiced_ahead: false,
            sale_url: None,
        }
    }

    pub fn has(&self, remedy: Remedy) -> bool {
        self.remedies.contains(&remedy)
    }

    /// Whether the sale's state would accept the request.
    pub fn allows(&self, request: Request) -> bool {
        self.state.permits(&SaleEvent::Requested(request)).is_ok()
    }

    pub fn is_skipped(&self) -> bool {
        self.state.skip_reason().is_some()
    }

    /// The key of the words on the button that retries it. `None` where a retry would achieve nothing.
    pub fn retry_label(&self) -> Option<&'static str> {
        match self.state {
            _ if !self.allows(Request::Retry) => None,
            SaleState::Issued | SaleState::Skipped(SkipReason::ZeroTotal) => None,
            SaleState::Draft => Some("fix-redraft"),
            SaleState::Skipped(SkipReason::ExcludedByPerson) => Some("fix-include"),
            _ => Some("fix-retry"),
        }
    }

    pub fn lacks_lists(&self) -> bool {
        self.catalog.is_none() && self.remedies.iter().any(needs_catalog)
    }

    pub fn rule_options(&self, context: &RequestContext, condition: &TaxRule) -> Option<Options> {
        Some(rule_options(context, self.catalog.as_ref()?, condition))
    }

    pub fn stated_options(&self, context: &RequestContext) -> Option<Options> {
        Some(tax_options(context, self.catalog.as_ref()?, None))
    }

    /// A customer's balance may have been invoiced when it was paid in, so there no invoice can be right.
    pub fn amount_options(&self, context: &RequestContext, is_customer_balance: &bool) -> Options {
        let amounts: &[&str] = if self.has_unpaid && !is_customer_balance { &["total"] } else { &["total", "paid"] };
        context.options("fix-amount", amounts.iter().copied())
    }

    pub fn keep_options(&self, context: &RequestContext, product: &Option<String>) -> Options {
        let scopes: &[&str] = if product.is_some() { &["once", "product", "company"] } else { &["once", "company"] };
        context.options("fix-keep", scopes.iter().copied())
    }

    /// Buyers of this kind, or whoever buys.
    pub fn buyer_options(&self, context: &RequestContext, buyer: &BuyerKind) -> Options {
        vec![
            ("alike".to_owned(), context.name("coverage-buyer", buyer)),
            ("everyone".to_owned(), context.t("coverage-everyone")),
        ]
    }

    pub fn kind_options(&self, context: &RequestContext) -> Options {
        context.options("coverage-buyer", tax_rules::every_buyer())
    }

    pub fn series_options(&self, context: &RequestContext, kind: &DocumentKind) -> Option<Options> {
        let usable = self.catalog.as_ref()?.series.iter().filter(|series| series.kind == *kind && series.registered);
        let usable = usable.filter(|series| crate::fiscal::is_series_name(&series.name));
        let mut options = vec![(String::new(), context.t("choose"))];
        options.extend(usable.map(|series| (series.name.clone(), series.name.clone())));
        Some(options)
    }
}

fn needs_catalog(remedy: &Remedy) -> bool {
    matches!(
        remedy,
        Remedy::SaveRule { .. } | Remedy::StateTax { .. } | Remedy::StateTaxOnce | Remedy::ChooseSeries { .. }
    )
}

pub fn same_buyer(sales: &[SaleRow]) -> bool {
    let Some((first, others)) = sales.split_first() else { return true };
    others.iter().all(|sale| sale.customer.is_some() && sale.customer == first.customer)
}
