//! Planning many sales without issuing them, so that a preview promises only what each one's plan gives.

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

use crate::app::{ActionError, ActionResult};
use crate::fiscal::{Cents, DocumentKind, ReasonCode, Verdict};
use crate::net::{Cause, Failure, Service};

/// Each sale costs a read of Stripe, so a long list takes several rounds.
const MAX_SALES_A_ROUND: usize = 200;
const MAX_ROUND_TIME: Duration = Duration::from_secs(6);
const READERS: usize = 4;
/// Of those that get a document, and again of those that do not.
const MAX_SAMPLES: usize = 3;

#[derive(Default)]
pub struct Forecast {
    /// By their Stripe ids.
    planned: HashSet<String>,
    pub documents: usize,
    pub kinds: Vec<DocumentKind>,
    pub total: Cents,
    /// How many get no document, by their first reason's code.
    pub held: BTreeMap<String, usize>,
    /// The first of each outcome, with their Stripe ids.
    pub samples: Vec<(String, Verdict)>,
}

impl Forecast {
    pub fn planned(&self) -> usize {
        self.planned.len()
    }

    pub fn held_count(&self) -> usize {
        self.held.values().sum()
    }

    /// Plans one round of the sales that it has not planned yet. Returns whether that was all of them.
    pub fn advance<T: Sync>(
        &mut self,
        sales: &[(&str, T)],
        plan: impl Fn(&T) -> ActionResult<Verdict> + Sync,
    ) -> ActionResult<bool> {
        let started_at = Instant::now();
        let left: Vec<_> = sales.iter().filter(|(id, _)| !self.planned.contains(*id)).take(MAX_SALES_A_ROUND).collect();
        for batch in left.chunks(READERS) {
            let verdicts = std::thread::scope(|scope| {
                let readers: Vec<_> = batch.iter().map(|(_, sale)| scope.spawn(|| plan(sale))).collect();
                readers.into_iter().map(|reader| reader.join().expect("planning does not panic")).collect::<Vec<_>>()
            });
            for ((id, _), verdict) in batch.iter().zip(verdicts) {
                match verdict {
                    // One sale that Stripe no longer has must not hold up the others.
                    Err(ActionError::Upstream(failure)) if is_gone(&failure) && sales.len() > 1 => {
                        self.hold(id, ReasonCode::StripeFailed)
                    }
                    verdict => self.add(id, verdict?),
                }
            }
            if started_at.elapsed() > MAX_ROUND_TIME {
                break;
            }
        }
        Ok(sales.iter().all(|(id, _)| self.planned.contains(*id)))
    }

    fn add(&mut self, id: &str, verdict: Verdict) {
        let alike = match &verdict {
            Verdict::Issue(plan, _) => {
                self.planned.insert(id.to_owned());
                self.documents += 1;
                self.total += plan.total();
                if !self.kinds.contains(&plan.kind) {
                    self.kinds.push(plan.kind);
                }
                self.documents
            }
            Verdict::Review(reasons) => {
                self.hold(id, reasons[0].code());
                self.held_count()
            }
            Verdict::Skip(reason) => {
                self.hold(id, reason.code());
                self.held_count()
            }
        };
        if alike <= MAX_SAMPLES {
            self.samples.push((id.to_owned(), verdict));
        }
    }

    fn hold(&mut self, id: &str, code: ReasonCode) {
        self.planned.insert(id.to_owned());
        *self.held.entry(code.to_string()).or_default() += 1;
    }
}

fn is_gone(failure: &Failure) -> bool {
    failure.service == Service::Stripe && failure.cause == Cause::NotFound
}
