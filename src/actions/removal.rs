//! Undoing a company's set-up. One that has issued nothing can be reset or deleted, and any can be archived.

use std::time::Duration;

use strum::IntoEnumIterator;

use super::carry_over::is_left_to_others;
use super::companies;
use crate::app::{ActionResult, App, Company, StripeSettings};
use crate::fiscal::{Doubt, Reason, Release};
use crate::job_kind::Lane;
use crate::provider::Deletion;
use crate::queue::{jobs, lanes};
use crate::refusal::Refusal;
use crate::store::access::audit;
use crate::store::billing::documents::DocumentRow;
use crate::store::billing::restore_holds::{self, Hold};
use crate::store::billing::sales::{self, SaleRow};
use crate::store::firm::{removal, selftests};
use crate::store::review::problems;
use crate::store::{CompanyId, Db};
use crate::transitions::consequences;

const LOOK_EVERY: Duration = Duration::from_millis(100);
const MAX_LOOKS: u32 = 200;
/// Longer than a look, and short enough for the company's work to go on soon if the wait is given up.
const LANE_HOLD: Duration = Duration::from_secs(5);

/// Forgets the Stripe connection and all that was read through it. The provider, the series and the rules stay.
pub fn reset(app: &App, actor: &str, company: &Company) -> ActionResult<()> {
    company.refuse_if_archived()?;
    clear_out(app, actor, company, |db| {
        removal::empty(db, company.id)?;
        companies::update_in(db, app, actor, company.id, "company_reset", |settings| {
            settings.active = false;
            settings.stripe = StripeSettings::default();
            Ok(())
        })
    })
}

pub fn delete(app: &App, actor: &str, company: &Company) -> ActionResult<()> {
    clear_out(app, actor, company, |db| {
        removal::delete(db, company.id)?;
        Ok(audit::record(db, actor, Some(company.id), "company_deleted", &company.settings.slug)?)
    })
}

/// Pauses the company and deletes its drafts and its jobs. `finish` runs in the transaction that deletes the jobs.
fn clear_out(app: &App, actor: &str, company: &Company, finish: impl Fn(&Db) -> ActionResult<()>) -> ActionResult<()> {
    app.try_read(|db| refuse_if_issued(db, company.id))?;
    app.try_read(|db| refuse_during_selftest(db, company.id))?;
    // The drafts may be those of a server that is still running.
    if app.store.read(problems::awaits_takeover)? {
        return Err(Refusal::TakeoverFirst.into());
    }
    if company.settings.active {
        companies::pause(app, actor, company)?;
    }
    let drafts = when_idle(app, company.id, |db| Ok(removal::open_documents(db, company.id)?))?;
    for draft in &drafts {
        delete_draft(app, company, draft)?;
    }
    when_idle(app, company.id, |db| {
        // Somebody may have resumed the company meanwhile.
        if !removal::open_documents(db, company.id)?.is_empty() {
            return Err(Refusal::ChangedMeanwhile.into());
        }
        hold_doubtful_sales(db, company.id)?;
        jobs::remove_all(db, company.id.into())?;
        lanes::remove_all(db, company.id.into())?;
        finish(db)
    })?;
    app.refresh()?;
    Ok(())
}

/// Makes the change once none of the company's jobs runs. A running job holds row ids that would be given out again.
fn when_idle<T>(app: &App, company: CompanyId, change: impl Fn(&Db) -> ActionResult<T>) -> ActionResult<T> {
    for _ in 0..MAX_LOOKS {
        let changed = app.try_write(|db| {
            refuse_if_issued(db, company)?;
            refuse_during_selftest(db, company)?;
            if !jobs::any_running(db, company.into())? {
                return change(db).map(Some);
            }
            for lane in Lane::iter() {
                lanes::hold(db, lane.of(company), db.now + LANE_HOLD)?;
            }
            Ok(None)
        })?;
        if let Some(changed) = changed {
            return Ok(changed);
        }
        std::thread::sleep(LOOK_EVERY);
    }
    Err(Refusal::CompanyBusy.into())
}

fn refuse_if_issued(db: &Db, company: CompanyId) -> ActionResult<()> {
    if removal::has_issued(db, company)? {
        return Err(Refusal::CompanyHasIssued.into());
    }
    Ok(())
}

/// It has drafts of its own at the provider, which only it deletes.
fn refuse_during_selftest(db: &Db, company: CompanyId) -> ActionResult<()> {
    if selftests::get(db, company)?.is_some_and(|test| test.is_running()) {
        return Err(Refusal::SelftestRunning.into());
    }
    Ok(())
}

/// A draft that is left behind could still be finalised by a person.
fn delete_draft(app: &App, company: &Company, draft: &DocumentRow) -> ActionResult<()> {
    if let Some(id) = draft.step.provider_id() {
        if company.catalog()?.account != draft.account {
            // One in an account that was left is out of reach.
            app.store.write(|db| hold_sale(db, &sales::get(db, draft.sale_id)?))?;
        } else if let Deletion::Issued(_) = company.provider()?.delete_draft(draft.kind, id)? {
            return Err(Refusal::CompanyHasIssued.into());
        }
    }
    Ok(app.store.write(|db| consequences::forget(db, draft, None, ""))?)
}

/// The same payments may be read again, by this company or another, and nothing would say that they were left alone.
fn hold_doubtful_sales(db: &Db, company: CompanyId) -> anyhow::Result<()> {
    sales::each_of_company(db, company, |sale| {
        if may_be_invoiced_elsewhere(&sale) {
            hold_sale(db, &sale)?;
        }
        Ok(())
    })
}

fn may_be_invoiced_elsewhere(sale: &SaleRow) -> bool {
    let state = &sale.state;
    let is_doubted = state
        .reasons()
        .iter()
        .any(|reason| matches!(reason, Reason::MaybeInvoicedElsewhere { .. } | Reason::Lookalike { .. }));
    is_left_to_others(sale) || is_doubted || state.is_stranded() || state.release() != Release::Retry
}

fn hold_sale(db: &Db, sale: &SaleRow) -> anyhow::Result<()> {
    // A restore's hold says more: it can name the invoice.
    if restore_holds::of_sale(db, sale)?.is_some() {
        return Ok(());
    }
    for stripe_id in sale.payments.iter().chain([&sale.stripe_id]).cloned() {
        restore_holds::add(db, &Hold { stripe_id, doubt: Doubt::LeftByRemovedCompany, documents: String::new() })?;
    }
    Ok(())
}

/// Stops all its work, takes it out of the queue, and frees its accounts for another company. Its records stay.
pub fn archive(app: &App, actor: &str, company: &Company, leave_unissued: bool) -> ActionResult<()> {
    if company.is_archived {
        return Ok(());
    }
    app.try_write(|db| {
        refuse_during_selftest(db, company.id)?;
        let count = removal::count_unissued(db, company.id)?;
        if count > 0 && !leave_unissued {
            return Err(Refusal::SalesUnissued { count }.into());
        }
        companies::update_in(db, app, actor, company.id, "company_archived", |settings| {
            settings.active = false;
            Ok(())
        })?;
        removal::set_archived(db, company.id, true)?;
        Ok(lanes::pause_all(db, company.id.into())?)
    })?;
    app.refresh()?;
    Ok(())
}

/// It comes back paused. Refused while another company has its Stripe account or its series.
pub fn unarchive(app: &App, actor: &str, company: &Company) -> ActionResult<()> {
    if !company.is_archived {
        return Ok(());
    }
    app.try_write(|db| {
        removal::set_archived(db, company.id, false)?;
        companies::update_in(db, app, actor, company.id, "company_unarchived", |_| Ok(()))
    })?;
    app.refresh()?;
    Ok(())
}
