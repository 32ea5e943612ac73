//! InvoiceXpress's client records, and how a document finds its own.

use serde_json::{Value, json};

use super::{InvoiceXpress, invalid, not_found};
use crate::sandbox::held::HeldCustomer;
use crate::sandbox::ledger::{FINAL_CONSUMER, is_valid_nif};
use crate::sandbox::wire::{Answer, Reply, Request, merge, text};

const COMMON_COUNTRIES: [(&str, &str); 12] = [
    ("Portugal", "PT"),
    ("Spain", "ES"),
    ("France", "FR"),
    ("Germany", "DE"),
    ("Ireland", "IE"),
    ("Italy", "IT"),
    ("Netherlands", "NL"),
    ("Greece", "GR"),
    ("Switzerland", "CH"),
    ("UK", "GB"),
    ("United States", "US"),
    ("Brazil", "BR"),
];
const SILENTLY_DROPPED_COUNTRIES: [&str; 4] = ["United Kingdom", "Czechia", "South Korea", "Türkiye"];

fn validated(mut fields: Value) -> Answer<HeldCustomer> {
    let name = text(&fields["name"]).ok_or_else(|| invalid("Nome não pode ficar em branco"))?;
    if name.chars().count() > 100 {
        return Err(invalid("Nome é demasiado longo"));
    }
    let country = text(&fields["country"]).filter(|name| !SILENTLY_DROPPED_COUNTRIES.contains(&name.as_str()));
    if let Some(name) = country.as_ref().filter(|name| (name.len() == 2 && *name != "UK") || *name == "Macao") {
        return Err(invalid(&format!("Country {name} was not found")));
    }
    let tax_id = text(&fields["fiscal_id"]);
    let is_portuguese = country.as_ref().is_none_or(|name| name == "Portugal");
    if is_portuguese && tax_id.as_ref().is_some_and(|id| !is_valid_nif(id.trim_start_matches("PT"))) {
        return Err(invalid("Contribuinte não é válido"));
    }
    fields["country"] = json!(country);
    let iso = |name: String| COMMON_COUNTRIES.iter().find(|known| known.0 == name).map_or(name, |known| known.1.into());
    Ok(HeldCustomer {
        id: String::new(),
        name,
        code: text(&fields["code"]),
        tax_id: tax_id.filter(|id| id != FINAL_CONSUMER),
        country: country.map(iso),
        email: text(&fields["email"]),
        echo: fields,
    })
}

pub(super) fn view(client: &HeldCustomer, id: Value) -> Value {
    let mut view = client.echo.clone();
    // One that was typed in has no request to echo.
    if let (Value::Null, Some(tax_id)) = (&view, &client.tax_id) {
        view = json!({"fiscal_id": tax_id});
    }
    merge(&mut view, json!({"id": id, "name": client.name}));
    view
}

impl InvoiceXpress {
    pub(super) fn clients(&mut self, method: &str, path: &[&str], request: &Request, fields: &Value) -> Answer {
        let param = |name| request.param(name).unwrap_or_default();
        let (status, found) = match (method, path) {
            ("GET", ["find-by-code"]) => (200, self.client_by_code.get(param("client_code")).copied()),
            ("GET", ["find-by-name"]) => (200, self.client_by_name.get(param("client_name")).copied()),
            ("GET", [id]) => (200, self.ledger.find_customer(id)),
            ("POST", []) if text(&fields["code"]).is_none() => return Err(invalid("Código não pode ficar em branco")),
            ("POST", []) => (201, Some(self.save_client(None, fields.clone())?)),
            ("PUT", [id]) => {
                let at = self.ledger.find_customer(id).ok_or_else(not_found)?;
                let mut updated = self.ledger.customers[at].echo.clone();
                merge(&mut updated, fields.clone());
                self.save_client(Some(at), updated)?;
                return Ok(Reply::new(200, "application/json", ""));
            }
            _ => (404, None),
        };
        let client = &self.ledger.customers[found.ok_or_else(not_found)?];
        Ok(Reply::json(status, &json!({"client": view(client, json!(client.id))})))
    }

    fn save_client(&mut self, existing: Option<usize>, fields: Value) -> Answer<usize> {
        let client = validated(fields)?;
        let taken = |holder: Option<&usize>| holder.is_some_and(|holder| Some(*holder) != existing);
        if taken(client.code.as_ref().and_then(|code| self.client_by_code.get(code))) {
            return Err(Reply::json(422, &json!({"errors": ["Código não está disponível"]})));
        }
        if taken(self.client_by_name.get(&client.name)) {
            return Err(Reply::json(422, &json!({"errors": ["Nome não está disponível"]})));
        }
        let at = existing.unwrap_or_else(|| self.ledger.add_customer(HeldCustomer::default()));
        let stored = &mut self.ledger.customers[at];
        self.client_by_name.remove(&stored.name);
        self.client_by_code.remove(stored.code.as_deref().unwrap_or_default());
        self.client_by_name.insert(client.name.clone(), at);
        self.client_by_code.extend(client.code.clone().map(|code| (code, at)));
        *stored = HeldCustomer { id: stored.id.clone(), ..client };
        Ok(at)
    }

    /// By id, then code, then name. A match is used as it is, whatever else was sent.
    pub(super) fn resolve_client(&mut self, fields: &Value) -> Answer<HeldCustomer> {
        let known = text(&fields["id"])
            .and_then(|id| self.ledger.find_customer(&id))
            .or_else(|| self.client_by_code.get(&text(&fields["code"])?).copied())
            .or_else(|| self.client_by_name.get(&text(&fields["name"])?).copied());
        let at = known.map_or_else(|| self.save_client(None, fields.clone()), Ok)?;
        Ok(self.ledger.customers[at].clone())
    }
}
