//! The JSON that the database holds, as types of its own, so that a change to a live type cannot change stored data.
//!
//! A form's suffix is the database format that introduced it. A released form may gain a variant, or a field with
//! `#[serde(default)]`. Any other change takes a new form and a migration.

mod decisions;
mod history;
mod plans;
mod reports;
mod returns;
mod saft_checks;
mod selftests;
mod states;
mod subscriptions;
mod summaries;

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{CompanyId, DocumentId, SaleId};
use crate::fiscal::calendar::Month;
use crate::fiscal::{Cents, Period};
use crate::vault::{HashKey, Secret};

/// A live type that can be stored as JSON.
pub trait Stored: Sized {
    type Form: Serialize + DeserializeOwned;

    fn to_form(&self) -> Self::Form;
    fn from_form(form: Self::Form) -> Self;
}

pub fn to_json<T: Stored>(value: &T) -> String {
    serde_json::to_string(&value.to_form()).expect("stored forms have text keys")
}

pub fn from_json<T: Stored>(json: &[u8]) -> Result<T, serde_json::Error> {
    serde_json::from_slice(json).map(T::from_form)
}

/// Declares the stored form of a struct. Both have the same fields, which the compiler checks.
macro_rules! stored_struct {
    ($(#[$outer:meta])* $form:ident for $live:ty { $($(#[$attribute:meta])* $field:ident: $kind:ty),* $(,)? }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        $(#[$outer])*
        pub struct $form { $($(#[$attribute])* $field: $kind),* }

        impl $crate::store::Stored for $live {
            type Form = $form;

            fn to_form(&self) -> $form {
                $form { $($field: $crate::store::Stored::to_form(&self.$field)),* }
            }

            fn from_form(form: $form) -> Self {
                Self { $($field: $crate::store::Stored::from_form(form.$field)),* }
            }
        }
    };
}

/// Declares the stored form of an enum, with its variants in snake case. A tuple variant names its fields too.
macro_rules! stored_enum {
    ($(#[$outer:meta])* $form:ident for $live:ty {
        $($(#[$attribute:meta])* $variant:ident
            $({ $($field:ident: $kind:ty),* })?
            $(( $($item:ident: $item_kind:ty),* ))?
        ),* $(,)?
    }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "snake_case")]
        $(#[$outer])*
        pub enum $form { $($(#[$attribute])* $variant $({ $($field: $kind),* })? $(( $($item_kind),* ))?),* }

        impl $crate::store::Stored for $live {
            type Form = $form;

            fn to_form(&self) -> $form {
                match self {
                    $(Self::$variant $({ $($field),* })? $(( $($item),* ))? => $form::$variant
                        $({ $($field: $crate::store::Stored::to_form($field)),* })?
                        $(( $($crate::store::Stored::to_form($item)),* ))?),*
                }
            }

            fn from_form(form: $form) -> Self {
                match form {
                    $($form::$variant $({ $($field),* })? $(( $($item),* ))? => Self::$variant
                        $({ $($field: $crate::store::Stored::from_form($field)),* })?
                        $(( $($crate::store::Stored::from_form($item)),* ))?),*
                }
            }
        }
    };
}

/// For types whose JSON is fixed by a standard or a library.
macro_rules! stored_as_is {
    ($($live:ty),*) => {$(
        impl $crate::store::Stored for $live {
            type Form = Self;

            fn to_form(&self) -> Self {
                self.clone()
            }

            fn from_form(form: Self) -> Self {
                form
            }
        }
    )*};
}

pub(crate) use {stored_enum, stored_struct};

stored_as_is!(bool, u8, i16, i32, i64, u16, u32, usize, String, Decimal, Date, Timestamp, Month, Period);

// A company's settings and secrets, in the documented form that `company apply` takes.
stored_as_is!(serde_json::Value);

/// Only for a form that is sealed.
impl Stored for Secret {
    type Form = String;

    fn to_form(&self) -> String {
        self.expose().to_owned()
    }

    fn from_form(form: String) -> Self {
        Self::new(&form)
    }
}

impl Stored for HashKey {
    type Form = [u8; 32];

    fn to_form(&self) -> Self::Form {
        self.0
    }

    fn from_form(form: Self::Form) -> Self {
        Self(form)
    }
}

/// For wrappers of an integer.
macro_rules! stored_as_integer {
    ($($live:ty),*) => {$(
        impl Stored for $live {
            type Form = i64;

            fn to_form(&self) -> i64 {
                self.0
            }

            fn from_form(form: i64) -> Self {
                Self(form)
            }
        }
    )*};
}

stored_as_integer!(Cents, CompanyId, DocumentId, SaleId);

impl<K: Stored<Form: Ord> + Ord, V: Stored> Stored for BTreeMap<K, V> {
    type Form = BTreeMap<K::Form, V::Form>;

    fn to_form(&self) -> Self::Form {
        self.iter().map(|(key, value)| (key.to_form(), value.to_form())).collect()
    }

    fn from_form(form: Self::Form) -> Self {
        form.into_iter().map(|(key, value)| (K::from_form(key), V::from_form(value))).collect()
    }
}

impl<T: Stored> Stored for Option<T> {
    type Form = Option<T::Form>;

    fn to_form(&self) -> Self::Form {
        self.as_ref().map(T::to_form)
    }

    fn from_form(form: Self::Form) -> Self {
        form.map(T::from_form)
    }
}

impl<T: Stored> Stored for Vec<T> {
    type Form = Vec<T::Form>;

    fn to_form(&self) -> Self::Form {
        self.iter().map(T::to_form).collect()
    }

    fn from_form(form: Self::Form) -> Self {
        form.into_iter().map(T::from_form).collect()
    }
}

impl<T: Stored> Stored for Box<T> {
    type Form = Box<T::Form>;

    fn to_form(&self) -> Self::Form {
        Box::new(T::to_form(self))
    }

    fn from_form(form: Self::Form) -> Self {
        Box::new(T::from_form(*form))
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    type Form = (A::Form, B::Form);

    fn to_form(&self) -> Self::Form {
        (self.0.to_form(), self.1.to_form())
    }

    fn from_form(form: Self::Form) -> Self {
        (A::from_form(form.0), B::from_form(form.1))
    }
}
