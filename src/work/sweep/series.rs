//! Warns of a series that cannot issue: this year's on any day, and from 1 December next year's.

use jiff::civil::date;

use crate::queue::Next;
use crate::store::review::findings::{self, FindingKind, NewFinding};
use crate::words;
use crate::work::JobResult;
use crate::work::Run;

const KIND: FindingKind = FindingKind::SeriesUnusable;

pub fn run(run: Run) -> JobResult<Next> {
    let Run { app, company, .. } = run;
    let (policy, today) = (company.policy(), company.today());
    let open = run.read(|db| findings::of_kind(db, company.id, KIND))?;
    // A person may just have added the series at the provider.
    let catalog = if open.is_empty() { company.catalog()? } else { company.catalog_within(app.config.retry_wait)? };
    let new_year = (today.month() == 12).then(|| date(today.year() + 1, 1, 1));
    run.write(|db| {
        let mut lacking = Vec::new();
        for day in [today].into_iter().chain(new_year).filter(|day| day.year() >= policy.start_date.year()) {
            let kinds = policy.kinds_issued().filter(|&kind| policy.series_for(&catalog, kind, day).is_err());
            let kinds = kinds.map(<&str>::from).collect::<Vec<_>>().join(", ");
            if !kinds.is_empty() {
                let year = day.year().to_string();
                let args = words::args([("year", &year), ("kinds", &kinds)]);
                let subject = year.as_str();
                findings::open(
                    db,
                    &NewFinding {
                        company_id: company.id,
                        kind: KIND,
                        subject,
                        sale_id: None,
                        day,
                        document: None,
                        args,
                    },
                )?;
                lacking.push(year);
            }
        }
        let mut cured = open.iter().filter(|finding| !lacking.contains(&finding.subject));
        cured.try_for_each(|finding| findings::close(db, company.id, KIND, &finding.subject))
    })?;
    Ok(Next::Done)
}
