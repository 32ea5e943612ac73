//! The kinds of job, the lane that each runs in, and how one is queued.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use strum::IntoEnumIterator;

use crate::queue::{LaneId, NewJob, Owner, jobs};
use crate::store::{CompanyId, Db, SERVER};

const FIRST_CHECK_AFTER: Duration = Duration::from_secs(3600);

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::EnumIter, strum::IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
pub enum JobKind {
    Invoice,
    Payment,
    Checkout,
    /// Of a charge.
    Refunds,
    /// One that was not settled when it was last read.
    Refund,
    Dispute,
    /// Stripe's own, of an invoice.
    CreditNotes,
    Deauthorised,
    Rehearsal,
    /// Tries the company's accounts with reads and drafts.
    Selftest,
    /// Looks at the skipped sales again, after the settings that skipped them have changed.
    RecheckSkipped,
    /// Reads who bought the sales from before the upgrade to format 2, for the total of distance sales.
    ClassifySales,
    Subscription,
    /// Imports a company's subscriptions, and later corrects any copy that is out of date.
    Subscriptions,
    /// Tells the firm what is new in its queue.
    Alerts,
    /// Tells a buyer of an unpaid renewal.
    BuyerNotice,
    /// Takes a sale to its document.
    Issue,
    /// Asks VIES about the buyer of the sale with this row id.
    VatCheck,
    /// Takes an approved refund to its credit note.
    Credit,
    SweepEvents,
    SweepMovements,
    /// Reads the open invoices on terms again.
    SweepInvoices,
    /// Finds out what a payout is made of.
    Payout,
    CheckSeries,
    /// Uses a provider's access daily, where it would lapse otherwise.
    KeepAccess,
    /// Compares the provider's documents with ours.
    Compare,
    /// Reads the buyers' tax ids and the exchange rates that the VAT returns lack.
    PrepareReturns,
    Backup,
    /// Deletes old events.
    Prune,
}

/// The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumIter)]
pub enum Lane {
    /// A company's reads of Stripe, several at a time.
    Stripe = 0,
    /// A company's work at its provider, one document at a time, and none while it is inactive.
    Provider = 1,
    /// The server's own housekeeping.
    Upkeep = 2,
    /// The server's outgoing mail, apart so that a hung mail server holds up nothing else.
    Mail = 3,
    /// A company's self-test, which must run while it is inactive or its other lanes back off.
    Selftest = 4,
    /// The server's questions to VIES, one at a time for all the companies.
    Vies = 5,
    /// Keeping a company's access to its provider, which must go on while it is inactive.
    Access = 9,
}

impl From<CompanyId> for Owner {
    fn from(company: CompanyId) -> Self {
        Self(company.0)
    }
}

impl From<Owner> for CompanyId {
    fn from(owner: Owner) -> Self {
        Self(owner.0)
    }
}

impl Lane {
    pub fn of(self, owner: CompanyId) -> LaneId {
        LaneId { owner: owner.into(), lane: self as u8 }
    }

    pub fn serves(self, owner: CompanyId) -> bool {
        matches!(self, Self::Upkeep | Self::Mail | Self::Vies) == (owner == SERVER)
    }
}

impl JobKind {
    pub fn lane(self) -> Lane {
        match self {
            Self::Alerts | Self::BuyerNotice => Lane::Mail,
            Self::Issue | Self::Credit | Self::CheckSeries | Self::Compare => Lane::Provider,
            Self::PrepareReturns => Lane::Provider,
            Self::Backup | Self::Prune => Lane::Upkeep,
            Self::Selftest => Lane::Selftest,
            Self::VatCheck => Lane::Vies,
            Self::KeepAccess => Lane::Access,
            Self::Invoice
            | Self::Payment
            | Self::Checkout
            | Self::Refunds
            | Self::Refund
            | Self::Dispute
            | Self::CreditNotes
            | Self::Deauthorised
            | Self::Rehearsal
            | Self::RecheckSkipped
            | Self::ClassifySales
            | Self::Subscription
            | Self::Subscriptions
            | Self::SweepEvents
            | Self::SweepMovements
            | Self::SweepInvoices
            | Self::Payout => Lane::Stripe,
        }
    }

    /// How often a periodic job runs. Its subject is empty.
    pub fn period(self) -> Option<Duration> {
        match self {
            Self::SweepEvents | Self::CheckSeries | Self::Compare => Some(Duration::from_secs(3600)),
            Self::SweepMovements | Self::PrepareReturns => Some(Duration::from_secs(24 * 3600)),
            // Far more often while there is a mail server.
            Self::Alerts => Some(Duration::from_secs(24 * 3600)),
            Self::Subscriptions => Some(Duration::from_secs(7 * 24 * 3600)),
            Self::Backup | Self::Prune => Some(Duration::from_secs(24 * 3600)),
            Self::Invoice
            | Self::Payment
            | Self::Checkout
            | Self::Refunds
            | Self::Refund
            | Self::Dispute
            | Self::CreditNotes
            | Self::Deauthorised
            | Self::Rehearsal
            | Self::Selftest
            | Self::RecheckSkipped
            | Self::ClassifySales
            | Self::Subscription
            | Self::BuyerNotice
            | Self::Issue
            | Self::VatCheck
            | Self::KeepAccess
            | Self::Credit
            | Self::SweepInvoices
            | Self::Payout => None,
        }
    }

    pub fn job(self, owner: CompanyId, subject: &str, rank: Timestamp) -> NewJob<'_> {
        NewJob { lane: self.lane().of(owner), kind: self.into(), subject, rank, hint: None }
    }

    /// Queues the job now, behind those about older things than `rank`.
    pub fn wake(self, db: &Db, owner: CompanyId, subject: &str, rank: Timestamp) -> Result<()> {
        jobs::wake(db, &self.job(owner, subject, rank))
    }

    fn periodic(owner: CompanyId) -> impl Iterator<Item = Self> {
        Self::iter().filter(move |kind| kind.period().is_some() && kind.lane().serves(owner))
    }

    /// Runs the owner's periodic jobs now, whenever they were next due.
    pub fn wake_periodic(db: &Db, owner: CompanyId) -> Result<()> {
        for kind in Self::periodic(owner) {
            kind.wake(db, owner, "", db.now)?;
        }
        Ok(())
    }

    /// Adds the owner's periodic jobs that it lacks, to run at once. Those at the provider start later, after the sales.
    pub fn schedule_periodic(db: &Db, owner: CompanyId) -> Result<()> {
        for kind in Self::periodic(owner) {
            let at = if kind.lane() == Lane::Provider { db.now + FIRST_CHECK_AFTER } else { db.now };
            jobs::schedule(db, &kind.job(owner, "", at), at)?;
        }
        Ok(())
    }
}
