//! What in a group of the queue is urgent, and whether a person has been told of it.

use std::time::Duration;

use anyhow::Result;
use jiff::civil::Date;

use crate::app::Directory;
use crate::fiscal::deadline;
use crate::store::review::mail;
use crate::store::review::worklist::{self, Group, Topic};
use crate::store::{Db, SaleId};

/// While a sale that was mailed still waits, others with its cause are mailed no more often than this.
const MIN_TIME_BETWEEN_ADDITIONS: Duration = Duration::from_secs(3600);

/// Why a group is mailed at once, ahead of the digest. The names are stored.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "snake_case")]
enum Urgency {
    New,
    /// A sale's last legal day has come.
    Due,
}

/// Something that a person knows once a group has been mailed to them.
pub(super) enum Told {
    Topic(String),
    Sales { topic: String, sales: Vec<SaleId> },
}

#[derive(Default)]
pub(super) struct News {
    /// It cannot wait for the digest.
    pub is_urgent: bool,
    pub if_mailed: Vec<Told>,
    /// What they knew already and still holds.
    pub still_holds: Vec<Told>,
}

impl Told {
    pub fn record(&self, db: &Db, recipient: &str) -> Result<()> {
        match self {
            Self::Topic(topic) => mail::mark_told(db, recipient, topic),
            Self::Sales { topic, sales } => mail::mark_sales_told(db, recipient, topic, sales),
        }
    }
}

impl News {
    /// A sale in review is mailed when it gets there, and any open sale on its last legal day.
    pub fn of(db: &Db, directory: &Directory, recipient: &str, group: &Group) -> Result<Self> {
        let mut news = Self::default();
        let Some(company) = directory.by_id(group.company_id) else {
            news.add_topic(db, recipient, group)?;
            return Ok(news);
        };
        if !company.settings.active {
            return Ok(news);
        }
        if matches!(group.topic, Topic::Problem(_)) {
            news.add_topic(db, recipient, group)?;
        }
        if matches!(group.topic, Topic::Review(_)) {
            news.add_sales(db, recipient, group, Urgency::New, Date::MAX)?;
        }
        if group.topic.has_deadline() {
            let oldest_in_time_tomorrow = deadline::oldest_in_time(company.today().tomorrow()?);
            news.add_sales(db, recipient, group, Urgency::Due, oldest_in_time_tomorrow)?;
        }
        Ok(news)
    }

    fn add_topic(&mut self, db: &Db, recipient: &str, group: &Group) -> Result<()> {
        let topic = topic_key(group, Urgency::New);
        if mail::was_told(db, recipient, &topic)? {
            self.still_holds.push(Told::Topic(topic));
            return Ok(());
        }
        self.is_urgent = true;
        self.if_mailed.push(Told::Topic(topic));
        Ok(())
    }

    /// Those of the group's sales whose tax point is before `day`.
    fn add_sales(&mut self, db: &Db, recipient: &str, group: &Group, urgency: Urgency, day: Date) -> Result<()> {
        let topic = topic_key(group, urgency);
        let told_at = mail::sales_told(db, recipient, &topic)?;
        let mut sales = worklist::sale_ids_before(db, group, day)?;
        let last_told_at = sales.iter().filter_map(|sale| told_at.get(sale)).max();
        let was_just_told =
            last_told_at.is_some_and(|&time| time <= db.now && db.now < time + MIN_TIME_BETWEEN_ADDITIONS);
        sales.retain(|sale| !told_at.contains_key(sale));
        if sales.is_empty() {
            return Ok(());
        }
        self.is_urgent |= !was_just_told;
        self.if_mailed.push(Told::Sales { topic, sales });
        Ok(())
    }
}

/// The key under which it is stored that the group was mailed.
fn topic_key(group: &Group, urgency: Urgency) -> String {
    format!("{urgency} {} {}", group.company_id, group.topic)
}
