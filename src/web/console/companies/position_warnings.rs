//! What a person is told before a VAT position is saved, since a wrong day or regime stops or lets through real sales.

use anyhow::Result;
use jiff::civil::Date;

use crate::fiscal::thresholds::Threshold;
use crate::fiscal::turnover::Measure;
use crate::fiscal::{Policy, Regime, VatPosition};
use crate::store::Db;
use crate::store::billing::{threshold_holds, turnover};
use crate::web::console::RequestContext;
use crate::work::thresholds::scope;

pub(super) fn of(context: &RequestContext, db: &Db, position: &VatPosition) -> Result<Vec<String>> {
    let mut after = context.company().policy().clone();
    after.set_vat_position(position.clone());
    let warnings = [
        replaced_regime(context, position),
        days_left_unstated(context, &after, position),
        contradicting_documents(context, db, position)?,
        sales_left_waiting(context, db, &after, position)?,
    ];
    Ok(warnings.into_iter().flatten().collect())
}

fn replaced_regime(context: &RequestContext, position: &VatPosition) -> Option<String> {
    let saved = context.company().policy().vat.iter().find(|saved| saved.from == position.from)?;
    if saved.regime == position.regime {
        return None;
    }
    let regime = context.name("profile-regime", saved.regime);
    Some(context.t2("profile-replaces", "regime", regime, "day", context.day(saved.from)))
}

fn days_left_unstated(context: &RequestContext, after: &Policy, position: &VatPosition) -> Option<String> {
    let is_unstated = after.vat_on(context.company().rehearsed_day()).is_none();
    is_unstated.then(|| context.t1("profile-unstated-before", "day", context.day(position.from)))
}

/// The day of the change is left out: it can rightly have sales under both regimes.
fn contradicting_documents(context: &RequestContext, db: &Db, position: &VatPosition) -> Result<Option<String>> {
    let policy = context.company().policy();
    if policy.vat_on(position.from).is_some_and(|earlier| earlier.regime == position.regime) {
        return Ok(None);
    }
    let (measure, message) = match position.regime {
        Regime::Art53 => (Measure::Taxed, "profile-contradicts-taxed"),
        Regime::Normal | Regime::Art9 => (Measure::Exempt, "profile-contradicts-exempt"),
    };
    let next = policy.vat.iter().map(|saved| saved.from).filter(|from| *from > position.from).min();
    let count =
        turnover::sales_between(db, &scope(context.company()), measure, position.from, next.unwrap_or(Date::MAX))?;
    Ok((count > 0).then(|| context.tn(message, count)))
}

/// The exemption ends with the sale that crossed the limit, and not on the day that AT is told.
fn sales_left_waiting(
    context: &RequestContext,
    db: &Db,
    after: &Policy,
    position: &VatPosition,
) -> Result<Option<String>> {
    if position.regime == Regime::Art53 {
        return Ok(None);
    }
    let this_year = context.company().today().year();
    for year in [this_year - 1, this_year] {
        let first = threshold_holds::first_day(db, &scope(context.company()), Threshold::Art53, year)?;
        if let Some(day) = first
            && after.vat_on(day).is_none_or(|position| position.regime == Regime::Art53)
        {
            return Ok(Some(context.t1("profile-leaves-waiting", "day", context.day(day))));
        }
    }
    Ok(None)
}
