//! One request to the console: who is asking, in what language, and what they sent.

use std::cell::OnceCell;
use std::sync::Arc;

use actix_web::web::Data;

use super::csrf::csrf_token_of;
use super::parameters::Fields;
use super::upload::{Upload, Uploads};
use super::{Section, notice_query};
use crate::actions::sign_in::Authenticator;
use crate::app::{ActionResult, App, Company, Directory, NotFound};
use crate::limits::Permit;
use crate::refusal::Refusal;
use crate::store::access::users::{Role, Session, User};
use crate::store::review::worklist::{self, Group};
use crate::store::{CompanyId, Db};
use crate::web::State;
use crate::words::Language;

fn encode<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}

/// Why the request was refused, in the user's language.
#[derive(Default)]
pub struct Complaint {
    pub field: Option<String>,
    pub text: String,
    /// What others did meanwhile.
    pub changes: Vec<String>,
    /// A service's own words.
    pub detail: String,
    /// A choice in a group of radio buttons cannot be taken back in any other way.
    pub offers_blank_form: bool,
}

pub struct RequestContext {
    pub app: Arc<App>,
    pub directory: Arc<Directory>,
    pub language: Language,
    pub path: String,
    pub params: Fields,
    pub query: Fields,
    pub form: Fields,
    pub is_post: bool,
    pub(super) state: Data<State>,
    pub(super) uploads: Uploads,
    pub(super) section: Section,
    /// The route's path, with its `{names}` unfilled.
    pub(super) route: &'static str,
    pub(super) address: String,
    /// From the request's Host header.
    pub(super) origin: String,
    /// The cookie's value: a session's token, or before signing in a random one.
    pub(super) token: String,
    /// The token that this browser was given at its last sign-in.
    pub(super) browser: Option<String>,
    pub(super) signed_in: Option<(User, Session)>,
    /// The id of the audit trail's last entry before this request did anything.
    pub(super) last_act: i64,
    pub(super) company: Option<Arc<Company>>,
    pub(super) complaint: Option<Complaint>,
    pub(super) worklist: OnceCell<Vec<Group>>,
}

impl RequestContext {
    /// On a route that is not public.
    pub fn user(&self) -> &User {
        &self.signed_in.as_ref().expect("the gate lets only users through").0
    }

    pub(super) fn session_id(&self) -> i64 {
        self.signed_in.as_ref().map_or(0, |(_, session)| session.id)
    }

    /// Who to record in the audit trail.
    pub fn actor(&self) -> &str {
        &self.user().email
    }

    pub fn can_write(&self) -> bool {
        self.user().role >= Role::Accountant
    }

    pub fn is_admin(&self) -> bool {
        self.user().role == Role::Administrator
    }

    /// On a route with a `{slug}`.
    pub fn company(&self) -> &Arc<Company> {
        self.company.as_ref().expect("the route has a {slug}")
    }

    /// Those that the user may see, by name.
    pub fn companies(&self) -> Vec<&Arc<Company>> {
        self.directory.companies.iter().filter(|company| self.user().sees(company.id)).collect()
    }

    pub fn company_by_id(&self, id: CompanyId) -> Result<&Arc<Company>, NotFound> {
        if !self.user().sees(id) {
            return Err(NotFound);
        }
        self.directory.by_id(id).ok_or(NotFound)
    }

    pub fn company_by_slug(&self, slug: &str) -> Result<&Arc<Company>, NotFound> {
        self.directory.by_slug(slug).filter(|company| self.user().sees(company.id)).ok_or(NotFound)
    }

    /// The companies that a list is about: the one in `?company=`, else all of the user's.
    pub fn chosen_companies(&self) -> Result<Vec<&Arc<Company>>, NotFound> {
        match self.query.given("company") {
            Some(slug) => Ok(vec![self.company_by_slug(slug)?]),
            None => Ok(self.companies()),
        }
    }

    /// For a query: the companies' ids, or `None` for all that there are or will be.
    pub fn scope(&self, companies: &[&Arc<Company>]) -> Option<Vec<CompanyId>> {
        let is_narrowed = self.user().companies.is_some() || self.query.given("company").is_some();
        is_narrowed.then(|| companies.iter().map(|company| company.id).collect())
    }

    /// The choices of a filter by company.
    pub fn company_options(&self) -> Vec<(String, String)> {
        let each =
            self.companies().into_iter().map(|company| (company.settings.slug.clone(), company.settings.name.clone()));
        [(String::new(), self.t("all-companies"))].into_iter().chain(each).collect()
    }

    pub fn read<T>(&self, query: impl FnOnce(&Db) -> anyhow::Result<T>) -> ActionResult<T> {
        Ok(self.app.store.read(query)?)
    }

    /// What waits for a person in the user's companies.
    pub fn worklist(&self) -> ActionResult<&[Group]> {
        if let Some(groups) = self.worklist.get() {
            return Ok(groups);
        }
        let groups = self.read_worklist()?;
        Ok(self.worklist.get_or_init(|| groups))
    }

    /// The same, afresh.
    pub(super) fn read_worklist(&self) -> ActionResult<Vec<Group>> {
        let mut groups = self.read(worklist::groups)?;
        groups.retain(|group| self.user().sees(group.company_id) || group.stops_the_server());
        Ok(groups)
    }

    /// An absolute address for a path of ours, to give to Stripe or to a person.
    pub fn link(&self, path: &str) -> String {
        if self.app.config.public_url.is_some() { self.app.config.link(path) } else { format!("{}{path}", self.origin) }
    }

    /// This page's address with one query parameter set, or removed by an empty value.
    pub fn url_with(&self, name: &str, value: impl ToString) -> String {
        let value = value.to_string();
        let kept = self.query.pairs().filter(|(key, _)| *key != name && !notice_query::PARAMETERS.contains(key));
        let pairs = kept.chain([(name, value.as_str())]).filter(|(_, value)| !value.is_empty());
        format!("{}?{}", self.path, encode(pairs))
    }

    /// This page's address, with its notice.
    pub(super) fn address(&self) -> String {
        format!("{}?{}", self.path, encode(self.query.pairs()))
    }

    /// The part of this page's query that has these parameters.
    pub fn query_of(&self, names: &[&str]) -> String {
        encode(self.query.pairs().filter(|(name, value)| names.contains(name) && !value.is_empty()))
    }

    /// For a list read with one row more than a page holds: cuts it to size, and gives the address of the page
    /// that goes on `before` its last row.
    pub fn next_page<T, K: ToString>(&self, rows: &mut Vec<T>, size: usize, key: impl Fn(&T) -> K) -> Option<String> {
        if rows.len() <= size {
            return None;
        }
        rows.truncate(size);
        let last = rows.last()?;
        Some(self.url_with("before", key(last)))
    }

    /// Only a page that was served to this browser can know it.
    pub fn csrf_token(&self) -> String {
        csrf_token_of(&self.token)
    }

    /// At least one file, on a route that is `with_files`.
    pub fn uploads(&self) -> Result<&[Upload], Refusal> {
        self.uploads.files()
    }

    /// A place for a `Reply::stream`.
    pub(super) fn start_stream(&self) -> Result<Permit, Refusal> {
        self.state.streams.try_acquire().ok_or(Refusal::ServerBusy)
    }

    pub(crate) fn authenticator(&self) -> Authenticator<'_> {
        Authenticator {
            app: &self.app,
            throttle: &self.state.throttle,
            address: &self.address,
            browser: self.browser.as_deref(),
            session: &self.token,
        }
    }
}
