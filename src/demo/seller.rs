//! One invented company from the outside: its Stripe account, its provider's books, and what can happen to it.

use std::sync::Arc;

use anyhow::Result;
use fastrand::Rng;
use jiff::civil::Date;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::cast::{self, Profile, ProviderKind};
use crate::clock::Clock;
use crate::refusal::Refusal;
use crate::sandbox::{
    self, Books, InvoiceXpressSim, LineSpec, MoloniSim, Sale, SaleSpec, Shop, StripeSim, TaxSpec, TocOnlineSim,
};

const DAYS_UNTIL_DUE: i64 = 30;

/// Something that can happen at Stripe. Each has the message `demo-scene-{scene}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::EnumIter)]
#[strum(serialize_all = "snake_case")]
pub enum Scene {
    Checkout,
    Multibanco,
    Invoice,
    Dollars,
    ReverseCharge,
    SpanishVat,
    WrongNif,
    NoTax,
    PaidOutside,
    OnTerms,
    TermsPartPaid,
    TermsPaid,
    TermsVoided,
    Subscription,
    Renewal,
    FailedRenewal,
    Refund,
    PartialRefund,
    Dispute,
}

/// A provider's simulator, served on loopback.
pub struct Account {
    pub books: Arc<dyn Books>,
    pub server: sandbox::Server,
}

impl Account {
    pub fn open(clock: &Clock, name: &str, provider: ProviderKind) -> Result<Self> {
        let books: Arc<dyn Books> = match provider {
            ProviderKind::Moloni => Arc::new(MoloniSim::new(clock.clone(), name)),
            ProviderKind::TocOnline => Arc::new(TocOnlineSim::new(clock.clone(), name)),
            ProviderKind::InvoiceXpress => Arc::new(InvoiceXpressSim::new(clock.clone(), name)),
        };
        Ok(Self { server: sandbox::serve(books.clone())?, books })
    }

    pub fn settings(&self) -> Value {
        self.books.settings(&self.server.url())
    }
}

pub struct Seller {
    pub profile: &'static Profile,
    pub shop: Shop,
    /// The first is the one in its settings.
    pub accounts: Vec<Account>,
    trade: Mutex<Trade>,
}

struct Trade {
    rng: Rng,
    /// Paid, and neither refunded nor disputed. The newest is last.
    untouched: Vec<Sale>,
    /// The next to renew is first.
    subscriptions: Vec<String>,
    /// The open invoices on terms. The oldest is first.
    on_terms: Vec<Sale>,
}

impl Seller {
    pub fn new(profile: &'static Profile, stripe: &StripeSim, accounts: Vec<Account>) -> Self {
        let rng = Rng::with_seed(profile.slug.bytes().map(u64::from).sum());
        let trade = Mutex::new(Trade { rng, untouched: Vec::new(), subscriptions: Vec::new(), on_terms: Vec::new() });
        Self { profile, shop: stripe.shop(profile.slug), accounts, trade }
    }

    pub fn books(&self) -> &dyn Books {
        &*self.accounts[0].books
    }

    /// Every rate is mapped but Spain's.
    pub fn settings(&self, start_date: Date) -> Value {
        let rule = |rate| json!({"rate": rate, "country": "PT", "provider_tax": self.books().tax_id(rate, "PT")});
        let abroad = json!({"reason": "not_collecting", "country": "US", "exemption": "M40"});
        let mut settings = json!({
            "slug": self.profile.slug, "name": self.profile.name, "active": true, "reviewer": super::EMAIL,
            "start_date": start_date, "stripe": self.shop.settings(), "provider": self.accounts[0].settings(),
            "document": {"type": self.profile.document, "finalize": self.profile.finalize, "on_terms": "at_finalisation"},
            "series": [{"name": "WEB"}],
            "taxes": [rule("23"), rule("13"), rule("6"), {"reason": "reverse_charge", "exemption": "M40"}, abroad],
        });
        super::positions::add_to(&mut settings, self.profile, start_date);
        settings
    }

    /// Returns the sale concerned. The events wait in the shop.
    pub fn play(&self, scene: Scene) -> Result<Sale, Refusal> {
        let shop = &self.shop;
        let profile = self.profile;
        let trade = &mut *self.trade.lock();
        let rng = &mut trade.rng;
        let one = |rng: &mut Rng, tax| profile.line(&profile.products[rng.usize(..2)], 1, tax);
        let sale = match scene {
            Scene::Checkout => shop.checkout(&self.basket(rng).buyer(cast::person(rng))),
            Scene::Multibanco => {
                shop.confirm(&shop.delayed_checkout(&self.basket(rng).buyer(cast::person(rng)).method("multibanco")))
            }
            Scene::Invoice => shop.invoice(&self.basket(rng).buyer(cast::firm(rng))),
            Scene::Dollars => {
                let line = one(rng, Some(TaxSpec::new("0", "US").reason("not_collecting")));
                shop.invoice(&SaleSpec::of([line]).buyer(cast::american_firm()).currency("usd"))
            }
            Scene::ReverseCharge => {
                let line = one(rng, Some(TaxSpec::new("19", "DE").reason("reverse_charge")));
                shop.invoice(&SaleSpec::of([line]).buyer(cast::german_firm()))
            }
            Scene::SpanishVat => {
                shop.checkout(&SaleSpec::of([one(rng, Some(profile.tax("21", "ES")))]).buyer(cast::spaniard(rng)))
            }
            Scene::WrongNif => shop.checkout(&self.basket(rng).buyer(cast::person_with_wrong_nif())),
            Scene::NoTax => shop.payment_intent(&SaleSpec::of([one(rng, None).untaxed()]).buyer(cast::person(rng))),
            Scene::PaidOutside => {
                return Ok(shop.pay_out_of_band(&shop.open_invoice(&self.basket(rng).buyer(cast::firm(rng)))));
            }
            Scene::OnTerms => {
                let sale = self.send_invoice(rng);
                trade.on_terms.push(sale.clone());
                return Ok(sale);
            }
            Scene::TermsPartPaid => {
                let sale = self.take_open_invoice(trade);
                let remaining = shop.object(&sale.id)["amount_remaining"].as_i64().unwrap_or_default();
                trade.on_terms.insert(0, sale.clone());
                return Ok(shop.pay_part(&sale, (remaining / 2).max(1)));
            }
            Scene::TermsPaid => return Ok(shop.pay(&self.take_open_invoice(trade))),
            Scene::TermsVoided => {
                let is_unpaid = |sale: &mut Sale| shop.object(&sale.id)["amount_paid"] == 0;
                let newest = trade.on_terms.pop_if(is_unpaid).unwrap_or_else(|| self.send_invoice(rng));
                return Ok(shop.void(&newest));
            }
            Scene::Subscription => {
                let count = trade.subscriptions.len();
                let plan = profile.line(&profile.plans[count % profile.plans.len()], 1, None);
                let buyer = if profile.prices_include_vat { cast::person(rng) } else { cast::firm(rng) };
                let spec = SaleSpec::of([plan]).buyer(buyer).client_reference_id(&format!("conta-{}", 101 + count));
                let sale = shop.subscribe_through_checkout(&spec);
                trade.subscriptions.extend(sale.subscription.clone());
                sale
            }
            Scene::Renewal => shop.renew(&self.next_to_renew(trade)?),
            Scene::FailedRenewal => return Ok(shop.fail_renewal(&self.next_to_renew(trade)?)),
            Scene::Refund | Scene::PartialRefund | Scene::Dispute => {
                let sale = trade.untouched.pop().ok_or(Refusal::DemoNoPayment)?;
                match scene {
                    Scene::Refund => shop.refund(&sale, sale.total),
                    Scene::PartialRefund => shop.refund(&sale, sale.total / 200 * 100),
                    _ => shop.dispute(&sale),
                };
                return Ok(sale);
            }
        };
        // A refund shows best on a sale that has its document.
        if !matches!(scene, Scene::SpanishVat | Scene::WrongNif | Scene::NoTax) {
            trade.untouched.push(sale.clone());
        }
        Ok(sale)
    }

    fn send_invoice(&self, rng: &mut Rng) -> Sale {
        self.shop.send_invoice(&self.basket(rng).buyer(cast::firm(rng)).method("customer_balance"), DAYS_UNTIL_DUE)
    }

    /// The oldest, or else a new one.
    fn take_open_invoice(&self, trade: &mut Trade) -> Sale {
        if trade.on_terms.is_empty() {
            return self.send_invoice(&mut trade.rng);
        }
        trade.on_terms.remove(0)
    }

    fn next_to_renew(&self, trade: &mut Trade) -> Result<String, Refusal> {
        let at = trade.subscriptions.iter().position(|id| self.shop.object(id)["status"] == "active");
        let id = trade.subscriptions.remove(at.ok_or(Refusal::DemoNoSubscription)?);
        trade.subscriptions.push(id.clone());
        Ok(id)
    }

    /// One to three products, now and then with a coupon.
    fn basket(&self, rng: &mut Rng) -> SaleSpec {
        let count = [1, 1, 2, 3][rng.usize(..4)];
        let products = rng.choose_multiple(self.profile.products, count);
        let line = |product| -> LineSpec {
            let line = self.profile.line(product, [1, 1, 1, 2, 3][rng.usize(..5)], None);
            if rng.u8(..8) == 0 { line.discount(200) } else { line }
        };
        SaleSpec::of(products.into_iter().map(line))
    }
}
