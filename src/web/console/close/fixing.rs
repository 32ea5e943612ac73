//! Leaving the close to fix something, and coming back to it.
//!
//! The month travels in the address as `?close=2027-03`. A form posts to its own address, so it is kept through a
//! preview or a refusal; a link to a further page adds `close_query`.

use super::path;
use crate::app::ActionResult;
use crate::close::{Cause, Difference};
use crate::fiscal::calendar::Month;
use crate::store::SaleId;
use crate::store::billing::sales;
use crate::store::review::worklist::Topic;
use crate::stripe;
use crate::web::console::RequestContext;

const PARAMETER: &str = "close";

impl RequestContext {
    /// The month whose close led to this page of a company.
    pub fn close_month(&self) -> Option<Month> {
        self.company.as_ref().and(self.query.parse(PARAMETER))
    }

    /// That month's page.
    pub fn close_url(&self) -> Option<String> {
        self.close_month().map(|month| path(self.company(), month))
    }

    /// What to add to a link so that its page returns to the close too. `separator` is `?` or `&`.
    pub fn close_query(&self, separator: &str) -> String {
        self.close_month().map(|month| format!("{separator}{PARAMETER}={month}")).unwrap_or_default()
    }

    /// An address that is not known to be without a query, with `close_query` added.
    pub fn keeping_close(&self, address: &str) -> String {
        let separator = if address.contains('?') { "&" } else { "?" };
        format!("{address}{}", self.close_query(separator))
    }
}

pub fn sale_url(context: &RequestContext, month: Month, sale: SaleId) -> ActionResult<String> {
    let sale = context.read(|db| sales::get(db, sale))?;
    Ok(format!("{}?{PARAMETER}={month}", context.sale_url(&sale)))
}

/// Where the difference can be dealt with.
pub fn fix_url(context: &RequestContext, month: Month, difference: &Difference) -> ActionResult<String> {
    let company = format!("/companies/{}", context.company().settings.slug);
    let id = &difference.id;
    let is_credit_owed = matches!(difference.cause, Cause::Credit(_));
    Ok(match (difference.sale_id, &difference.cause) {
        (Some(_), _) if is_credit_owed || stripe::is_refund(id) => {
            format!("{company}/refunds/{id}?{PARAMETER}={month}")
        }
        (Some(sale), _) => sale_url(context, month, sale)?,
        (None, Cause::Finding(finding)) => {
            format!("{company}/queue?topic={}&{PARAMETER}={month}", Topic::Finding(finding.kind))
        }
        (None, _) => format!("{company}?{PARAMETER}={month}"),
    })
}
