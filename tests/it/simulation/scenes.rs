//! Runs of events that chance alone would seldom line up. The random faults go on during each, so none is sure to
//! reach its end, and none asserts anything: that is left to the judge and the audit.

use std::time::Duration;

use faturista::sandbox::{Effect, Fault, HeldType, Operation};
use faturista::store::billing::refunds::RefundRow;
use faturista::store::billing::sales::SaleRow;
use jiff::ToSpan;

use super::accountant::Accountant;
use super::rules::Rules;
use super::run::Run;
use super::stage::Stage;
use crate::world::{HOUR, MINUTE};

/// Long enough for a job to use up its attempts.
const LONG_WAIT: Duration = Duration::from_secs(25 * 60);
const SHORT_WAIT: Duration = Duration::from_secs(90);

type Script<'a> = fn(&mut Scene<'a>);

pub struct Scene<'a> {
    run: &'a mut Run,
    stage: &'a Stage,
    firm: usize,
    person: Accountant<'a>,
}

impl<'a> Scene<'a> {
    pub fn play_one(run: &'a mut Run, stage: &'a Stage, firm: usize) {
        let scenes: [(&str, Script<'a>); 10] = [
            ("a failed read before a receipt", Self::failed_read),
            ("a draft that can be neither finalised nor deleted", Self::stuck_draft),
            ("settings changed under a held draft", Self::settings_change_under_a_draft),
            ("a passing 404", Self::passing_404),
            ("a credit note made by hand", Self::credit_note_by_hand),
            ("two linked invoices refunded", Self::two_invoices_refunded),
            ("a sale skipped and uncovered", Self::skipped_and_uncovered),
            ("a buyer corrected again and again", Self::corrections),
            ("a further payment", Self::further_payment),
            ("Stripe failing for one sale", Self::stripe_fails),
        ];
        let (name, play) = stage.one_of(&scenes);
        stage.note(&format!("scenes: {name}"), firm);
        play(&mut Self { run, stage, firm, person: Accountant { stage, firm } });
    }

    fn stuck_draft(&mut self) {
        self.add_fault(Fault::on(Operation::Finalise, Effect::Status(500)));
        self.add_fault(Fault::on(Operation::Delete, Effect::Status(500)));
        let sale = self.sell();
        self.with_sale(&sale, Accountant::set_aside);
        self.run.wait(LONG_WAIT);
        if self.stage.chance(0.5) {
            self.with_sale(&sale, Accountant::interfere);
        }
        self.run.end_scripted_faults();
        self.with_sale(&sale, Accountant::retry);
        self.run.wait(SHORT_WAIT);
    }

    fn settings_change_under_a_draft(&mut self) {
        self.add_fault(Fault::on(Operation::Finalise, Effect::Throttle(120)).times(1));
        self.sell();
        self.stage.change_one_setting(self.firm);
        self.run.wait(MINUTE * 5);
    }

    /// Either for the reads that follow a finalising, or for those of the comparison.
    fn passing_404(&mut self) {
        let not_found = Fault::on(Operation::Read, Effect::Status(404)).times(1 + self.stage.below(3));
        if self.stage.chance(0.5) {
            let finalising = self.stage.one_of(&[Effect::LoseReply, Effect::DoThenStatus(500)]);
            self.add_fault(Fault::on(Operation::Finalise, finalising).times(self.stage.below(2)));
            self.add_fault(not_found.skip(self.stage.below(4)));
            let sale = self.sell();
            self.with_sale(&sale, Accountant::interfere);
            return;
        }
        let sale = self.sell();
        let Some(invoice) = self.person.sale(&sale).and_then(|row| self.person.invoice_at_provider(&row)) else {
            return;
        };
        self.add_fault(not_found.containing(&invoice.id));
        self.refund_and_attend(&sale, Accountant::approve_if_proposed);
    }

    fn credit_note_by_hand(&mut self) {
        let sale = self.sell();
        let Some(refund) = self.refund_and_attend(&sale, Accountant::credit_by_hand) else { return };
        // With the longer wait, the comparison records the note first.
        self.run.wait(self.stage.one_of(&[MINUTE, MINUTE, HOUR * 7]));
        if let Some(refund) = self.person.refund(&refund) {
            self.person.approve_if_proposed(&refund);
        }
    }

    fn two_invoices_refunded(&mut self) {
        self.stage.save_rules(self.firm, Rules::workable(self.stage));
        self.add_fault(Fault::on(Operation::Create, Effect::Status(422)));
        let sale = self.sell();
        self.run.end_scripted_faults();
        self.with_sale(&sale, |person, row| person.issue_by_hand(row, 2));
        for _ in 0..=self.stage.below(3) {
            self.refund_and_attend(&sale, Accountant::approve_if_proposed);
        }
        if self.stage.chance(0.3) {
            self.with_sale(&sale, Accountant::unlink);
        }
    }

    fn skipped_and_uncovered(&mut self) {
        self.narrow_the_scope();
        self.run.trades[self.firm].sell_through_plug_in(self.stage);
        self.run.trades[self.firm].sell_in_two_payments(self.stage);
        self.deliver_and_wait();
        self.stage.save_rules(self.firm, self.stage.rules(self.firm).covering_everything());
        self.run.wait(SHORT_WAIT);
        self.pay_the_rest();
    }

    fn corrections(&mut self) {
        let sale = self.sell();
        if self.stage.chance(0.2) {
            self.narrow_the_scope();
        }
        for _ in 0..3 {
            self.with_sale(&sale, Accountant::correct_buyer);
            if self.stage.chance(0.6) {
                self.run.wait(SHORT_WAIT);
            }
        }
    }

    /// It comes while the sale awaits a confirmation, after its link was undone or its draft deleted.
    fn further_payment(&mut self) {
        let sale = self.run.trades[self.firm].sell_in_two_payments(self.stage);
        self.deliver_and_wait();
        if self.stage.chance(0.5) {
            self.with_sale(&sale, |person, row| person.issue_by_hand(row, 1));
            self.with_sale(&sale, Accountant::unlink);
        } else {
            self.add_fault(Fault::on(Operation::Finalise, Effect::Throttle(120)).times(1));
            self.with_sale(&sale, Accountant::issue_for_the_total);
            self.run.wait(SHORT_WAIT);
            self.with_sale(&sale, Accountant::delete_draft);
            self.run.wait(SHORT_WAIT);
        }
        self.pay_the_rest();
    }

    fn failed_read(&mut self) {
        self.stage.save_rules(self.firm, Rules { kind: HeldType::FT, ..Rules::workable(self.stage) });
        self.add_fault(Fault::on(Operation::Read, Effect::Status(500)).skip(3 + self.stage.below(4)).times(1));
        self.sell();
    }

    fn stripe_fails(&mut self) {
        let sale = self.sell();
        self.with_sale(&sale, Accountant::correct_buyer);
        self.run.fail_at_stripe(&sale);
        self.run.wait(LONG_WAIT);
        self.run.end_scripted_faults();
    }

    fn narrow_the_scope(&self) {
        let rules = self.stage.rules(self.firm);
        let narrower = if self.stage.chance(0.5) {
            Rules { start_date: self.stage.today() + 1.day(), ..rules }
        } else {
            Rules { excludes_plug_in: true, ..rules }
        };
        self.stage.save_rules(self.firm, narrower);
    }

    /// Returns the sale's id.
    fn sell(&mut self) -> String {
        let sale = self.run.trades[self.firm].sell_through_plug_in(self.stage);
        self.deliver_and_wait();
        if self.person.sale(&sale).is_none() {
            self.run.wait(MINUTE * 5);
        }
        sale
    }

    fn pay_the_rest(&mut self) {
        while self.run.trades[self.firm].follow_up(self.stage) {}
        self.deliver_and_wait();
    }

    /// Returns the refund's id.
    fn refund_and_attend(&mut self, sale: &str, act: fn(Accountant<'a>, &RefundRow)) -> Option<String> {
        let refund = self.run.trades[self.firm].refund_sale(self.stage, sale)?;
        self.deliver_and_wait();
        act(self.person, &self.person.refund(&refund)?);
        self.run.wait(SHORT_WAIT);
        Some(refund)
    }

    fn deliver_and_wait(&mut self) {
        self.run.deliver_all();
        self.run.wait(SHORT_WAIT);
    }

    fn with_sale(&self, id: &str, act: fn(Accountant<'a>, &SaleRow)) {
        if let Some(sale) = self.person.sale(id) {
            act(self.person, &sale);
        }
    }

    fn add_fault(&self, fault: Fault) {
        self.stage.sellers[self.firm].books.faults().add(fault);
    }
}
