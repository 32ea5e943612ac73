//! Credentials, and the only way to turn a struct that holds them into JSON.

use std::fmt;

use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value, json};
use subtle::ConstantTimeEq;

/// A credential. `Debug` hides it.
///
/// It has no `Serialize`, so a struct that holds one cannot derive it either. Use `split_by_type!` for that struct.
///
/// ```compile_fail,E0277
/// serde_json::json!(faturista::vault::Secret::new("exemplo"));
/// ```
#[derive(Clone, Default)]
pub struct Secret(SecretString);

impl Secret {
    /// Trims the text, because pasted secrets often come with a space or a line break.
    pub fn new(text: &str) -> Self {
        Self(text.trim().into())
    }

    pub fn expose(&self) -> &str {
        self.0.expose_secret()
    }

    pub fn is_empty(&self) -> bool {
        self.expose().is_empty()
    }
}

impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        self.expose().as_bytes().ct_eq(other.expose().as_bytes()).into()
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("[secret]")
    }
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Ok(Self::new(&text))
    }
}

/// A struct's fields as JSON, in two objects.
#[derive(Default, PartialEq)]
pub struct Halves {
    /// May be shown, and stored in the clear.
    pub shown: Map<String, Value>,
    /// The fields that hold secrets. Must be sealed before it is stored.
    pub sealed: Map<String, Value>,
}

/// A struct that holds secrets. Implement it with `split_by_type!`.
pub trait Split {
    fn split(&self) -> Halves;
}

/// Every field in one object, with the secrets in the clear. For a value that is sealed whole.
pub fn exposed_json(value: &impl Split) -> Value {
    let Halves { mut shown, sealed } = value.split();
    shown.extend(sealed);
    Value::Object(shown)
}

/// A field with no secret in it, which follows from its having `Serialize`.
pub(crate) trait ShownField {
    fn add_to(&self, halves: &mut Halves, key: &str);
}

impl<T: Serialize> ShownField for T {
    fn add_to(&self, halves: &mut Halves, key: &str) {
        halves.shown.insert(key.to_owned(), json!(self));
    }
}

/// A field that holds secrets. The method has the same name as `ShownField`'s, so the field's type picks one of them.
pub(crate) trait SealedField {
    fn add_to(&self, halves: &mut Halves, key: &str);
}

impl SealedField for Secret {
    fn add_to(&self, halves: &mut Halves, key: &str) {
        halves.sealed.insert(key.to_owned(), self.expose().into());
    }
}

impl SealedField for Vec<Secret> {
    fn add_to(&self, halves: &mut Halves, key: &str) {
        halves.sealed.insert(key.to_owned(), self.iter().map(Secret::expose).collect());
    }
}

/// Implements `Split`, as in `split_by_type!(Login { user, password })`. Each field's type decides its half.
///
/// It does not compile if a field is left out, or holds a secret in a type that has no `SealedField`.
macro_rules! split_by_type {
    ($name:ty { $($field:ident),+ $(,)? }) => {
        impl $crate::vault::Split for $name {
            fn split(&self) -> $crate::vault::Halves {
                use $crate::vault::{SealedField as _, ShownField as _};

                let Self { $($field),+ } = self;
                let mut halves = $crate::vault::Halves::default();
                $($field.add_to(&mut halves, stringify!($field));)+
                halves
            }
        }
    };
}

pub(crate) use split_by_type;

#[cfg(test)]
mod tests {
    use super::*;

    struct Login {
        user: String,
        password: Secret,
        old_passwords: Vec<Secret>,
    }

    split_by_type!(Login { user, password, old_passwords });

    #[test]
    fn a_field_is_sealed_because_of_its_type_even_when_it_is_empty() {
        let mut login = Login { user: "rita".into(), password: Secret::default(), old_passwords: Vec::new() };
        assert_eq!(json!(login.split().sealed), json!({"password": "", "old_passwords": []}));

        login.old_passwords.push(Secret::new("antiga"));
        assert_eq!(json!(login.split().shown), json!({"user": "rita"}));
        assert_eq!(exposed_json(&login), json!({"user": "rita", "password": "", "old_passwords": ["antiga"]}));
    }
}
