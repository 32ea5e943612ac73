//! The taxes seen in a company's sales and in its last rehearsal, and which of them no rule covers.

use jiff::civil::Date;

use crate::app::ActionResult;
use crate::fiscal::tax_rules::Covering;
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
    rehearsed_day: Date,
}

impl TaxUsage {
    /// The rules that cover some or all of these sales.
    pub fn rules<'a>(&self, policy: &'a Policy) -> Vec<&'a TaxRule> {
        let Self { condition, rate_id, .. } = self;
        let names_rate = |rule: &&TaxRule| {
            let was_applied = rule.exemption.is_some() == condition.rate.is_none();
            rule.tax_rate_id.as_ref() == Some(rate_id)
                && was_applied
                && condition.reason.as_deref() != Some("reverse_charge")
        };
        let by_id: Vec<&TaxRule> = policy.taxes.iter().filter(names_rate).collect();
        if !by_id.is_empty() {
            return by_id;
        }
        // Where Stripe names no country for a zero, the buyer's counts.
        let by_buyer =
            |rule: &TaxRule| rule.reason.is_some() && rule.reason == condition.reason && condition.country.is_none();
        let fitting = policy.taxes.iter().filter(|rule| rule.may_cover(condition) || by_buyer(rule));
        fitting.collect()
    }
}

impl Seen {
    pub fn read(context: &RequestContext) -> ActionResult<Self> {
        let company = context.company().id;
        let (received, rehearsal) =
            context.read(|db| Ok((tax_usage::of_company(db, company)?, rehearsals::get(db, company)?)))?;
        let tally = rehearsal.map(|rehearsal| rehearsal.tally).unwrap_or_default();
        let mut usages = Vec::new();
        for usage in received {
            usages.push(TaxUsage {
                condition: usage.condition,
                rate_id: usage.rate_id,
                sales: usage.sales,
                rehearsed: 0,
            });
        }
        let wanted = tally.missing_rules().collect();
        for ((condition, rate_id), count) in tally.taxes {
            match usages.iter_mut().find(|known| known.condition == condition && known.rate_id == rate_id) {
                Some(known) => known.rehearsed = count.sales,
                None => usages.push(TaxUsage { condition, rate_id, sales: 0, rehearsed: count.sales }),
            }
        }
        usages.sort_by_key(|usage| -usage.sales.max(usage.rehearsed));
        Ok(Self { usages, wanted, rehearsed_day: context.company().rehearsed_day() })
    }

    /// What the last rehearsal lacked, and the policy still does.
    pub fn still_wanted(&self, policy: &Policy) -> Vec<(TaxRule, i64)> {
        let mut policy = policy.clone();
        policy.taxes.retain(|rule| rule.days().contains(self.rehearsed_day));
        self.wanted.iter().filter(|(wanted, _)| !self.is_covered(wanted, &policy)).cloned().collect()
    }

    /// By a rule on its condition, or by a rule on each of the Stripe rates that the rehearsal saw it with.
    fn is_covered(&self, wanted: &TaxRule, policy: &Policy) -> bool {
        if policy.taxes.iter().any(|rule| rule.product.is_none() && rule.may_cover(wanted)) {
            return true;
        }
        let alike: Vec<&TaxUsage> =
            self.usages.iter().filter(|usage| usage.rehearsed > 0 && usage.condition == *wanted).collect();
        !alike.is_empty() && alike.iter().all(|usage| usage.rules(policy).iter().any(|rule| rule.tax_rate_id.is_some()))
    }

    /// Those, and the taxes of the company's own sales that no rule covers.
    pub fn missing(&self, policy: &Policy) -> Vec<(TaxRule, i64)> {
        let mut missing = self.still_wanted(policy);
        let rehearsed = missing.len();
        for TaxUsage { condition, sales, .. } in
            self.usages.iter().filter(|usage| usage.sales > 0 && usage.rules(policy).is_empty())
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
