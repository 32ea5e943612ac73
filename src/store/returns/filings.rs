//! The returns that people marked as filed, with the figures that they had.

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use rusqlite::params;

use crate::fiscal::Period;
use crate::fiscal::returns::{Line, ReturnKind};
use crate::store::database::sealed::FILED_FIGURES;
use crate::store::{CompanyId, Db, sql_text, to_json};

sql_text!(ReturnKind);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Filing {
    pub id: i64,
    pub kind: ReturnKind,
    pub period: Period,
    pub filed_by: String,
    pub filed_at: Timestamp,
    /// A digest of the settings under which its figures were last seen to hold.
    pub basis: String,
    /// How often a document of its period has changed since then.
    pub touches: i64,
}

pub struct FiledFigures {
    pub lines: Vec<Line>,
    /// False once the buyers' VAT numbers were erased.
    pub has_buyers: bool,
}

/// Every filing, replaced ones included, oldest first.
pub fn all(db: &Db, company: CompanyId) -> Result<Vec<Filing>> {
    let sql =
        "SELECT id, kind, period, filed_by, filed_at, basis, touches FROM filings WHERE company_id = ?1 ORDER BY id";
    db.all(sql, [company], |row| {
        Ok(Filing {
            id: row.get("id")?,
            kind: row.parse("kind")?,
            period: row.parse("period")?,
            filed_by: row.get("filed_by")?,
            filed_at: row.time("filed_at")?,
            basis: row.get("basis")?,
            touches: row.get("touches")?,
        })
    })
}

/// The latest filing of each return, by kind and period.
pub fn current(db: &Db, company: CompanyId) -> Result<Vec<Filing>> {
    let mut filings = all(db, company)?;
    filings.sort_by_key(|filing| (filing.kind, filing.period, -filing.id));
    filings.dedup_by_key(|filing| (filing.kind, filing.period));
    Ok(filings)
}

pub fn figures(db: &Db, filing: &Filing) -> Result<FiledFigures> {
    if let Some(lines) = db.unseal(FILED_FIGURES, filing.id)? {
        return Ok(FiledFigures { lines, has_buyers: true });
    }
    let lines = db.first("SELECT figures FROM filings WHERE id = ?1", [filing.id], |row| row.stored("figures"))?;
    Ok(FiledFigures { lines: lines.unwrap_or_default(), has_buyers: false })
}

/// The filing's `id` is ignored.
pub fn add(db: &Db, company: CompanyId, filing: &Filing, figures: &FiledFigures) -> Result<()> {
    let Filing { kind, period, filed_by, filed_at, basis, touches, .. } = filing;
    let in_the_clear: Vec<Line> =
        figures.lines.iter().map(|(figure, amounts)| (figure.without_buyer(), *amounts)).collect();
    let sql = "INSERT INTO filings (company_id, kind, period, first_day, last_day, filed_by, filed_at, figures, basis,
               touches) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)";
    let [first, last] = [period.first_day(), period.last_day()].map(|day| day.to_string());
    let (name, at, json) = (period.to_string(), filed_at.as_millisecond(), to_json(&in_the_clear));
    let id = db.insert(sql, params![company, kind, name, first, last, filed_by, at, json, basis, touches])?;
    if figures.has_buyers && in_the_clear != figures.lines {
        db.seal(FILED_FIGURES, id, &figures.lines)?;
    }
    Ok(())
}

pub fn remove(db: &Db, filing: &Filing) -> Result<()> {
    db.execute("DELETE FROM filings WHERE id = ?1", [filing.id])?;
    Ok(())
}

/// Has the returns that end on or after this day compared with their figures again.
pub fn touch_since(db: &Db, company: CompanyId, day: Date) -> Result<()> {
    let sql = "UPDATE filings SET touches = touches + 1 WHERE company_id = ?1 AND last_day >= ?2";
    db.execute(sql, params![company, day.to_string()])?;
    Ok(())
}

/// Records that its figures hold, unless something has touched its period since it was read.
pub fn confirm(db: &Db, filing: &Filing, basis: &str) -> Result<()> {
    let sql = "UPDATE filings SET touches = 0, basis = ?3 WHERE id = ?1 AND touches = ?2";
    db.execute(sql, params![filing.id, filing.touches, basis])?;
    Ok(())
}

/// Replaces a restored company's filings with those of the later database, whose documents may differ.
pub fn copy(later: &Db, later_id: CompanyId, db: &Db, company: CompanyId) -> Result<()> {
    db.execute("DELETE FROM filings WHERE company_id = ?1", [company])?;
    for filing in all(later, later_id)? {
        let figures = figures(later, &filing)?;
        add(db, company, &Filing { touches: 1, ..filing }, &figures)?;
    }
    Ok(())
}
