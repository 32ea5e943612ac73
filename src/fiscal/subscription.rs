//! A subscription as Stripe states it, and the little that follows from that: access, and what a command would change.

use jiff::Timestamp;
use serde::Serialize;

use super::Cents;
use crate::refusal::Refusal;

#[derive(Clone, Debug)]
pub struct Subscription {
    pub terms: Terms,
    pub attention: Option<Attention>,
    /// The seller's own names for its prices, which can name a buyer.
    pub plan: Option<String>,
    /// Stripe's page where the buyer can see to the `attention`. It shows their data to anyone who has it.
    pub link: Option<String>,
}

/// What the subscription object itself says. It holds no personal data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terms {
    pub id: String,
    pub customer: String,
    pub live: bool,
    /// Stripe's word, from a list that can grow.
    pub status: String,
    pub currency: String,
    pub items: Vec<Item>,
    pub created_at: Timestamp,
    pub current_period_end: Option<Timestamp>,
    pub cancel_at_period_end: bool,
    pub cancel_at: Option<Timestamp>,
    pub ended_at: Option<Timestamp>,
    pub collection_paused: bool,
    pub latest_invoice: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Item {
    pub id: String,
    /// `None` for metered use.
    pub quantity: Option<i64>,
    #[serde(flatten)]
    pub price: Price,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Price {
    #[serde(rename = "price")]
    pub id: String,
    pub product: Option<String>,
    /// `None` for tiers and fractions of a cent.
    pub unit_amount: Option<Cents>,
    pub interval: String,
    pub interval_count: i64,
}

/// What the buyer has to do about the latest invoice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, strum::EnumString, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Attention {
    PaymentFailed,
    ActionRequired,
}

#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Command {
    /// Stop collecting. The status, and so access, stay as they are.
    Pause,
    Resume,
    /// At the end of the period.
    Cancel,
    CancelNow,
    /// Undo a scheduled cancellation.
    Keep,
    /// `item` is needed only when there are several.
    Change {
        price: String,
        item: Option<String>,
    },
}

impl Terms {
    /// Access lasts while Stripe retries a failed payment.
    pub fn access(&self) -> bool {
        matches!(&*self.status, "active" | "trialing" | "past_due")
    }

    pub fn has_ended(&self) -> bool {
        matches!(&*self.status, "canceled" | "incomplete_expired")
    }

    pub fn is_owing(&self) -> bool {
        matches!(&*self.status, "past_due" | "unpaid" | "incomplete")
    }

    pub fn is_paused(&self) -> bool {
        self.collection_paused || self.status == "paused"
    }

    /// When it is set to end. Stripe says so with a flag, with a date, or with both.
    pub fn ends_at(&self) -> Option<Timestamp> {
        if self.has_ended() {
            return None;
        }
        if self.cancel_at.is_none() && self.cancel_at_period_end {
            return self.current_period_end;
        }
        self.cancel_at
    }

    pub fn ends_with_period(&self) -> bool {
        self.ends_at().is_some_and(|end| self.cancel_at_period_end || Some(end) == self.current_period_end)
    }

    /// The item that a change of plan is about.
    pub fn item(&self, id: Option<&str>) -> Result<&Item, Refusal> {
        let found = match (id, &self.items[..]) {
            (None, [only]) => Some(only),
            (id, items) => items.iter().find(|item| Some(&*item.id) == id),
        };
        let choices = || self.items.iter().map(|item| format!("{} ({})", item.id, item.price.id)).collect::<Vec<_>>();
        found.ok_or_else(|| Refusal::SubscriptionItemNeeded { items: choices().join(", ") })
    }

    /// Whether the command has anything left to do.
    pub fn needs(&self, command: &Command) -> Result<bool, Refusal> {
        Ok(match command {
            Command::Cancel | Command::CancelNow if self.has_ended() => false,
            _ if self.has_ended() => return Err(Refusal::SubscriptionEnded { id: self.id.clone() }),
            Command::Pause => !self.is_paused(),
            Command::Resume => self.is_paused(),
            Command::Cancel => !self.ends_with_period(),
            Command::CancelNow => true,
            Command::Keep => self.ends_at().is_some(),
            Command::Change { price, item } => self.item(item.as_deref())?.price.id != *price,
        })
    }
}
