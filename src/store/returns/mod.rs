//! What the VAT returns are made of, and the returns that were filed.

pub mod buyers;
pub mod documents;
pub mod filings;

// Each is the condition of a partial index on `documents`, word for word.
const IS_RECAPITULATIVE: &str = r#"instr(vat, '"M16"') + instr(vat, '"M40"') + instr(vat, '"M41"') > 0"#;
const IS_INTRA_EU_GOODS: &str = r#"instr(vat, '"M16"') > 0"#;
/// Some region is left in the JSON once the Portuguese ones are taken out.
const HAS_FOREIGN_REGION: &str = r#"instr(replace(vat, '"region":"PT', ''), '"region"') > 0"#;
