//! A bar for each of the last thirty days, in SVG.

use std::collections::HashMap;

use askama::Template;
use askama::filters::HtmlSafe;
use jiff::ToSpan;
use jiff::civil::Date;

use crate::app::ActionResult;
use crate::store::CompanyId;
use crate::store::views::activity::{self, Volume};
use crate::web::console::RequestContext;

const DAYS: usize = 30;
/// In the picture's own units.
const HEIGHT: i64 = 60;
const DAY_WIDTH: usize = 10;

pub struct Charts {
    pub first_day: Date,
    days: HashMap<CompanyId, [Volume; DAYS]>,
}

#[derive(Template)]
#[template(path = "companies/chart.html")]
pub struct Chart {
    pub whole: Volume,
    /// The sales of the busiest day.
    pub peak: i64,
    bars: String,
    label: String,
}

impl HtmlSafe for Chart {}

impl Charts {
    pub fn read(context: &RequestContext) -> ActionResult<Self> {
        let first_day = context.today() - (DAYS as i64 - 1).days();
        Ok(Self { first_day, days: context.read(|db| activity::by_day(db, first_day))? })
    }

    pub fn of(&self, context: &RequestContext, company: CompanyId) -> Chart {
        let days = self.days.get(&company).map_or(&[][..], |days| days);
        let whole =
            Volume { sales: days.iter().map(|day| day.sales).sum(), euros: days.iter().map(|day| day.euros).sum() };
        let peak = days.iter().map(|day| day.sales).max().unwrap_or(0);
        let bar = |(index, day): (usize, &Volume)| {
            let height = (day.sales * HEIGHT / peak).max(4);
            format!("M{} {HEIGHT}v-{height}h7v{height}z", index * DAY_WIDTH)
        };
        let bars = days.iter().enumerate().filter(|(_, day)| day.sales > 0).map(bar).collect();
        Chart { whole, peak, bars, label: context.t2("chart-label", "count", whole.sales, "peak", peak) }
    }
}
