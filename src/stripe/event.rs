//! An event's envelope. It only says which object to look at, so its API version cannot matter.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use crate::net::text;

const MAX_ID_BYTES: usize = 255;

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
    ("invoice.finalized", Topic::Invoice, Field::Id),
    ("invoice.voided", Topic::Invoice, Field::Id),
    ("invoice.marked_uncollectible", Topic::Invoice, Field::Id),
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

/// The types that matter only for an invoice on terms. An older endpoint may not send them.
pub const TERMS_TYPES: [&str; 3] = ["invoice.finalized", "invoice.voided", "invoice.marked_uncollectible"];

/// The types that a company's own endpoint should send.
pub fn company_types() -> impl Iterator<Item = &'static str> {
    TYPES.iter().filter(|(_, topic, _)| *topic != Topic::Deauthorised).map(|(kind, ..)| *kind)
}

/// The types that the Connect platform's endpoint should send.
pub fn platform_types() -> impl Iterator<Item = &'static str> {
    TYPES.iter().map(|(kind, ..)| *kind)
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
    collection_method: Value,
}

impl Event {
    /// `None` for a body that is not an event.
    pub fn parse(body: &[u8]) -> Option<Self> {
        let body = str::from_utf8(body).ok()?;
        let envelope = serde_json::from_str(body).ok()?;
        Self::from_envelope(envelope)
    }

    fn from_envelope(envelope: Envelope) -> Option<Self> {
        let created_at = creation_time(&envelope.created)?;
        let thin = envelope.created.is_string();
        let object = if thin { Object::default() } else { envelope.data?.object? };
        let (topic, subject) = topic_and_subject(&envelope.kind, &object);
        let too_long = [&envelope.id, &envelope.kind, &subject].iter().any(|text| text.len() > MAX_ID_BYTES);
        if too_long || envelope.id.is_empty() {
            return None;
        }
        Some(Self {
            id: envelope.id,
            kind: envelope.kind,
            created_at,
            live: envelope.livemode,
            account: envelope.account,
            topic,
            subject,
            thin,
        })
    }

    /// When the payment succeeded, if this event is the one that says so. A PaymentIntent has no such field.
    pub fn payment_time(&self) -> Option<Timestamp> {
        let says_so = matches!(&*self.kind, "payment_intent.succeeded" | "checkout.session.async_payment_succeeded");
        says_so.then_some(self.created_at)
    }
}

/// A thin event gives it as text, and any other in seconds.
fn creation_time(created: &Value) -> Option<Timestamp> {
    match created.as_str() {
        Some(text) => text.parse().ok(),
        None => Timestamp::from_second(created.as_i64()?).ok(),
    }
}

/// An event has no topic when we do not use its type, or when it names no subject.
fn topic_and_subject(kind: &str, object: &Object) -> (Option<Topic>, String) {
    let Some(&(_, topic, field)) = TYPES.iter().find(|(known, ..)| *known == kind) else {
        return (None, id_of(&object.id).unwrap_or_default());
    };
    // This field cannot change once the invoice is finalised. Trusting it saves a read for every card payment.
    if TERMS_TYPES.contains(&kind) && object.collection_method != "send_invoice" {
        return (None, id_of(&object.id).unwrap_or_default());
    }
    let subject = match field {
        Field::Id => &object.id,
        Field::Charge => &object.charge,
        Field::Invoice => &object.invoice,
    };
    match id_of(subject) {
        Some(subject) => (Some(topic), subject),
        None => (None, String::new()),
    }
}

/// An expandable field's id, whether or not it was expanded.
fn id_of(field: &Value) -> Option<String> {
    text(field).or_else(|| text(&field["id"]))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn refund_event() -> Value {
        let object = json!({"id": "re_1", "charge": {"id": "ch_1"}, "invoice": null});
        json!({"id": "evt_1", "type": "refund.created", "created": 1_800_000_000, "livemode": true, "data": {"object": object}})
    }

    fn any_json() -> impl Strategy<Value = Value> {
        let text = "\\PC{0,8}|a{250,260}".prop_map(Value::from);
        let leaf = prop_oneof![
            Just(Value::Null),
            any::<i64>().prop_map(Value::from),
            any::<f64>().prop_map(Value::from),
            text
        ];
        leaf.prop_recursive(3, 12, 3, |inner| {
            let fields = prop::collection::vec(("id|object|charge", inner.clone()), 0..3);
            prop_oneof![prop::collection::vec(inner, 0..3).prop_map(Value::from), fields.prop_map(Value::from_iter)]
        })
    }

    #[test]
    fn the_subject_is_the_object_to_read_and_a_thin_event_has_none() {
        let event = Event::parse(refund_event().to_string().as_bytes()).unwrap();
        assert_eq!((event.topic, &*event.subject), (Some(Topic::Refunds), "ch_1"));
        let thin = json!({"id": "evt_2", "type": "v1.invoice.paid", "created": "2027-01-15T10:00:00.000Z"});
        assert!(Event::parse(thin.to_string().as_bytes()).is_some_and(|event| event.thin && event.topic.is_none()));
    }

    proptest! {
        #![proptest_config(crate::fiscal::tests::seeded())]

        #[test]
        fn arbitrary_or_cut_bytes_are_no_event(bytes: Vec<u8>, cut in 0..100_usize) {
            prop_assert_eq!(Event::parse(&bytes), None);
            prop_assert_eq!(Event::parse(&refund_event().to_string().as_bytes()[..cut]), None);
        }

        #[test]
        fn with_anything_in_any_field_an_event_is_refused_or_usable(
            field in "/(id|type|created|livemode|data|data/object|data/object/id|data/object/charge)",
            value in any_json(),
        ) {
            let mut given = refund_event();
            *given.pointer_mut(&field).unwrap() = value;
            if let Some(event) = Event::parse(given.to_string().as_bytes()) {
                prop_assert!((1..=MAX_ID_BYTES).contains(&event.id.len()) && event.subject.len() <= MAX_ID_BYTES);
                prop_assert!(event.topic.is_none() || !event.subject.is_empty());
            }
        }
    }
}
