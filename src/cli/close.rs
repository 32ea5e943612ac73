//! `reconcile` and `close`.

use anyhow::Result;

use super::{ACTOR, Context};
use crate::actions::close;
use crate::fiscal::calendar::Month;

#[derive(clap::Args)]
pub struct Reconcile {
    /// The company's slug
    #[arg(long, value_name = "SLUG")]
    company: String,
    /// The month to read again [default: this one and the last]
    #[arg(long, value_name = "YYYY-MM")]
    month: Option<Month>,
}

impl Reconcile {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let app = context.open()?;
        close::reconcile(&app, ACTOR, &*app.company_by_slug(&self.company)?, self.month)?;
        context
            .done("Queued. The running server reads Stripe and the invoicing program next; `close` shows the result.")
    }
}
