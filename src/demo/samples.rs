//! The payments that the demo makes as it starts, through the real webhook, and what becomes of them.

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use serde::Serialize;

use super::seller::{Scene, Seller};
use super::stage::Stage;
use crate::actions::report::SaleReport;
use crate::app::ActionResult;
use crate::fiscal::lifecycle::SaleState;
use crate::queue::jobs;
use crate::store::billing::sales;

const MAX_WAIT: Duration = Duration::from_secs(60);

const SAMPLES: [(&str, &str, Scene); 5] = [
    ("A renewal, delivered twice and out of order", "nuvem", Scene::Renewal),
    ("A one-off payment", "oficina", Scene::Checkout),
    ("A payment to a company that wants drafts", "escola", Scene::Multibanco),
    ("A sale with Spanish VAT, which is not mapped", "oficina", Scene::SpanishVat),
    ("A refund of the one-off payment", "oficina", Scene::Refund),
];

#[derive(Serialize)]
pub struct Outcome {
    pub sample: &'static str,
    pub company: &'static str,
    pub sale: SaleReport,
}

pub fn play(stage: &Stage) -> ActionResult<Vec<Outcome>> {
    let mut outcomes = Vec::new();
    for (sample, company, scene) in SAMPLES {
        let seller = stage.seller(company).context("the sample's company exists")?;
        let id = seller.play(scene)?.id;
        let events = seller.shop.take_events();
        if scene == Scene::Renewal {
            stage.deliver(seller, events.iter().rev())?;
        }
        stage.deliver(seller, &events)?;
        outcomes.push(Outcome { sample, company, sale: await_outcome(stage, seller, &id)? });
    }
    Ok(outcomes)
}

fn await_outcome(stage: &Stage, seller: &Seller, id: &str) -> anyhow::Result<SaleReport> {
    let company = stage.company(seller).context("the seller is set up")?;
    let started = Instant::now();
    loop {
        let report = stage.app.store.read(|db| {
            let counts = jobs::counts(db)?;
            let sale = sales::find(db, company.id, id)?;
            let sale = sale.filter(|sale| sale.state != SaleState::Pending && counts.due + counts.running == 0);
            sale.map(|sale| SaleReport::of(db, sale)).transpose()
        })?;
        if let Some(report) = report {
            return Ok(report);
        }
        ensure!(started.elapsed() < MAX_WAIT, "the sample {id} was not worked off within {MAX_WAIT:?}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
