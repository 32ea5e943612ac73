//! The services and products that lines name. Each line has its own text, price and tax.

use serde_json::{Value, json};

use super::{TocOnline, api};
use crate::fiscal::Item;
use crate::provider::{Result, failure, reply};

/// One of TOConline's two lists of items.
pub struct ItemList {
    path: &'static str,
    pub item_type: &'static str,
    /// Of the item that Faturista makes for the lines that name none.
    generic_code: &'static str,
    cache_key: &'static str,
}

const SERVICES: ItemList =
    ItemList { path: "services", item_type: "Service", generic_code: "STRIPE", cache_key: "service" };
const PRODUCTS: ItemList =
    ItemList { path: "products", item_type: "Product", generic_code: "STRIPE-BENS", cache_key: "product" };

impl ItemList {
    pub fn of(item: &Item) -> Self {
        if item.is_goods { PRODUCTS } else { SERVICES }
    }
}

fn cache_key(item: &Item) -> String {
    let list = ItemList::of(item);
    match &item.code {
        Some(code) => format!("{}:{code}", list.cache_key),
        None => list.cache_key.to_owned(),
    }
}

impl TocOnline {
    /// From the cache if it is there.
    pub(super) fn item_id(&self, item: &Item) -> Result<u64> {
        match self.api.recall(&cache_key(item)).and_then(|id| id.parse().ok()) {
            Some(id) => Ok(id),
            None => self.find_item(item),
        }
    }

    /// Makes the generic item if it is not there. One that the company names has to exist.
    pub(super) fn find_item(&self, item: &Item) -> Result<u64> {
        let list = ItemList::of(item);
        let code = item.code.as_deref().unwrap_or(list.generic_code);
        let listed = self.api.page(list.path, &[("filter[item_code]", code)], 1)?;
        let record = match listed.into_iter().find(|row| row["item_code"] == code) {
            Some(record) => record,
            None if item.code.is_none() => self.create_generic_item(&list)?,
            None => return Err(failure::refused(format!("TOConline has no item {code} among its {}", list.path))),
        };
        let id = reply::id(&record["id"]).ok_or_else(|| failure::unreadable("item"))?;
        self.api.remember(&cache_key(item), &id);
        reply::numeric(&id)
    }

    fn create_generic_item(&self, list: &ItemList) -> Result<Value> {
        let attributes = json!({
            "type": list.item_type,
            "item_code": list.generic_code,
            "item_description": "Venda online",
            "sales_price": 0,
            "tax_code": "NOR",
        });
        let body = json!({ "data": [{ "type": list.path, "attributes": attributes }] });
        let answer = self.api.call("POST", list.path, &[], Some(&body))?;
        api::record(answer)
    }
}
