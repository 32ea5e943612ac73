//! The taxes seen in a company's sales and in its last rehearsal, and which of them no rule covers.

use crate::app::ActionResult;
use crate::fiscal::{Policy, TaxRule};
use crate::store::firm::{rehearsals, tax_usage};
use crate::web::console::RequestContext;

/// A tax that Stripe has applied, as the condition of the plainest rule for it.
pub(super) struct TaxUsage {
    pub condition: TaxRule,
    /// Stripe's, or empty.
    pub rate_id: String,
    pub sales: i64,
    pub rehearsed: i64,
}

pub(super) struct Seen {
    pub usages: Vec<TaxUsage>,
    /// What the last rehearsal wanted and lacked, with the number of its sales.
    wanted: Vec<(TaxRule, i64)>,
}

impl TaxUsage {
    /// The rules that cover some or all of these sales.
    pub fn rules<'a>(&self, policy: &'a Policy) -> Vec<&'a TaxRule> {
        let Self { condition, rate_id, .. } = self;
        let by_id = policy.taxes.iter().find(|rule| {
            let was_applied = rule.exemption.is_some() == condition.rate.is_none();
            rule.tax_rate_id.as_ref() == Some(rate_id)
                && was_applied
                && condition.reason.as_deref() != Some("reverse_charge")
        });
        // Where Stripe names no country for a zero, the buyer's counts.
        let by_buyer =
            |rule: &TaxRule| rule.reason.is_some() && rule.reason == condition.reason && condition.country.is_none();
        let fitting = policy.taxes.iter().filter(|rule| rule.may_cover(condition) || by_buyer(rule));
        by_id.map_or_else(|| fitting.collect(), |rule| vec![rule])
    }
}

impl Seen {
    pub fn read(v: &RequestContext) -> ActionResult<Self> {
        let company = v.company().id;
        let (received, rehearsal) =
            v.read(|db| Ok((tax_usage::of_company(db, company)?, rehearsals::get(db, company)?)))?;
        let tally = rehearsal.map(|rehearsal| rehearsal.tally).unwrap_or_default();
        let usage = |it: tax_usage::TaxUsage| TaxUsage {
            condition: it.condition,
            rate_id: it.rate_id,
            sales: it.sales,
            rehearsed: 0,
        };
        let mut usages: Vec<TaxUsage> = received.into_iter().map(usage).collect();
        let wanted = tally.missing_rules().collect();
        for ((condition, rate_id), count) in tally.taxes {
            match usages.iter_mut().find(|known| known.condition == condition && known.rate_id == rate_id) {
                Some(known) => known.rehearsed = count.sales,
                None => usages.push(TaxUsage { condition, rate_id, sales: 0, rehearsed: count.sales }),
            }
        }
        usages.sort_by_key(|it| -it.sales.max(it.rehearsed));
        Ok(Self { usages, wanted })
    }

    /// What the last rehearsal lacked, and the policy still does.
    pub fn still_wanted(&self, policy: &Policy) -> Vec<(TaxRule, i64)> {
        let is_met = |wanted: &TaxRule| {
            let by_condition = policy.taxes.iter().any(|rule| rule.product.is_none() && rule.may_cover(wanted));
            let mut alike = self.usages.iter().filter(|it| it.rehearsed > 0 && it.condition == *wanted).peekable();
            let by_id = |it: &TaxUsage| it.rules(policy).iter().any(|rule| rule.tax_rate_id.is_some());
            by_condition || (alike.peek().is_some() && alike.all(by_id))
        };
        self.wanted.iter().filter(|(wanted, _)| !is_met(wanted)).cloned().collect()
    }

    /// Those, and the taxes of the company's own sales that no rule covers.
    pub fn missing(&self, policy: &Policy) -> Vec<(TaxRule, i64)> {
        let mut missing = self.still_wanted(policy);
        let rehearsed = missing.len();
        for TaxUsage { condition, sales, .. } in
            self.usages.iter().filter(|it| it.sales > 0 && it.rules(policy).is_empty())
        {
            let same = |known: &TaxRule| {
                known == condition
                    || (known.reason.is_some() && condition.may_cover(known) && condition.country.is_none())
            };
            match missing.iter().position(|(known, _)| same(known)) {
                Some(index) if index >= rehearsed => missing[index].1 += sales,
                Some(_) => {}
                None => missing.push((condition.clone(), *sales)),
            }
        }
        missing
    }
}
