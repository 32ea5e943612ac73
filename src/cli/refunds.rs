//! `refunds`: what becomes of a proposed credit note.

use anyhow::Result;
use clap::{Args, Subcommand};

use super::{ACTOR, Context};
use crate::actions::credits;
use crate::app::App;
use crate::fiscal::{Cents, money};
use crate::refusal::Refusal;
use crate::store::RefundId;
use crate::store::billing::refunds;

#[derive(Subcommand)]
pub enum RefundsCommand {
    /// Queue the proposed credit note. Repeating it has no further effect
    Approve {
        #[command(flatten)]
        target: Target,
        /// Printed on the credit note
        #[arg(long, default_value = credits::USUAL_REASON)]
        reason: String,
        /// The euros to credit on each line of the invoice, in order, instead of the proposed split
        #[arg(long, value_name = "EUROS", num_args = 1.., value_parser = |text: &str| money::parse_amount(text, "eur"))]
        split: Option<Vec<Cents>>,
    },
    /// Record a credit note made by hand as the refund's
    Link {
        #[command(flatten)]
        target: Target,
        /// Such as "NC WEB/3"
        number: String,
        /// Even if its total is not the refund's
        #[arg(long)]
        accept_difference: bool,
    },
    /// Issue no credit note for the refund
    Dismiss {
        #[command(flatten)]
        target: Target,
        #[arg(long)]
        reason: String,
    },
    /// Undo `dismiss`
    Reopen(Target),
}

#[derive(Args)]
pub struct Target {
    #[arg(long, value_name = "SLUG")]
    company: String,
    refund_id: String,
}

impl Target {
    fn find(&self, app: &App) -> Result<RefundId> {
        let company = app.company_by_slug(&self.company)?;
        let refund = app.store.read(|db| refunds::find(db, company.id, self.refund_id.trim()))?;
        Ok(refund.ok_or_else(|| Refusal::RefundUnknown { id: self.refund_id.trim().to_owned() })?.id)
    }
}

impl RefundsCommand {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let app = &*context.open()?;
        context.done(match self {
            Self::Approve { target, reason, split } => {
                match credits::approve(app, ACTOR, target.find(app)?, None, split, &reason)? {
                    true => "The credit note is queued.",
                    false => "It was approved already, so nothing was done.",
                }
            }
            Self::Link { target, number, accept_difference } => {
                let company = app.company_by_slug(&target.company)?;
                credits::link(app, ACTOR, &company, target.find(app)?, None, &number, accept_difference)
                    .map(|()| "Linked.")?
            }
            Self::Dismiss { target, reason } => {
                credits::dismiss(app, ACTOR, target.find(app)?, None, &reason).map(|()| "Dismissed.")?
            }
            Self::Reopen(target) => credits::reopen(app, ACTOR, target.find(app)?, None).map(|()| "Reopened.")?,
        })
    }
}
