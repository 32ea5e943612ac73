//! The table of routes. It is data, so that one gate guards them all and a test can walk them.

use std::sync::Arc;

use super::section::Section;
use super::{Reply, RequestContext};
use crate::app::ActionResult;
use crate::store::access::users::Role;

pub type Handler = Arc<dyn Fn(&RequestContext) -> ActionResult<Reply> + Send + Sync>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Signing in, and one-use links.
    Public,
    /// Anyone signed in. As a POST, it changes nothing but their own account.
    Read,
    /// Accountants and administrators.
    Write,
    Admin,
}

impl Access {
    pub fn least_role(self) -> Option<Role> {
        match self {
            Self::Public => None,
            Self::Read => Some(Role::Reader),
            Self::Write => Some(Role::Accountant),
            Self::Admin => Some(Role::Administrator),
        }
    }
}

#[derive(Clone)]
pub struct Route {
    pub is_post: bool,
    pub path: &'static str,
    pub access: Access,
    pub(super) section: Section,
    pub(super) handler: Handler,
    pub(super) on_refusal: Option<Handler>,
    pub(super) takes_files: bool,
    pub rests_on: RestsOn,
    pub(super) question: Option<&'static str>,
}

impl Section {
    pub fn get(
        self,
        path: &'static str,
        access: Access,
        handler: impl Fn(&RequestContext) -> ActionResult<Reply> + Send + Sync + 'static,
    ) -> Route {
        Route {
            is_post: false,
            path,
            access,
            section: self,
            handler: Arc::new(handler),
            on_refusal: None,
            takes_files: false,
            rests_on: RestsOn::Nothing,
            question: None,
        }
    }

    pub fn post(
        self,
        path: &'static str,
        access: Access,
        handler: impl Fn(&RequestContext) -> ActionResult<Reply> + Send + Sync + 'static,
    ) -> Route {
        Route { is_post: true, ..self.get(path, access, handler) }
    }
}

impl Route {
    /// Its form may send files, which the handler finds in `context.uploads()`.
    pub fn with_files(self) -> Self {
        Self { takes_files: true, ..self }
    }

    /// A form that was drawn before this changed is refused. A route that only shows a page stays as it is.
    pub fn rests_on(self, rests_on: RestsOn) -> Self {
        if self.is_post { Self { rests_on, ..self } } else { self }
    }

    /// Its handler runs only after a yes to `Question::before(key)`. It needs an `or_show` page for a no.
    pub fn asks(self, key: &'static str) -> Self {
        Self { question: Some(key), ..self }
    }

    /// The page to draw again, with the error and what was typed, when the request is refused.
    /// Going back from a preview or a question draws it too.
    pub fn or_show(self, page: impl Fn(&RequestContext) -> ActionResult<Reply> + Send + Sync + 'static) -> Self {
        Self { on_refusal: Some(Arc::new(page)), ..self }
    }

    /// Back and reload can ask for a page at an address that only takes a form. This leads to the nearest page above.
    pub(super) fn way_up(&self, routes: &[Self]) -> Option<Self> {
        let has_page = |path: &str| routes.iter().any(|route| !route.is_post && route.path == path);
        if has_page(self.path) {
            return None;
        }
        let levels = (1..).find(|&levels| above(self.path, levels) == "/" || has_page(above(self.path, levels)))?;
        Some(self.section.get(self.path, self.access, move |context| Ok(Reply::redirect(above(&context.path, levels)))))
    }
}

/// The path without its last `levels` parts.
fn above(path: &str, levels: usize) -> &str {
    path.rsplitn(levels + 1, '/').last().filter(|rest| !rest.is_empty()).unwrap_or("/")
}

/// What a route's form rests on. A sale or a refund has a version of its own, which its form names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RestsOn {
    Nothing,
    CompanySettings,
    /// The company's settings, once a preview is confirmed.
    Preview,
    /// The server's settings that these actions of the audit trail change.
    ServerSettings(&'static [&'static str]),
    /// The account whose `{id}` is in the path.
    Person,
}
