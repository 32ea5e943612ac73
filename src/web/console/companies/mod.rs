//! The firm's companies: how each is doing, its set-up, its VAT rules, its series and its rehearsal.

mod tax_choices;

pub use tax_choices::{stated_tax, tax_options};
