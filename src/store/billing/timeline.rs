//! What happened to each sale, in order.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use super::refunds::RefundRow;
use crate::fiscal::ReasonCode;
use crate::store::database::sealed::TIMELINE_DETAIL;
use crate::store::{Db, RefundId, SaleId, sql_text_enum, to_json};
use crate::words::{Args, Language};

sql_text_enum! {
    /// Each has the message `timeline-{code}`.
    pub enum TimelineEvent {
        Received,
        Updated,
        Skipped,
        SentToReview,
        AttemptFailed,
        VatIdChecked,
        DraftCreated,
        DraftDeleted,
        Issued,
        Adopted,
        Cancelled,
        Emailed,
        Refund,
        Voided,
        Dispute,
        Retried,
        Decided,
        Excluded,
        Linked,
        Replaced,
        Confirmed,
        Requested,
        TooLate,
        Unlinked,
        LookalikeDismissed,
        Restored,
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
    pub refund_id: Option<RefundId>,
    pub actor: Option<String>,
    /// A person's note or a service's own words. Stored sealed.
    pub detail: Option<String>,
}

impl Entry {
    /// What happened, in plain words, without the actor or the detail.
    /// The numbers of the documents that it is about.
    pub fn documents(&self) -> Vec<String> {
        self.args.get("document").into_iter().flat_map(|numbers| numbers.split(", ")).map(str::to_owned).collect()
    }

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
pub struct NewEntry(Entry);

impl TimelineEvent {
    pub fn entry(self) -> NewEntry {
        let args = Args::new();
        NewEntry(Entry { at: Timestamp::UNIX_EPOCH, what: self, args, refund_id: None, actor: None, detail: None })
    }
}

impl NewEntry {
    /// A value for its message. It is stored in the clear, so it holds no personal data.
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.0.args.insert(name.to_owned(), value.to_string());
        self
    }

    pub fn reasons(self, codes: &[ReasonCode]) -> Self {
        let codes: Vec<String> = codes.iter().map(ReasonCode::to_string).collect();
        self.with("reasons", codes.join(", "))
    }

    pub fn about_refund(mut self, refund: &RefundRow) -> Self {
        self.0.refund_id = Some(refund.id);
        self.with("id", &refund.stripe.id)
    }

    /// `None` for the machine.
    pub fn by(mut self, actor: Option<&str>) -> Self {
        self.0.actor = actor.map(str::to_owned);
        self
    }

    pub fn detail(mut self, text: &str) -> Self {
        self.0.detail = (!text.is_empty()).then(|| text.to_owned());
        self
    }

    pub fn add(self, db: &Db, sale: SaleId) -> Result<()> {
        let Entry { what, args, refund_id, actor, detail, .. } = self.0;
        let sql = "INSERT INTO timeline (sale_id, at, code, args, refund_id, actor) VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
        let id = db.insert(sql, params![sale, db.millis(), what, to_json(&args), refund_id, actor])?;
        match detail {
            Some(detail) => db.seal(TIMELINE_DETAIL, id, &detail),
            None => Ok(()),
        }
    }
}

pub fn of_sale(db: &Db, sale: SaleId) -> Result<Vec<Entry>> {
    db.all("SELECT id, at, code, args, refund_id, actor FROM timeline WHERE sale_id = ?1 ORDER BY id", [sale], |row| {
        Ok(Entry {
            at: row.time("at")?,
            what: row.parse("code")?,
            args: row.stored("args")?,
            refund_id: row.get("refund_id")?,
            actor: row.get("actor")?,
            detail: db.unseal(TIMELINE_DETAIL, row.get::<i64>("id")?)?,
        })
    })
}

/// It grows with every entry, so it tells what came first without a clock.
pub fn latest_id(db: &Db) -> Result<i64> {
    Ok(db.value("SELECT max(id) FROM timeline", [])?.unwrap_or(0))
}

/// Whether a person or a further payment has touched the sale since that entry.
pub fn was_touched_after(db: &Db, sale: SaleId, id: i64) -> Result<bool> {
    let sql = "SELECT 1 FROM timeline WHERE sale_id = ?1 AND id > ?2 AND (actor IS NOT NULL OR code = ?3)";
    db.exists(sql, params![sale, id, TimelineEvent::Updated])
}
