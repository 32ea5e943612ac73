//! Takes one sale as far as it can go: to its invoice, its receipt and its e-mail, or to a person.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::issuing::{Flow, Intent, Steps, Trail, record};
use super::runner::MAX_ATTEMPTS;
use super::{Run, accounts, planning, read_sale, receipt, requests};
use crate::fiscal::money::Exchange;
use crate::fiscal::{Document, DocumentKind, Plan, Reason, ReasonCode, Sale, Source, Verdict};
use crate::net::Failure;
use crate::provider::Addressee;
use crate::queue::{Job, Next};
use crate::store::Db;
use crate::store::billing::documents::{self, DocumentRow, Mail, Step};
use crate::store::billing::sales::{self, SaleRow, SaleState};
use crate::store::billing::timeline::TimelineEvent;

/// Each turn records something, so a sale needs only a few. The bound turns a fault into a failed attempt.
pub(super) const MAX_TURNS: usize = 16;

pub(super) fn run(run: Run) -> Result<Next> {
    for _ in 0..MAX_TURNS {
        let found = run.read(|db| {
            let sale = sales::find(db, run.company.id, &run.job.subject)?;
            sale.map(|sale| Ok((documents::of_sale(db, sale.id)?, sale))).transpose()
        })?;
        let Some((documents, sale)) = found else { return Ok(Next::Done) };
        if let Some(next) = turn(run, &sale, &documents)? {
            if next == Next::Done {
                run.app.recent_sales.forget(run.company, &sale.stripe_id);
            }
            return Ok(next);
        }
    }
    bail!("the sale did not come to rest")
}

/// Does the next thing. `None` means that there may be more to do.
fn turn(run: Run, sale: &SaleRow, documents: &[DocumentRow]) -> Result<Option<Next>> {
    let open = documents.iter().find(|document| document.kind.is_invoice() && document.is_open()).cloned();
    let unfinished = documents.iter().find(|document| {
        document.is_live_invoice() && (document.wants_receipt || matches!(document.mail, Mail::Due | Mail::Sending))
    });
    match (sale.has_request, &open, sale.state) {
        (true, None, _) => return run.write(|db| requests::carry_out(db, sale.id)).map(|()| None),
        (true, Some(_), _) | (false, _, SaleState::Pending | SaleState::Draft) => {}
        (false, _, SaleState::Issued) if unfinished.is_some() => {}
        (false, ..) => return Ok(Some(Next::Done)),
    }

    let catalog = run.company.catalog()?;
    accounts::confirm(run.app, run.company, &catalog)?;
    let steps = Steps::new(run, &catalog)?;
    if let Some(row) = open.as_ref().or(unfinished)
        && steps.stop_if_stranded(row)?
    {
        return run.write(|db| requests::drop_pending(db, sale.id)).map(|()| Some(Next::Done));
    }
    let flow = match (open, unfinished) {
        (Some(row), _) if sale.has_request => steps.withdraw(row, sale.paid_at)?,
        (Some(row), _) if row.step != Step::Creating => steps.resume(row)?,
        (None, Some(invoice)) => receipt::follow_up(&steps, sale, invoice, documents)?,
        (earlier, _) => begin(&steps, sale, earlier)?,
    };
    match flow {
        Flow::Moved => Ok(None),
        Flow::Wait(until) => Ok(Some(Next::Wait(until))),
        Flow::Drafted(drafted) => drafted_invoice(&steps, sale, *drafted),
    }
}

fn begin(steps: &Steps, row: &SaleRow, earlier: Option<DocumentRow>) -> Result<Flow> {
    let Run { app, company, .. } = steps.run;
    if let Some(until) = steps.lag(earlier.as_ref(), row.paid_at)? {
        return Ok(Flow::Wait(until));
    }
    let sale = planning::recent_sale(app, company, row)?;
    if read_sale::has_changed(row, &sale) {
        return steps.run.write(|db| read_sale::record(db, company, &sale)).map(|()| Flow::Moved);
    }
    // The later turns need the buyer again.
    app.recent_sales.put(company, &sale, app.now());
    let still_wanted = |db: &Db| Ok(sales::get(db, row.id)?.version == row.version);
    let (plan, party) = match (verdict(steps.run, row, &sale)?, earlier.clone()) {
        (Verdict::Issue(plan, party), _) => (*plan, party),
        (_, Some(earlier)) => return steps.withdraw(earlier, row.paid_at),
        (verdict, None) => {
            steps.run.write(|db| match verdict {
                Verdict::Review(reasons) if still_wanted(db)? => requests::review(db, row.id, &reasons, ""),
                Verdict::Skip(reason) if still_wanted(db)? => requests::skip(db, row, reason),
                _ => Ok(()),
            })?;
            return Ok(Flow::Moved);
        }
    };
    let trail = trail(steps.run, row, &sale)?;
    if let Some(until) = steps.lag(None, trail.arose_at)? {
        return Ok(Flow::Wait(until));
    }
    let intent = DocumentRow {
        wants_receipt: plan.kind == DocumentKind::FT && company.policy().document.receipt,
        buyer_hash: company.buyer_hash(&party),
        ..record::intent(company, row, steps.catalog, &plan, row.reference(), app.now())
    };
    steps.begin(Intent {
        row: intent,
        plan,
        addressee: Addressee::Buyer(&party),
        trail,
        earlier,
        still_wanted: &still_wanted,
    })
}

/// A payment can be a sale of its own, and later an invoice's. After a rollback, only the provider knows under
/// which of the two it was issued.
fn trail(run: Run, row: &SaleRow, sale: &Sale) -> Result<Trail> {
    let mut trail = Trail::since(row.paid_at);
    if row.source != Source::Invoice && row.paid_at <= run.app.started_at {
        trail.other_sales = run.company.stripe.invoices_of(&row.stripe_id)?;
    }
    for payment in sale.payments.iter().filter(|payment| payment.attached_later) {
        trail.other_sales.push(payment.id.clone());
        trail.arose_at = trail.arose_at.min(payment.begun_at.unwrap_or(row.paid_at));
    }
    Ok(trail)
}

/// The planner's verdict, with the reasons that only the database can see.
fn verdict(run: Run, row: &SaleRow, sale: &Arc<Sale>) -> Result<Verdict> {
    let Run { app, company, .. } = run;
    let (decisions, mut objections) = run.read(|db| {
        let decisions = sales::decisions(db, row)?;
        let mut objections: Vec<Reason> = Vec::new();
        for payment in &row.payments {
            let holder = sales::owner_of(db, company.id, payment)?.filter(|holder| holder.id != row.id);
            objections.extend(holder.map(|holder| ReasonCode::PaymentConflict.with("sale", holder.stripe_id)));
        }
        if !decisions.not_invoiced_elsewhere && sales::claimed_earlier_by_another_company(db, row)? {
            objections.push(ReasonCode::MaybeInvoicedElsewhere.with("why", "other_company"));
        }
        Ok((decisions, objections))
    })?;
    let exchange = match decisions.exchange_rate {
        Some(per_euro) => Some(Exchange { per_euro, day: None }),
        None => exchange(run, row)?,
    };
    if let Some(exchange) = exchange.as_ref().filter(|&exchange| Some(exchange) != row.exchange.as_ref()) {
        run.write(|db| sales::set_exchange(db, row.id, exchange))?;
    }
    let (verdict, _) = planning::verdict(app, company, company.policy(), sale, &decisions, exchange.as_ref())?;
    if let (Some(_), Verdict::Issue(_, party)) = (&decisions.buyer, &verdict) {
        let email = party.email.as_deref().map(|email| company.email_hash(email));
        run.write(|db| sales::set_hashes(db, row.id, company.buyer_hash(party), email))?;
    }
    Ok(match verdict {
        Verdict::Review(reasons) => {
            objections.extend(reasons);
            Verdict::Review(objections)
        }
        Verdict::Issue(..) if !objections.is_empty() => Verdict::Review(objections),
        verdict => verdict,
    })
}

/// The ECB's rate, stored once. When the ECB stays out of reach, a person can type one.
fn exchange(run: Run, row: &SaleRow) -> Result<Option<Exchange>> {
    if let Some(stored) = row.exchange.clone().filter(|stored| stored.day.is_some()) {
        return Ok(Some(stored));
    }
    match planning::exchange(run.app, run.company.policy(), &row.currency, row.paid_on) {
        Err(error) if error.is::<Failure>() && run.job.attempts + 1 >= MAX_ATTEMPTS => Ok(None),
        exchange => exchange,
    }
}

fn drafted_invoice(
    steps: &Steps,
    sale: &SaleRow,
    (row, plan, draft): (DocumentRow, Plan, Document),
) -> Result<Option<Next>> {
    let run = steps.run;
    if !row.finalise {
        run.write(|db| {
            if sales::get(db, sale.id)?.state == SaleState::Pending {
                sales::set_state(db, sale.id, SaleState::Draft, &[])?;
            }
            record::difference(db, &row, steps.differs(&row, &plan, &draft))
        })?;
        return Ok(Some(Next::Again(run.next_look(row.created_at))));
    }
    if row.created_at <= run.app.started_at {
        if let Some(until) = steps.lag(None, row.created_at)? {
            return Ok(Some(Next::Wait(until)));
        }
        let trail = trail(run, sale, &*planning::recent_sale(run.app, run.company, sale)?)?;
        if steps.is_overtaken(&row, &trail)? {
            return steps.withdraw(row, sale.paid_at).map(|_| None);
        }
    }
    let (asked, date) = run.read(|db| {
        Ok((sales::get(db, sale.id)?.has_request, planning::date_now(db, run.company, &row, sale.paid_on)?))
    })?;
    // After a long outage, the draft's date may no longer be allowed.
    let is_stale = row.date != date && row.date != run.company.today();
    if asked || is_stale { steps.withdraw(row, sale.paid_at) } else { steps.finalise(row, &draft) }.map(|_| None)
}

pub(super) fn attempt_failed(db: &Db, job: &Job, detail: &str, is_last: bool) -> Result<()> {
    let Some(sale) = sales::find(db, job.lane.owner.into(), &job.subject)? else { return Ok(()) };
    TimelineEvent::AttemptFailed.note().with("attempt", job.attempts + 1).detail(detail).add(db, sale.id)?;
    if is_last && (sale.state != SaleState::Skipped || sale.has_request) {
        requests::drop_pending(db, sale.id)?;
        requests::review(db, sale.id, &[ReasonCode::ProviderFailed.into()], "")?;
    }
    Ok(())
}
