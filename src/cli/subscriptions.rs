//! `subscriptions`: the copies of Stripe's subscriptions, and the commands that write to Stripe.

use clap::{Args, Subcommand};

use super::output::table;
use super::{ACTOR, Context};
use crate::actions::subscriptions::{self as actions, SubscriptionReport};
use crate::app::ActionResult;
use crate::fiscal::subscription::Command;
use crate::store::billing::subscriptions::{self, ListFilter};

#[derive(Subcommand)]
pub enum SubscriptionsCommand {
    /// List a company's subscriptions, those with a payment to chase first
    List {
        #[arg(long, value_name = "SLUG")]
        company: String,
    },
    /// Stop collecting payments. Invoices made meanwhile are voided
    Pause(Target),
    /// Collect payments again
    Resume(Target),
    /// Cancel at the end of the period
    Cancel {
        #[command(flatten)]
        target: Target,
        /// Cancel at once, with no refund. This cannot be undone
        #[arg(long)]
        now: bool,
    },
    /// Undo a cancellation that has not taken effect
    Keep(Target),
    /// Change to another price, keeping the quantity and prorating the rest of the period
    Change {
        #[command(flatten)]
        target: Target,
        /// The new price's id in Stripe
        #[arg(long)]
        price: String,
        /// The item to change, if there are several
        #[arg(long)]
        item: Option<String>,
    },
}

#[derive(Args)]
pub struct Target {
    #[arg(long, value_name = "SLUG")]
    company: String,
    /// The subscription's id in Stripe
    id: String,
}

impl SubscriptionsCommand {
    pub(super) fn run(self, context: &Context) -> ActionResult<()> {
        let (target, command) = match self {
            Self::List { company } => return list(context, &company),
            Self::Pause(target) => (target, Command::Pause),
            Self::Resume(target) => (target, Command::Resume),
            Self::Cancel { target, now } => (target, if now { Command::CancelNow } else { Command::Cancel }),
            Self::Keep(target) => (target, Command::Keep),
            Self::Change { target, price, item } => (target, actions::change(&price, item.as_deref())?),
        };
        let app = context.open()?;
        let company = app.company_by_slug(&target.company)?;
        let changed = actions::command(&app, ACTOR, &company, &target.id, &command)?;
        context.done(if changed {
            "Stripe has made the change. It shows here once the server has read the subscription again."
        } else {
            "Stripe already had it so, and nothing was sent."
        })
    }
}

fn list(context: &Context, slug: &str) -> ActionResult<()> {
    let app = context.open()?;
    let company = app.company_by_slug(slug)?;
    let rows = app.store.read(|db| subscriptions::list(db, &[company.id], &ListFilter::default(), 0, u32::MAX))?;
    let reports: Vec<SubscriptionReport> = rows.into_iter().map(Into::into).collect();
    let day = |time| company.policy().day_of(time).to_string();
    let line = |report: &SubscriptionReport| {
        let notes = [
            report.attention.map(|attention| attention.to_string()),
            report.collection_paused.then(|| "collection paused".to_owned()),
            report.cancel_at.map(|time| format!("ends {}", day(time))),
        ];
        [
            report.id.clone(),
            report.status.clone(),
            if report.access { "yes" } else { "no" }.to_owned(),
            report.price.clone().unwrap_or_default(),
            report.current_period_end.map(day).unwrap_or_default(),
            notes.into_iter().flatten().collect::<Vec<_>>().join(", "),
        ]
    };
    context
        .print(&reports, table(["ID", "STATUS", "ACCESS", "PRICE", "PERIOD ENDS", "NOTES"], reports.iter().map(line)))
}
