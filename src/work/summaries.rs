//! Keeps what lists show of a sale and what the search finds it by, from reads of Stripe that are made anyway.

use anyhow::Result;

use super::Run;
use crate::app::Company;
use crate::fiscal::summary::Summary;
use crate::fiscal::{Party, Sale, buyer};
use crate::store::Db;
use crate::store::billing::sales::SaleRow;
use crate::store::billing::{decisions, search_keys, summaries};

/// Follows a fresh read of the sale.
pub(super) fn follow_read(db: &Db, company: &Company, row: &SaleRow, sale: &Sale) -> Result<()> {
    let correction = decisions::shown_correction(db, row)?;
    let (party, _) = buyer::party(&sale.buyer, correction.as_ref());
    record(db, company, row, sale, &party)
}

/// Follows the buyer that an invoice is about to name. It writes only where a person has changed them.
pub(super) fn follow_plan(run: Run, row: &SaleRow, sale: &Sale, party: &Party) -> Result<()> {
    let has_stripes_name = party.name == buyer::party(&sale.buyer, None).0.name;
    if has_stripes_name && run.read(|db| summaries::get(db, row.id))? == Some(Summary::of(sale, party)) {
        return Ok(());
    }
    run.write(|db| record(db, run.company, row, sale, party))
}

fn record(db: &Db, company: &Company, row: &SaleRow, sale: &Sale, party: &Party) -> Result<()> {
    summaries::set(db, row, &Summary::of(sale, party))?;
    let mut hashes: Vec<_> = sale.other_ids.iter().map(|id| company.stripe_id_hash(id)).collect();
    let mut names = Vec::from_iter([&sale.buyer.name, &party.name].into_iter().flatten());
    names.dedup();
    for name in names {
        hashes.extend(company.name_hashes(name));
    }
    search_keys::add(db, company.id, row.id, &hashes)
}
