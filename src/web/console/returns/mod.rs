//! The VAT returns: the firm's calendar, a company's period, and the pairing of exemption codes with fields.

mod calendar;
mod filing;
mod pairing;
mod period;
mod sheet;

use super::close::in_turn;
use super::{Access, RequestContext, RestsOn, Route, Section};
use crate::app::{ActionResult, Company, NotFound};
use crate::close::returns::calendar::DutyState;
use crate::close::returns::{self, Returns, period_label};
use crate::fiscal::Period;
use crate::fiscal::returns::ReturnKind;

pub fn routes() -> Vec<Route> {
    let section = Section::Returns;
    vec![
        section.get("/returns", Access::Read, calendar::show),
        section.get("/companies/{slug}/returns/{period}", Access::Read, in_turn(period::show)),
        section.get("/companies/{slug}/returns/{period}/table", Access::Read, in_turn(period::table)),
        section.get("/companies/{slug}/returns/{period}/workbook", Access::Read, in_turn(period::workbook)),
        section.get("/companies/{slug}/returns/{period}/csv", Access::Read, in_turn(period::csv)),
        section.get("/companies/{slug}/returns/{period}/file", Access::Write, in_turn(filing::preview)),
        section
            .post("/companies/{slug}/returns/{period}/file", Access::Write, in_turn(filing::mark))
            .or_show(in_turn(filing::preview)),
        section
            .post("/companies/{slug}/returns/{period}/withdraw", Access::Write, filing::withdraw)
            .or_show(in_turn(period::show)),
        section.get("/companies/{slug}/return-fields", Access::Read, pairing::show),
        section
            .post("/companies/{slug}/return-fields", Access::Write, pairing::save)
            .or_show(pairing::show)
            .rests_on(RestsOn::CompanySettings),
    ]
}

fn path(company: &Company, period: Period) -> String {
    format!("/companies/{}/returns/{period}", company.settings.slug)
}

fn tab_path(company: &Company, period: Period, kind: ReturnKind) -> String {
    format!("{}?kind={kind}", path(company, period))
}

fn tone(state: impl std::borrow::Borrow<DutyState>) -> &'static str {
    match state.borrow() {
        DutyState::ToCorrect | DutyState::Overdue => "bad",
        DutyState::Incomplete => "warn",
        DutyState::Ready => "info",
        DutyState::UnderWay => "plain",
        DutyState::Filed => "good",
    }
}

/// The one in the address, which must be one that the company has.
fn chosen_period(context: &RequestContext) -> ActionResult<Period> {
    let period = context.params.parse("period").ok_or(NotFound)?;
    if !context.read(|db| returns::exists(db, context.company(), period))? {
        return Err(NotFound.into());
    }
    Ok(period)
}

fn chosen_kind(context: &RequestContext) -> Result<ReturnKind, NotFound> {
    context.query.given("kind").map_or(Ok(ReturnKind::Periodic), |typed| typed.parse().or(Err(NotFound)))
}

fn report(context: &RequestContext, period: Period) -> ActionResult<Returns> {
    context.read(|db| Returns::of(db, context.company(), period))
}

fn title(context: &RequestContext, period: Period) -> String {
    format!("{} · {}", context.period(period), context.company().settings.name)
}

impl RequestContext {
    pub(super) fn period(&self, period: impl std::borrow::Borrow<Period>) -> String {
        period_label(*period.borrow(), self.language)
    }
}
