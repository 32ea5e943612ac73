//! Finding a company by its name or its NIF.

use std::sync::Arc;

use crate::app::Company;
use crate::fiscal::summary::name_words;
use crate::fiscal::{tax_id, text};
use crate::web::console::RequestContext;

impl RequestContext {
    /// The user's companies that the page's search finds; all of them without one.
    pub fn sought_companies(&self) -> Vec<&Arc<Company>> {
        let mut companies = self.companies();
        if let Some(sought) = self.sought() {
            companies.retain(|company| has_name(company, &sought.text) || has_tax_id(company, &sought.text));
        }
        companies
    }
}

/// Each word that was typed starts one of its name's.
fn has_name(company: &Company, typed: &str) -> bool {
    let name = format!("{} {}", company.settings.name, company.settings.slug);
    let own = [text::plain_words(&name), name_words(&name)].concat();
    let wanted = name_words(typed);
    !wanted.is_empty() && wanted.iter().all(|start| own.iter().any(|word| word.starts_with(start)))
}

fn has_tax_id(company: &Company, typed: &str) -> bool {
    company.policy().tax_id.as_deref().is_some_and(|own| tax_id::search_key(own) == tax_id::search_key(typed))
}
