//! An event's envelope. It only says which object to look at, so its API version cannot matter.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::{id_of, time};

const LONGEST_ID: usize = 255;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub id: String,
    pub kind: String,
    pub created_at: Timestamp,
    pub live: bool,
    /// The connected account, on the Connect endpoint.
    pub account: Option<String>,
    /// `None` for an event that we have no use for.
    pub topic: Option<Topic>,
    /// The id of the object to read.
    pub subject: String,
    /// A v2 event, which carries no object. It means that the endpoint was set up with the wrong payload style.
    pub thin: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Invoice,
    Payment,
    Checkout,
    /// Of a charge.
    Refunds,
    Dispute,
    /// Of an invoice.
    CreditNotes,
    Subscription,
    Deauthorised,
}

#[derive(Clone, Copy)]
enum Field {
    Id,
    Charge,
    Invoice,
}

/// Each type that we use, with the field of its object that names the subject.
const TYPES: &[(&str, Topic, Field)] = &[
    ("invoice.paid", Topic::Invoice, Field::Id),
    ("invoice.payment_succeeded", Topic::Invoice, Field::Id),
    ("invoice_payment.paid", Topic::Invoice, Field::Invoice),
    ("invoice.payment_failed", Topic::Invoice, Field::Id),
    ("invoice.payment_action_required", Topic::Invoice, Field::Id),
    ("payment_intent.succeeded", Topic::Payment, Field::Id),
    ("checkout.session.completed", Topic::Checkout, Field::Id),
    ("checkout.session.async_payment_succeeded", Topic::Checkout, Field::Id),
    ("charge.refunded", Topic::Refunds, Field::Id),
    ("charge.refund.updated", Topic::Refunds, Field::Charge),
    ("refund.created", Topic::Refunds, Field::Charge),
    ("refund.updated", Topic::Refunds, Field::Charge),
    ("refund.failed", Topic::Refunds, Field::Charge),
    ("charge.dispute.created", Topic::Dispute, Field::Id),
    ("charge.dispute.updated", Topic::Dispute, Field::Id),
    ("charge.dispute.closed", Topic::Dispute, Field::Id),
    ("charge.dispute.funds_withdrawn", Topic::Dispute, Field::Id),
    ("charge.dispute.funds_reinstated", Topic::Dispute, Field::Id),
    ("credit_note.created", Topic::CreditNotes, Field::Invoice),
    ("credit_note.updated", Topic::CreditNotes, Field::Invoice),
    ("credit_note.voided", Topic::CreditNotes, Field::Invoice),
    ("customer.subscription.created", Topic::Subscription, Field::Id),
    ("customer.subscription.updated", Topic::Subscription, Field::Id),
    ("customer.subscription.deleted", Topic::Subscription, Field::Id),
    ("customer.subscription.paused", Topic::Subscription, Field::Id),
    ("customer.subscription.resumed", Topic::Subscription, Field::Id),
    ("customer.subscription.trial_will_end", Topic::Subscription, Field::Id),
    ("customer.subscription.pending_update_applied", Topic::Subscription, Field::Id),
    ("customer.subscription.pending_update_expired", Topic::Subscription, Field::Id),
    ("account.application.deauthorized", Topic::Deauthorised, Field::Id),
];

/// The types that a company's own endpoint should send.
pub fn company_types() -> impl Iterator<Item = &'static str> {
    TYPES.iter().filter(|(_, topic, _)| *topic != Topic::Deauthorised).map(|(kind, ..)| *kind)
}

#[derive(Deserialize)]
struct Envelope {
    id: String,
    #[serde(rename = "type")]
    kind: String,
    created: Value,
    #[serde(default)]
    livemode: bool,
    account: Option<String>,
    data: Option<Data>,
}

#[derive(Deserialize)]
struct Data {
    object: Option<Object>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Object {
    id: Value,
    charge: Value,
    invoice: Value,
}

impl Event {
    /// `None` for a body that is not an event.
    pub fn parse(body: &[u8]) -> Option<Self> {
        Self::from_envelope(serde_json::from_slice(body).ok()?)
    }

    /// An entry of Stripe's list of events.
    pub fn from_value(event: &Value) -> Option<Self> {
        Self::from_envelope(Envelope::deserialize(event).ok()?)
    }

    fn from_envelope(envelope: Envelope) -> Option<Self> {
        let object = envelope.data.and_then(|data| data.object);
        let thin = envelope.created.is_string();
        let created_at = if thin { envelope.created.as_str()?.parse().ok()? } else { time(&envelope.created)? };
        let object = if thin { Object::default() } else { object? };
        let (topic, field) = match TYPES.iter().find(|(kind, ..)| *kind == envelope.kind) {
            Some(&(_, topic, field)) => (Some(topic), field),
            None => (None, Field::Id),
        };
        let subject = id_of(match field {
            Field::Id => &object.id,
            Field::Charge => &object.charge,
            Field::Invoice => &object.invoice,
        });
        let event = Self {
            id: envelope.id,
            kind: envelope.kind,
            created_at,
            live: envelope.livemode,
            account: envelope.account,
            topic: topic.filter(|_| subject.is_some()),
            subject: subject.unwrap_or_default(),
            thin,
        };
        let bounded = [&event.id, &event.kind, &event.subject].iter().all(|text| text.len() <= LONGEST_ID);
        (bounded && !event.id.is_empty()).then_some(event)
    }

    /// When the payment succeeded, if this event is the one that says so. A PaymentIntent has no such field.
    pub fn payment_time(&self) -> Option<Timestamp> {
        let says_so = matches!(&*self.kind, "payment_intent.succeeded" | "checkout.session.async_payment_succeeded");
        says_so.then_some(self.created_at)
    }
}
