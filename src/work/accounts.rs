//! Whose accounts a company's credentials open. Two companies on one would invoice every payment twice.

use std::sync::atomic::Ordering;

use anyhow::Result;

use super::{JobError, JobResult, Run};
use crate::app::{App, Company, Directory, Settings};
use crate::fiscal::{Catalog, Document, tax_id};
use crate::queue::Next;
use crate::refusal::Refusal;
use crate::store::Db;
use crate::store::billing::documents;
use crate::store::firm::companies::{self, Accounts};
use crate::store::firm::setup;
use crate::store::review::problems::{self, ProblemCode};

/// Whether both are known, and equal.
fn same(one: Option<&str>, other: Option<&str>) -> bool {
    one.is_some_and(|one| !one.is_empty()) && one == other
}

fn same_provider(settings: &Settings, account: Option<&str>, theirs: &Settings, known: &Accounts) -> bool {
    let hint = |settings: &Settings| settings.provider.as_ref().map(|provider| provider.account_hint());
    same(hint(settings).as_deref(), hint(theirs).as_deref()) || same(account, known.provider.as_deref())
}

/// How these settings would collide with another company's, by what the settings show or the APIs have told.
pub fn clash(db: &Db, directory: &Directory, settings: &Settings, accounts: &Accounts) -> Result<Option<Refusal>> {
    for other in directory.in_use().filter(|other| other.settings.slug != settings.slug) {
        let theirs = &other.settings;
        let known = companies::accounts(db, other.id)?;
        let own_stripe = settings.stripe.connect_account.as_deref().or(accounts.stripe.as_deref());
        // An account has one id in both modes, and no payment in common between them.
        let is_live = settings.stripe.access(directory.platform.as_ref()).live();
        let same_mode = is_live.is_none() || other.live.is_none() || is_live == other.live;
        let their_stripe = theirs.stripe.connect_account.as_deref().or(known.stripe.as_deref());
        let same_key = same(Some(settings.stripe.api_key.expose()), Some(theirs.stripe.api_key.expose()));
        if same_key || (same_mode && same(own_stripe, their_stripe)) {
            return Ok(Some(Refusal::StripeAccountShared));
        }
        if let Some(series) = settings.series_in_common(theirs)
            && same_provider(settings, accounts.provider.as_deref(), theirs, &known)
        {
            return Ok(Some(Refusal::SeriesShared { series: series.to_owned() }));
        }
    }
    Ok(None)
}

/// Whether a document in a provider account that several companies share belongs to one of the others.
pub fn is_anothers(app: &App, company: &Company, catalog: &Catalog, document: &Document) -> Result<bool> {
    let directory = app.directory();
    let account = &catalog.account;
    app.store.read(|db| {
        if let Some(row) = documents::at_provider(db, account, &document.id)? {
            return Ok(row.company_id != company.id);
        }
        for other in directory.companies.iter().filter(|other| other.id != company.id) {
            if document.series.as_ref().is_some_and(|series| other.policy().has_series(series))
                && same_provider(&company.settings, Some(account), &other.settings, &companies::accounts(db, other.id)?)
            {
                return Ok(true);
            }
        }
        Ok(false)
    })
}

/// An invoice made in an account with another NIF would be that other taxpayer's.
pub fn nif_fault(company: &Company, catalog: &Catalog) -> Option<Refusal> {
    let own = company.policy().tax_id.as_ref()?;
    let theirs = tax_id::search_key(catalog.owner_tax_id.as_ref()?);
    if theirs.is_empty() || theirs == *own {
        return None;
    }
    Some(Refusal::ProviderNifDiffers { own: own.clone(), theirs })
}

pub(super) fn check_nif(company: &Company, catalog: &Catalog) -> JobResult<()> {
    let Some(refusal) = nif_fault(company, catalog) else { return Ok(()) };
    // So that `confirm` runs again, and ends the problem, once the account shows the right one.
    company.accounts_checked.store(false, Ordering::Relaxed);
    Err(JobError::AnothersAccount(refusal))
}

/// Asks once under each set of settings. An account stays with the company that had it, else goes to the older one.
pub fn confirm(app: &App, company: &Company, catalog: &Catalog) -> JobResult<()> {
    check_nif(company, catalog)?;
    if company.accounts_checked.load(Ordering::Relaxed) {
        return Ok(());
    }
    let stripe = company.stripe.account()?;
    let accounts =
        Accounts { stripe: stripe.as_ref().map(|(id, _)| id.clone()), provider: Some(catalog.account.clone()) };
    let directory = app.refresh()?;
    if accounts.stripe.is_some() && app.store.read(|db| companies::accounts(db, company.id))?.stripe.is_none() {
        for older in directory.companies.iter().filter(|other| other.id < company.id && other.settings.active) {
            claim_stripe_account(app, &directory, older)?;
        }
    }
    let refusal = app.store.write(|db| {
        if let Some(refusal) = clash(db, &directory, &company.settings, &accounts)? {
            return Ok(Some(refusal));
        }
        if let Some((id, name)) = &stripe {
            setup::name_account(db, id, name.as_deref())?;
        }
        setup::name_account(db, &catalog.account, catalog.owner.as_deref())?;
        companies::set_accounts(db, company.id, &accounts)?;
        problems::clear(db, company.id, ProblemCode::AccountShared, "")?;
        problems::clear(db, company.id, ProblemCode::ProviderNifDiffers, "")?;
        Ok(None)
    })?;
    if let Some(refusal) = refusal {
        return Err(JobError::AccountShared(refusal));
    }
    company.accounts_checked.store(true, Ordering::Relaxed);
    Ok(())
}

/// For a company that has had no sale yet, or none since it changed its key. A failure is for its own jobs to report.
fn claim_stripe_account(app: &App, directory: &Directory, company: &Company) -> Result<()> {
    let known = app.store.read(|db| companies::accounts(db, company.id))?;
    if known.stripe.is_some() || company.settings.stripe.is_connect() {
        return Ok(());
    }
    let Ok(Some((id, _))) = company.stripe.account() else { return Ok(()) };
    app.store.write(|db| {
        let accounts = Accounts { stripe: Some(id), ..companies::accounts(db, company.id)? };
        match clash(db, directory, &company.settings, &accounts)? {
            None => companies::set_accounts(db, company.id, &accounts),
            Some(_) => Ok(()),
        }
    })
}

/// Reads would fail now, so the event itself is believed. The next read that succeeds clears the problem.
pub(super) fn deauthorised(run: Run) -> JobResult<Next> {
    let detail = "The account disconnected from the Connect platform.";
    run.write(|db| problems::raise(db, run.company.id, ProblemCode::StripeCredentialsRejected, None, detail))?;
    Ok(Next::Done)
}
