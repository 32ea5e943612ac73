//! What can happen to a job around each call that it makes: a crash, a failing disk, a person, another job.

use std::sync::{Arc, Weak};
use std::time::Duration;

use faturista::job_kind::Lane;
use faturista::queue::{self, Job, Next, jobs};
use faturista::sandbox::{Faults, Reply, Request, Service};
use faturista::work;

use super::accountant::Accountant;
use super::stage::Stage;

/// Stands in front of a simulator.
pub struct Meddler {
    pub stage: Weak<Stage>,
    pub service: Arc<dyn Service>,
    /// The company whose provider it is.
    pub firm: Option<usize>,
}

impl Service for Meddler {
    fn respond(&self, request: Request) -> (Option<Reply>, Duration) {
        let stage = self.stage.upgrade().expect("the simulation is running");
        let finalised = finalised_id(&request);
        // A renewal at Moloni holds a lock, for which anything run on this same thread would wait for ever.
        let holds_a_lock = request.path.ends_with("/grant/");
        let is_part_of_finalising = finalised.is_some() || request.path.contains("oauth") || holds_a_lock;
        // What changes once the product has begun to finalise comes too late for any check of its own.
        let has_begun = stage.process.lock().may_be_finalising;
        if let (Some(firm), Some(id)) = (self.firm, &finalised)
            && !has_begun
        {
            stage.add("finalisings judged", 1);
            stage.judge.lock().see_finalising(firm, id);
        }
        meddle(&stage, !holds_a_lock);
        if let Some(firm) = self.firm
            && asks_for_a_receipt(&request)
        {
            let text = format!("{} {}", request.path, String::from_utf8_lossy(&request.body));
            stage.truth(firm).receipt_requests.push(text);
        }
        let call = format!("{} {}", request.method, request.path);
        let answer = self.service.respond(request);
        stage.note("calls", format_args!("{call} {:?}", answer.0.as_ref().map(|reply| reply.status)));
        stage.watch();
        meddle(&stage, !holds_a_lock);
        stage.process.lock().may_be_finalising = is_part_of_finalising;
        answer
    }

    fn faults(&self) -> &Faults {
        self.service.faults()
    }

    fn land_late_requests(&self) {
        self.service.land_late_requests();
    }
}

fn asks_for_a_receipt(request: &Request) -> bool {
    let paths = ["partial_payments", "sales_receipts", "receipts/insert"];
    request.method == "POST" && paths.iter().any(|path| request.path.contains(path))
}

/// The id of the draft that the request finalises, at any provider.
fn finalised_id(request: &Request) -> Option<String> {
    if let Some(document) = request.path.strip_suffix("/change-state.json") {
        let (_, id) = document.rsplit_once('/')?;
        let is_finalising = String::from_utf8_lossy(&request.body).contains("finalized");
        return is_finalising.then(|| id.to_owned());
    }
    let form = request.with_form();
    if request.path.ends_with("/update/") && form.param("status") == Some("1") {
        return form.param("document_id").map(str::to_owned);
    }
    if request.method != "PATCH" {
        return None;
    }
    let data = &request.json()["data"];
    if data["attributes"]["status"] != 1 {
        return None;
    }
    data["id"].as_str().map(str::to_owned)
}

fn meddle(stage: &Stage, may_race: bool) {
    // Taken, so that the calls made from here are left alone.
    let Some(job) = stage.process.lock().running.take() else { return };
    let odds = stage.odds();
    let store = stage.desk().store.clone();
    store.fail_commits(false);
    if stage.chance(odds.crash) {
        stage.note("crashes", &job.subject);
        stage.interrupted.lock().insert(job.subject.clone());
        stage.process.lock().crashed = true;
        store.fail_commits(true);
        std::panic::resume_unwind(Box::new("crash"));
    }
    if may_race && stage.chance(odds.race) && job.lane.owner.0 > 0 {
        let firm = job.lane.owner.0 as usize - 1;
        match stage.below(6) {
            0 if odds.new_settings > 0.0 => stage.change_one_setting(firm),
            0..=2 => run_beside(stage, &job),
            _ => Accountant { stage, firm }.race(&job.subject),
        }
    }
    if stage.chance(odds.failed_write) {
        stage.note("spells of failing commits", &job.subject);
        stage.interrupted.lock().insert(job.subject.clone());
        store.fail_commits(true);
    }
    stage.process.lock().running = Some(job);
}

/// Runs a whole job in the middle of another, where the dispatcher would let the two overlap.
fn run_beside(stage: &Stage, first: &Job) {
    let app = stage.process.lock().server.clone();
    let Some(second) = app.store.write(|db| queue::take_one(db, |lanes| stage.below(lanes))).unwrap() else { return };
    let reads_stripe = first.lane == Lane::Stripe.of(first.lane.owner.into());
    if second.lane == first.lane && !reads_stripe {
        return app.store.write(|db| jobs::finish(db, &second, Next::Keep)).unwrap();
    }
    stage.process.lock().may_be_finalising = false;
    stage.note("jobs run inside another", format_args!("{} {}", second.kind, second.subject));
    work::run(&app, &second).unwrap();
}
