//! Format 2: a sale has a tax point and a state that carries its data, and a refund can have several credit notes.

mod decisions;
mod reasons;
mod states;

use anyhow::Result;

use super::Migration;

pub(super) fn migrate(migration: &Migration) -> Result<()> {
    migration.run(include_str!("../../../../migrations/0002/tables.sql"))?;
    migration.run(include_str!("../../../../migrations/0002/terms.sql"))?;
    migration.run(include_str!("../../../../migrations/0002/alerts.sql"))?;
    migration.run(include_str!("../../../../migrations/0002/arrivals.sql"))?;
    migration.run(include_str!("../../../../migrations/0002/browsers.sql"))?;
    migration.run(include_str!("../../../../migrations/0002/health.sql"))?;
    migration.run(include_str!("../../../../migrations/0002/history.sql"))?;
    migration.run(include_str!("../../../../migrations/0002/installation.sql"))?;
    migration.run(include_str!("../../../../migrations/0002/setup.sql"))?;
    migration.run(include_str!("../../../../migrations/0002/selftests.sql"))?;
    migration.run(include_str!("../../../../migrations/0002/pace.sql"))?;
    migration.run(include_str!("../../../../migrations/0002/vat_checks.sql"))?;
    migration.run(include_str!("../../../../migrations/0002/withholding.sql"))?;
    states::convert_sales(migration)?;
    states::convert_refunds(migration)?;
    migration.run(include_str!("../../../../migrations/0002/credit_splits.sql"))?;
    migration.run(include_str!("../../../../migrations/0002/released_holds.sql"))?;
    states::convert_rehearsals(migration)?;
    states::stop_sales_with_cancelled_invoices(migration)?;
    decisions::convert_decisions(migration)?;
    decisions::record_carried_corrections(migration)?;
    decisions::convert_requests(migration)?;
    decisions::convert_approvals(migration)?;
    decisions::record_foreign_amounts(migration)?;
    migration.run(include_str!("../../../../migrations/0002/repairs.sql"))?;
    migration.run(include_str!("../../../../migrations/0002/reopenings.sql"))?;
    migration.run(include_str!("../../../../migrations/0002/saft.sql"))?;
    migration.run(include_str!("../../../../migrations/0002/month_figures.sql"))?;
    migration.run(include_str!("../../../../migrations/0002/returns.sql"))?;
    migration.run(include_str!("../../../../migrations/0002/books.sql"))?;
    migration.run(include_str!("../../../../migrations/0002/console.sql"))?;
    migration.run(include_str!("../../../../migrations/0002/turnover.sql"))
}
