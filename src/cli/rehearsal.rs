//! `company rehearse`.

use super::output::{amount, table};
use super::{ACTOR, Context, fail};
use crate::actions::rehearsal;
use crate::app::ActionResult;
use crate::store::firm::rehearsals::{self, Rehearsal, Stage};
use crate::words::Language;

#[derive(clap::Args)]
pub struct Rehearse {
    slug: String,
    /// How far back to go: 30, 60 or 90
    #[arg(long, default_value_t = 30)]
    days: u16,
    /// Print the latest rehearsal, instead of starting one
    #[arg(long, conflicts_with = "days")]
    show: bool,
}

impl Rehearse {
    pub(super) fn run(self, context: &Context) -> ActionResult<()> {
        let app = context.open()?;
        let company = app.company_by_slug(&self.slug)?;
        if !self.show {
            rehearsal::start(&app, ACTOR, &company, self.days)?;
            return context.done("Queued. The running server does it next; add --show to see what it finds.");
        }
        let Some(rehearsal) = app.store.read(|db| rehearsals::get(db, company.id))? else {
            return fail("the company has had no rehearsal; run this without --show to start one");
        };
        context.print(&rehearsal, describe(&rehearsal))
    }
}

fn describe(Rehearsal { days, stage, tally, .. }: &Rehearsal) -> String {
    let state = match stage {
        Stage::Finished => "Finished.".to_owned(),
        Stage::Stopped => "Stopped by a person.".to_owned(),
        Stage::Failed(args) => format!("Not finished. {}", Language::En.say("failure", args)),
        _ => "Still running.".to_owned(),
    };
    let stops = tally.stops.iter().map(|(reason, count)| (reason.say(Language::En), count));
    let skips = tally.skips.iter().map(|(reason, count)| (reason.say(Language::En), count));
    let issued = (format!("Would be issued, for {}", amount(tally.total(), "eur")), &tally.issued);
    let outcomes =
        [issued].into_iter().chain(stops).chain(skips).chain([("Could not be read".to_owned(), &tally.unreadable)]);
    let rows = outcomes.filter(|(_, count)| count.sales > 0);
    let rows = rows.map(|(outcome, count)| [count.sales.to_string(), count.examples[0].clone(), outcome]);
    let cases = tally.cases.iter().map(|(case, count)| [case.to_string(), count.sales.to_string()]);
    let outcomes = table(["SALES", "EXAMPLE", "OUTCOME"], rows);
    let cases = table(["CASE", "SEEN"], cases);
    let mut report = format!("{state} Sales of the last {days} days: {}\n\n{outcomes}\n{cases}", tally.sales());
    for (name, count) in tally.unread_nif_fields() {
        report += &format!(
            "\nThe field \"{name}\" held a valid NIF in {} sales, such as {}, and is not read. \
             If it is the buyer's, add it to tax_id_fields.\n",
            count.sales, count.examples[0],
        );
    }
    report
}
