//! Gives a restored database what the one that it replaces knew, so that nothing settled since the backup is issued.

use anyhow::Result;
use serde::Serialize;

use super::takeover;
use crate::fiscal::lifecycle::{CreditEvent, Request};
use crate::fiscal::{Decisions, Doubt, Release, SkipReason, lisbon};
use crate::job_kind::Lane;
use crate::queue::lanes;
use crate::store::access::{tokens, users};
use crate::store::billing::documents::{self, Mail};
use crate::store::billing::restore_holds::{self, Hold};
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::{decisions, refunds};
use crate::store::firm::companies::{self, CompanyRow};
use crate::store::firm::{installation, removal};
use crate::store::returns::filings;
use crate::store::review::findings::{self, FindingKind, NewFinding};
use crate::store::{CompanyId, Db};
use crate::transitions::{self, Author};
use crate::words::Args;

#[derive(Debug, Default, Serialize)]
pub struct CarriedOver {
    /// How many sales were issued, linked, excluded or decided since the backup.
    pub settled_sales: usize,
    /// The companies whose settings or credentials have changed since the backup. They are now paused.
    pub paused: Vec<String>,
    /// The companies that were added since.
    pub missing: Vec<String>,
    /// Those of which the replaced database knew less than the backup, or nothing. All their earlier sales are held.
    pub held: Vec<String>,
}

/// One company, in the restored database and in the later one.
struct Copies<'a> {
    db: &'a Db<'a>,
    /// `None` for a company that was added since the backup.
    id: Option<CompanyId>,
    later: &'a Db<'a>,
    later_id: CompanyId,
}

pub(super) fn run(db: &Db, later: &Db, actor: &str) -> Result<CarriedOver> {
    let mut carried = CarriedOver::default();
    // It is not when the disk was rolled back before the restore. It then counts only for what it withholds.
    let is_really_later = installation::is_as_recent_as(later, db)?;
    // The later database may itself come from a restore.
    restore_holds::each(later, |hold| restore_holds::add(db, &hold))?;
    for (later_id, _) in companies::revisions(later)? {
        let slug = companies::slug(later, later_id)?;
        let copies = Copies { db, id: companies::id_of(db, &slug)?, later, later_id };
        carried.settled_sales += copies.hold_settled_sales()?;
        let Some(id) = copies.id else {
            carried.missing.push(slug);
            continue;
        };
        copies.keep_hold(id)?;
        copies.withdraw_changed_approvals(id)?;
        copies.keep_mail_sent(id)?;
        tokens::revoke_all_but(db, id, &tokens::digests(later)?)?;
        if is_really_later {
            tokens::copy(later, later_id, db, id)?;
            copies.keep_corrections(id)?;
            filings::copy(later, later_id, db, id)?;
            // A provider's token may work only once.
            companies::copy_adapter_cache(later, later_id, db, id)?;
        }
        let was_paused = copies.pause_if_settings_changed(id, actor, &slug)?;
        if was_paused {
            carried.paused.push(slug);
        }
    }
    carried.paused.extend(pause_deleted(db, later, actor)?);
    keep_users_disabled(db, later)?;
    for (id, _) in companies::revisions(db)? {
        let slug = companies::slug(db, id)?;
        if !is_really_later || companies::id_of(later, &slug)?.is_none() {
            takeover::hold_until_now(db, id)?;
            carried.held.push(slug);
        }
    }
    if is_really_later {
        installation::record_carry_over(db, later)?;
    }
    Ok(carried)
}

/// A company that was deleted since the backup must not start issuing again by itself. Returns those now paused.
fn pause_deleted(db: &Db, later: &Db, actor: &str) -> Result<Vec<String>> {
    let mut paused = Vec::new();
    for slug in removal::deleted_slugs(later)? {
        let Some(id) = companies::id_of(db, &slug)? else { continue };
        if companies::id_of(later, &slug)?.is_some() {
            continue;
        }
        tokens::revoke_all_but(db, id, &[])?;
        let earlier = companies::get(db, id)?;
        if earlier.settings["active"] == true {
            pause(db, actor, &slug, earlier)?;
            paused.push(slug);
        }
    }
    Ok(paused)
}

impl Copies<'_> {
    /// Returns whether it paused the company.
    fn pause_if_settings_changed(&self, id: CompanyId, actor: &str, slug: &str) -> Result<bool> {
        let earlier = companies::get(self.db, id)?;
        let later = companies::get(self.later, self.later_id)?;
        // The sales that settings made since left to something else are doubted through that history.
        let has_longer_history = companies::copy_history(self.later, self.later_id, self.db, id)?;
        // Only the key says which Stripe account is read, and in which mode.
        let has_changed = earlier.settings != later.settings || earlier.secrets != later.secrets;
        if has_changed && earlier.settings["active"] == true {
            pause(self.db, actor, slug, earlier)?;
            return Ok(true);
        }
        if has_longer_history {
            save(self.db, actor, slug, &earlier)?;
        }
        Ok(false)
    }

    /// The hold on all its earlier sales, from a takeover or a restore since the backup.
    fn keep_hold(&self, id: CompanyId) -> Result<()> {
        let Some(until) = restore_holds::held_until(self.later, self.later_id)? else { return Ok(()) };
        if restore_holds::held_until(self.db, id)? < Some(until) {
            takeover::hold_until(self.db, id, until)?;
        }
        if restore_holds::unchecked(self.later)?.contains(&self.later_id) {
            restore_holds::mark_unchecked(self.db, id)?;
        }
        Ok(())
    }

    /// Returns their number.
    fn hold_settled_sales(&self) -> Result<usize> {
        let account = match self.id {
            Some(id) => companies::accounts(self.db, id)?.provider,
            None => None,
        };
        let mut count = 0;
        sales::each_of_company(self.later, self.later_id, |sale| {
            let Some((doubt, documents)) = self.doubt_about(&sale, account.as_deref())? else { return Ok(()) };
            count += 1;
            for stripe_id in sale.payments.iter().chain([&sale.stripe_id]).cloned() {
                restore_holds::add(self.db, &Hold { stripe_id, doubt, documents: documents.clone() })?;
            }
            Ok(())
        })?;
        Ok(count)
    }

    /// What the later database knows of its sale that the restored one does not, with the numbers of its invoices.
    fn doubt_about(&self, sale: &SaleRow, account: Option<&str>) -> Result<Option<(Doubt, String)>> {
        let earlier = match self.id {
            Some(id) => sales::find(self.db, id, &sale.stripe_id)?,
            None => None,
        };
        let has_same_state = earlier
            .as_ref()
            .is_some_and(|earlier| earlier.state == sale.state && earlier.generation == sale.generation);
        if has_same_state && (sale.state.has_invoice() || sale.state.skip_reason().is_some()) {
            return Ok(None);
        }
        let invoices = self.invoices_of(sale, account)?;
        if !invoices.is_empty() {
            return Ok(Some((Doubt::InvoicedBeforeRestore, invoices.join(", "))));
        }
        if is_left_to_others(sale) {
            return Ok(Some((Doubt::ExcludedBeforeRestore, String::new())));
        }
        let earlier_decisions = match &earlier {
            Some(earlier) => decisions::own(self.db, earlier.id)?,
            None => Decisions::default(),
        };
        let awaits_a_person = !has_same_state && sale.state.release() != Release::Retry;
        if awaits_a_person || decisions::own(self.later, sale.id)? != earlier_decisions {
            return Ok(Some((Doubt::DecidedBeforeRestore, String::new())));
        }
        Ok(None)
    }

    /// The names of the invoices that the sale has, or may have. A draft in `account` is left to the look-up.
    fn invoices_of(&self, sale: &SaleRow, account: Option<&str>) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for invoice in documents::of_sale(self.later, sale.id)?.current_invoices() {
            if invoice.stands() || (invoice.is_open() && Some(invoice.account.as_str()) != account) {
                names.push(invoice.name().to_owned());
            }
        }
        let request = decisions::request_details(self.later, sale.id)?.unwrap_or_default();
        names.extend(request.links.into_iter().map(|invoice| invoice.number));
        Ok(names)
    }

    /// A credit note that was dismissed, linked or changed since is proposed again.
    fn withdraw_changed_approvals(&self, id: CompanyId) -> Result<()> {
        for refund in refunds::approved(self.db, id)? {
            let later = refunds::find(self.later, self.later_id, &refund.stripe.id)?;
            if !later.is_some_and(|later| later.credit == refund.credit && later.version == refund.version) {
                transitions::refund::apply(self.db, refund.id, &CreditEvent::ApprovalLost, Author::MACHINE)?;
            }
        }
        Ok(())
    }

    fn keep_mail_sent(&self, id: CompanyId) -> Result<()> {
        for row in documents::with_mail_due(self.db, id)? {
            let later = documents::find(self.later, row.id)?.filter(|later| later.request_key == row.request_key);
            if later.is_some_and(|later| later.mail != Mail::Due) {
                documents::set_mail(self.db, row.id, Mail::None)?;
            }
        }
        Ok(())
    }

    /// The corrections kept for customers' later sales.
    fn keep_corrections(&self, id: CompanyId) -> Result<()> {
        // Erasing a company, or resetting the key, takes its corrections with its credentials. A restore undoes that.
        let was_erased = companies::secrets(self.later, self.later_id)?.is_null();
        if !was_erased {
            decisions::end_customer_corrections(self.db, id)?;
        }
        for (customer, correction) in decisions::customer_corrections(self.later, self.later_id)? {
            decisions::set_customer_correction(self.db, id, &customer, &correction)?;
        }
        Ok(())
    }
}

pub(super) fn is_left_to_others(sale: &SaleRow) -> bool {
    match sale.state.skip_reason() {
        Some(SkipReason::ExcludedByPerson | SkipReason::ExcludedByRule | SkipReason::BeforeStartDate) => true,
        Some(SkipReason::ZeroTotal | SkipReason::Superseded { .. }) => false,
        Some(SkipReason::Voided | SkipReason::AwaitsPayment) => false,
        None => sale.state.request() == Some(Request::Exclude),
    }
}

/// Whether the restore was meant to undo the change of settings is for a person to say.
fn pause(db: &Db, actor: &str, slug: &str, mut company: CompanyRow) -> Result<()> {
    company.settings["active"] = false.into();
    save(db, actor, slug, &company)?;
    lanes::define(db, Lane::Provider.of(company.id), 1, true)?;
    let today = lisbon().to_datetime(db.now).date();
    findings::open(db, &NewFinding::new(company.id, FindingKind::SettingsRestored, "", today, Args::new()))
}

/// Makes these settings the latest in the company's history.
fn save(db: &Db, actor: &str, slug: &str, company: &CompanyRow) -> Result<()> {
    let name = company.settings["name"].as_str().unwrap_or(slug);
    companies::save(db, slug, name, &company.settings, &company.secrets, actor)?;
    Ok(())
}

fn keep_users_disabled(db: &Db, later: &Db) -> Result<()> {
    for user in users::all(later)?.iter().filter(|user| user.disabled) {
        users::disable(db, &user.email)?;
    }
    Ok(())
}
