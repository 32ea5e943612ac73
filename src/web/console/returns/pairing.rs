//! Which field of the periodic return takes each exemption code.

use askama::Template;
use strum::IntoEnumIterator;

use crate::actions::returns;
use crate::app::ActionResult;
use crate::fiscal::exemptions;
use crate::fiscal::returns::{Certainty, Destination, Untaxed};
use crate::web::console::{Reply, RequestContext};

struct Pair {
    name: String,
    code: &'static str,
    wording: String,
    /// Empty for the default.
    chosen: String,
    options: Vec<(String, String)>,
    certainty: Option<Certainty>,
}

#[derive(Template)]
#[template(path = "returns/pairing.html")]
struct PairingPage<'a> {
    context: &'a RequestContext,
    pairs: Vec<Pair>,
}

impl Pair {
    fn of(context: &RequestContext, sales: Untaxed) -> Self {
        let pairing = &context.company().policy().return_fields;
        let (code, wording) = match sales {
            Untaxed::Code("M40") => ("M40", context.t("returns-pair-inside")),
            Untaxed::ServicesOutsideEu => ("M40", context.t("returns-pair-outside")),
            Untaxed::Oss => ("OSS", context.t("returns-pair-oss")),
            Untaxed::Code(code) => (code, exemptions::find(code).map_or("", |found| found.legal_basis).to_owned()),
        };
        let default = match sales.default_destination() {
            Some((destination, _)) => context.t1("returns-pair-default", "field", label(context, destination)),
            None => context.t("returns-pair-undecided"),
        };
        let mut options = vec![(String::new(), default)];
        options.extend(Destination::iter().map(|destination| (destination.to_string(), label(context, destination))));
        Self {
            name: sales.to_string(),
            code,
            wording,
            chosen: pairing.chosen(sales).map(|destination| destination.to_string()).unwrap_or_default(),
            options,
            certainty: pairing.destination(sales).map(|(_, certainty)| certainty),
        }
    }

    fn tone(&self) -> &'static str {
        match self.certainty {
            Some(Certainty::Chosen) => "good",
            Some(Certainty::Unconfirmed) => "warn",
            Some(Certainty::Usual) | None => "plain",
        }
    }
}

impl RequestContext {
    /// Such as `M07 (its article) → field 9`.
    pub fn say_pairing(&self, sales: Untaxed, destination: Destination) -> String {
        let pair = Pair::of(self, sales);
        format!("{} ({}) → {}", pair.code, pair.wording, label(self, destination))
    }
}

fn label(context: &RequestContext, destination: Destination) -> String {
    if destination == Destination::NoField {
        return context.t("returns-pair-none");
    }
    context.t1("returns-pair-field", "number", destination)
}

pub fn show(context: &RequestContext) -> ActionResult<Reply> {
    let mut pairs: Vec<Pair> = Untaxed::all().map(|sales| Pair::of(context, sales)).collect();
    pairs.sort_by_key(|pair| pair.code);
    context.page(&context.t("returns-pairing"), &PairingPage { context, pairs })
}

/// Saves only what was changed on the page, so that a colleague's choice for another code stays.
pub fn save(context: &RequestContext) -> ActionResult<Reply> {
    let mut choices = Vec::new();
    for sales in Untaxed::all() {
        let name = sales.to_string();
        let typed = context.form.given(&name);
        if typed != context.form.given(&format!("was_{name}")) {
            choices.push((sales, typed.map(Destination::parse).transpose().map_err(|it| it.in_field(name))?));
        }
    }
    if choices.is_empty() {
        return Ok(Reply::nothing_done(&context.path));
    }
    returns::pair(&context.app, context.actor(), context.company(), &choices)?;
    Ok(Reply::done(&context.path, "return_fields_saved"))
}
