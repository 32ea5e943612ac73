//! Sales: the list, the search, one sale's page, and the pages for correcting one.

mod corrections;
mod detail;
mod list;
mod search;

use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::Result;

use super::format::Badge;
use super::queue::group::ticked;
use super::queue::review;
use super::{Access, Missing, Reply, RequestContext, Route, Section};
use crate::app::Company;
use crate::fiscal::Catalog;
use crate::store::billing::refunds::Credit;
use crate::store::billing::sales::{self, SaleRow, SaleState};

/// How long a page waits for an outside service before it opens without it.
const PATIENCE: Duration = Duration::from_secs(3);

pub fn routes() -> Vec<Route> {
    let section = Section::Sales;
    vec![
        section.get("/sales", Access::Read, list::show),
        section.get("/sales.csv", Access::Read, list::export),
        section.post("/search", Access::Read, search::find),
        section.get("/companies/{slug}/sales/{id}", Access::Read, detail::show),
        section.post("/companies/{slug}/sales/{id}", Access::Write, fix).or_show(detail::show),
        section.get("/companies/{slug}/sales/{id}/pdf/{document}", Access::Read, detail::pdf),
        section.get("/companies/{slug}/sales/{id}/lines", Access::Write, corrections::lines),
        section.post("/companies/{slug}/sales/{id}/lines", Access::Write, fix).or_show(corrections::lines),
        section.get("/companies/{slug}/sales/{id}/replace", Access::Write, corrections::replacement),
        section.post("/companies/{slug}/sales/{id}/replace", Access::Write, fix).or_show(corrections::replacement),
        section.get("/companies/{slug}/sales/{id}/link", Access::Write, corrections::link_form),
        section
            .post("/companies/{slug}/sales/{id}/link", Access::Write, corrections::link)
            .or_show(corrections::link_form),
    ]
}

/// The sale that the path names.
fn chosen(v: &RequestContext) -> Result<SaleRow> {
    Ok(v.read(|db| sales::find_by_any_id(db, v.company().id, v.params.text("id")))?.ok_or(Missing)?)
}

fn fix(v: &RequestContext) -> Result<Reply> {
    let sale = chosen(v)?;
    review::submit(v, &ticked(v)?, &v.sale_url(&sale))
}

impl RequestContext {
    pub fn sale_url(&self, sale: &SaleRow) -> String {
        let slug = self.directory.by_id(sale.company_id).map_or("", |company| &company.settings.slug);
        format!(
            "/companies/{slug}/sales/{}",
            url::form_urlencoded::byte_serialize(sale.stripe_id.as_bytes()).collect::<String>()
        )
    }

    pub fn sale_badge(&self, sale: &SaleRow) -> Badge {
        let tone = match sale.state {
            SaleState::Issued => "good",
            SaleState::Pending | SaleState::Draft => "info",
            SaleState::Review => "warn",
            SaleState::Skipped => "plain",
        };
        self.badge(tone, format!("state-{}", sale.state))
    }

    pub fn credit_badge(&self, credit: impl std::borrow::Borrow<Credit>) -> Badge {
        let tone = match credit.borrow() {
            Credit::Issued => "good",
            Credit::Approved => "info",
            Credit::Proposed | Credit::Review => "warn",
            Credit::None | Credit::Dismissed => "plain",
        };
        self.badge(tone, format!("credit-{}", credit.borrow()))
    }

    /// Asks one of the company's outside services. `None` when it fails or is slow, so that the page still opens.
    pub fn promptly<T: Send + 'static>(&self, ask: impl FnOnce(&Company) -> Result<T> + Send + 'static) -> Option<T> {
        self.within(PATIENCE, ask)?.ok()
    }

    /// `None` when the answer takes longer.
    pub fn within<T: Send + 'static>(
        &self,
        patience: Duration,
        ask: impl FnOnce(&Company) -> T + Send + 'static,
    ) -> Option<T> {
        let (company, (sender, answer)) = (self.company().clone(), mpsc::channel());
        std::thread::Builder::new().spawn(move || sender.send(ask(&company)).ok()).ok()?;
        answer.recv_timeout(patience).ok()
    }

    /// The provider's taxes and series, recent enough to show one that was just added there.
    pub fn catalog(&self) -> Option<Arc<Catalog>> {
        let age = self.app.config.retry_wait * 6;
        self.promptly(move |company| Ok(company.catalog_within(age)?))
    }
}
