//! The settings of a company's books.

use super::companies;
use crate::app::{ActionResult, App, Company};
use crate::fiscal::books::Bookkeeping;

pub fn change_settings(
    app: &App,
    actor: &str,
    company: &Company,
    change: impl FnOnce(&mut Bookkeeping),
) -> ActionResult<()> {
    companies::update(app, actor, company.id, "books_changed", |settings| {
        change(&mut settings.policy.books);
        Ok(())
    })?;
    Ok(())
}
