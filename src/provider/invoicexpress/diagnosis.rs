//! Tells a wrong address from a wrong key.

use super::api::Api;
use crate::provider::Diagnosis;

impl Api {
    pub fn diagnose(&self) -> Option<Diagnosis> {
        let url = &self.settings.url;
        let query = [("api_key", self.settings.api_key.expose())];
        let request = self.http.request("GET", &format!("{url}/sequences.json"), &query).ok()?;
        let answer = self.http.send(request);
        if answer.as_ref().is_ok_and(|response| response.status == 401) {
            return Some(Diagnosis::rejected("api_key"));
        }
        Diagnosis::of_address("url", url, &answer)
    }
}
