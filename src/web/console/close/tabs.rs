//! The pages of the report's tables: a tab of several, one table page by page, and one payout.

use askama::Template;

use super::frame::{self, Tab};
use super::sheet::Sheet;
use super::{path, report_for};
use crate::app::{ActionResult, NotFound};
use crate::close::tables::{Table, Topic};
use crate::close::{Payout, Report};
use crate::fiscal::Cents;
use crate::fiscal::returns::filing_period;
use crate::web::console::{Reply, RequestContext};

const MAX_ROWS_AMONG_OTHERS: usize = 12;

#[derive(Template)]
#[template(path = "close/tab.html")]
struct TabPage<'a> {
    context: &'a RequestContext,
    sheets: Vec<Sheet<'a>>,
    /// On the VAT tab: the month's returns.
    returns: Option<String>,
}

#[derive(Template)]
#[template(path = "close/table.html")]
struct TablePage<'a> {
    context: &'a RequestContext,
    home: String,
    sheet: Sheet<'a>,
}

#[derive(Template)]
#[template(path = "close/payout.html")]
struct PayoutPage<'a> {
    context: &'a RequestContext,
    home: String,
    payout: &'a Payout,
    sheet: Sheet<'a>,
}

impl PayoutPage<'_> {
    /// What adds up to the payout, each part with its message.
    fn parts(&self) -> Vec<(&'static str, Cents)> {
        let flows = &self.payout.flows;
        let mut parts = vec![
            ("close-column-charges", flows.charges),
            ("close-column-refunds", flows.refunds),
            ("close-column-disputes", flows.disputes),
            ("close-column-fees", flows.fees),
            ("close-category-payout", flows.payouts),
            ("close-column-other", flows.other),
            ("close-not-itemised", self.payout.not_itemised),
        ];
        parts.retain(|(_, amount)| !amount.is_zero());
        parts
    }

    fn was_returned(&self) -> bool {
        matches!(self.payout.status.as_deref(), Some("failed" | "canceled"))
    }
}

/// The tables that have rows. Those that stay short whatever the sales are shown whole.
pub fn sheets<'a>(context: &'a RequestContext, report: &Report, topics: &[Topic]) -> ActionResult<Vec<Sheet<'a>>> {
    let sheet = |table: Table| {
        let is_whole = matches!(table.topic, Topic::Summary | Topic::Vat | Topic::Clearing | Topic::Payouts);
        Sheet::first_rows(context, report, table, if is_whole { usize::MAX } else { MAX_ROWS_AMONG_OTHERS })
    };
    let tables = topics.iter().map(|&topic| Table::of(report, context.company(), topic, context.language));
    tables.filter(|table| !table.rows.is_empty()).map(sheet).collect()
}

pub fn show(context: &RequestContext) -> ActionResult<Reply> {
    let topics = Tab::current(context).topics;
    if let [only] = topics {
        return table(context, *only);
    }
    let report = report_for(context, topics)?;
    let period = filing_period(context.company().policy(), report.month.first_day());
    let returns = topics.contains(&Topic::Vat).then(|| format!("/companies/{}/returns/{period}", report.company));
    frame::page(context, report.month, &TabPage { context, sheets: sheets(context, &report, topics)?, returns })
}

pub fn table(context: &RequestContext, topic: Topic) -> ActionResult<Reply> {
    let report = report_for(context, &[topic])?;
    let home = path(context.company(), report.month);
    let sheet = Sheet::paged(context, &report, topic)?;
    frame::page_under(context, report.month, Tab::of(topic), &TablePage { context, home, sheet })
}

pub fn payout(context: &RequestContext) -> ActionResult<Reply> {
    let mut report = report_for(context, &[Topic::PayoutLines])?;
    report.payouts.retain(|payout| payout.id == context.params.text("id"));
    let payout = report.payouts.first().ok_or(NotFound)?;
    let home = path(context.company(), report.month);
    let sheet = Sheet::paged(context, &report, Topic::PayoutLines)?;
    frame::page_under(context, report.month, Tab::of(Topic::Payouts), &PayoutPage { context, home, payout, sheet })
}
