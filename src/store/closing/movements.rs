//! Stripe's balance transactions and payouts, by id and amount only, and the balance that they start from.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use rusqlite::{named_params, params};

use crate::fiscal::movement::Movement;
use crate::fiscal::{Cents, Reversal};
use crate::store::{CompanyId, Db, json_array};

/// An amount in each currency.
pub type Balances = BTreeMap<String, Cents>;

pub struct PendingPayment {
    pub id: String,
    pub created_at: Timestamp,
}

/// Whether the movement `m` has its sale or its refund, or came to nothing.
pub(in crate::store) const IS_MATCHED: &str = "iif(m.category = 'charge',
    EXISTS (SELECT 1 FROM claims WHERE stripe_id = m.payment AND company_id = m.company_id)
        OR EXISTS (SELECT 1 FROM movements WHERE category = 'failed_charge' AND payment = m.payment),
    EXISTS (SELECT 1 FROM refunds WHERE stripe_id = m.source AND company_id = m.company_id))";

pub fn is_known(db: &Db, company: CompanyId, movement: &Movement) -> Result<bool> {
    let sql = "SELECT 1 FROM movements WHERE company_id = ?1 AND created_at = ?2 AND stripe_id = ?3";
    db.exists(sql, params![company, movement.created_at.as_millisecond(), movement.id])
}

/// One that only a payout brought may be from before the start date, so no sale is expected of it.
pub fn save(db: &Db, company: CompanyId, movement: &Movement, payout: Option<&str>) -> Result<()> {
    let sql = "
        INSERT INTO movements (company_id, created_at, stripe_id, category, type, source, payment, pending, currency,
            amount, fee, fee_tax, fee_for_others, payout, unmatched)
        VALUES (:company, :created_at, :id, :category, :type, :source, :payment, :pending, :currency,
            :amount, :fee, :fee_tax, :fee_for_others, :payout, :payout IS NULL AND :category IN ('charge', 'refund'))
        ON CONFLICT DO UPDATE SET pending = :pending, fee_tax = :fee_tax, fee_for_others = :fee_for_others,
            payout = coalesce(:payout, payout), unmatched = unmatched OR excluded.unmatched";
    let values = named_params! {
        ":company": company,
        ":created_at": movement.created_at.as_millisecond(),
        ":id": movement.id,
        ":category": <&str>::from(movement.category),
        ":type": movement.kind,
        ":source": movement.source,
        ":payment": movement.payment,
        ":pending": movement.pending,
        ":currency": movement.currency,
        ":amount": movement.amount,
        ":fee": movement.fee,
        ":fee_tax": movement.fee_tax,
        ":fee_for_others": movement.fee_for_others,
        ":payout": payout,
    };
    db.execute(sql, values)?;
    Ok(())
}

/// For a Refund that was recorded as one, and turns out to have only released a hold.
pub fn mark_released(db: &Db, company: CompanyId, refund: &str) -> Result<()> {
    let sql = "UPDATE movements SET category = 'released', unmatched = 0
               WHERE company_id = ?1 AND source = ?2 AND category = 'refund'";
    db.execute(sql, params![company, refund])?;
    Ok(())
}

/// For when the company turns to another Stripe account.
pub fn forget(db: &Db, company: CompanyId) -> Result<()> {
    for table in ["movements", "movement_days", "payouts"] {
        db.execute(&format!("DELETE FROM {table} WHERE company_id = ?1"), [company])?;
    }
    Ok(())
}

/// Keeps the list of unmatched movements short.
pub fn note_matches(db: &Db, company: CompanyId) -> Result<()> {
    let sql = format!(
        "UPDATE movements AS m INDEXED BY movements_unmatched SET unmatched = 0
         WHERE company_id = ?1 AND unmatched AND {IS_MATCHED}"
    );
    db.execute(&sql, [company])?;
    Ok(())
}

/// The delayed payments that had neither become a sale nor failed when matches were last noted.
pub fn still_pending(db: &Db, company: CompanyId) -> Result<Vec<PendingPayment>> {
    let sql = "SELECT payment, created_at FROM movements INDEXED BY movements_unmatched
               WHERE company_id = ?1 AND unmatched AND pending AND payment IS NOT NULL";
    db.all(sql, [company], |row| Ok(PendingPayment { id: row.get("payment")?, created_at: row.time("created_at")? }))
}

/// The disputes whose outcome is not known yet. Losing one moves no money, so no balance transaction tells of it.
pub fn undecided_disputes(db: &Db, company: CompanyId) -> Result<Vec<String>> {
    let sql = "SELECT stripe_id FROM disputes
               WHERE company_id = ?1 AND status <> ?2 AND status NOT IN (SELECT value FROM json_each(?3))";
    db.values(sql, params![company, Reversal::DISPUTE_LOST, json_array(&Reversal::DISPUTE_WON)])
}

/// The refunds that have neither succeeded nor failed. Their money moved when they were made, so no later balance
/// transaction tells of their success.
pub fn unsettled_refunds(db: &Db, company: CompanyId) -> Result<Vec<String>> {
    let sql = "SELECT stripe_id FROM refunds
               WHERE company_id = ?1 AND status NOT IN ('succeeded', 'failed', 'canceled', 'released', 'voided')";
    db.values(sql, [company])
}

pub fn unsettled_payouts(db: &Db, company: CompanyId) -> Result<Vec<String>> {
    let sql = "SELECT stripe_id FROM payouts WHERE company_id = ?1 AND status NOT IN ('paid', 'failed', 'canceled')";
    db.values(sql, [company])
}

pub fn dispute_status(db: &Db, company: CompanyId, id: &str) -> Result<Option<String>> {
    db.value("SELECT status FROM disputes WHERE stripe_id = ?1 AND company_id = ?2", params![id, company])
}

pub fn payout_status(db: &Db, company: CompanyId, id: &str) -> Result<Option<String>> {
    db.value("SELECT status FROM payouts WHERE stripe_id = ?1 AND company_id = ?2", params![id, company])
}

pub fn save_payout(
    db: &Db,
    company: CompanyId,
    id: &str,
    status: &str,
    arrives_on: Date,
    itemised: bool,
) -> Result<()> {
    db.execute(
        "INSERT OR REPLACE INTO payouts (company_id, stripe_id, status, arrives_on, itemised) VALUES (?1, ?2, ?3, ?4, ?5)",
        params![company, id, status, arrives_on.to_string(), itemised],
    )?;
    Ok(())
}

/// What the movements from `from` until just before `to` added to the balance.
pub fn net(db: &Db, company: CompanyId, from: Timestamp, to: Timestamp) -> Result<Balances> {
    const DAY_MILLIS: i64 = 86_400_000;
    let from = from.as_millisecond();
    let to = to.as_millisecond();
    // Whole days come from their stored sums, and the part days at either end from the movements.
    let days_from = to.min((from + DAY_MILLIS - 1) / DAY_MILLIS * DAY_MILLIS);
    let days_to = days_from.max(to / DAY_MILLIS * DAY_MILLIS);
    let sql = "SELECT currency, sum(net) AS net FROM (
        SELECT currency, amount - fee AS net FROM movements WHERE company_id = ?1 AND created_at >= ?2 AND created_at < ?3
        UNION ALL SELECT currency, net FROM movement_days WHERE company_id = ?1 AND starts_at >= ?3 AND starts_at < ?4
        UNION ALL SELECT currency, amount - fee FROM movements WHERE company_id = ?1 AND created_at >= ?4 AND created_at < ?5
    ) GROUP BY currency";
    let sums =
        db.all(sql, params![company, from, days_from, days_to, to], |row| Ok((row.get("currency")?, row.get("net")?)))?;
    Ok(sums.into_iter().collect())
}

/// None at all means that they are unknown.
pub fn set_opening_balances(db: &Db, company: CompanyId, balances: &Balances) -> Result<()> {
    db.execute("DELETE FROM opening_balances WHERE company_id = ?1", [company])?;
    let sql = "INSERT INTO opening_balances (company_id, currency, amount) VALUES (?1, ?2, ?3)";
    for (currency, amount) in balances {
        db.execute(sql, params![company, currency, amount])?;
    }
    Ok(())
}
