//! A provider's taxes and series, for a page that must open without them.

use std::sync::Arc;
use std::time::Duration;

use super::{LISTS_LIFETIME, ask};
use crate::actions::checkup::say_cause;
use crate::actions::readiness;
use crate::app::Company;
use crate::fiscal::Catalog;
use crate::net::{Failure, Service};
use crate::web::console::RequestContext;
use crate::words::Language;

pub(super) type Lists = Result<Arc<Catalog>, Unread>;

/// Why the lists could not be read.
#[derive(Clone)]
pub(super) struct Unread {
    pub text: String,
    /// The provider's own words, for whoever opens the details.
    pub detail: String,
}

impl Unread {
    fn because(text: String) -> Self {
        Self { text, detail: String::new() }
    }

    /// It asks the provider more, to find the setting at fault.
    fn after(failure: Failure, company: &Company, language: Language) -> Self {
        match readiness::explain(company, &failure) {
            Some(refusal) => Self::because(refusal.say(language)),
            None => Self { text: say_cause(&failure, language), detail: failure.detail },
        }
    }
}

/// `?fresh` is for someone who has just changed them at the provider.
pub(super) fn catalog(context: &RequestContext) -> Lists {
    if context.company().provider().is_err() {
        return Err(Unread::because(context.t("provider-unconnected")));
    }
    let age = if context.query.given("fresh").is_some() { Duration::ZERO } else { LISTS_LIFETIME };
    let language = context.language;
    let read = move |company: &Company| {
        Ok(company.catalog_within(age).map_err(|failure| Unread::after(failure, company, language)))
    };
    ask(context, Service::Provider, read).map_err(Unread::because)?
}
