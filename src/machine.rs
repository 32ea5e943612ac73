//! Which machine this is, so that a data folder can tell when it has been copied or moved to another.

use std::fs;

use sha2::{Digest, Sha256};

const MACHINE_ID: [&str; 1] = ["/etc/machine-id"];
/// Only root can read the first, so the systemd unit copies it to the second.
const HARDWARE_ID: [&str; 2] = ["/sys/class/dmi/id/product_uuid", "/run/faturista/product_uuid"];

/// Each id is `None` where the system has none. They are hashed, since a machine id is meant to stay private.
#[derive(Clone, Debug, Default)]
pub struct Machine {
    pub machine_id: Option<String>,
    /// A VPS made from another's image often keeps its machine id, and gets a new UUID.
    pub hardware_id: Option<String>,
}

impl Machine {
    pub fn this() -> Self {
        Self { machine_id: read_id(&MACHINE_ID), hardware_id: read_id(&HARDWARE_ID) }
    }

    /// Only the ids that both have are compared.
    pub fn differs_from(&self, other: &Self) -> bool {
        differ(&self.machine_id, &other.machine_id) || differ(&self.hardware_id, &other.hardware_id)
    }
}

fn differ(one: &Option<String>, other: &Option<String>) -> bool {
    one.is_some() && other.is_some() && one != other
}

fn read_id(paths: &[&str]) -> Option<String> {
    let text = paths.iter().find_map(|path| fs::read_to_string(path).ok())?;
    let id = text.trim().to_lowercase();
    if id.is_empty() {
        return None;
    }
    Some(hex::encode(Sha256::digest(format!("faturista {id}"))))
}
