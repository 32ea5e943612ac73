//! A company's latest self-test, what was learnt from it, and whether the company may turn finalising on.
//!
//! An `account` here is `Connection::account_hint`.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use rusqlite::params;
use serde::Serialize;

use crate::fiscal::{DocumentKind, Reason};
use crate::store::database::sealed::{OVERRIDE_NOTE, SELFTEST_REPORT};
use crate::store::{CompanyId, Db};
use crate::words::Args;

#[derive(Clone, Debug)]
pub struct Selftest {
    pub account: String,
    pub started_at: Timestamp,
    pub started_by: String,
    /// `None` once it has finished.
    pub step: Option<Step>,
    /// Which of the company's taxes is next.
    pub position: usize,
    /// The step's runs in a row that got no answer.
    pub failures: u32,
    /// Numbers the references.
    pub drafts_made: u32,
    /// Those that may still be at the provider.
    pub drafts: Vec<TestDraft>,
    /// An issued invoice of the account's, for the checks that need one.
    pub invoice: Option<(DocumentKind, String)>,
    /// The numbers of its drafts that turned out to be issued.
    pub finalised: Vec<String>,
    pub outcomes: Vec<Outcome>,
}

/// In the order in which they run. Each has the messages `selftest-check-{step}` and `selftest-cure-{step}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "snake_case")]
pub enum Step {
    Stripe,
    Settings,
    Draft,
    Search,
    Price,
    Rounding,
    Taxes,
    Exemption,
    ForeignConsumer,
    EuBusiness,
    RepeatedKey,
    Particulars,
    Issued,
    Pdf,
    OldDate,
    CreditNote,
    Cleanup,
}

/// Recorded before the provider is asked to create it.
#[derive(Clone, Debug)]
pub struct TestDraft {
    pub account: String,
    pub kind: DocumentKind,
    pub reference: String,
    /// `None` while no reply has given it.
    pub id: Option<String>,
    pub date: Date,
    pub sent_at: Timestamp,
    /// The step that made it.
    pub step: Step,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Verdict {
    Passed,
    /// The account differs from what was expected, and Faturista works with that.
    Noted,
    Skipped,
    Failed,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    /// A step's name, or that of a provider's own observation.
    pub check: String,
    pub verdict: Verdict,
    /// The key of the message that says what was found.
    pub message: String,
    pub args: Args,
    pub reasons: Vec<Reason>,
    /// The service's own words, which can quote a buyer. Empty when there are none.
    pub quote: String,
}

/// Whether an account may be set to finalise.
#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Clearance {
    Untested,
    Failed,
    Passed,
    Overridden { by: String, at: Timestamp },
}

impl Selftest {
    pub fn new(account: String, started_at: Timestamp, started_by: &str) -> Self {
        Self {
            account,
            started_at,
            started_by: started_by.to_owned(),
            step: Some(Step::Stripe),
            position: 0,
            failures: 0,
            drafts_made: 0,
            drafts: Vec::new(),
            invoice: None,
            finalised: Vec::new(),
            outcomes: Vec::new(),
        }
    }

    pub fn is_running(&self) -> bool {
        self.step.is_some()
    }

    pub fn has_passed(&self) -> bool {
        !self.is_running() && self.outcomes.iter().all(|outcome| outcome.verdict != Verdict::Failed)
    }
}

impl Clearance {
    pub fn allows_finalising(&self) -> bool {
        matches!(self, Self::Passed | Self::Overridden { .. })
    }
}

fn add_row(db: &Db, company: CompanyId) -> Result<()> {
    db.execute("INSERT OR IGNORE INTO selftests (id) VALUES (?1)", [company])?;
    Ok(())
}

pub fn get(db: &Db, company: CompanyId) -> Result<Option<Selftest>> {
    db.unseal(SELFTEST_REPORT, company)
}

pub fn save(db: &Db, company: CompanyId, test: &Selftest) -> Result<()> {
    add_row(db, company)?;
    if !test.is_running() {
        let sql = "UPDATE selftests SET tried_account = ?2, passed = ?3 WHERE id = ?1";
        db.execute(sql, params![company, test.account, test.has_passed()])?;
    }
    db.seal(SELFTEST_REPORT, company, test)
}

pub fn clearance(db: &Db, company: CompanyId, account: &str) -> Result<Clearance> {
    let sql = "SELECT tried_account IS ?2 AS tried, passed, override_account IS ?2 AS overridden, override_by,
               override_at FROM selftests WHERE id = ?1";
    let clearance = db.first(sql, params![company, account], |row| {
        let was_tried: bool = row.get("tried")?;
        if was_tried && row.get("passed")? {
            return Ok(Clearance::Passed);
        }
        if row.get("overridden")? {
            return Ok(Clearance::Overridden { by: row.get("override_by")?, at: row.time("override_at")? });
        }
        Ok(if was_tried { Clearance::Failed } else { Clearance::Untested })
    })?;
    Ok(clearance.unwrap_or(Clearance::Untested))
}

pub fn set_override(db: &Db, company: CompanyId, account: &str, actor: &str, note: &str) -> Result<()> {
    add_row(db, company)?;
    let sql = "UPDATE selftests SET override_account = ?2, override_by = ?3, override_at = ?4 WHERE id = ?1";
    db.execute(sql, params![company, account, actor, db.millis()])?;
    db.seal(OVERRIDE_NOTE, company, &note.to_owned())
}

pub fn override_note(db: &Db, company: CompanyId) -> Result<Option<String>> {
    db.unseal(OVERRIDE_NOTE, company)
}

/// Whether the company was set to finalise the last time that it was active, and has been ever since.
pub fn was_finalising(db: &Db, company: CompanyId) -> Result<bool> {
    let sql = "SELECT coalesce(min(settings ->> '$.document.finalize' IS TRUE), 0) FROM settings_history
               WHERE company_id = ?1 AND json_valid(settings) AND id >= (SELECT max(id) FROM settings_history
                   WHERE company_id = ?1 AND json_valid(settings) AND settings ->> 'active')";
    Ok(db.value(sql, [company])?.unwrap_or(false))
}

/// Zero until it is measured.
pub fn search_lag(db: &Db, company: CompanyId) -> Result<Duration> {
    let millis: Option<u32> = db.value("SELECT search_lag_ms FROM selftests WHERE id = ?1", [company])?;
    Ok(Duration::from_millis(millis.unwrap_or(0).into()))
}

/// Of any company.
pub fn longest_search_lag(db: &Db) -> Result<Duration> {
    let millis: Option<u32> = db.value("SELECT max(search_lag_ms) FROM selftests", [])?;
    Ok(Duration::from_millis(millis.unwrap_or(0).into()))
}

pub fn set_search_lag(db: &Db, company: CompanyId, lag: Duration) -> Result<()> {
    let millis = u32::try_from(lag.as_millis()).unwrap_or(u32::MAX);
    db.execute("UPDATE selftests SET search_lag_ms = ?2 WHERE id = ?1", params![company, millis])?;
    Ok(())
}

pub fn lessons(db: &Db, company: CompanyId, account: &str) -> Result<Vec<String>> {
    db.values("SELECT lesson FROM lessons WHERE company_id = ?1 AND account = ?2", params![company, account])
}

/// Learns the lesson if it `holds`, and else forgets it.
pub fn set_lesson(db: &Db, company: CompanyId, account: &str, lesson: &str, holds: bool) -> Result<()> {
    let sql = if holds {
        "INSERT OR IGNORE INTO lessons VALUES (?1, ?2, ?3)"
    } else {
        "DELETE FROM lessons WHERE company_id = ?1 AND account = ?2 AND lesson = ?3"
    };
    db.execute(sql, params![company, account, lesson])?;
    Ok(())
}
