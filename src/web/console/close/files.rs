//! A month's downloads: the workbook, and one table as CSV.

use super::{chosen_month, report_for};
use crate::app::{ActionResult, NotFound};
use crate::close::tables::Table;
use crate::close::{self, Report};
use crate::web::console::{Reply, RequestContext};

const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

pub fn workbook(context: &RequestContext) -> ActionResult<Reply> {
    let month = chosen_month(context)?;
    let report = context.read(|db| Report::of(db, context.company(), month))?;
    let name = format!("{}-{}.xlsx", report.company, report.month);
    Ok(Reply::file(&name, XLSX, close::workbook::of(&report, context.company(), context.language)?))
}

/// With `?payout=`, narrowed to that payout.
pub fn csv(context: &RequestContext) -> ActionResult<Reply> {
    let topic = context.query.parse("table").ok_or(NotFound)?;
    let mut report = report_for(context, &[topic])?;
    report.payouts.retain(|payout| context.query.given("payout").is_none_or(|id| id == payout.id));
    let mut bytes = Vec::new();
    Table::of(&report, context.company(), topic, context.language).write_csv(&mut bytes)?;
    let name = format!("{}-{}-{topic}.csv", report.company, report.month);
    Ok(Reply::file(&name, "text/csv; charset=utf-8", bytes))
}
