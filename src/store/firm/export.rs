//! A company's records that need no unsealing, each as a JSON object.

use anyhow::Result;

use crate::store::{CompanyId, Db};

#[derive(Clone, Copy, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "snake_case")]
pub enum Section {
    /// Which sale each payment belongs to.
    Claims,
    Closings,
    Filings,
    SettingsHistory,
    Audit,
}

/// Streams the section, oldest first.
pub fn each(db: &Db, company: CompanyId, section: Section, mut visit: impl FnMut(&str) -> Result<()>) -> Result<()> {
    let time = |column: &str| format!("strftime('%Y-%m-%dT%H:%M:%fZ', {column} / 1000.0, 'unixepoch')");
    let at = time("at");
    let signed_at = time("signed_at");
    let sql = match section {
        Section::Claims => "SELECT json_object('payment', c.stripe_id, 'sale', s.stripe_id)
            FROM claims c CROSS JOIN sales s ON s.id = c.sale_id WHERE c.company_id = ?1"
            .to_owned(),
        Section::Closings => format!(
            "SELECT json_object('month', month, 'signed_by', signed_by, 'signed_at', {signed_at}, 'figures', json(figures))
             FROM closings WHERE company_id = ?1 ORDER BY month"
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
    db.each(&sql, [company], |row| visit(&row.only_value::<String>()?))
}
