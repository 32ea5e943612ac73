//! What the self-test can find out about one account, where the providers' documentation leaves it open.

use crate::fiscal::Document;

/// Something that an adapter does differently for an account. Its name is stored, and it has the message
/// `selftest-lesson-{name}` if it is a workaround.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Lesson {
    /// A price that includes VAT is not kept, so prices are sent without it.
    NetPrices,
    /// A series' name does not select it, so its id is sent too.
    SeriesById,
    /// An EU VAT id is refused with its country in front.
    BareVatIds,
    /// The list of a document's receipts and credit notes is a 404 while there are none.
    #[strum(to_string = "no_links_is_404")]
    NoLinksIs404,
}

/// A draft of the self-test's own.
#[derive(Clone, Copy)]
pub enum Sample<'a> {
    Open(&'a Document),
    Deleted(&'a Document),
}

/// Which side of one unknown an account is on. The adapter works on both.
pub struct Observation {
    /// It has the messages `selftest-check-{name}`, `selftest-{name}-usual` and `selftest-{name}-other`.
    pub name: &'static str,
    pub is_usual: bool,
    /// To be learnt on the other side, and forgotten on the usual one.
    pub lesson: Option<Lesson>,
}

impl Observation {
    pub(super) fn new(name: &'static str, is_usual: bool) -> Self {
        Self { name, is_usual, lesson: None }
    }
}
