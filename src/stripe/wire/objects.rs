//! How Stripe gives objects of any kind: in lists, and by id or expanded.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::fields::{or_default, trimmed};

/// An object with an id, by which it is named and after which a list goes on.
pub trait Identified {
    fn id(&self) -> &str;
}

/// Implements `Identified` for structs with an `id` field.
macro_rules! identified {
    ($($object:ty),+) => {$(
        impl $crate::stripe::wire::Identified for $object {
            fn id(&self) -> &str {
                &self.id
            }
        }
    )+};
}
pub(super) use identified;

#[derive(Deserialize)]
pub struct List<T> {
    pub data: Vec<T>,
    #[serde(default, deserialize_with = "or_default")]
    pub has_more: bool,
}

/// A field that holds an id, or the whole object when the request asked for it.
pub enum Expandable<T> {
    Id(String),
    Object(Box<T>),
}

/// An expandable field of which only the id matters.
pub type Reference = Expandable<IdOnly>;

#[derive(Deserialize)]
pub struct IdOnly {
    id: String,
}

identified!(IdOnly);

/// An object of which no field matters.
#[derive(Deserialize)]
pub struct AnyObject {}

/// An entry of the list of events. It keeps the API version of its own time, so it is read as a webhook is.
pub struct ListedEvent {
    id: String,
    /// As text, which takes a fraction of the memory of a `Value`.
    pub json: Box<RawValue>,
}

impl<'de> Deserialize<'de> for ListedEvent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Box::<RawValue>::deserialize(deserializer)?;
        let id = serde_json::from_str::<IdOnly>(json.get()).map(|event| event.id);
        Ok(Self { id: id.unwrap_or_default(), json })
    }
}

impl Identified for ListedEvent {
    fn id(&self) -> &str {
        &self.id
    }
}

/// The field's id, whether or not it was expanded.
pub fn id_of<T: Identified>(field: &Option<Expandable<T>>) -> Option<String> {
    match field.as_ref()? {
        Expandable::Id(id) => trimmed(id),
        Expandable::Object(object) => trimmed(object.id()),
    }
}

/// The field's object, if it was expanded.
pub fn expanded<T>(field: &Option<Expandable<T>>) -> Option<&T> {
    match field.as_ref()? {
        Expandable::Id(_) => None,
        Expandable::Object(object) => Some(object),
    }
}

// Written by hand because `#[serde(untagged)]` loses the path of a fault inside the object.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Expandable<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ExpandableVisitor(PhantomData))
    }
}

struct ExpandableVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for ExpandableVisitor<T> {
    type Value = Expandable<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an id or an object")
    }

    fn visit_str<E: Error>(self, id: &str) -> Result<Self::Value, E> {
        Ok(Expandable::Id(id.to_owned()))
    }

    fn visit_map<M: MapAccess<'de>>(self, fields: M) -> Result<Self::Value, M::Error> {
        let object = T::deserialize(MapAccessDeserializer::new(fields))?;
        Ok(Expandable::Object(Box::new(object)))
    }
}

/// The account that has a role in a sale, such as issuing its invoice.
#[derive(Default, Deserialize)]
pub struct AccountRole {
    /// Absent when it is the account that made the sale.
    pub account: Option<Reference>,
}
