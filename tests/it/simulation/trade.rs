//! The buyers: payments of every shape, and what happens to them later. Each is told to the judge.

use faturista::sandbox::{BuyerSpec, Ecb, LineSpec, Sale, SaleSpec, Shop, TaxSpec};
use jiff::Timestamp;
use rust_decimal::{Decimal, RoundingStrategy};

use super::judge::{Refunded, Sold, SoldOnTerms};
use super::rules::PLUG_IN_KEY;
use super::stage::Stage;

pub const NIFS: [&str; 3] = ["123456789", "599999993", "500000000"];
pub const GERMAN_VAT_ID: &str = "DE111111125";

pub struct Trade {
    firm: usize,
    shop: Shop,
    ecb: Ecb,
    /// Each with what is left to refund.
    refundable: Vec<(Sale, i64)>,
    sequels: Vec<Sequel>,
}

/// Something that will happen later, if at all.
enum Sequel {
    Confirm(Sale, Order),
    CheckoutInvoice(Sale, Order),
    AttachToInvoice(Sale, Order),
    PayTheRest(Sale, Order),
    /// An open invoice on terms is paid in part or in full, written off or voided.
    Collect(Sale, Order),
    SettleRefund(String),
    FailRefund(String),
}

#[derive(Clone)]
struct Order {
    spec: SaleSpec,
    tax_id: Option<&'static str>,
    in_dollars: bool,
    is_from_plug_in: bool,
}

impl Order {
    fn through_plug_in(self) -> Self {
        Self { spec: self.spec.metadata(PLUG_IN_KEY, "exemplo"), is_from_plug_in: true, ..self }
    }
}

impl Trade {
    pub fn new(firm: usize, shop: Shop, ecb: Ecb) -> Self {
        Self { firm, shop, ecb, refundable: Vec::new(), sequels: Vec::new() }
    }

    pub fn sell(&mut self, stage: &Stage) {
        let shape = stage.below(25);
        let order = order(stage, shape < 12);
        let shop = self.shop.clone();
        match shape {
            0 => {
                self.sell_through_plug_in(stage);
            }
            1..=3 => self.paid(stage, shop.invoice(&order.spec), &order),
            4 => {
                let order = reverse_charged(stage);
                self.paid(stage, shop.invoice(&order.spec), &order);
            }
            5..=8 => self.paid(stage, shop.checkout(&order.spec), &order),
            9 => self.paid(stage, shop.subscribe(&order.spec), &order),
            10 | 11 => self.paid(stage, shop.payment_intent(&with_nif_in_metadata(&order)), &order),
            12 => self.paid(stage, shop.invoice(&order.spec.clone().customer_balance(30)), &order),
            13 | 14 => {
                let sale = shop.delayed_checkout(&order.spec.clone().method("multibanco"));
                self.sequels.push(Sequel::Confirm(sale, order));
            }
            15 | 16 => {
                let sale = shop.checkout_awaiting_invoice(&order.spec);
                self.paid(stage, sale.clone(), &order);
                self.sequels.push(Sequel::CheckoutInvoice(sale, order));
            }
            17 | 18 => {
                let sale = shop.payment_intent(&with_nif_in_metadata(&order));
                self.paid(stage, sale.clone(), &order);
                self.sequels.push(Sequel::AttachToInvoice(sale, order));
            }
            19..=23 => {
                let sale = shop.send_invoice(&order.spec, 30);
                stage.note("invoices on terms", &sale.id);
                self.tell(stage, &sale, &order);
                self.sequels.push(Sequel::Collect(sale, order));
            }
            _ => {
                self.sell_in_two_payments(stage);
            }
        }
    }

    /// An invoice that the exclusion matches, while there is one. Returns its id.
    pub fn sell_through_plug_in(&mut self, stage: &Stage) -> String {
        let order = order(stage, true).through_plug_in();
        let sale = self.shop.invoice(&order.spec);
        self.paid(stage, sale.clone(), &order);
        sale.id
    }

    /// The same, with only a first payment for now.
    pub fn sell_in_two_payments(&mut self, stage: &Stage) -> String {
        let order = order(stage, false).through_plug_in();
        let sale = self.shop.pay_part(&self.shop.open_invoice(&order.spec), 50);
        self.tell(stage, &sale, &order);
        stage.note("payments", &sale.id);
        self.sequels.push(Sequel::PayTheRest(sale.clone(), order));
        sale.id
    }

    fn collect(&mut self, stage: &Stage, sale: Sale, order: Order) {
        let shop = self.shop.clone();
        let remaining = shop.object(&sale.id)["amount_remaining"].as_i64().unwrap();
        let still_open = match stage.below(8) {
            0 if remaining == sale.total => return self.void(stage, &sale, &order),
            1 => {
                stage.note("invoices written off", &sale.id);
                shop.write_off(&sale)
            }
            2..=5 if remaining > 20 => {
                stage.note("part payments on terms", &sale.id);
                shop.pay_part(&sale, remaining / stage.one_of(&[2, 3]))
            }
            _ => return self.paid(stage, shop.pay(&sale), &order),
        };
        self.tell(stage, &still_open, &order);
        self.sequels.push(Sequel::Collect(still_open, order));
    }

    fn void(&self, stage: &Stage, sale: &Sale, order: &Order) {
        stage.note("invoices voided", &sale.id);
        self.tell(stage, &self.shop.void(sale), order);
        let voiding =
            Refunded { payment: sale.id.clone(), amount: sale.total, status: "voided", may_fall_short: false };
        stage.truth(self.firm).refunds.insert(format!("void_{}", sale.id), voiding);
    }

    fn terms_of(&self, sale: &Sale) -> Option<SoldOnTerms> {
        let invoice = self.shop.object(&sale.id);
        let due_at = Timestamp::from_second(invoice["due_date"].as_i64()?).unwrap();
        let received = |id: &String| (id.clone(), self.shop.object(id)["amount_received"].as_i64().unwrap_or(0));
        Some(SoldOnTerms {
            due_date: due_at.in_tz("Europe/Lisbon").unwrap().date(),
            payments: sale.payment_intents.iter().map(received).filter(|(_, amount)| *amount > 0).collect(),
            is_void: invoice["status"] == "void",
        })
    }

    fn paid(&mut self, stage: &Stage, sale: Sale, order: &Order) {
        stage.note("payments", format_args!("{} {:?}", sale.id, sale.payment_intents));
        self.tell(stage, &sale, order);
        let received = self.shop.object(sale.payment_intents.last().unwrap())["amount_received"].as_i64().unwrap();
        self.refundable.push((sale, received));
    }

    fn tell(&self, stage: &Stage, sale: &Sale, order: &Order) {
        let today = stage.today();
        let rate = if order.in_dollars { self.ecb.rate_before("usd", today).unwrap() } else { Decimal::ONE };
        let euro_cents =
            (Decimal::from(sale.total) / rate).round_dp_with_strategy(0, RoundingStrategy::MidpointAwayFromZero);
        let paid = sale.payment_intents.iter().filter(|id| self.shop.object(id)["status"] == "succeeded");
        let covers: Vec<String> = paid.chain([&sale.id]).cloned().collect();
        let mut truth = stage.truth(self.firm);
        let earlier = truth.sold.get(&sale.id);
        let sold = Sold {
            covers,
            total: sale.total,
            euro_cents: euro_cents.try_into().unwrap(),
            tax_id: order.tax_id,
            is_from_plug_in: order.is_from_plug_in,
            first_paid_on: earlier.map_or(today, |earlier| earlier.first_paid_on),
            position: earlier.map_or(truth.sold.len(), |earlier| earlier.position),
            made_at: earlier.map_or(stage.clock.now(), |earlier| earlier.made_at),
            terms: self.terms_of(sale),
        };
        for id in &sold.covers {
            truth.earliest_dates.entry(id.clone()).or_insert(today);
        }
        truth.sold.extend(sold.covers.iter().map(|id| (id.clone(), sold.clone())));
    }

    pub fn refund(&mut self, stage: &Stage) {
        self.refundable.retain(|(_, left)| *left > 0);
        // Among the latest few, so that one sale often gets several.
        let Some(at) = self.refundable.len().checked_sub(1 + stage.below(4)) else { return };
        self.refund_at(stage, at);
    }

    /// Returns the refund's id, unless nothing is left to refund.
    pub fn refund_sale(&mut self, stage: &Stage, id: &str) -> Option<String> {
        let at = self.refundable.iter().position(|(sale, left)| sale.id == id && *left > 0)?;
        Some(self.refund_at(stage, at))
    }

    fn refund_at(&mut self, stage: &Stage, at: usize) -> String {
        let (sale, left) = &mut self.refundable[at];
        let amount = if stage.chance(0.4) { *left } else { (2 + stage.below(*left as usize) as i64).min(*left) };
        *left -= amount;
        let (id, status) = if stage.chance(0.2) {
            (self.shop.pending_refund(sale, amount).id, "pending")
        } else {
            (self.shop.refund(sale, amount).id, "succeeded")
        };
        stage.note("refunds", format_args!("{id} of {}: {amount} {status}", sale.id));
        let refunded =
            Refunded { payment: sale.payment_intents.last().unwrap().clone(), amount, status, may_fall_short: false };
        stage.truth(self.firm).refunds.insert(id.clone(), refunded);
        if stage.chance(0.1) {
            self.sequels.push(Sequel::FailRefund(id.clone()));
        } else if status == "pending" {
            self.sequels.push(Sequel::SettleRefund(id.clone()));
        }
        id
    }

    /// Makes one of the awaited things happen. False when there is none.
    pub fn follow_up(&mut self, stage: &Stage) -> bool {
        if self.sequels.is_empty() {
            return false;
        }
        let shop = self.shop.clone();
        let mark = |id: &str, status| {
            stage.trace(format_args!("{id} {status}"));
            stage.truth(self.firm).refunds.get_mut(id).unwrap().status = status;
        };
        match self.sequels.swap_remove(stage.below(self.sequels.len())) {
            Sequel::Confirm(sale, order) => self.paid(stage, shop.confirm(&sale), &order),
            Sequel::PayTheRest(sale, order) => self.paid(stage, shop.pay(&sale), &order),
            Sequel::Collect(sale, order) => self.collect(stage, sale, order),
            Sequel::SettleRefund(id) => mark(&shop.settle_refund(&id).id, "succeeded"),
            Sequel::FailRefund(id) => mark(&shop.fail_refund(&id).id, "failed"),
            Sequel::CheckoutInvoice(sale, order) => self.attached(stage, &shop.create_checkout_invoice(&sale), &order),
            Sequel::AttachToInvoice(sale, order) => {
                self.attached(stage, &shop.attach_payment(&shop.open_invoice(&order.spec), &sale), &order);
            }
        }
        true
    }

    fn attached(&self, stage: &Stage, invoice: &Sale, order: &Order) {
        stage.note(
            "payments attached to an invoice later",
            format_args!("{} {:?}", invoice.id, invoice.payment_intents),
        );
        self.tell(stage, invoice, order);
    }
}

fn order(stage: &Stage, may_be_foreign: bool) -> Order {
    let lines = if stage.chance(0.15) {
        // It takes the company's default exemption.
        vec![line(stage).untaxed()]
    } else {
        (0..1 + stage.below(3)).map(|_| line(stage)).collect()
    };
    let number = stage.below(NIFS.len() + 2);
    let buyer = BuyerSpec::new(&format!("Cliente Exemplo {number}"));
    let tax_id = NIFS.get(number).copied();
    let buyer = match tax_id {
        Some(nif) => buyer.tax_id("eu_vat", &format!("PT{nif}")),
        None if stage.chance(0.1) => buyer.custom_field("nif", "123456780"),
        None => buyer,
    };
    let in_dollars = may_be_foreign && stage.chance(0.1);
    Order {
        spec: SaleSpec::of(lines).buyer(buyer).currency(if in_dollars { "usd" } else { "eur" }),
        tax_id,
        in_dollars,
        is_from_plug_in: false,
    }
}

/// Its invoice waits for VIES.
fn reverse_charged(stage: &Stage) -> Order {
    let buyer = BuyerSpec::new("Beispiel GmbH").address("DE", "10115", "Berlin").tax_id("eu_vat", GERMAN_VAT_ID);
    let line = line(stage).tax(TaxSpec::new("19", "DE").reason("reverse_charge"));
    Order {
        spec: SaleSpec::of([line]).buyer(buyer),
        tax_id: Some(GERMAN_VAT_ID),
        in_dollars: false,
        is_from_plug_in: false,
    }
}

fn line(stage: &Stage) -> LineSpec {
    let tax = TaxSpec::new(stage.one_of(&["23", "23", "13", "6"]), "PT");
    let tax = if stage.chance(0.5) { tax.inclusive() } else { tax };
    LineSpec::new("Artigo de exemplo", 100 + stage.below(20_000) as i64).tax(tax)
}

/// A bare PaymentIntent has nowhere else to keep one.
fn with_nif_in_metadata(order: &Order) -> SaleSpec {
    order.spec.clone().metadata("nif", order.tax_id.unwrap_or_default())
}
