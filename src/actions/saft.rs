//! Checking a company's documents against a SAF-T that a person gives, or that the provider exports.

use std::io::{self, Cursor, Read, Seek};
use std::ops::RangeInclusive;
use std::time::Duration;

use jiff::SignedDuration;
use jiff::civil::Date;
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::app::{ActionError, ActionResult, App, Company};
use crate::close;
use crate::close::saft::{Comparison, Discrepancy};
use crate::fiscal::calendar::{self, Month};
use crate::limits::{KIBIBYTE, heavy};
use crate::provider::SaftExport;
use crate::refusal::Refusal;
use crate::saft::{self, Header, Summary};
use crate::store::access::audit;
use crate::store::closing::saft_checks::{self, CheckedFile, OwnDocument, SaftCheck, TieOut};

/// How often the provider is asked whether its export is ready, while a person waits.
const MAX_ATTEMPTS: u32 = 6;
const MAX_PAUSE: Duration = Duration::from_secs(1);
/// How far outside the compared days a document of ours is still recognised.
const NEARBY: SignedDuration = SignedDuration::from_hours(35 * 24);

#[derive(Serialize)]
pub struct Compared {
    #[serde(flatten)]
    pub summary: Summary,
    pub differences: Vec<Discrepancy>,
    #[serde(flatten)]
    pub tie_out: TieOut,
}

/// Over all the days that the file covers. It records nothing.
pub fn compare(app: &App, company: &Company, mut file: impl Read + Seek) -> ActionResult<Compared> {
    let header = company_header(app, company, &mut file)?;
    let days = header.from..=header.to;
    let own = own_documents(app, company, &days)?;
    compare_days(company, days, &own, file)
}

/// Records the check, whose differences become the month's in place of the last check's.
/// A file with no `name` came from the provider.
pub fn check_month(
    app: &App,
    actor: &str,
    company: &Company,
    month: Month,
    name: Option<&str>,
    mut file: impl Read + Seek,
) -> ActionResult<Compared> {
    app.try_read(|db| close::check(db, company, month))?;
    let header = company_header(app, company, &mut file)?;
    let days = days_covered(company, month, &header)?;
    let _turn = heavy::take_turn();
    let own = own_documents(app, company, &days)?;
    let compared = compare_days(company, days, &own, &mut file)?;
    let Header { tax_id, from, to } = header;
    let check = SaftCheck {
        file: CheckedFile {
            name: name.map(str::to_owned),
            sha256: sha256(file)?,
            tax_id,
            from,
            to,
            checked_at: app.now(),
            checked_by: actor.to_owned(),
        },
        differences: compared.differences.len(),
        tie_out: compared.tie_out.clone(),
        fingerprint: close::saft::fingerprint(&own, month),
    };
    app.try_write(|db| {
        saft_checks::save(db, company.id, month, &check)?;
        close::saft::record(db, company.id, month, &compared.differences, compared.summary.control_totals_agree)?;
        audit::record(db, actor, Some(company.id), "saft_checked", &format!("{month}: SHA-256 {}", check.file.sha256))?;
        Ok(())
    })?;
    Ok(compared)
}

pub fn can_fetch(company: &Company) -> bool {
    company.provider().is_ok_and(|provider| provider.exports_saft())
}

/// `check_month` with the provider's own export.
pub fn fetch_month(app: &App, actor: &str, company: &Company, month: Month) -> ActionResult<Compared> {
    app.try_read(|db| close::check(db, company, month))?;
    if !can_fetch(company) {
        return Err(Refusal::SaftNotOffered.into());
    }
    for attempt in 0..MAX_ATTEMPTS {
        std::thread::sleep(app.config.retry_wait.min(MAX_PAUSE) * attempt);
        match company.provider()?.saft(month)? {
            SaftExport::Ready(bytes) => {
                return check_month(app, actor, company, month, None, Cursor::new(bytes)).map_err(blame_the_account);
            }
            SaftExport::Declined => return Err(Refusal::SaftDeclined.into()),
            SaftExport::Preparing => {}
        }
    }
    Err(Refusal::SaftNotReady.into())
}

/// Nobody chose a fetched file, so another NIF in it is the account's.
fn blame_the_account(error: ActionError) -> ActionError {
    match error {
        ActionError::Refused(Refusal::SaftOtherCompany { theirs, own }) => {
            Refusal::ProviderNifDiffers { own, theirs }.into()
        }
        other => other,
    }
}

fn company_header(app: &App, company: &Company, file: impl Read + Seek) -> Result<Header, Refusal> {
    let header = saft::read_header(file)?;
    require_own(app, company, &header)?;
    Ok(header)
}

/// A company that has not stated its NIF is at least not given another client's file.
pub(super) fn require_own(app: &App, company: &Company, header: &Header) -> Result<(), Refusal> {
    if let Some(own) = &company.policy().tax_id {
        return header.require_company(own);
    }
    if app.directory().companies.iter().any(|other| other.policy().tax_id.as_ref() == Some(&header.tax_id)) {
        return Err(Refusal::SaftAnotherClients { theirs: header.tax_id.clone() });
    }
    Ok(())
}

/// The file must cover the month from the company's start. Only while the month lasts may it stop early.
fn days_covered(company: &Company, month: Month, header: &Header) -> Result<RangeInclusive<Date>, Refusal> {
    let start = company.policy().start_date;
    let first = if Month::of(start) == month { start } else { month.first_day() };
    let last = if company.today() > month.last_day() { month.last_day() } else { month.first_day() };
    if header.from > first || header.to < last {
        let (from, to) = (calendar::portuguese(header.from), calendar::portuguese(header.to));
        return Err(Refusal::SaftOtherPeriod { from, to, month: month.to_string() });
    }
    Ok(month.first_day()..=header.to.min(month.last_day()))
}

fn own_documents(app: &App, company: &Company, days: &RangeInclusive<Date>) -> anyhow::Result<Vec<OwnDocument>> {
    let nearby = days.start().saturating_sub(NEARBY)..=days.end().saturating_add(NEARBY);
    app.store.read(|db| close::saft::own_documents(db, company, &nearby))
}

fn compare_days(
    company: &Company,
    days: RangeInclusive<Date>,
    own: &[OwnDocument],
    file: impl Read + Seek,
) -> ActionResult<Compared> {
    let mut comparison = Comparison::new(company, days, own);
    let summary = saft::read(file, |_| Ok(()), |invoice| comparison.add(&invoice))?;
    let (tie_out, differences) = comparison.finish();
    Ok(Compared { summary, differences, tie_out })
}

fn sha256(mut file: impl Read + Seek) -> io::Result<String> {
    file.rewind()?;
    let mut hash = Sha256::new();
    let mut chunk = vec![0; 64 * KIBIBYTE];
    while let count @ 1.. = file.read(&mut chunk)? {
        hash.update(&chunk[..count]);
    }
    Ok(hex::encode(hash.finalize()))
}
