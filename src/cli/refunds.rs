//! `refunds`: what becomes of a proposed credit note.

use clap::{Args, Subcommand};

use super::{ACTOR, Context};
use crate::actions::credit_links::{self, IfDifferent};
use crate::actions::credits::{self, Approved, Consent};
use crate::app::{ActionResult, App};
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
        /// The euros to credit on each line of each invoice, in order, instead of the proposed split
        #[arg(long, value_name = "EUROS", num_args = 1.., value_parser = |text: &str| money::parse_amount(text, "eur"))]
        split: Option<Vec<Cents>>,
        /// A credit note made by hand for this sale that is not for this refund. Can be repeated
        #[arg(long, value_name = "NUMBER")]
        unrelated: Vec<String>,
        /// Credit what is left of the invoice, although the refund is larger
        #[arg(long)]
        accept_shortfall: bool,
    },
    /// Record credit notes made by hand as the refund's
    Link {
        #[command(flatten)]
        target: Target,
        /// Such as "NC WEB/3"
        #[arg(required = true)]
        numbers: Vec<String>,
        /// Count the refund as credited, even if their total is not the refund's
        #[arg(long)]
        accept_difference: bool,
        /// They credit only part of the refund: propose a credit note for the rest
        #[arg(long, conflicts_with = "accept_difference")]
        partial: bool,
    },
    /// Undo `link`
    Unlink(Target),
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
    fn find(&self, app: &App) -> ActionResult<RefundId> {
        let company = app.company_by_slug(&self.company)?;
        let refund = app.store.read(|db| refunds::find(db, company.id, self.refund_id.trim()))?;
        Ok(refund.ok_or_else(|| Refusal::RefundUnknown { id: self.refund_id.trim().to_owned() })?.id)
    }
}

impl RefundsCommand {
    pub(super) fn run(self, context: &Context) -> ActionResult<()> {
        let app = &*context.open()?;
        match self {
            Self::Approve { target, reason, split, unrelated, accept_shortfall } => {
                let consent = Consent { reason, split, unrelated_notes: unrelated, accept_shortfall };
                match credits::approve(app, ACTOR, target.find(app)?, None, &consent)? {
                    Approved::Queued => context.done("The credit note is queued."),
                    Approved::Already => context.done("It was approved already, so nothing was done."),
                }
            }
            Self::Link { target, numbers, accept_difference, partial } => {
                let company = app.company_by_slug(&target.company)?;
                let if_different = if partial {
                    IfDifferent::ProposeRest
                } else if accept_difference {
                    IfDifferent::Accept
                } else {
                    IfDifferent::Refuse
                };
                credit_links::link(app, ACTOR, &company, target.find(app)?, None, &numbers.join(","), if_different)?;
                context.done("Linked.")
            }
            Self::Unlink(target) => {
                credit_links::unlink(app, ACTOR, target.find(app)?, None)?;
                context.done("Unlinked.")
            }
            Self::Dismiss { target, reason } => {
                credits::dismiss(app, ACTOR, target.find(app)?, None, &reason)?;
                context.done("Dismissed.")
            }
            Self::Reopen(target) => {
                credits::reopen(app, ACTOR, target.find(app)?, None)?;
                context.done("Reopened.")
            }
        }
    }
}
