//! An account, its webhook endpoints, and Connect's grant of it.

use serde::Deserialize;

use super::Text;
use super::fields::{not_blank, or_default};
use super::objects::identified;

#[derive(Deserialize)]
pub struct Account {
    pub id: Text,
    #[serde(default, deserialize_with = "or_default")]
    business_profile: BusinessProfile,
    #[serde(default, deserialize_with = "or_default")]
    settings: AccountSettings,
}

impl Account {
    pub fn name(&self) -> Option<String> {
        self.business_profile.name.get().or_else(|| self.settings.dashboard.display_name.get())
    }
}

#[derive(Default, Deserialize)]
struct AccountSettings {
    #[serde(default, deserialize_with = "or_default")]
    dashboard: Dashboard,
}

#[derive(Default, Deserialize)]
struct Dashboard {
    display_name: Text,
}

#[derive(Default, Deserialize)]
pub struct BusinessProfile {
    pub name: Text,
}

#[derive(Deserialize)]
pub struct WebhookEndpoint {
    pub id: String,
    pub url: Text,
    pub status: Option<EndpointStatus>,
    #[serde(default, deserialize_with = "or_default")]
    pub enabled_events: Vec<String>,
    /// Only in the reply that creates it.
    pub secret: Text,
}

identified!(WebhookEndpoint);

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EndpointStatus {
    Disabled,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct ConnectGrant {
    #[serde(deserialize_with = "not_blank")]
    pub stripe_user_id: String,
}
