//! The only code that changes the state of a sale, a refund or a document.
//!
//! Each `apply` asks `fiscal::lifecycle` for the next state. In the caller's transaction it then writes that state,
//! the version, the history entry and the wake-up of the job that has to act on it.

pub mod consequences;
pub mod document;
pub mod follow_ups;
pub mod hand_made;
pub mod refund;
pub mod request;
pub mod sale;
pub mod terms;

/// Who caused an event, for its history entry.
#[derive(Clone, Copy, Default)]
pub struct Author<'a> {
    /// `None` for the machine.
    pub actor: Option<&'a str>,
    /// A person's note, or a service's own words. It is stored sealed.
    pub detail: &'a str,
}

impl<'a> Author<'a> {
    pub const MACHINE: Self = Self { actor: None, detail: "" };

    pub fn machine(detail: &'a str) -> Self {
        Self { actor: None, detail }
    }

    pub fn person(actor: &'a str) -> Self {
        Self { actor: Some(actor), detail: "" }
    }

    pub fn with_note(self, detail: &'a str) -> Self {
        Self { detail, ..self }
    }
}
