//! A person at the console, without a browser: it keeps the cookie, sends the CSRF token and reads forms.

use faturista::actions::people;
use faturista::store::CompanyId;
use faturista::store::access::users::{self, Role, User};
use faturista::vault::random_token;
use faturista::words::Language;

use crate::world::{ACTOR, Answer, World, request};

pub struct Browser<'a> {
    world: &'a World,
    cookie: parking_lot::Mutex<String>,
}

impl<'a> Browser<'a> {
    pub fn anonymous(world: &'a World) -> Self {
        Self { world, cookie: Default::default() }
    }

    pub fn administrator(world: &'a World) -> Self {
        Self::signed_in(world, ACTOR, Role::Administrator, None)
    }

    /// A new user, who reads English.
    pub fn signed_in(world: &'a World, email: &str, role: Role, companies: Option<Vec<CompanyId>>) -> Self {
        let user = User { companies, language: Language::En, ..User::new(email, "Ana Exemplo", role) };
        people::add(&world.app, "cli", user).unwrap();
        let (id, token) = (world.read(|db| users::by_email(db, email)).unwrap().id, random_token());
        world.app.store.write(|db| users::start_session(db, id, &token, "127.0.0.1")).unwrap();
        Self { world, cookie: format!("faturista={token}").into() }
    }

    pub fn cookies(&self) -> String {
        self.cookie.lock().clone()
    }

    fn keep_cookie(&self, pair: &str) {
        let name = pair.split_inclusive('=').next().unwrap();
        let mut cookies = self.cookie.lock();
        let mut kept: Vec<&str> = cookies.split_terminator("; ").filter(|other| !other.starts_with(name)).collect();
        kept.push(pair);
        *cookies = kept.join("; ");
    }

    #[track_caller]
    fn send(&self, method: &str, path: &str, body: &str) -> Answer {
        self.send_as(method, path, "application/x-www-form-urlencoded", body.as_bytes())
    }

    #[track_caller]
    fn send_as(&self, method: &str, path: &str, content_type: &str, body: &[u8]) -> Answer {
        let cookie = self.cookies();
        let headers = [("cookie", &*cookie), ("accept-language", "en"), ("content-type", content_type)];
        let answer = request(method, &self.world.url(path), &headers, body);
        for set in answer.headers.get_all("set-cookie") {
            self.keep_cookie(set.to_str().unwrap().split(';').next().unwrap());
        }
        let text = answer.text();
        let gap = text.find('⟦').or_else(|| text.find("{$")).filter(|_| text.starts_with("<!doctype"));
        assert!(gap.is_none(), "{path} lacks a message: {}", text[gap.unwrap()..].chars().take(60).collect::<String>());
        answer
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Answer {
        self.send("GET", path, "")
    }

    /// The text of a page that must open.
    #[track_caller]
    pub fn page(&self, path: &str) -> String {
        let answer = self.get(path);
        assert_eq!(answer.status, 200, "{path}");
        answer.text()
    }

    #[track_caller]
    pub fn post_without_token(&self, path: &str, fields: &[(&str, &str)]) -> Answer {
        self.send("POST", path, &url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish())
    }

    #[track_caller]
    pub fn post(&self, path: &str, fields: &[(&str, &str)]) -> Answer {
        self.post_without_token(path, &[fields, &[("csrf", &self.csrf_token())]].concat())
    }

    pub fn csrf_token(&self) -> String {
        let page = self.follow(self.get("/account"));
        hidden_fields(&page).into_iter().find(|(name, _)| name == "csrf").unwrap().1
    }

    /// Sends a form with files, each a name and its content.
    #[track_caller]
    pub fn upload(&self, path: &str, fields: &[(&str, &str)], files: &[(&str, &[u8])]) -> Answer {
        self.upload_without_token(path, &[&[("csrf", &*self.csrf_token())], fields].concat(), files)
    }

    #[track_caller]
    pub fn upload_without_token(&self, path: &str, fields: &[(&str, &str)], files: &[(&str, &[u8])]) -> Answer {
        let start = "--limite\r\nContent-Disposition: form-data; name=";
        let mut body = Vec::new();
        for (name, value) in fields {
            body.extend(format!("{start}\"{name}\"\r\n\r\n{value}\r\n").bytes());
        }
        for (name, content) in files {
            body.extend(format!("{start}\"file\"; filename=\"{name}\"\r\n\r\n").bytes());
            body.extend_from_slice(content);
            body.extend(b"\r\n");
        }
        body.extend(b"--limite--\r\n");
        self.send_as("POST", path, "multipart/form-data; boundary=limite", &body)
    }

    /// The page that an answer leads to, or is.
    #[track_caller]
    pub fn follow(&self, answer: Answer) -> String {
        answer.header("location").map_or_else(|| answer.text(), |location| self.follow(self.get(location)))
    }

    /// Presses the button of a preview, which sends its hidden fields back to `path`.
    #[track_caller]
    pub fn confirm(&self, path: &str, preview: &Answer) -> Answer {
        assert_eq!(preview.status, 200, "{}", complaint(&preview.text()));
        let fields = hidden_fields(preview.text().split_once("<main").unwrap().1);
        self.post_without_token(path, &fields.iter().map(|(name, value)| (&**name, &**value)).collect::<Vec<_>>())
    }
}

pub fn unescape(html: &str) -> String {
    let entities = [("&#34;", "\""), ("&#39;", "'"), ("&#60;", "<"), ("&#62;", ">"), ("&#38;", "&")];
    entities.iter().fold(html.to_owned(), |text, (from, to)| text.replace(from, to))
}

pub fn hidden_fields(html: &str) -> Vec<(String, String)> {
    let field = |rest: &str| {
        let parts: Vec<&str> = rest.splitn(4, '"').collect();
        (parts[0].to_owned(), unescape(parts[2]))
    };
    html.split(r#"<input type="hidden" name=""#).skip(1).map(field).collect()
}

/// The error summary of a page; empty without one.
pub fn complaint(html: &str) -> &str {
    html.split_once(r#"role="alert""#)
        .and_then(|(_, rest)| rest.split_once("</div>"))
        .map_or("", |(summary, _)| summary)
}
