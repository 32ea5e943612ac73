//! What happened to each sale, in order.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use crate::store::{Db, RowExt, SaleId, Sealed, json, sql_text_enum};
use crate::words::{Args, Language};

const DETAIL: Sealed = Sealed("timeline", "detail_sealed");

sql_text_enum! {
    /// Each has the message `timeline-{code}`.
    pub enum TimelineEvent {
        Received,
        Updated,
        Skipped,
        SentToReview,
        AttemptFailed,
        DraftCreated,
        DraftDeleted,
        Issued,
        Adopted,
        Cancelled,
        Emailed,
        Refund,
        Dispute,
        Retried,
        Decided,
        Excluded,
        Linked,
        Replaced,
        Confirmed,
        TooLate,
        CreditApproved,
        CreditDismissed,
        CreditReopened,
        CreditStopped,
    }
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub at: Timestamp,
    pub what: TimelineEvent,
    pub args: Args,
    pub actor: Option<String>,
    /// A person's note or a service's own words. Stored sealed.
    pub detail: Option<String>,
}

impl Entry {
    /// What happened, in plain words, without the actor or the detail.
    pub fn say(&self, language: Language) -> String {
        let mut args = self.args.clone();
        if let Some(codes) = args.get_mut("reasons") {
            let titles = codes.split(", ").map(|code| language.say(&format!("reason-{code}-title"), &Args::new()));
            *codes = titles.collect::<Vec<_>>().join("; ");
        }
        language.say(&format!("timeline-{}", self.what), &args)
    }
}

/// An entry on its way to a sale's timeline.
#[must_use]
pub struct Note(Entry);

impl TimelineEvent {
    pub fn note(self) -> Note {
        Note(Entry { at: Timestamp::UNIX_EPOCH, what: self, args: Args::new(), actor: None, detail: None })
    }
}

impl Note {
    /// Stored in the clear: no personal data.
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.0.args.insert(name.to_owned(), value.to_string());
        self
    }

    pub fn by(mut self, actor: &str) -> Self {
        self.0.actor = Some(actor.to_owned());
        self
    }

    pub fn detail(mut self, text: &str) -> Self {
        self.0.detail = Some(text.to_owned()).filter(|text| !text.is_empty());
        self
    }

    pub fn add(self, db: &Db, sale: SaleId) -> Result<()> {
        let Entry { what, args, actor, detail, .. } = self.0;
        let sql = "INSERT INTO timeline (sale_id, at, code, args, actor) VALUES (?1, ?2, ?3, ?4, ?5)";
        let id = db.insert(sql, params![sale, db.millis(), what, json(&args), actor])?;
        detail.map_or(Ok(()), |detail| db.seal(DETAIL, id, Some(&detail)))
    }
}

pub fn of_sale(db: &Db, sale: SaleId) -> Result<Vec<Entry>> {
    db.all("SELECT id, at, code, args, actor FROM timeline WHERE sale_id = ?1 ORDER BY id", [sale], |row| {
        let detail = db.unseal(DETAIL, row.get::<_, i64>(0)?)?;
        Ok(Entry { at: row.time(1)?, what: row.parse(2)?, args: row.json(3)?, actor: row.get(4)?, detail })
    })
}
