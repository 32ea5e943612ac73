//! After the start date was moved back or an exclusion removed, sends the sales that this uncovers to a person.

use jiff::Timestamp;

use super::{JobResult, Run, current};
use crate::fiscal::lifecycle::SaleEvent;
use crate::fiscal::{Doubt, SkipReason};
use crate::queue::Next;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::{SaleId, stored_struct};
use crate::transitions::{self, Author};

/// Each can cost a read of Stripe, and other jobs get their turn in between.
const SALES_PER_RUN: u32 = 20;

/// The last sale that was checked, under this revision of the settings.
struct Position {
    revision: i64,
    arose_at: Timestamp,
    sale: SaleId,
}

stored_struct!(PositionV2 for Position { revision: i64, arose_at: Timestamp, sale: i64 });

pub(super) fn run(run: Run) -> JobResult<Next> {
    let company = run.company;
    let after = match run.progress::<Position>() {
        Some(position) if position.revision == company.revision => (position.arose_at, position.sale),
        _ => (Timestamp::UNIX_EPOCH, SaleId(0)),
    };
    let start_date = company.policy().start_date;
    let page = run.read(|db| sales::skipped_since(db, company.id, start_date, after, SALES_PER_RUN))?;
    for row in &page {
        recheck(run, row)?;
    }
    let position = page.last().map(|row| Position { revision: company.revision, arose_at: row.arose_at, sale: row.id });
    run.write(|db| run.save_progress(db, position.as_ref()))?;
    if page.is_empty() {
        return Ok(Next::Done);
    }
    Ok(Next::Again(run.app.now()))
}

fn recheck(run: Run, row: &SaleRow) -> JobResult<()> {
    let company = run.company;
    let doubt = match row.state.skip_reason() {
        Some(SkipReason::BeforeStartDate) => Doubt::StartDateMoved,
        Some(SkipReason::ExcludedByRule) if company.has_removed_an_exclusion() => Doubt::ExclusionRemoved,
        _ => return Ok(()),
    };
    // Under a key of the other mode, it can no longer be read.
    if company.live != Some(row.live) {
        return Ok(());
    }
    let sale = current::read_sale(company, row)?;
    let event = match company.policy().skips(&sale) {
        Some(reason) if Some(&reason) == row.state.skip_reason() => return Ok(()),
        Some(reason) => SaleEvent::Skipped(reason),
        None => SaleEvent::Uncovered(doubt),
    };
    run.write(|db| {
        if !sales::is_unchanged(db, row)? {
            return Ok(());
        }
        transitions::sale::apply(db, row.id, &event, Author::MACHINE)
    })?;
    Ok(())
}
