//! What can happen to a job around each call that it makes: a crash, a failing disk, a person, another job.

use std::sync::{Arc, Weak};
use std::time::Duration;

use faturista::queue::{self, Job, Next, jobs};
use faturista::sandbox::{Faults, Reply, Request, Service};
use faturista::work;

use super::accountant::Accountant;
use super::stage::Stage;

/// Stands in front of a simulator.
pub struct Meddler {
    pub stage: Weak<Stage>,
    pub service: Arc<dyn Service>,
}

impl Service for Meddler {
    fn respond(&self, request: Request) -> (Option<Reply>, Duration) {
        let stage = self.stage.upgrade().expect("the simulation is running");
        meddle(&stage);
        let (method, path) = (request.method.clone(), request.path.clone());
        let answer = self.service.respond(request);
        stage.note("calls", format_args!("{method} {path} {:?}", answer.0.as_ref().map(|reply| reply.status)));
        stage.watch();
        meddle(&stage);
        answer
    }

    fn faults(&self) -> &Faults {
        self.service.faults()
    }

    fn land_late_requests(&self) {
        self.service.land_late_requests();
    }
}

fn meddle(stage: &Stage) {
    // Taken, so that the calls made from here are left alone.
    let Some(job) = stage.process.lock().running.take() else { return };
    let (odds, store) = (stage.odds(), stage.desk().store.clone());
    store.fail_commits(false);
    if stage.chance(odds.crash) {
        stage.note("crashes", &job.subject);
        stage.process.lock().crashed = true;
        store.fail_commits(true);
        std::panic::resume_unwind(Box::new("crash"));
    }
    if stage.chance(odds.race) && job.lane.owner.0 > 0 {
        let firm = job.lane.owner.0 as usize - 1;
        match stage.below(6) {
            0 if odds.new_settings > 0.0 => stage.change_settings(firm, false),
            0..=2 => run_beside(stage, &job),
            _ => Accountant { stage, firm }.race(&job.subject),
        }
    }
    if stage.chance(odds.failed_write) {
        stage.note("spells of failing commits", &job.subject);
        store.fail_commits(true);
    }
    stage.process.lock().running = Some(job);
}

/// Runs a whole job in the middle of another, where the dispatcher would let the two overlap.
fn run_beside(stage: &Stage, first: &Job) {
    let app = stage.process.lock().server.clone();
    let Some(second) = app.store.write(|db| queue::take_one(db, |lanes| stage.below(lanes))).unwrap() else { return };
    if second.lane == first.lane
        && first.lane != faturista::job_kind::JobKind::Invoice.lane().of(first.lane.owner.into())
    {
        return app.store.write(|db| jobs::finish(db, &second, Next::Keep)).unwrap();
    }
    stage.note("jobs run inside another", format_args!("{} {}", second.kind, second.subject));
    work::run(&app, &second).unwrap();
}
