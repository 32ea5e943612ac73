//! What each document adds to the VAT returns. Every figure is a sum of such postings, so it opens to its documents.

pub mod bands;
mod duties;
mod figure;
mod form;
mod listed_buyer;
mod pairing;
mod postings;

pub use self::bands::{TRIANGULAR, is_oss, is_portuguese};
pub use duties::{MONTHLY_GOODS_LIMIT, ReturnKind, filing_period, payment_day};
pub use figure::{Amounts, Correction, Figure, Gap, Line, Supply, corrections};
pub use form::{Field, Form};
pub use listed_buyer::ListedBuyer;
pub use pairing::{Certainty, Destination, Pairing, Untaxed};
pub use postings::{Band, Posting, Reconversion, Record, split_by_supply};
