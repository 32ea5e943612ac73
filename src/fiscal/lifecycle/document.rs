//! The life of a document, from the intent to make it to what the provider finally holds.

use jiff::Timestamp;
use strum::IntoStaticStr;

use crate::fiscal::{Document, DocumentState};

/// Each step is committed before the next call to the provider. `id` is the provider's.
#[derive(Clone, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum DocumentStep {
    /// A request to create it may have been sent. Once its reply is known to be lost, the search has to catch up.
    Creating {
        search_not_before: Option<Timestamp>,
    },
    /// A request to add a line may have been sent.
    Filling {
        id: String,
    },
    /// The draft may lack lines. After a lost reply, it is not read until that request can no longer land.
    Paused {
        id: String,
        read_not_before: Option<Timestamp>,
    },
    /// The draft was read back and agreed. A request to finalise it may have been sent.
    Drafted {
        id: String,
    },
    /// A request to delete the draft may have been sent. It is never finalised.
    Deleting {
        id: String,
    },
    Final {
        id: String,
        number: Option<String>,
    },
    Cancelled {
        id: String,
        number: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, IntoStaticStr)]
pub enum DocumentEvent {
    ReplyLost {
        search_not_before: Timestamp,
    },
    Created {
        id: String,
    },
    FillingPaused,
    FillingResumed,
    /// What the provider computed agrees with the plan.
    Verified {
        id: String,
    },
    DeletionStarted,
    /// The provider shows it final.
    SeenFinal {
        id: String,
        number: Option<String>,
    },
    /// The provider shows it cancelled.
    SeenCancelled {
        id: String,
        number: Option<String>,
    },
}

impl DocumentEvent {
    /// For a document that is no longer a draft.
    pub fn seen(shown: &Document) -> Self {
        let id = shown.id.clone();
        let number = shown.number.clone();
        if shown.state == DocumentState::Cancelled {
            Self::SeenCancelled { id, number }
        } else {
            Self::SeenFinal { id, number }
        }
    }
}

impl DocumentStep {
    pub fn name(&self) -> &'static str {
        self.into()
    }

    pub fn provider_id(&self) -> Option<&str> {
        match self {
            Self::Creating { .. } => None,
            Self::Filling { id }
            | Self::Paused { id, .. }
            | Self::Drafted { id }
            | Self::Deleting { id }
            | Self::Final { id, .. }
            | Self::Cancelled { id, .. } => Some(id),
        }
    }

    pub fn number(&self) -> Option<&str> {
        let (Self::Final { number, .. } | Self::Cancelled { number, .. }) = self else { return None };
        number.as_deref()
    }

    /// `None` while nothing is known to exist at the provider.
    pub fn state(&self) -> Option<DocumentState> {
        match self {
            Self::Creating { .. } => None,
            Self::Filling { .. } | Self::Paused { .. } | Self::Drafted { .. } | Self::Deleting { .. } => {
                Some(DocumentState::Draft)
            }
            Self::Final { .. } => Some(DocumentState::Final),
            Self::Cancelled { .. } => Some(DocumentState::Cancelled),
        }
    }

    /// Not issued yet. Only such a document can be forgotten, once nothing of it is left at the provider.
    pub fn is_open(&self) -> bool {
        !matches!(self, Self::Final { .. } | Self::Cancelled { .. })
    }

    /// `None` for an event that cannot happen in this step, which is a fault in the program.
    pub fn next(&self, event: &DocumentEvent) -> Option<Self> {
        use DocumentEvent as Event;
        // A document keeps the id that it was first given.
        let is_own = |id: &String| self.provider_id().is_none_or(|own| own == id);
        match (self, event.clone()) {
            (Self::Creating { .. }, Event::ReplyLost { search_not_before }) => {
                Some(Self::Creating { search_not_before: Some(search_not_before) })
            }
            (Self::Creating { .. }, Event::Created { id }) => Some(Self::Filling { id }),
            (Self::Filling { id }, Event::FillingPaused) => {
                Some(Self::Paused { id: id.clone(), read_not_before: None })
            }
            (Self::Filling { id }, Event::ReplyLost { search_not_before }) => {
                Some(Self::Paused { id: id.clone(), read_not_before: Some(search_not_before) })
            }
            (Self::Paused { id, .. }, Event::FillingResumed) => Some(Self::Filling { id: id.clone() }),
            (Self::Creating { .. } | Self::Filling { .. }, Event::Verified { id }) if is_own(&id) => {
                Some(Self::Drafted { id })
            }
            (
                Self::Filling { id } | Self::Paused { id, .. } | Self::Drafted { id } | Self::Deleting { id },
                Event::DeletionStarted,
            ) => Some(Self::Deleting { id: id.clone() }),
            // The provider has the last word in any step, also over an earlier reading.
            (_, Event::SeenFinal { id, number }) if is_own(&id) => Some(Self::Final { id, number }),
            (_, Event::SeenCancelled { id, number }) if is_own(&id) => Some(Self::Cancelled { id, number }),
            _ => None,
        }
    }
}
