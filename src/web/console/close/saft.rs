//! A month against its SAF-T: sending or fetching the file, and what the latest check found.

use askama::Template;

use super::{chosen_month, fixing, frame, path};
use crate::actions::saft;
use crate::app::ActionResult;
use crate::close::saft::SaftStatus;
use crate::close::{Difference, MonthStatus};
use crate::fiscal::calendar::Month;
use crate::fiscal::{Cents, VatBand};
use crate::refusal::Refusal;
use crate::store::closing::saft_checks::TieOut;
use crate::web::console::{Reply, RequestContext};

#[derive(Template)]
#[template(path = "close/saft.html")]
struct SaftPage<'a> {
    context: &'a RequestContext,
    home: String,
    /// The open ones first, each with where it is dealt with.
    differences: Vec<(Difference, String)>,
    saft: Option<SaftStatus>,
    rates: Vec<RateRow>,
    can_fetch: bool,
}

/// One rate of the file, with the part of it that is our documents'.
struct RateRow {
    whole: VatBand,
    own_net: Cents,
    own_tax: Cents,
}

impl SaftPage<'_> {
    /// The tone and the message of the verdict.
    fn verdict(&self, saft: &SaftStatus) -> (&'static str, String) {
        let open = self.differences.iter().filter(|(difference, _)| difference.explained_by.is_none()).count();
        if open > 0 {
            return ("bad", self.context.tn("saft-verdict-open", open));
        }
        let tone = if saft.file_to_sign().is_some() { "good" } else { "warn" };
        if saft.check.differences > 0 || !self.differences.is_empty() {
            return ("warn", self.context.t("saft-verdict-elsewhere"));
        }
        (tone, self.context.t("saft-verdict-agrees"))
    }

    /// Of the columns: ours, the others' and the whole file's, each as net and VAT.
    fn totals(&self) -> [Cents; 6] {
        std::array::from_fn(|column| self.rates.iter().map(|row| row.amounts()[column]).sum())
    }
}

impl RateRow {
    fn amounts(&self) -> [Cents; 6] {
        let VatBand { net, tax, .. } = self.whole;
        [self.own_net, self.own_tax, net - self.own_net, tax - self.own_tax, net, tax]
    }
}

fn rate_rows(tie_out: &TieOut) -> Vec<RateRow> {
    let mut whole = tie_out.own_vat.clone();
    for band in &tie_out.other_vat {
        band.clone().add_to(&mut whole);
    }
    // Our rates keep their places at the start.
    let own = tie_out.own_vat.iter().map(|band| (band.net, band.tax)).chain(std::iter::repeat(Default::default()));
    whole.into_iter().zip(own).map(|(whole, (own_net, own_tax))| RateRow { whole, own_net, own_tax }).collect()
}

pub fn show(context: &RequestContext) -> ActionResult<Reply> {
    let (company, month) = (context.company(), chosen_month(context)?);
    let (status, saft) =
        context.read(|db| Ok((MonthStatus::of(db, company, month)?, SaftStatus::of(db, company, month)?)))?;
    let rates = saft.as_ref().map(|saft| rate_rows(&saft.check.tie_out)).unwrap_or_default();
    let home = path(company, month);
    let mut differences = Vec::new();
    for difference in status.differences.into_iter().chain(status.explained) {
        if difference.kind.is_about_saft() {
            let url = fixing::fix_url(context, month, &difference)?;
            differences.push((difference, url));
        }
    }
    let can_fetch = saft::can_fetch(company);
    frame::page(context, month, &SaftPage { context, home, differences, saft, rates, can_fetch })
}

pub fn upload(context: &RequestContext) -> ActionResult<Reply> {
    let month = chosen_month(context)?;
    let in_field = |refusal: Refusal| refusal.in_field("file");
    let [file] = context.uploads().map_err(in_field)? else {
        return Err(in_field(Refusal::UploadTooMany { count: 1 }).into());
    };
    saft::check_month(
        &context.app,
        context.actor(),
        context.company(),
        month,
        Some(&file.name),
        file.content.reader(),
    )?;
    Ok(done(context, month))
}

pub fn fetch(context: &RequestContext) -> ActionResult<Reply> {
    let month = chosen_month(context)?;
    saft::fetch_month(&context.app, context.actor(), context.company(), month)?;
    Ok(done(context, month))
}

fn done(context: &RequestContext, month: Month) -> Reply {
    Reply::done(&format!("{}/saft", path(context.company(), month)), "saft_checked")
}
