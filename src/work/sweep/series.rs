//! Warns of a series that cannot issue: this year's on any day, and from 1 December next year's.

use jiff::civil::date;

use crate::queue::Next;
use crate::store::review::findings::{self, FindingKind, NewFinding};
use crate::store::review::problems::{self, ProblemCode};
use crate::words;
use crate::work::{JobResult, Run, accounts};

const KIND: FindingKind = FindingKind::SeriesUnusable;

pub fn run(run: Run) -> JobResult<Next> {
    let Run { app, company, .. } = run;
    let policy = company.policy();
    let today = company.today();
    let open = run.read(|db| findings::of_kind(db, company.id, KIND))?;
    // A person may just have added the series at the provider.
    let catalog = if open.is_empty() { company.catalog()? } else { company.catalog_within(app.config.retry_wait)? };
    accounts::check_nif(company, &catalog)?;
    let mut days = vec![today];
    if today.month() == 12 {
        days.push(date(today.year() + 1, 1, 1));
    }
    days.retain(|day| day.year() >= policy.start_date.year());
    run.write(|db| {
        problems::clear(db, company.id, ProblemCode::ProviderNifDiffers, "")?;
        let mut years_lacking = Vec::new();
        for day in days {
            let unusable = policy.kinds_issued().filter(|&kind| policy.series_for(&catalog, kind, day).is_err());
            let kinds: Vec<&str> = unusable.map(<&str>::from).collect();
            if kinds.is_empty() {
                continue;
            }
            let year = day.year().to_string();
            let args = words::args([("year", &year), ("kinds", &kinds.join(", "))]);
            findings::open(db, &NewFinding::new(company.id, KIND, &year, day, args))?;
            years_lacking.push(year);
        }
        for finding in open.iter().filter(|finding| !years_lacking.contains(&finding.subject)) {
            findings::close(db, company.id, KIND, &finding.subject)?;
        }
        Ok(())
    })?;
    Ok(Next::Done)
}
