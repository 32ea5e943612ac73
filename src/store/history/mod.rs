//! A company's latest audit of its past: how far it has come, what it has read, and what it found.

pub mod entries;
pub mod inputs;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use rusqlite::params;

use crate::fiscal::rehearsal::Count;
use crate::store::{CompanyId, Db, to_json};
use crate::words::Args;

#[derive(Clone, Debug)]
pub struct History {
    /// Rises with each audit of the company.
    pub number: u32,
    pub from: Date,
    pub to: Date,
    pub started_at: Timestamp,
    pub started_by: String,
    /// The last day that its SAF-T files cover. `None` when it reads the provider.
    pub files_until: Option<Date>,
    /// How many of them have control totals that do not agree.
    pub files_in_doubt: u32,
    /// The provider account that it read.
    pub account: String,
    pub stage: Stage,
    /// Failed runs in a row.
    pub failures: u32,
    /// The arguments of the message `failure`, once it has given up. A person can have it go on.
    pub failure: Option<Args>,
    pub unreadable: Count,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Its SAF-T files are being read, by whoever is starting it.
    Receiving,
    ListingDocuments {
        from: Date,
        page: u32,
    },
    /// Finds the invoice of each credit note that does not name it.
    ReadingCredits,
    /// With the id after which the next page starts.
    ListingInvoices(Option<String>),
    ListingPayments(Option<String>),
    ReadingPayments,
    Matching,
    Finished,
    /// By a person, or because a file was refused.
    Stopped,
}

impl History {
    pub fn is_running(&self) -> bool {
        self.failure.is_none() && !matches!(self.stage, Stage::Receiving | Stage::Finished | Stage::Stopped)
    }

    pub fn is_finished(&self) -> bool {
        self.stage == Stage::Finished
    }
}

pub fn get(db: &Db, company: CompanyId) -> Result<Option<History>> {
    db.first("SELECT history FROM histories WHERE company_id = ?1", [company], |row| row.stored("history"))
}

/// Whether nobody has stopped this one or started another.
pub fn is_current(db: &Db, company: CompanyId, history: &History) -> Result<bool> {
    Ok(get(db, company)?.is_some_and(|stored| stored.number == history.number && stored.stage != Stage::Stopped))
}

/// One that has ended keeps nothing about buyers.
pub fn save(db: &Db, company: CompanyId, history: &History) -> Result<()> {
    if matches!(history.stage, Stage::Finished | Stage::Stopped) {
        inputs::clear(db, company)?;
    }
    db.execute("INSERT OR REPLACE INTO histories VALUES (?1, ?2)", params![company, to_json(history)])?;
    Ok(())
}

/// What an unfinished one has read is of no use without the company's hash key.
pub fn stop_unfinished(db: &Db, company: CompanyId) -> Result<()> {
    match get(db, company)? {
        Some(history) if !history.is_finished() => {
            save(db, company, &History { stage: Stage::Stopped, failure: None, ..history })
        }
        _ => Ok(()),
    }
}
