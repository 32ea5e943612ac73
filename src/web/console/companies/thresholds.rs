//! The cards on a company's page that show its totals against the VAT thresholds.

use askama::Template;
use askama::filters::HtmlSafe;

use crate::fiscal::thresholds::{Level, Threshold, Warning};
use crate::store::Db;
use crate::store::billing::turnover;
use crate::web::console::RequestContext;
use crate::work::thresholds::{self, Notice, Standing};

#[derive(Template)]
#[template(path = "companies/thresholds.html")]
pub(super) struct Thresholds<'a> {
    context: &'a RequestContext,
    year: i16,
    standings: Vec<Standing>,
    /// Sales from before the upgrade are still being read.
    is_catching_up: bool,
}

impl HtmlSafe for Thresholds<'_> {}

impl<'a> Thresholds<'a> {
    pub fn read(context: &'a RequestContext, db: &Db) -> anyhow::Result<Self> {
        let company = context.company();
        let mut standings = thresholds::standings(db, &thresholds::scope(company))?;
        standings.retain(Standing::is_worth_showing);
        let is_catching_up = !turnover::unclassified(db, company.id, 1)?.is_empty();
        Ok(Self { context, year: company.today().year(), standings, is_catching_up })
    }

    fn words(&self, warning: &Warning) -> String {
        let notice = Notice::of(*warning);
        self.context.language.say(&format!("finding-{}", notice.kind), &notice.args)
    }

    fn tone(&self, warning: &Warning) -> &'static str {
        if warning.level == Level::Crossed { "bad" } else { "warn" }
    }
}
