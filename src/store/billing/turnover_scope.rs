//! Whose running totals a query is about.

use crate::fiscal::Policy;
use crate::store::CompanyId;

/// Whose totals, and under which settings. Sales of Stripe's test mode are counted apart.
pub struct Scope<'a> {
    pub company: CompanyId,
    pub live: bool,
    pub policy: &'a Policy,
}
