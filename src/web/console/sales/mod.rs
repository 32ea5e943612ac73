//! Sales: the list, the search, one sale's page, and the pages for correcting one.

mod corrections;
mod detail;
mod export;
mod list;
mod search;

use super::format::Badge;
use super::queue::review;
use super::queue::selection::ticked;
use super::{Access, Reply, RequestContext, RestsOn, Route, Section};
use crate::app::{ActionResult, NotFound};
use crate::fiscal::TermsStatus;
use crate::fiscal::lifecycle::{CreditStatus, SaleStatus};
use crate::store::billing::refunds::RefundRow;
use crate::store::billing::sales::{self, SaleRow};

pub fn routes() -> Vec<Route> {
    let section = Section::Sales;
    vec![
        section.get("/sales", Access::Read, list::show).or_show(list::show_filters),
        section.get("/sales.csv", Access::Read, export::download),
        section.get("/search", Access::Read, search::show),
        section.post("/search", Access::Read, search::submit),
        section.get("/companies/{slug}/sales/{id}", Access::Read, detail::show),
        section
            .post("/companies/{slug}/sales/{id}", Access::Write, fix)
            .or_show(detail::show)
            .rests_on(RestsOn::Preview),
        section.get("/companies/{slug}/sales/{id}/pdf/{document}", Access::Read, detail::pdf),
        section.get("/companies/{slug}/sales/{id}/lines", Access::Write, corrections::lines),
        section
            .post("/companies/{slug}/sales/{id}/lines", Access::Write, fix)
            .or_show(corrections::lines)
            .rests_on(RestsOn::Preview),
        section.get("/companies/{slug}/sales/{id}/replace", Access::Write, corrections::replacement),
        section
            .post("/companies/{slug}/sales/{id}/replace", Access::Write, fix)
            .or_show(corrections::replacement)
            .rests_on(RestsOn::Preview),
        section.get("/companies/{slug}/sales/{id}/link", Access::Write, corrections::link_form),
        section
            .post("/companies/{slug}/sales/{id}/link", Access::Write, corrections::link)
            .or_show(corrections::link_form),
    ]
}

/// The sale that the path names.
fn chosen(context: &RequestContext) -> ActionResult<SaleRow> {
    Ok(context
        .read(|db| sales::find_by_any_id(db, context.company().id, context.params.text("id")))?
        .ok_or(NotFound)?)
}

fn fix(context: &RequestContext) -> ActionResult<Reply> {
    let sale = chosen(context)?;
    review::submit(context, &ticked(context)?, &context.sale_url(&sale))
}

impl RequestContext {
    pub fn sale_url(&self, sale: &SaleRow) -> String {
        let slug = self.directory.by_id(sale.company_id).map_or("", |company| &company.settings.slug);
        format!(
            "/companies/{slug}/sales/{}",
            url::form_urlencoded::byte_serialize(sale.stripe_id.as_bytes()).collect::<String>()
        )
    }

    pub fn refund_url(&self, refund: &RefundRow) -> String {
        let slug = self.directory.by_id(refund.company_id).map_or("", |company| &company.settings.slug);
        let id: String = url::form_urlencoded::byte_serialize(refund.stripe.id.as_bytes()).collect();
        format!("/companies/{slug}/refunds/{id}")
    }

    pub fn sale_badge(&self, sale: &SaleRow) -> Badge {
        let tone = match sale.status() {
            SaleStatus::Issued => "good",
            SaleStatus::Pending | SaleStatus::Draft => "info",
            SaleStatus::Review => "warn",
            SaleStatus::Skipped => "plain",
        };
        self.badge(tone, format!("state-{}", sale.status()))
    }

    /// What is said in place of the day of payment. `None` for a sale that is paid.
    pub fn unpaid_state(&self, sale: &SaleRow) -> Option<String> {
        let key = match sale.terms {
            Some(TermsStatus::Void) => "sale-voided",
            Some(TermsStatus::WrittenOff) => "sale-written-off",
            _ if sale.paid_at.is_none() => "sale-unpaid",
            Some(TermsStatus::Open) => "sale-part-paid",
            Some(TermsStatus::Paid) | None => return None,
        };
        Some(self.t(key))
    }

    pub fn refund_title(&self, is_voiding: bool) -> String {
        self.t(if is_voiding { "voiding-title" } else { "refund-title" })
    }

    pub fn credit_badge(&self, credit: impl std::borrow::Borrow<CreditStatus>) -> Badge {
        let tone = match credit.borrow() {
            CreditStatus::Issued => "good",
            CreditStatus::Approved => "info",
            CreditStatus::Proposed | CreditStatus::Review => "warn",
            CreditStatus::None | CreditStatus::Dismissed => "plain",
        };
        self.badge(tone, format!("credit-{}", credit.borrow()))
    }
}
