//! A form with several cards, each with its fields and its button.
//!
//! Its first button is `parts/enter.html`, which Enter presses. What was typed then says which card is meant.

use std::str::FromStr;

use strum::IntoEnumIterator;

use super::RequestContext;
use crate::refusal::Refusal;

const ENTER: &str = "enter";

pub trait Button: Copy + FromStr + IntoEnumIterator {
    /// The fields that it reads, without the numbers of their rows.
    fn fields(self) -> &'static [&'static str];

    /// Those of other cards that go along with it.
    fn also_reads(self) -> &'static [&'static str] {
        &[]
    }

    fn reads(self, field: &str) -> bool {
        let field = field.trim_end_matches(|letter: char| letter.is_ascii_digit());
        self.fields().contains(&field) || self.also_reads().contains(&field)
    }
}

impl RequestContext {
    /// The button that was pressed. It is refused if it would ignore something that was typed in another card.
    pub fn pressed<B: Button>(&self) -> Result<B, Refusal> {
        let mut typed = self.typed_fields();
        typed.retain(|field| B::iter().any(|button| button.reads(field)));
        let button = match self.form.text("do") {
            ENTER if typed.is_empty() => return Err(Refusal::ButtonMissing),
            ENTER => B::iter().find(|button| typed.iter().all(|field| button.reads(field))),
            name => name.parse().ok(),
        };
        let button = button.ok_or(Refusal::ButtonMissing)?;
        match typed.iter().find(|field| !button.reads(field)) {
            Some(field) => Err(Refusal::TypedElsewhere.in_field(*field)),
            None => Ok(button),
        }
    }
}
