//! Saving a company's settings, and the Connect platform's.

use std::sync::Arc;

use serde_json::Value;

use super::{products, review, start_date, terms};
use crate::app::{ActionResult, App, Company, Platform, Settings};
use crate::fiscal::lifecycle::{CreditEvent, Request, SaleEvent, SaleStatus};
use crate::job_kind::JobKind;
use crate::refusal::Refusal;
use crate::store::access::audit;
use crate::store::billing::decisions::RequestDetails;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::firm::companies::{self, Accounts};
use crate::store::firm::{server_settings, setup};
use crate::store::{CompanyId, Db};
use crate::transitions::{self, Author};
use crate::words::{Args, Language};
use crate::work::{self, accounts};

/// A company as saved, and what that did to its sales.
pub struct Saved {
    pub company: Arc<Company>,
    /// The waiting sales that a later start date has skipped.
    pub skipped: Vec<SaleRow>,
}

/// Creates or replaces a company's settings, with no network call. An omitted secret keeps its stored value.
pub fn apply(app: &App, actor: &str, given: Value) -> ActionResult<Saved> {
    let slug = given["slug"].as_str().unwrap_or_default().trim().to_lowercase();
    save(app, actor, "company_applied", |db| {
        let secrets = match companies::id_of(db, &slug)? {
            Some(id) => companies::secrets(db, id)?,
            None => Value::Null,
        };
        let settings = Settings::parse(given, &secrets)?;
        products::check_ids(&settings.policy)?;
        Ok(settings)
    })
}

/// Adds a company whose slug must be free.
pub fn create(app: &App, actor: &str, settings: Settings) -> ActionResult<Arc<Company>> {
    let saved = save(app, actor, "company_created", |db| match companies::id_of(db, &settings.slug)? {
        Some(_) => Err(Refusal::SlugTaken { slug: settings.slug.clone() }.into()),
        None => Ok(settings),
    })?;
    Ok(saved.company)
}

/// Changes part of the stored settings. `action` names the change in the audit trail.
pub fn update(
    app: &App,
    actor: &str,
    id: CompanyId,
    action: &str,
    change: impl FnOnce(&mut Settings) -> Result<(), Refusal>,
) -> ActionResult<Arc<Company>> {
    let saved = save(app, actor, action, |db| changed(db, app, id, change))?;
    Ok(saved.company)
}

/// `update`, as part of a larger change. The caller refreshes the directory afterwards.
pub(super) fn update_in(
    db: &Db,
    app: &App,
    actor: &str,
    id: CompanyId,
    action: &str,
    change: impl FnOnce(&mut Settings) -> Result<(), Refusal>,
) -> ActionResult<()> {
    save_in(db, app, actor, action, &changed(db, app, id, change)?)?;
    Ok(())
}

fn changed(
    db: &Db,
    app: &App,
    id: CompanyId,
    change: impl FnOnce(&mut Settings) -> Result<(), Refusal>,
) -> ActionResult<Settings> {
    let stored = companies::get(db, id)?;
    let mut settings = Settings::parse(stored.settings, &stored.secrets)?;
    change(&mut settings)?;
    if super::selftest::is_required(db, id, &settings)? {
        // What it lacks to be active at all comes first.
        settings.check(app.directory().platform.as_ref(), &app.config.extra_provider_hosts)?;
        return Err(Refusal::SelftestRequired.into());
    }
    // Through JSON again, so that what is stored is known to load.
    let (shown, secrets) = settings.split();
    Ok(Settings::parse(shown, &secrets)?)
}

fn save(
    app: &App,
    actor: &str,
    action: &str,
    settings: impl FnOnce(&Db) -> ActionResult<Settings>,
) -> ActionResult<Saved> {
    app.refresh()?;
    let (id, skipped) = app.try_write(|db| save_in(db, app, actor, action, &settings(db)?))?;
    Ok(Saved { company: app.company(id)?, skipped })
}

/// Returns the company's id, and the sales that its start date now skips.
fn save_in(
    db: &Db,
    app: &App,
    actor: &str,
    action: &str,
    settings: &Settings,
) -> ActionResult<(CompanyId, Vec<SaleRow>)> {
    let directory = app.directory();
    let platform = directory.platform.as_ref();
    settings.check(platform, &app.config.extra_provider_hosts)?;
    let earlier = directory.by_slug(&settings.slug);
    let mut accounts = Accounts::default();
    if let Some(earlier) = earlier {
        super::refuse_if_archived(db, earlier.id)?;
        change_mode(db, actor, earlier, settings.stripe.access(platform).live())?;
        accounts = accounts_still_known(db, earlier, settings)?;
        terms::follow_change(db, earlier.id, earlier.policy(), &settings.policy)?;
    }
    if let Some(refusal) = accounts::clash(db, &directory, settings, &accounts)? {
        return Err(refusal.into());
    }
    let (shown, secrets) = settings.split();
    let id = companies::save(db, &settings.slug, &settings.name, &shown, &secrets, actor)?;
    companies::set_accounts(db, id, &accounts)?;
    work::define_lanes(db, id, settings, platform)?;
    audit::record(db, actor, Some(id), action, &settings.slug)?;

    let Some(earlier) = earlier else { return Ok((id, Vec::new())) };
    if !earlier.settings.stripe.has_same_access(&settings.stripe) {
        JobKind::Subscriptions.wake(db, id, "", db.now)?;
    }
    let skipped = start_date::follow_change(db, actor, id, earlier.policy(), &settings.policy)?;
    Ok((id, skipped))
}

/// What the APIs said of an account holds only while its credentials are the same.
fn accounts_still_known(db: &Db, earlier: &Company, settings: &Settings) -> ActionResult<Accounts> {
    let mut accounts = companies::accounts(db, earlier.id)?;
    if !earlier.settings.stripe.has_same_access(&settings.stripe) {
        accounts.stripe = None;
    }
    if earlier.settings.provider != settings.provider {
        accounts.provider = None;
    }
    Ok(accounts)
}

/// A key of the other mode cannot read the company's sales. So going live takes the test-mode sales out of the queue,
/// and going back to test mode is refused once there is a live sale.
fn change_mode(db: &Db, actor: &str, company: &Company, live: Option<bool>) -> ActionResult<()> {
    if live.is_none() || live == company.live {
        return Ok(());
    }
    if live == Some(true) {
        return leave_test_mode(db, actor, company.id);
    }
    if setup::latest_live_sale(db, company.id)?.is_some() {
        return Err(Refusal::StripeAccountChanged.into());
    }
    Ok(())
}

/// Takes the test-mode sales out of the queue, with their refunds and findings. Their drafts are withdrawn.
fn leave_test_mode(db: &Db, actor: &str, company: CompanyId) -> ActionResult<()> {
    let note = Language::Pt.say("test-mode", &Args::new());
    for refund in setup::refunds_of_test_sales(db, company)? {
        if refund.credit.permits(&CreditEvent::Dismissed).is_ok() {
            transitions::refund::apply(db, refund.id, &CreditEvent::Dismissed, Author::person(actor).with_note(&note))?;
        }
    }
    let details = RequestDetails { note, ..RequestDetails::by(actor) };
    for status in [SaleStatus::Pending, SaleStatus::Draft, SaleStatus::Review] {
        for sale in sales::open(db, company, status)?.iter().filter(|sale| !sale.live) {
            if sale.state.has_invoice() {
                review::drop_follow_up(db, sale)?;
                transitions::sale::apply(db, sale.id, &SaleEvent::FollowUpDropped, Author::person(actor))?;
            } else if sale.state.permits(&SaleEvent::Requested(Request::Exclude)).is_ok() {
                review::submit(db, sale, Request::Exclude, &details)?;
            }
        }
    }
    setup::close_findings_of_test_sales(db, company)?;
    terms::forget_open_invoices(db, company)?;
    Ok(())
}

/// `seen` is the revision of the settings that the person checked. Repeating it has no further effect.
pub fn activate(app: &App, actor: &str, company: &Company, seen: i64) -> ActionResult<()> {
    if company.settings.active {
        return Ok(());
    }
    super::check_version(company.revision, Some(seen))?;
    set_active(app, actor, company, "company_activated", true)
}

/// Events are still kept, and nothing is sent to the provider.
pub fn pause(app: &App, actor: &str, company: &Company) -> ActionResult<()> {
    set_active(app, actor, company, "company_paused", false)
}

fn set_active(app: &App, actor: &str, company: &Company, action: &str, active: bool) -> ActionResult<()> {
    let change = |settings: &mut Settings| {
        settings.active = active;
        Ok(())
    };
    update(app, actor, company.id, action, change)?;
    Ok(())
}

pub fn apply_platform(app: &App, actor: &str, given: Value) -> ActionResult<()> {
    let directory = app.refresh()?;
    let platform = Platform::parse(given, directory.platform.as_ref())?;
    app.try_write(|db| {
        for company in directory.in_use().filter(|company| company.settings.stripe.is_connect()) {
            company.settings.check(Some(&platform), &app.config.extra_provider_hosts)?;
            change_mode(db, actor, company, company.settings.stripe.access(Some(&platform)).live())?;
            work::define_lanes(db, company.id, &company.settings, Some(&platform))?;
            JobKind::Subscriptions.wake(db, company.id, "", db.now)?;
        }
        server_settings::set(db, Platform::NAME, Some(&platform))?;
        audit::record(db, actor, None, "platform_applied", "")?;
        Ok(())
    })?;
    app.refresh()?;
    Ok(())
}
