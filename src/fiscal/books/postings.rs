//! The debits and credits of what happens in a Stripe account. Revenue and its VAT come from the SAF-T, never from here.

use super::{Bookkeeping, Role};
use crate::fiscal::movement::Category;
use crate::fiscal::{Cents, money};

/// In euro cents. A debit is positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Posting {
    pub role: Role,
    pub amount: Cents,
}

/// What a movement comes to on its documents. Both have the movement's sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cover {
    /// The money, at the documents' exchange rate.
    pub worth: Cents,
    /// What the documents say was received. Zero for a refund.
    pub receipt: Cents,
}

/// A movement in euro cents, with money out negative.
#[derive(Clone, Copy, Debug)]
pub struct Valued {
    pub category: Category,
    pub amount: Cents,
    /// Stripe's own price, as a positive amount.
    pub own_fee: Cents,
    /// The rest of what was taken from it.
    pub other_fees: Cents,
    /// `None` while it has no document, or has one of a later month.
    /// For a dispute that was won, it is what had been withdrawn.
    pub cover: Option<Cover>,
}

/// Postings whose debits equal their credits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Postings {
    pub lines: Vec<Posting>,
    /// What another import adds to the Stripe account in their place.
    pub left_out: Cents,
}

impl Postings {
    /// The only way to add lines, which keeps them balanced. A negative amount goes the other way.
    fn transfer(&mut self, amount: Cents, debit: Role, credit: Role) {
        if !amount.is_zero() {
            self.lines.extend([Posting { role: debit, amount }, Posting { role: credit, amount: -amount }]);
        }
    }

    /// `holder` is the account that has the money.
    fn exchange(&mut self, gain: Cents, holder: Role) {
        self.transfer(gain, holder, if gain.is_positive() { Role::ExchangeGains } else { Role::ExchangeLosses });
    }

    /// Sets money against its documents.
    fn settle(&mut self, amount: Cents, cover: Cover, holder: Role, settings: &Bookkeeping) {
        let booked_elsewhere = if settings.receipts { Cents::ZERO } else { cover.receipt };
        self.left_out += booked_elsewhere;
        if holder != Role::Stripe {
            // The other import puts into the Stripe account money that has been there since an earlier month.
            self.transfer(booked_elsewhere, holder, Role::Stripe);
        }
        self.transfer(cover.worth - booked_elsewhere, holder, Role::Customers);
        self.exchange(amount - cover.worth, holder);
    }
}

pub fn of_movement(movement: &Valued, settings: &Bookkeeping) -> Postings {
    let Valued { category, amount, own_fee, other_fees, cover } = *movement;
    let mut postings = Postings::default();
    match category {
        Category::Charge | Category::FailedCharge | Category::Released | Category::Refund => match cover {
            Some(cover) => postings.settle(amount, cover, Role::Stripe, settings),
            None => postings.transfer(amount, Role::Stripe, Role::Suspense),
        },
        Category::Dispute => {
            let worth = cover.map_or(amount, |cover| cover.worth);
            postings.transfer(worth, Role::Stripe, Role::Disputes);
            postings.exchange(amount - worth, Role::Stripe);
        }
        Category::Fee => postings.transfer(amount, Role::Stripe, Role::ProductFees),
        Category::Payout if settings.payouts => postings.transfer(amount, Role::Stripe, Role::Bank),
        Category::Payout => postings.left_out += amount,
        Category::Other => postings.transfer(amount, Role::Stripe, Role::Suspense),
    }
    let fees = if category == Category::Fee { Role::ProductFees } else { Role::ProcessingFees };
    postings.transfer(own_fee, fees, Role::Stripe);
    postings.transfer(other_fees, Role::OtherFees, Role::Stripe);
    postings
}

/// For money of an earlier month, which has waited in suspense for this document.
pub fn of_late_document(amount: Cents, cover: Cover, settings: &Bookkeeping) -> Postings {
    let mut postings = Postings::default();
    postings.settle(amount, cover, Role::Suspense, settings);
    postings
}

/// `withdrawn` is positive. With a credit note, the money settles what that note owes the customer.
pub fn of_lost_dispute(withdrawn: Cents, has_credit_note: bool) -> Postings {
    let mut postings = Postings::default();
    postings.transfer(withdrawn, if has_credit_note { Role::Customers } else { Role::DisputesLost }, Role::Disputes);
    postings
}

/// One movement's part of `whole`, where several moved the money. It is worked out on the running total, so the
/// parts add up exactly, and one that takes money back has a negative part.
pub fn part_of(whole: Cents, amounts: &[Cents], index: usize) -> Cents {
    let all: Cents = amounts.iter().sum();
    let before: Cents = amounts[..index].iter().sum();
    money::share(whole, before + amounts[index], all) - money::share(whole, before, all)
}
