//! The matcher alone, in this process, on generated years.

#[path = "../it/history/years.rs"]
mod years;

use anyhow::Result;
use faturista::fiscal::matching;

use self::years::{Score, TRADES, Year};
use crate::Scale;
use crate::report::{Report, timed};

pub fn measure(report: &mut Report, scale: Scale) -> Result<()> {
    let mut table = vec![Score::HEADING.to_owned()];
    for trade in TRADES {
        let year = Year::new(trade, scale.of(100_000), 1);
        let (time, found) = timed(|| Ok(matching::match_up(&year.payments, &year.documents)))?;
        let what = format!("Matching {} payments: {}", year.payments.len(), trade.name);
        report.target(&what, format!("{:.2} s", time.as_secs_f64()), "under 2 s", time.as_secs() < 2);
        let mut score = Score::default();
        year.add_to(&mut score, &found);
        table.push(score.row(trade.name));
    }
    report.details.push(table.join("\n"));
    Ok(())
}
