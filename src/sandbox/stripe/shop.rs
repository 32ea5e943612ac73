//! The seller's side of a simulated Stripe account: makes things happen and hands back their events.

mod funds;
mod holds;
mod reversals;
mod terms;

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::account::{Account, Event, as_str};
use super::spec::{LineSpec, SaleSpec};
use super::{PLATFORM_CLIENT_ID, StripeSim};

/// A sale as one step left it.
#[derive(Clone, Debug)]
pub struct Sale {
    /// The invoice's id, else the PaymentIntent's.
    pub id: String,
    /// Those that paid it or still may, oldest first.
    pub payment_intents: Vec<String>,
    pub total: i64,
    pub tax: i64,
    pub paid_at: Option<Timestamp>,
    pub customer: Option<String>,
    pub subscription: Option<String>,
    /// The events of this step only.
    pub events: Vec<Event>,
    spec: Arc<SaleSpec>,
}

impl Sale {
    /// Panics unless this step recorded an event of this type.
    pub fn event(&self, kind: &str) -> &Event {
        self.events.iter().find(|event| event.kind == kind).expect("the step recorded such an event")
    }

    fn last_payment(&self) -> &str {
        self.payment_intents.last().expect("the sale has a payment")
    }
}

/// A refund, credit note, dispute, payout or other change, and its events.
#[derive(Clone, Debug)]
pub struct Recorded {
    pub id: String,
    pub events: Vec<Event>,
}

/// Nothing is delivered. Methods panic on an id that the account does not have.
#[derive(Clone)]
pub struct Shop {
    stripe: StripeSim,
    at: usize,
}

impl Shop {
    pub(super) fn new(stripe: StripeSim, at: usize) -> Self {
        Self { stripe, at }
    }

    fn with<T>(&self, action: impl FnOnce(&mut Account) -> T) -> T {
        let account = &mut self.stripe.state().accounts[self.at];
        account.now = self.stripe.now().as_second();
        action(account)
    }

    fn record(&self, action: impl FnOnce(&mut Account) -> String) -> Recorded {
        self.with(|account| {
            let first = account.events.len();
            Recorded { id: action(account), events: account.events_from(first) }
        })
    }

    fn change(&self, id: &str, action: impl FnOnce(&mut Account)) -> Recorded {
        self.record(|account| {
            action(account);
            id.to_owned()
        })
    }

    /// Runs one step of a sale. `action` gives the sale's id and what it sells.
    fn step(&self, time: Option<Timestamp>, action: impl FnOnce(&mut Account) -> (String, SaleSpec)) -> Sale {
        self.with(|account| {
            account.now = time.map_or(account.now, |time| time.as_second());
            let first = account.events.len();
            let (id, spec) = action(account);
            let owner = account.get(&id);
            let priced = spec.priced();
            let (payment_intents, paid_at) = if owner["object"] == "invoice" {
                let payments = account.linked("invoice_payment", "invoice", &id);
                let live = payments.iter().rev().filter(|payment| payment["status"] != "canceled");
                let intents = live.map(|payment| as_str(&payment["payment"]["payment_intent"]).to_owned());
                (intents.collect(), owner["status_transitions"]["paid_at"].as_i64())
            } else {
                (vec![id.clone()], account.get(as_str(&owner["latest_charge"]))["created"].as_i64())
            };
            Sale {
                id,
                payment_intents,
                total: priced.total,
                tax: priced.tax,
                paid_at: paid_at.and_then(|second| Timestamp::from_second(second).ok()),
                customer: owner["customer"].as_str().map(Into::into),
                subscription: owner["parent"]["subscription_details"]["subscription"].as_str().map(Into::into),
                events: account.events_from(first),
                spec: Arc::new(spec),
            }
        })
    }

    fn sell(&self, spec: &SaleSpec, action: impl FnOnce(&mut Account) -> String) -> Sale {
        self.step(spec.time, |account| (action(account), spec.clone()))
    }

    fn advance(&self, sale: &Sale, action: impl FnOnce(&mut Account)) -> Sale {
        self.step(None, |account| {
            action(account);
            (sale.id.clone(), (*sale.spec).clone())
        })
    }
}

/// The account and its credentials.
impl Shop {
    pub fn account_id(&self) -> String {
        self.with(|account| account.id.clone())
    }

    /// The newest key.
    pub fn api_key(&self) -> String {
        self.with(|account| account.api_key.clone())
    }

    /// What to sign its events with: the platform's secret if it is connected.
    pub fn webhook_secret(&self) -> String {
        self.with(|account| account.webhook_secret())
    }

    /// A company's `stripe` setting.
    pub fn settings(&self) -> Value {
        self.with(|account| {
            if account.connected {
                return json!({"connect_account": account.id});
            }
            json!({"api_key": account.api_key, "webhook_secrets": [account.webhook_secret()]})
        })
    }

    /// Adds a key without the given permissions, such as `subscription_write`.
    pub fn new_key(&self, lacking: &[&str]) -> String {
        let key = self.with(|account| {
            account.api_key = account.next_id(if account.live { "rk_live" } else { "rk_test" });
            account.api_key.clone()
        });
        self.stripe.state().keys.insert(key.clone(), (self.at, lacking.iter().map(ToString::to_string).collect()));
        key
    }

    /// The same, with nothing but these permissions.
    pub fn new_key_with(&self, granted: &[&str]) -> String {
        let lacking: Vec<&str> = super::permissions::ALL.into_iter().filter(|name| !granted.contains(name)).collect();
        self.new_key(&lacking)
    }

    pub fn revoke_keys(&self) {
        self.stripe.state().keys.retain(|_, (at, _)| *at != self.at);
    }

    /// Makes this account's owner accept the next visit to `/oauth/authorize`, which is otherwise denied.
    pub fn consent_to_connect(&self) {
        self.stripe.state().consenting = Some(self.at);
    }

    pub fn deauthorise(&self) -> Recorded {
        self.change(PLATFORM_CLIENT_ID, |account| {
            account.put(PLATFORM_CLIENT_ID, "application", json!({"name": "Plataforma Exemplo"}));
            account.record("account.application.deauthorized", PLATFORM_CLIENT_ID);
            account.connected = false;
        })
    }

    /// Any object as it is now, or null.
    pub fn object(&self, id: &str) -> Value {
        self.with(|account| account.get(id))
    }

    /// Overwrites top-level fields of any object, with no event: for states that no other method reaches.
    pub fn overwrite(&self, id: &str, fields: Value) {
        self.with(|account| account.update(id, fields));
    }

    /// Every event since this was last asked, those caused through the API included.
    pub fn take_events(&self) -> Vec<Event> {
        self.with(|account| {
            let first = std::mem::replace(&mut account.events_taken, account.events.len());
            account.events_from(first)
        })
    }
}

/// Sales.
impl Shop {
    /// A paid invoice.
    pub fn invoice(&self, spec: &SaleSpec) -> Sale {
        self.sell(spec, |account| {
            let id = account.open_invoice(spec, None);
            account.pay_invoice(&id, spec, None);
            id
        })
    }

    pub fn open_invoice(&self, spec: &SaleSpec) -> Sale {
        self.sell(spec, |account| account.open_invoice(spec, None))
    }

    /// Voids an open invoice, and opens its revision.
    pub fn revise(&self, invoice: &Sale, spec: &SaleSpec) -> Sale {
        self.sell(spec, |account| account.revise_invoice(&invoice.id, spec))
    }

    /// Pays what remains of an open invoice, such as a failed renewal.
    pub fn pay(&self, invoice: &Sale) -> Sale {
        self.advance(invoice, |account| account.pay_invoice(&invoice.id, &invoice.spec, None))
    }

    pub fn pay_part(&self, invoice: &Sale, amount: i64) -> Sale {
        self.advance(invoice, |account| account.pay_invoice(&invoice.id, &invoice.spec, Some(amount)))
    }

    pub fn pay_out_of_band(&self, invoice: &Sale) -> Sale {
        self.advance(invoice, |account| account.close_invoice(&invoice.id, false))
    }

    /// Attaches the PaymentIntent that paid another sale to an open invoice.
    pub fn attach_payment(&self, invoice: &Sale, paid: &Sale) -> Sale {
        self.advance(invoice, |account| account.attach_payment(&invoice.id, paid.last_payment()))
    }

    /// A guest's paid Checkout Session.
    pub fn checkout(&self, spec: &SaleSpec) -> Sale {
        self.paid_checkout(spec, false)
    }

    /// A paid Session with `invoice_creation`, whose invoice waits for `create_checkout_invoice`.
    pub fn checkout_awaiting_invoice(&self, spec: &SaleSpec) -> Sale {
        self.paid_checkout(spec, true)
    }

    fn paid_checkout(&self, spec: &SaleSpec, creates_invoice: bool) -> Sale {
        self.sell(spec, |account| {
            let intent = account.create_intent(spec, spec.priced().total, None);
            account.collect(&intent);
            account.complete_session(
                spec,
                json!({"payment_intent": intent, "invoice_creation": {"enabled": creates_invoice}}),
            );
            intent
        })
    }

    pub fn create_checkout_invoice(&self, checkout: &Sale) -> Sale {
        self.step(None, |account| {
            // Metadata and custom fields stay on the Session.
            let mut spec = SaleSpec { metadata: Default::default(), ..(*checkout.spec).clone() };
            spec.buyer.custom_fields.clear();
            let invoice = account.finalise_invoice(&spec, None);
            let session = &account.linked("checkout.session", "payment_intent", &checkout.id)[0];
            account.update(as_str(&session["id"]), json!({"invoice": invoice}));
            account.attach_payment(&invoice, &checkout.id);
            (invoice, spec)
        })
    }

    /// A completed Session whose Multibanco or SEPA payment waits for `confirm`.
    pub fn delayed_checkout(&self, spec: &SaleSpec) -> Sale {
        self.sell(spec, |account| {
            let intent = account.create_intent(spec, spec.priced().total, None);
            account.update(
                &intent,
                json!({"status": if spec.method == "multibanco" { "requires_action" } else { "processing" }}),
            );
            account.complete_session(spec, json!({"payment_intent": intent, "payment_status": "unpaid"}));
            intent
        })
    }

    pub fn confirm(&self, checkout: &Sale) -> Sale {
        self.advance(checkout, |account| {
            account.collect(&checkout.id);
            let session = &account.linked("checkout.session", "payment_intent", &checkout.id)[0];
            account.update(as_str(&session["id"]), json!({"payment_status": "paid"}));
            account.record("checkout.session.async_payment_succeeded", as_str(&session["id"]));
        })
    }

    /// A bare PaymentIntent described by its first line, with a Stripe Tax calculation unless every line is untaxed.
    pub fn payment_intent(&self, spec: &SaleSpec) -> Sale {
        self.sell(spec, |account| account.bare_payment(spec))
    }
}

/// Monthly subscriptions. Each `Sale` is an invoice, and names its `subscription`.
impl Shop {
    pub fn subscribe(&self, spec: &SaleSpec) -> Sale {
        self.sell(spec, |account| account.subscribe(spec).1)
    }

    /// The Session alone holds the `client_reference_id` and the buyer's custom field.
    pub fn subscribe_through_checkout(&self, spec: &SaleSpec) -> Sale {
        self.sell(spec, |account| {
            let (subscription, invoice) = account.subscribe(spec);
            let customer = account.customer(&spec.buyer);
            let links = json!({"mode": "subscription", "subscription": subscription, "invoice": invoice,
                "customer": customer, "invoice_creation": null});
            account.complete_session(spec, links);
            invoice
        })
    }

    pub fn renew(&self, subscription: &str) -> Sale {
        self.renewal(subscription, |account, invoice, spec| account.pay_invoice(invoice, spec, None))
    }

    pub fn fail_renewal(&self, subscription: &str) -> Sale {
        self.renewal(subscription, |account, invoice, _| account.decline(subscription, invoice, false))
    }

    /// A renewal that waits for 3-D Secure.
    pub fn renew_requiring_action(&self, subscription: &str) -> Sale {
        self.renewal(subscription, |account, invoice, _| account.decline(subscription, invoice, true))
    }

    fn renewal(&self, subscription: &str, outcome: impl FnOnce(&mut Account, &str, &SaleSpec)) -> Sale {
        self.step(None, |account| {
            let (invoice, spec) = account.next_period(subscription);
            outcome(account, &invoice, &spec);
            (invoice, spec)
        })
    }

    /// Replaces the first item, and invoices the prorations at once.
    pub fn change_plan(&self, subscription: &str, plan: LineSpec) -> Sale {
        self.step(None, |account| {
            account.change_item(subscription, Some(0), plan, true);
            account.record("customer.subscription.updated", subscription);
            account.invoice_prorations(subscription)
        })
    }

    /// Stripe Tax gives up on a subscription. Its later invoices show only that it is off.
    pub fn disable_stripe_tax(&self, subscription: &str) {
        let state = json!({"enabled": false, "disabled_reason": "requires_location_inputs"});
        self.overwrite(subscription, json!({"automatic_tax": state}));
    }

    pub fn cancel_subscription(&self, id: &str) -> Recorded {
        self.change(id, |account| account.cancel_subscription(id))
    }

    /// The id of a monthly price in euros, for a change of plan through the API.
    pub fn price(&self, plan: &LineSpec) -> String {
        self.with(|account| account.price(plan, "eur", true))
    }
}
