//! A company's records other than its sales, each as a JSON object.

use anyhow::Result;
use serde_json::{Value, json};

use crate::store::database::sealed::{CLOSING_NOTE, REOPENED_NOTE, Sealed};
use crate::store::{CompanyId, Db};

#[derive(Clone, Copy, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "snake_case")]
pub enum Section {
    /// Which sale each payment belongs to.
    Claims,
    Closings,
    /// The sign-offs that were withdrawn.
    Reopenings,
    Filings,
    SettingsHistory,
    Audit,
}

impl Section {
    fn sealed_note(self) -> Option<Sealed> {
        match self {
            Self::Closings => Some(CLOSING_NOTE),
            Self::Reopenings => Some(REOPENED_NOTE),
            Self::Claims | Self::Filings | Self::SettingsHistory | Self::Audit => None,
        }
    }
}

/// Streams the section, oldest first.
pub fn each(db: &Db, company: CompanyId, section: Section, mut visit: impl FnMut(&str) -> Result<()>) -> Result<()> {
    let time = |column: &str| format!("strftime('%Y-%m-%dT%H:%M:%fZ', {column} / 1000.0, 'unixepoch')");
    let at = time("at");
    let sign_off = format!(
        "'month', month, 'signed_by', signed_by, 'signed_at', {}, 'figures', json(figures),
         'balanced', json(iif(balanced, 'true', 'false')), 'saft', json(saft_file)",
        time("signed_at")
    );
    let sql = match section {
        Section::Claims => "SELECT json_object('payment', c.stripe_id, 'sale', s.stripe_id)
            FROM claims c CROSS JOIN sales s ON s.id = c.sale_id WHERE c.company_id = ?1"
            .to_owned(),
        Section::Closings => {
            format!("SELECT id, json_object({sign_off}) AS record FROM closings WHERE company_id = ?1 ORDER BY month")
        }
        Section::Reopenings => format!(
            "SELECT id, json_object({sign_off}, 'reopened_by', reopened_by, 'reopened_at', {}) AS record
             FROM reopenings WHERE company_id = ?1 ORDER BY id",
            time("reopened_at")
        ),
        Section::Filings => format!(
            "SELECT json_object('kind', kind, 'period', period, 'filed_by', filed_by, 'filed_at', {}, 'figures', json(figures))
             FROM filings WHERE company_id = ?1 ORDER BY id",
            time("filed_at")
        ),
        Section::SettingsHistory => format!(
            "SELECT json_object('at', {at}, 'actor', actor, 'settings', json(settings))
             FROM settings_history WHERE company_id = ?1 ORDER BY id"
        ),
        Section::Audit => format!(
            "SELECT json_object('at', {at}, 'actor', actor, 'action', action, 'subject', subject)
             FROM audit WHERE company_id = ?1 ORDER BY id"
        ),
    };
    db.each(&sql, [company], |row| {
        let Some(note) = section.sealed_note() else { return visit(&row.only_value::<String>()?) };
        let mut record: Value = serde_json::from_str(&row.get::<String>("record")?)?;
        record["note"] = json!(db.unseal::<String>(note, row.get::<i64>("id")?)?);
        visit(&record.to_string())
    })
}
