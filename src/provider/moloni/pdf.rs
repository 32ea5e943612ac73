//! A document's PDF. Moloni's link leads to a web page, whose button leads to the file.

use serde_json::json;
use url::Url;

use super::Moloni;
use super::settings::DOMAINS;
use super::wire::DOCUMENT_ID;
use crate::net::{self, Request, Response, Service};
use crate::provider::{Result, failure, hosts, reply};

impl Moloni {
    /// Never asks for the signed copy, whose signing may not end.
    pub(super) fn download(&self, id: &str) -> Result<Option<Vec<u8>>> {
        let answer = self.api.read("documents/getPDFLink", json!({ DOCUMENT_ID: reply::numeric(id)? }))?;
        let link = net::text(&answer["url"]).ok_or_else(|| failure::unreadable("link"))?;
        let page = self.allowed(&link)?;

        let direct = format!("index.php?action=getDownload&{}&e=&t=n", page.query().unwrap_or_default());
        if let Some(pdf) = self.file(&page, &direct, "")? {
            return Ok(Some(pdf));
        }
        let shown = self.api.http.send(Request::new(Service::Provider, "GET", page.clone()))?;
        match button(&String::from_utf8_lossy(&shown.body)) {
            Some(target) => self.file(&page, &target, &cookies(&shown)),
            None => Ok(None),
        }
    }

    /// Sends no token.
    fn file(&self, page: &Url, target: &str, cookies: &str) -> Result<Option<Vec<u8>>> {
        let address = page.join(target).map_err(|_| failure::unreadable("link"))?;
        let mut request = Request::new(Service::Provider, "GET", self.allowed(address.as_str())?);
        if !cookies.is_empty() {
            request = request.header("Cookie", cookies);
        }
        let response = self.api.http.send(request)?;
        let is_pdf = response.is_success() && response.body.starts_with(b"%PDF");
        Ok(is_pdf.then_some(response.body))
    }

    fn allowed(&self, address: &str) -> Result<Url> {
        hosts::allowed(address, DOMAINS, &self.api.http.deps.extra_hosts)
            .map_err(|_| failure::refused("the PDF's link leads to a host that is not allowed"))
    }
}

fn button(page: &str) -> Option<String> {
    let (_, rest) = page.split_once(r#"id="downloadBtn""#)?;
    let (_, rest) = rest.split_once(r#"href=""#)?;
    let (target, _) = rest.split_once('"')?;
    Some(target.replace("&amp;", "&"))
}

fn cookies(response: &Response) -> String {
    let set = response.headers.iter().filter(|(name, _)| name.eq_ignore_ascii_case("Set-Cookie"));
    let pairs: Vec<&str> = set.filter_map(|(_, value)| value.split(';').next()).collect();
    pairs.join("; ")
}
