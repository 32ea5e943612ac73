//! The console: server-rendered pages, which load nothing from elsewhere and work without `static/console.js`.
//!
//! A page is a file here with a `routes()` listed in [`routes`], a handler for each route, and a template that holds
//! `context: &RequestContext`. A handler is a `fn(&RequestContext) -> ActionResult<Reply>`. It runs off the HTTP
//! workers, so it may block.
//!
//! - `gate` checks the session, the CSRF token and the role, and turns `{slug}` into `context.company()` or a 404.
//!   Anything else that a request names must be looked up within that company, or checked with `User::sees`.
//! - `context.page(title, &template)` wraps a template in the layout. `t`, `money`, `day` and the rest are in
//!   `format`; `context.field(..)` draws a form's field, with its hint, its error and what was typed.
//! - A POST ends in `Reply::done(path, "key")`, which shows the message `done-key`. When it is refused or an outside
//!   service fails, its route's `or_show` page is drawn again under an error summary; `Refusal::in_field` names the
//!   field at fault.
//! - After acting on sales or refunds it ends in `context.report(path)` instead, and `outcome` says how they stand.
//! - A posted form holds `context.stamp()`. With it `repeats` answers a double click, and `stale` refuses a form that a
//!   colleague has overtaken, given the route's `rests_on`. `Route::asks` puts a question before what is hard to undo.
//! - `help` names the section of the accountants' guide that explains each route.
//! - `cards` is for a form with several buttons, and `upload` says how a form sends files.

mod account;
mod assets;
mod audit;
mod books;
mod cards;
mod close;
pub mod companies;
mod context;
mod csrf;
mod document;
mod events;
mod field;
mod forecasts;
mod form;
mod format;
mod gate;
mod glance;
mod guide;
mod held;
mod help;
mod layout;
mod mail;
mod names;
mod notice;
mod notice_query;
mod outcome;
mod outside;
mod parameters;
mod people;
mod question;
mod queue;
mod repeats;
mod reply;
mod returns;
mod route;
mod sales;
mod second_factor;
mod section;
mod sign_in;
mod sought;
mod stale;
mod stamp;
mod subscription_list;
mod subscriptions;
mod tokens;
mod upload;
mod way_back;

use std::sync::Arc;

pub use self::parameters::Fields;
pub use self::route::RestsOn;
pub use self::section::Section;
use crate::clock::Clock;
pub use context::RequestContext;
pub use field::Field;
pub(super) use gate::configure;
pub use help::help_address;
pub use reply::Reply;
pub use route::{Access, Route};
pub use sign_in::welcome_path;

/// What the console keeps in memory between requests.
pub(super) struct Memory {
    repeats: repeats::Repeats,
    turns: stale::Turns,
    names: Arc<names::Names>,
    forecasts: forecasts::Unfinished,
}

impl Memory {
    pub fn new(clock: &Clock) -> Self {
        Self {
            repeats: repeats::Repeats::default(),
            turns: stale::Turns::default(),
            names: names::Names::new(clock),
            forecasts: forecasts::Unfinished::default(),
        }
    }
}

pub fn routes() -> Vec<Route> {
    [
        sign_in::routes(),
        account::routes(),
        second_factor::routes(),
        people::routes(),
        audit::routes(),
        queue::routes(),
        sales::routes(),
        events::routes(),
        companies::routes(),
        subscription_list::routes(),
        subscriptions::routes(),
        tokens::routes(),
        mail::routes(),
        close::routes(),
        books::routes(),
        returns::routes(),
        guide::routes(),
    ]
    .concat()
}
