//! `history`.

use std::fs::{self, File};
use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context as _;
use jiff::civil::Date;

use super::output::{aligned, amount, table};
use super::{ACTOR, Context, fail};
use crate::actions::history::report::{self, Report};
use crate::actions::history::requests::{self, Choice};
use crate::actions::history::{self as action, Period};
use crate::app::{ActionResult, App, Company};
use crate::fiscal::calendar::parse_date;
use crate::store::history::entries::Topic;
use crate::store::history::{self, History, Stage, inputs};
use crate::words::{Args, Language};
use crate::work;

const POLL_INTERVAL: Duration = Duration::from_millis(250);
const POLLS_BETWEEN_LOOKS: u32 = 20;

#[derive(clap::Args)]
pub struct HistoryCommand {
    #[arg(long, value_name = "SLUG")]
    company: String,
    /// The first day of payments [default: twelve months before the last]
    #[arg(long, value_name = "DATE", value_parser = parse_date)]
    from: Option<Date>,
    /// The last, at most 24 months later [default: the day before the start date]
    #[arg(long, value_name = "DATE", value_parser = parse_date)]
    to: Option<Date>,
    /// A billing SAF-T, plain or zipped, to compare with instead of the provider. Repeat it for each file
    #[arg(long, value_name = "FILE")]
    saft: Vec<PathBuf>,
    /// Print the latest audit, instead of starting one
    #[arg(long, conflicts_with_all = ["from", "to", "saft"])]
    show: bool,
    /// Also write the result as an Excel workbook, in Portuguese
    #[arg(long, value_name = "FILE")]
    workbook: Option<PathBuf>,
    /// Link every matched payment of the latest audit to its document. Nothing probable is linked
    #[arg(long, conflicts_with_all = ["from", "to", "saft", "show", "workbook"])]
    link_matched: bool,
    /// Stop the audit that is under way, and the links and sales that are still to be done
    #[arg(long, conflicts_with_all = ["from", "to", "saft", "show", "workbook", "link_matched"])]
    stop: bool,
}

impl HistoryCommand {
    pub(super) fn run(self, context: &Context) -> ActionResult<()> {
        let app = context.open()?;
        let company = app.company_by_slug(&self.company)?;
        if self.stop {
            action::stop(&app, ACTOR, &company)?;
            return context.done("No audit is under way now, and nothing waits to be linked or issued from one.");
        }
        if !self.show && !self.link_matched {
            self.start(&app, &company)?;
        }
        let history = finished(&app, &company)?;
        if self.link_matched {
            let choice = Choice { audit: history.number, topic: Topic::Matched, entries: None };
            let count = requests::submit(&app, ACTOR, &company, &choice)?;
            return context.done(format!("Links queued: {count}. The running server makes them next."));
        }
        if let Some(path) = &self.workbook {
            let bytes = app.store.read(|db| report::workbook(db, &company, &history, Language::Pt))?;
            fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
        }
        let report = app.store.read(|db| Report::of(db, &company, &history))?;
        context.print(&report, describe(&history, &report))
    }

    fn start(&self, app: &App, company: &Company) -> ActionResult<()> {
        if !app.store.location().is_served()? {
            return fail("the audit needs the server, which is not running; start the server, and repeat this");
        }
        let usual = self.to.map_or(Period::usual(company), |to| Period::year_until(to.min(company.today())));
        let period = Period { from: self.from.unwrap_or(usual.from), ..usual };
        if self.saft.is_empty() {
            return action::start(app, ACTOR, company, period);
        }
        let mut files = Vec::new();
        for path in &self.saft {
            let name = path.display().to_string();
            let file = File::open(path).with_context(|| format!("cannot open {name}"))?;
            files.push((name, file));
        }
        action::start_with_files(app, ACTOR, company, period, files)
    }
}

/// Waits for an audit that is under way.
fn finished(app: &App, company: &Company) -> ActionResult<History> {
    let mut polls: u32 = 0;
    loop {
        let Some(history) = app.store.read(|db| history::get(db, company.id))? else {
            return fail("the company has had no audit; run this with --from and --to to start one");
        };
        if let Some(failure) = &history.failure {
            let cause = Language::En.say("failure", failure);
            return fail(format!("the audit gave up. {cause} Repeat the command once that is mended."));
        }
        if history.is_finished() {
            return Ok(history);
        }
        if !history.is_running() {
            return fail("the audit was stopped; start another");
        }
        polls += 1;
        // Rarely, since asking for the server takes the lock that a starting one needs.
        if polls.is_multiple_of(POLLS_BETWEEN_LOOKS) {
            refuse_if_stalled(app, company)?;
            show_progress(app, company, &history)?;
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

fn refuse_if_stalled(app: &App, company: &Company) -> ActionResult<()> {
    if !app.store.location().is_served()? {
        return fail("the server has stopped; the audit goes on when it starts, and --show prints the result");
    }
    if app.store.read(|db| work::history::has_given_up(db, company.id))? {
        return fail("the audit's job has failed; see the server's log");
    }
    Ok(())
}

fn show_progress(app: &App, company: &Company, history: &History) -> ActionResult<()> {
    if !std::io::stderr().is_terminal() {
        return Ok(());
    }
    let progress = app.store.read(|db| inputs::progress(db, company.id))?;
    let percent = if history.stage == Stage::ReadingPayments { progress.percent_read } else { 0 };
    eprintln!("Read so far: {} documents, {percent}% of the payments.", progress.documents);
    Ok(())
}

fn describe(history: &History, report: &Report) -> String {
    let title = |topic: Topic| Language::En.say(&format!("past-topic-{topic}"), &Args::new());
    let mut sums = vec![["RESULT", "COUNT", "TOTAL", "VAT AT STAKE"].map(str::to_owned).to_vec()];
    for sum in &report.summary {
        sums.push(vec![
            title(sum.topic),
            sum.count.to_string(),
            amount(sum.total, "eur"),
            amount(sum.vat_at_stake, "eur"),
        ]);
    }
    let mut parts = vec![format!("Payments from {} to {}.\n", report.from, report.to)];
    parts.push(aligned(&sums, &[false, true, true, true]));
    parts.extend(report::caveats(history, &report.summary, Language::En));

    let mut rows = Vec::new();
    for payment in &report.payments {
        let uncredited = payment.refunded_without_credit.is_positive().then_some(Topic::Uncredited);
        for topic in [payment.verdict].into_iter().chain(uncredited).filter(|topic| *topic != Topic::Matched) {
            let (total, why) = (amount(payment.total, "eur"), report::say_why(&payment.why, Language::En));
            rows.push([
                payment.date.to_string(),
                payment.id.clone(),
                total,
                title(topic),
                payment.documents.join(", "),
                why,
            ]);
        }
    }
    if !rows.is_empty() {
        parts.push(table(["PAID ON", "PAYMENT", "TOTAL", "RESULT", "DOCUMENTS", "WHY"], rows));
    }
    if !report.documents_without_payment.is_empty() {
        parts.push(format!("{}: {}", title(Topic::WithoutPayment), report.documents_without_payment.join(", ")));
    }
    parts.join("\n")
}
