//! The demo's past: two months and more of trade, played through the real intake and jobs on a manual clock.

use std::io::Cursor;
use std::time::Duration;

use anyhow::{Context, bail};
use fastrand::Rng;
use jiff::civil::{Date, Weekday};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

use super::seller::{Scene, Seller};
use super::stage::{SETTLE_WAIT, Stage};
use super::{EMAIL, past};
use crate::actions::credits::Consent;
use crate::actions::{close, companies, credits, saft, selftest};
use crate::app::ActionResult;
use crate::fiscal::calendar::Month;
use crate::job_kind::JobKind;
use crate::queue::{self, Next, jobs};
use crate::sandbox::{HeldState, SaftFile, account_nif};
use crate::store::SERVER;
use crate::store::billing::{refunds, sales};
use crate::work::intake::{self, Admission, Endpoint};
use crate::work::{self};

use Scene::*;

/// Longer than the history.
const POSTPONEMENT: Duration = Duration::from_secs(365 * 24 * 3600);

/// Each company's ordinary sales: how many, and the kinds that they take in turn.
const TRADE: [(&str, i64, &[Scene]); 6] = [
    ("oficina", 34, &[Checkout, Checkout, Multibanco, Checkout, Invoice]),
    ("nuvem", 10, &[Invoice, ReverseCharge, Invoice, Dollars]),
    ("treino", 4, &[Checkout]),
    ("escola", 12, &[Checkout, Multibanco]),
    // Its sales are in `past`.
    ("livraria", 0, &[]),
    ("consultora", 10, &[OnTerms, OnTerms, TermsPaid, OnTerms, TermsPartPaid]),
];

/// What is still open when the demo starts, and how many hours ago it happened.
const STILL_OPEN: [(&str, Scene, i64); 13] = [
    ("nuvem", PaidOutside, 290),
    ("oficina", SpanishVat, 220),
    ("oficina", Dispute, 170),
    ("oficina", SpanishVat, 120),
    ("nuvem", PartialRefund, 98),
    ("escola", NoTax, 75),
    ("nuvem", FailedRenewal, 52),
    ("oficina", SpanishVat, 49),
    ("livraria", SpanishVat, 45),
    ("oficina", WrongNif, 26),
    ("consultora", OnTerms, 8),
    ("consultora", TermsVoided, 5),
    ("escola", Checkout, 2),
];

#[derive(Clone, Copy)]
enum Step {
    Play(Scene),
    /// One of the newcomer's sales, with whatever somebody typed for it.
    ByHand(usize),
    /// A refund whose credit note the accountant approves.
    CreditedRefund,
    Payout,
    /// The accountant signs off the first month.
    SignOff,
}

fn lisbon() -> TimeZone {
    TimeZone::get("Europe/Lisbon").expect("the time zones are bundled")
}

fn at(day: Date, hour: i8) -> Timestamp {
    lisbon().to_timestamp(day.at(hour, 0, 0, 0)).expect("the day is within the calendar")
}

/// The first morning of the month before last, so that there are always two whole months.
pub fn first_day(now: Timestamp) -> Timestamp {
    at(Month::of(lisbon().to_datetime(now).date()).plus(-2).first_day(), 8)
}

fn script(now: Timestamp) -> Vec<(Timestamp, &'static str, Step)> {
    let first = lisbon().to_datetime(first_day(now)).date();
    let today = lisbon().to_datetime(now).date();
    let days = i64::from((today - first).get_days());
    let mut day_rng = Rng::with_seed(1);
    let mut time_rng = Rng::with_seed(2);
    let mut during = |day: Date| at(day, 9) + time_rng.i64(0..12 * 3600).seconds();
    let mut steps = Vec::new();
    for (slug, count, scenes) in TRADE {
        for (number, scene) in (0..count).zip(scenes.iter().cycle()) {
            let day = first + ((number * days + day_rng.i64(0..days)) / count).days();
            steps.push((during(day), slug, Step::Play(*scene)));
        }
    }
    for (slug, day) in [("nuvem", 1), ("nuvem", 6), ("oficina", 9), ("nuvem", 12), ("nuvem", 18), ("nuvem", 24)] {
        for (month, scene) in [Subscription, Renewal, Renewal].into_iter().enumerate() {
            steps.push((during(first + (month as i64).months() + day.days()), slug, Step::Play(scene)));
        }
    }
    for number in 0..past::SALES {
        let day = first + (number as i64 * (days - 4) / past::SALES as i64).days();
        steps.push((at(day, 11), "livraria", Step::ByHand(number)));
    }
    steps.push((during(first + 15.days()), "oficina", Step::CreditedRefund));
    let mondays = first.series(1.day()).take_while(|day| *day < today).filter(|day| day.weekday() == Weekday::Monday);
    for monday in mondays.skip(1).step_by(2) {
        steps.extend(TRADE.map(|(slug, ..)| (at(monday, 6), slug, Step::Payout)));
    }
    steps.extend(TRADE.map(|(slug, ..)| (at(first + 1.month() + 3.days(), 8), slug, Step::SignOff)));
    steps.extend(STILL_OPEN.map(|(slug, scene, hours)| (now - hours.hours(), slug, Step::Play(scene))));
    steps.retain(|(time, ..)| *time < now - 1.hour());
    steps.sort_by_key(|(time, ..)| *time);
    steps
}

/// Sets up every seller but the newcomer, and plays their past up to `now`.
pub fn play(stage: &Stage, now: Timestamp) -> ActionResult<()> {
    let app = &stage.app;
    let start_date = lisbon().to_datetime(app.now()).date();
    for seller in &stage.sellers[..stage.sellers.len() - 1] {
        let saved = companies::apply(app, EMAIL, seller.settings(start_date))?;
        selftest::start(app, EMAIL, &saved.company)?;
    }
    run_jobs(stage, false)?;
    for (time, slug, step) in script(now) {
        let Some(seller) = stage.seller(slug) else { continue };
        app.store.clock().advance_to(time);
        match step {
            Step::Play(scene) => {
                seller.play(scene)?;
            }
            Step::ByHand(number) => past::play(seller, number, lisbon().to_datetime(time).date()),
            Step::Payout => {
                seller.shop.payout();
            }
            Step::CreditedRefund => credit_a_refund(stage, seller)?,
            Step::SignOff => sign_off(stage, seller, Month::of(start_date))?,
        }
        work_off(stage, seller)?;
        if time < now - 24.hours() {
            finalise_drafts(stage, seller)?;
        }
    }
    app.store.clock().advance_to(now - 1.minute());
    check_everything(stage)
}

/// Takes the seller's new events in, and runs their jobs.
fn work_off(stage: &Stage, seller: &Seller) -> ActionResult<()> {
    let app = &stage.app;
    let events = seller.shop.take_events();
    let Some(company) = stage.company(seller) else { return Ok(()) };
    app.store.write(|db| {
        for event in &events {
            let endpoint = Endpoint::Company(&company.settings.slug);
            let admission = intake::admit(app, endpoint, &stage.signature(seller, event), event.body.as_bytes());
            let Admission::Genuine(admitted) = admission else { bail!("a simulated {} was refused", event.kind) };
            intake::file(db, &admitted, false)?;
        }
        Ok(())
    })?;
    run_jobs(stage, false)
}

/// Runs what falls due within the settle wait. Two months of hourly jobs would take too long, so unless `periodic`
/// is set they are put off.
fn run_jobs(stage: &Stage, periodic: bool) -> ActionResult<()> {
    let app = &stage.app;
    let end = app.now() + SETTLE_WAIT * 2;
    loop {
        while let Some(job) = app.store.write(|db| queue::take_one(db, |_| 0))? {
            if !periodic && job.kind.parse::<JobKind>()?.period().is_some() {
                app.store.write(|db| jobs::finish(db, &job, Next::Again(db.now + POSTPONEMENT)))?;
            } else {
                work::run(app, &job)?;
            }
        }
        match app.store.read(queue::next_wake)?.filter(|wake| *wake <= end) {
            Some(wake) => app.store.clock().advance_to(wake),
            None => return Ok(work::upkeep(app)?),
        }
    }
}

/// Runs every company's periodic jobs once.
fn check_everything(stage: &Stage) -> ActionResult<()> {
    let directory = stage.app.directory();
    stage.app.store.write(|db| {
        for company in &directory.companies {
            JobKind::wake_periodic(db, company.id)?;
        }
        JobKind::wake_periodic(db, SERVER)
    })?;
    run_jobs(stage, true)
}

fn credit_a_refund(stage: &Stage, seller: &Seller) -> ActionResult<()> {
    let app = &stage.app;
    let id = seller.play(Refund)?.id;
    work_off(stage, seller)?;
    let company = stage.company(seller).context("the seller is set up")?;
    let sale = app.store.read(|db| sales::find(db, company.id, &id))?.context("the sale is known")?;
    app.store.clock().advance_to(app.now() + 20.minutes());
    for refund in app.store.read(|db| refunds::of_sale(db, sale.id))? {
        let consent = Consent { reason: "Devolução da encomenda".to_owned(), ..Consent::default() };
        credits::approve(app, EMAIL, refund.id, None, &consent)?;
    }
    Ok(())
}

fn sign_off(stage: &Stage, seller: &Seller, month: Month) -> ActionResult<()> {
    let Some(company) = stage.company(seller) else { return Ok(()) };
    close::reconcile(&stage.app, EMAIL, &company, Some(month))?;
    run_jobs(stage, true)?;
    let tax_id = account_nif(&company.settings.slug);
    let file = SaftFile::new(&tax_id, month.first_day(), month.last_day(), seller.books().documents());
    let name = format!("SAFT_{tax_id}_{month}.xml");
    saft::check_month(&stage.app, EMAIL, &company, month, Some(&name), Cursor::new(file.bytes()))?;
    close::sign_off(&stage.app, EMAIL, &company, month, None, "")
}

/// As the company's accountant would, in the provider's own site.
fn finalise_drafts(stage: &Stage, seller: &Seller) -> ActionResult<()> {
    let mut finalised_any = false;
    for document in seller.books().changed_documents() {
        if document.state == HeldState::Draft {
            finalised_any |= seller.books().finalise_by_hand(&document.id);
        }
    }
    if !finalised_any {
        return Ok(());
    }
    stage.app.store.clock().advance_to(stage.app.now() + 10.minutes());
    run_jobs(stage, false)
}
