//! The stored forms of the server's own sealed settings.

use super::Platform;
use crate::mail::{Security, Smtp};
use crate::store::{stored_enum, stored_struct};

stored_struct!(PlatformV1 for Platform { api_key: String, webhook_secrets: Vec<String>, client_id: Option<String> });

stored_struct!(SmtpV1 for Smtp {
    host: String,
    port: u16,
    security: SecurityV1,
    username: String,
    password: String,
    from: String,
});

stored_enum!(SecurityV1 for Security { Starttls, Tls, None });
