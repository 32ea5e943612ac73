//! Gives each document to at most one payment: by what it quotes, and then in rounds of weaker and weaker likeness.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::credits::Credits;
use super::day_index::{DayIndex, Key};
use super::{Clue, Fingerprint, Identity, Issued, MAX_DAYS_EARLY, MAX_DAYS_LATE, PROMPT_DAYS, Paid, day_number};
use crate::fiscal::Cents;

/// Of one day's documents with one key. It bounds the work on a crowd that has only a first name in common.
const MAX_TRIED: usize = 32;
const CATCHING_UP_DAYS: i32 = 366;
/// Covers VAT that was added on top, or left out.
const NEAR_PERCENT: i64 = 30;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Round {
    TaxId,
    Name,
    /// The same name under another tax id, which is often a typing mistake.
    NameAlone,
    /// The same buyer and amount, invoiced in catching up.
    MonthsLater,
    TwoWords,
    NearAmount,
    OneWord,
    NamelessDocument,
    NamelessPayment,
    OtherName,
}

impl Round {
    fn clue(self) -> Clue {
        match self {
            Self::TaxId => Clue::SameTaxId,
            Self::Name | Self::NameAlone => Clue::SameName,
            Self::MonthsLater => Clue::SameBuyer,
            Self::TwoWords | Self::OneWord => Clue::SimilarName,
            Self::NearAmount => Clue::SameBuyer,
            Self::NamelessDocument | Self::NamelessPayment => Clue::AmountOnly,
            Self::OtherName => Clue::OtherName,
        }
    }

    /// What a payment and a document must have in common.
    fn keys(self, amount: Cents, buyer: &Identity) -> Vec<Key> {
        let with_amount = |who| Key::AmountAnd(amount, who);
        match self {
            Self::TaxId => buyer.tax_id.into_iter().map(with_amount).collect(),
            Self::Name | Self::NameAlone => buyer.name().into_iter().map(with_amount).collect(),
            Self::MonthsLater => Key::of_purchase(amount, buyer).collect(),
            Self::TwoWords | Self::OneWord => buyer.words.iter().copied().map(with_amount).collect(),
            Self::NearAmount => [buyer.tax_id, buyer.name()].into_iter().flatten().map(Key::Buyer).collect(),
            Self::NamelessDocument | Self::NamelessPayment | Self::OtherName => vec![Key::Amount(amount)],
        }
    }

    fn accepts(self, payment: &Paid, document: &Issued) -> bool {
        if self != Self::NameAlone && payment.buyer.has_other_tax_id_than(&document.buyer) {
            return false;
        }
        match self {
            Self::TwoWords => payment.buyer.words_shared_with(&document.buyer) >= 2,
            Self::NearAmount => {
                let is_near = (document.total - payment.total).abs() <= payment.total * NEAR_PERCENT / 100;
                is_near || payment.comes_to(document.total)
            }
            _ => true,
        }
    }

    /// The days from a payment to its document.
    fn reach(self) -> RangeInclusive<i32> {
        match self {
            Self::NearAmount | Self::OneWord | Self::OtherName => -MAX_DAYS_EARLY..=PROMPT_DAYS,
            Self::MonthsLater => MAX_DAYS_LATE + 1..=CATCHING_UP_DAYS,
            _ => -MAX_DAYS_EARLY..=MAX_DAYS_LATE,
        }
    }

    /// Those days, the likeliest first.
    fn lags(self) -> Vec<i32> {
        let mut lags: Vec<i32> = self.reach().collect();
        // In a crowd, an early document is nearly always an earlier payment's.
        let cost_of_an_early_day = if self.clue() == Clue::AmountOnly { MAX_DAYS_LATE + 1 } else { 3 };
        lags.sort_by_key(|&lag| if lag < 0 { -lag * cost_of_an_early_day } else { lag });
        lags
    }
}

/// What one payment was given.
#[derive(Clone, Default)]
pub(super) struct Share {
    pub clue: Option<Clue>,
    pub documents: Vec<usize>,
    /// Further ones, with its buyer and amount, that no other payment explains.
    pub extras: Vec<usize>,
    /// Those that quote it and are cancelled, or credited in full without a refund.
    pub void: Vec<usize>,
}

pub(super) struct Pairing<'a> {
    pub payments: &'a [Paid],
    pub documents: &'a [Issued],
    pub credits: &'a Credits,
    /// By the payment's position.
    pub shares: Vec<Share>,
    /// Every payment, by its amount and by its purchase.
    pub payments_by_day: DayIndex,
    /// By the document's position.
    pub document_days: Vec<i32>,
    is_taken: Vec<bool>,
}

impl<'a> Pairing<'a> {
    pub fn of(payments: &'a [Paid], documents: &'a [Issued], credits: &'a Credits) -> Self {
        let mut pairing = Self {
            payments,
            documents,
            credits,
            shares: vec![Share::default(); payments.len()],
            payments_by_day: index_payments(payments),
            document_days: documents.iter().map(|document| day_number(document.day)).collect(),
            is_taken: documents.iter().map(|document| document.is_credit_note).collect(),
        };
        pairing.follow_quotes();
        for round in [Round::TaxId, Round::Name, Round::NameAlone] {
            pairing.play(round);
        }
        // Before the weak rounds, which would hand a buyer's second document to a stranger.
        pairing.attach_extras();
        for round in [Round::TwoWords, Round::NearAmount, Round::MonthsLater, Round::OneWord] {
            pairing.play(round);
        }
        for round in [Round::NamelessDocument, Round::NamelessPayment, Round::OtherName] {
            pairing.play(round);
        }
        pairing.attach_extras();
        pairing
    }

    pub fn is_credited_in_full(&self, document: usize) -> bool {
        let credited = self.credits.credited[document];
        credited.is_positive() && credited >= self.documents[document].total
    }

    pub fn stands(&self, document: usize) -> bool {
        !self.documents[document].is_cancelled && !self.is_credited_in_full(document)
    }

    pub fn free(&self) -> impl Iterator<Item = usize> {
        (0..self.documents.len()).filter(|&document| !self.is_taken[document])
    }

    pub fn free_standing(&self) -> impl Iterator<Item = usize> {
        self.free().filter(|&document| self.stands(document))
    }

    fn follow_quotes(&mut self) {
        let mut by_id: HashMap<Fingerprint, Vec<usize>> = HashMap::new();
        for (position, payment) in self.payments.iter().enumerate() {
            for &id in &payment.ids {
                by_id.entry(id).or_default().push(position);
            }
        }
        for document in self.free().collect::<Vec<_>>() {
            let Issued { quotes, total, .. } = &self.documents[document];
            let mut quoted: Vec<usize> = quotes.ids.iter().filter_map(|id| by_id.get(id)).flatten().copied().collect();
            quoted.sort_unstable();
            quoted.dedup();
            // The others are only mentioned.
            let mut of_its_amount = quoted.iter().copied().filter(|&payment| self.payments[payment].total == *total);
            if let (Some(only), None) = (of_its_amount.next(), of_its_amount.next()) {
                quoted = vec![only];
            }
            let clue = if quoted.len() == 1 { Clue::Quoted } else { Clue::SharedDocument };
            for payment in quoted {
                self.give_quoted(payment, document, clue);
            }
        }
    }

    fn give_quoted(&mut self, payment: usize, document: usize, clue: Clue) {
        self.is_taken[document] = true;
        let is_undone = self.is_credited_in_full(document) && !self.payments[payment].is_refunded_in_full();
        let share = &mut self.shares[payment];
        if self.documents[document].is_cancelled || is_undone {
            share.void.push(document);
            return;
        }
        share.documents.push(document);
        if share.clue != Some(Clue::SharedDocument) {
            share.clue = Some(clue);
        }
    }

    /// An invoice that is credited in full can only be that of a payment refunded in full.
    fn play(&mut self, round: Round) {
        let is_credited = |&document: &usize| !self.documents[document].is_cancelled && !self.stands(document);
        let credited: Vec<usize> = self.free().filter(is_credited).collect();
        self.pair(round, &credited, Paid::is_refunded_in_full);
        let standing: Vec<usize> = self.free_standing().collect();
        self.pair(round, &standing, |_| true);
    }

    /// Every payment gets its chance at one distance in days before any gets it at the next.
    fn pair(&mut self, round: Round, pool: &[usize], may_take: impl Fn(&Paid) -> bool) {
        let (payments, documents) = (self.payments, self.documents);
        let keys_of = |document: usize| round.keys(documents[document].total, &documents[document].buyer);
        let last_day = payments.iter().map(|payment| payment.day).max();
        let mut index = DayIndex::default();
        for &document in pool {
            let is_left_out = match round {
                Round::NamelessDocument => !documents[document].buyer.is_nameless(),
                // A later one may be for a payment that was not read.
                Round::MonthsLater => Some(documents[document].day) > last_day,
                _ => false,
            };
            if !is_left_out {
                for key in keys_of(document) {
                    index.add(key, self.document_days[document], document);
                }
            }
        }
        let mut seekers = self.seekers(round, &index, may_take);
        for lag in round.lags() {
            for &(payment, key, day) in &seekers {
                if self.shares[payment].clue.is_some() {
                    continue;
                }
                let suits = |&(_, document): &(i32, usize)| round.accepts(&payments[payment], &documents[document]);
                let found = index.within(key, day + lag..=day + lag).take(MAX_TRIED).find(suits);
                let Some((its_day, document)) = found else { continue };
                for key in keys_of(document) {
                    index.remove(key, its_day, document);
                }
                self.is_taken[document] = true;
                self.shares[payment].clue = Some(round.clue());
                self.shares[payment].documents.push(document);
            }
            seekers.retain(|&(payment, ..)| self.shares[payment].clue.is_none());
        }
    }

    /// The unpaired payments, with each key and day under which the index has something within reach.
    fn seekers(&self, round: Round, index: &DayIndex, may_take: impl Fn(&Paid) -> bool) -> Vec<(usize, Key, i32)> {
        let (earliest, latest) = round.reach().into_inner();
        let mut seekers = Vec::new();
        for (position, payment) in self.payments.iter().enumerate() {
            let is_left_out = round == Round::NamelessPayment && !payment.buyer.is_nameless();
            if self.shares[position].clue.is_some() || is_left_out || !may_take(payment) {
                continue;
            }
            for key in round.keys(payment.total, &payment.buyer) {
                let days = payment.days().filter(|day| index.has_any(key, day + earliest..=day + latest));
                seekers.extend(days.map(|day| (position, key, day)));
            }
        }
        seekers
    }

    /// A document that is left over goes to the nearest paired payment of its buyer and amount.
    fn attach_extras(&mut self) {
        for position in self.free_standing().collect::<Vec<_>>() {
            let document = &self.documents[position];
            if document.quotes.names_a_sale {
                continue;
            }
            let day = self.document_days[position];
            let reach = day - MAX_DAYS_LATE..=day + MAX_DAYS_EARLY;
            let nearest = Key::of_purchase(document.total, &document.buyer)
                .flat_map(|key| self.payments_by_day.within(key, reach.clone()).rev().take(MAX_TRIED))
                .filter(|&(_, payment)| self.shares[payment].clue.is_some())
                .filter(|&(_, payment)| !self.payments[payment].buyer.has_other_tax_id_than(&document.buyer))
                .min_by_key(|(paid_on, _)| (day - paid_on).abs());
            if let Some((_, payment)) = nearest {
                self.is_taken[position] = true;
                self.shares[payment].extras.push(position);
            }
        }
    }
}

fn index_payments(payments: &[Paid]) -> DayIndex {
    let mut index = DayIndex::default();
    for (position, payment) in payments.iter().enumerate() {
        for day in payment.days() {
            for key in Key::of_purchase(payment.total, &payment.buyer).chain([Key::Amount(payment.total)]) {
                index.add(key, day, position);
            }
        }
    }
    index
}
