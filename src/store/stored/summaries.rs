//! What a list says of a sale.

use super::plans::BuyerKindV2;
use super::stored_struct;
use crate::fiscal::summary::{Sold, Summary};

stored_struct!(SummaryV2 for Summary { sold: SoldV2, country: Option<String>, kind: BuyerKindV2, has_tax_id: bool });
stored_struct!(SoldV2 for Sold { description: Option<String>, other_lines: usize });
