//! Everything that waits for a person, across the firm, grouped by company and cause.

use std::fmt;
use std::str::FromStr;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use rusqlite::params;

use super::findings::{self, Finding, FindingKind};
use super::problems::{self, ProblemCode};
use crate::fiscal::lifecycle::{CreditStatus, SaleStatus};
use crate::fiscal::{Cents, lisbon};
use crate::store::billing::refunds::{self, CREDIT_IS_OPEN, RefundRow};
use crate::store::billing::sales::{self, IS_OPEN, SaleRow};
use crate::store::firm::removal;
use crate::store::{CompanyId, Db, Row, SERVER, SaleId, json_array};
use crate::words::{Args, Language};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    Problem(ProblemCode),
    /// Sales in review, by `Reason::cause`.
    Review(String),
    /// Sales still pending, or in draft, after the day of their tax point.
    Late(SaleStatus),
    Credit(CreditStatus),
    Finding(FindingKind),
}

#[derive(Clone, Debug)]
pub struct Group {
    /// `SERVER` for the server's own findings.
    pub company_id: CompanyId,
    pub topic: Topic,
    pub count: i64,
    /// Of the earliest payment, refund or occurrence.
    pub oldest: Date,
    /// The sum of the amounts that are in euros.
    pub euros: Cents,
}

impl Group {
    pub fn stops_the_server(&self) -> bool {
        self.company_id == SERVER && matches!(self.topic, Topic::Problem(_))
    }
}

impl Topic {
    /// Sales without their document, which have a legal deadline.
    pub fn has_deadline(&self) -> bool {
        matches!(self, Self::Review(_) | Self::Late(_))
    }

    /// What its messages start with: `…-title` and `…-advice` exist for each.
    pub fn message(&self) -> String {
        match self {
            Self::Problem(code) => format!("problem-{code}"),
            Self::Review(cause) => format!("reason-{}", cause.split(':').next().unwrap_or_default()),
            Self::Late(status) => format!("late-{status}"),
            Self::Credit(credit) => format!("credits-{credit}"),
            Self::Finding(kind) => format!("finding-{kind}"),
        }
    }

    pub fn title(&self, language: Language) -> String {
        language.say(&format!("{}-title", self.message()), &Args::new())
    }

    pub fn advice(&self, language: Language) -> String {
        language.say(&format!("{}-advice", self.message()), &Args::new())
    }
}

/// As it stands in a URL.
impl fmt::Display for Topic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Problem(code) => write!(formatter, "problem:{code}"),
            Self::Review(cause) => write!(formatter, "review:{cause}"),
            Self::Late(status) => write!(formatter, "late:{status}"),
            Self::Credit(credit) => write!(formatter, "credit:{credit}"),
            Self::Finding(kind) => write!(formatter, "finding:{kind}"),
        }
    }
}

impl FromStr for Topic {
    type Err = strum::ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once(':') {
            Some(("problem", code)) => code.parse().map(Self::Problem),
            Some(("review", cause)) => Ok(Self::Review(cause.to_owned())),
            Some(("late", status)) => status.parse().map(Self::Late),
            Some(("credit", credit)) => credit.parse().map(Self::Credit),
            Some(("finding", kind)) => kind.parse().map(Self::Finding),
            _ => Err(strum::ParseError::VariantNotFound),
        }
    }
}

/// Company problems first, then sales by their legal deadline, then the rest by age.
pub fn groups(db: &Db) -> Result<Vec<Group>> {
    let mut groups = problem_groups(db)?;
    groups.extend(sale_groups(db)?);
    groups.extend(credit_groups(db)?);
    groups.extend(finding_groups(db)?);
    let archived = removal::archived(db)?;
    groups.retain(|group| !archived.contains(&group.company_id));
    groups.sort_by_key(|group| (!matches!(group.topic, Topic::Problem(_)), !group.topic.has_deadline(), group.oldest));
    Ok(groups)
}

fn day_in_lisbon(time: Timestamp) -> Date {
    lisbon().to_datetime(time).date()
}

fn group_from_row(row: &Row, topic: Topic, oldest: Date) -> Result<Group> {
    Ok(Group { company_id: row.get("company_id")?, count: row.get("count")?, euros: row.get("euros")?, topic, oldest })
}

fn problem_groups(db: &Db) -> Result<Vec<Group>> {
    let groups = problems::all(db)?.into_iter().map(|problem| Group {
        company_id: problem.company_id,
        topic: Topic::Problem(problem.code),
        count: 1,
        oldest: day_in_lisbon(problem.since),
        euros: Cents::ZERO,
    });
    Ok(groups.collect())
}

fn sale_groups(db: &Db) -> Result<Vec<Group>> {
    let sql = format!(
        "SELECT company_id, status, cause, count(*) AS count, sum(iif(currency = 'eur', total, 0)) AS euros,
            min(tax_point) AS oldest
         FROM sales INDEXED BY sales_open WHERE {IS_OPEN} AND (status = 'review' OR tax_point < ?1)
         GROUP BY company_id, status, cause"
    );
    db.all(&sql, [day_in_lisbon(db.now).to_string()], |row| {
        let topic = match row.parse("status")? {
            SaleStatus::Review => Topic::Review(row.get("cause")?),
            status => Topic::Late(status),
        };
        group_from_row(row, topic, row.parse("oldest")?)
    })
}

fn credit_groups(db: &Db) -> Result<Vec<Group>> {
    let sql = format!(
        "SELECT company_id, credit, count(*) AS count, sum(iif(currency = 'eur', amount, 0)) AS euros,
            min(created_at) AS oldest
         FROM refunds INDEXED BY refunds_open WHERE {CREDIT_IS_OPEN} GROUP BY credit, company_id"
    );
    let mut groups = db.all(&sql, [], |row| {
        group_from_row(row, Topic::Credit(row.parse("credit")?), day_in_lisbon(row.time("oldest")?))
    })?;
    // An approved credit note needs nobody, unless it is still not issued a day later.
    let today = day_in_lisbon(db.now);
    groups.retain(|group| group.topic != Topic::Credit(CreditStatus::Approved) || group.oldest < today);
    Ok(groups)
}

fn finding_groups(db: &Db) -> Result<Vec<Group>> {
    let sql = "SELECT company_id, kind, count(*) AS count, 0 AS euros, min(day) AS oldest
               FROM findings INDEXED BY findings_open WHERE explained_by IS NULL GROUP BY kind, company_id";
    db.all(sql, [], |row| group_from_row(row, Topic::Finding(row.parse("kind")?), row.parse("oldest")?))
}

/// What a `Review` or `Late` group's sales have in common: their status, their cause, and a day that their tax
/// points are before.
fn membership<'a>(db: &Db, topic: &'a Topic) -> Option<(SaleStatus, &'a str, Date)> {
    match topic {
        Topic::Review(cause) => Some((SaleStatus::Review, cause, Date::MAX)),
        Topic::Late(status) => Some((*status, "", day_in_lisbon(db.now))),
        _ => None,
    }
}

const IS_MEMBER: &str = "s.company_id = ?1 AND s.status = ?2 AND s.cause = ?3 AND s.tax_point < ?4";

/// The sales of a `Review` or `Late` group, oldest first.
pub fn sales(db: &Db, company: CompanyId, topic: &Topic, limit: i64) -> Result<Vec<SaleRow>> {
    let Some((status, cause, before)) = membership(db, topic) else { return Ok(Vec::new()) };
    let sql = format!(
        "{} INDEXED BY sales_open WHERE {IS_OPEN} AND {IS_MEMBER} ORDER BY s.tax_point LIMIT ?5",
        sales::SELECT
    );
    db.all(&sql, params![company, status, cause, before.to_string(), limit], sales::from_row)
}

/// Those of a group's sales whose tax point is before `day`.
pub fn sale_ids_before(db: &Db, group: &Group, day: Date) -> Result<Vec<SaleId>> {
    let Some((status, cause, before)) = membership(db, &group.topic) else { return Ok(Vec::new()) };
    let sql = format!("SELECT id FROM sales s INDEXED BY sales_open WHERE {IS_OPEN} AND {IS_MEMBER}");
    db.values(&sql, params![group.company_id, status, cause, before.min(day).to_string()])
}

pub fn refunds(db: &Db, company: CompanyId, credit: CreditStatus, limit: i64) -> Result<Vec<RefundRow>> {
    let condition = format!("{CREDIT_IS_OPEN} AND credit = ?2 AND company_id = ?1 ORDER BY +created_at LIMIT ?3");
    refunds::select(db, &condition, params![company, credit, limit])
}

pub fn findings(db: &Db, company: CompanyId, kind: FindingKind, limit: i64) -> Result<Vec<Finding>> {
    findings::select(
        db,
        "explained_by IS NULL AND kind = ?2 AND company_id = ?1 ORDER BY day LIMIT ?3",
        params![company, kind, limit],
    )
}

/// How many of these companies' sales still lack their document, and have a tax point before `day`.
pub fn count_due_before(db: &Db, companies: &[CompanyId], day: Date) -> Result<i64> {
    let sql = format!(
        "SELECT count(*) FROM sales INDEXED BY sales_open
         WHERE {IS_OPEN} AND tax_point < ?2 AND +company_id IN (SELECT value FROM json_each(?1))"
    );
    Ok(db.value(&sql, [json_array(companies), day.to_string()])?.unwrap_or(0))
}
