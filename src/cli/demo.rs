//! `demo`: the server between simulators.

use serde_json::json;
use tracing::Level;

use super::Context;
use super::output::{amount, table};
use super::serve::start_log;
use crate::app::ActionResult;
use crate::demo::{Demo, Outcome, SignIn};

#[derive(clap::Args)]
pub struct DemoCommand {
    /// Work off the samples, print what became of each, and exit
    #[arg(long)]
    once: bool,

    /// Start as a new installation does, with no user and no company
    #[arg(long, conflicts_with = "once")]
    empty: bool,
}

impl DemoCommand {
    pub(super) fn run(self, context: &Context) -> ActionResult<()> {
        start_log(Level::ERROR);
        // Of the server's settings, only the port counts here.
        let port = context.config.listen.trim().rsplit(':').next().and_then(|port| port.parse().ok());
        if !context.json {
            eprintln!("Starting the demo. Stripe and the invoicing programs are simulated on this computer.\n");
        }
        // Port 0 is any free one.
        let port = if self.once { 0 } else { port.unwrap_or(0) };
        let demo = Demo::start(port, self.empty)?;
        let header = ["SAMPLE", "COMPANY", "TOTAL", "STATE", "OUTCOME"];
        let samples = if self.empty { String::new() } else { table(header, demo.outcomes.iter().map(row)) + "\n" };
        if self.once {
            return context.print(&json!({"samples": demo.outcomes}), samples);
        }
        let text = format!("{samples}{}\nCtrl-C stops the demo and erases its data.", sign_in_text(&demo.sign_in));
        context.print(&json!({"samples": demo.outcomes, "console": demo.sign_in}), text)?;
        demo.wait()
    }
}

fn row(Outcome { sample, company, sale }: &Outcome) -> [String; 5] {
    let documents = sale
        .documents
        .iter()
        .map(|document| document.number.clone().unwrap_or_else(|| format!("draft {}", document.kind)));
    let credits = sale.refunds.iter().filter_map(|refund| Some(format!("credit note {}", refund.credit?)));
    let outcome: Vec<String> = documents.chain(sale.reasons.iter().map(ToString::to_string)).chain(credits).collect();
    let total = amount(sale.total, &sale.currency);
    [sample.to_string(), company.to_string(), total, sale.state.to_string(), outcome.join(", ")]
}

fn sign_in_text(SignIn { address, link, email, password }: &SignIn) -> String {
    match email.zip(password.as_ref()) {
        Some((email, password)) => {
            format!("Open the console:  {link}\nOr sign in at {address} as {email}, password {password}")
        }
        None => format!("Create the first administrator:  {link}"),
    }
}
