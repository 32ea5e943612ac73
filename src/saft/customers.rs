//! The file's customers, which come before the documents that name them.

use super::xml::{Tag, Xml};
use super::{Buyer, Result};
use crate::limits::MEBIBYTE;
use crate::refusal::Refusal;

/// About a million customers.
const MAX_BYTES: usize = 48 * MEBIBYTE;
/// Ends each field. XML text cannot hold it.
const END: char = '\0';

/// All in one string, since a string for each field would take several times the memory.
#[derive(Default)]
pub struct Customers {
    /// Each customer's id, tax id, name and country.
    records: String,
    /// Where each record starts, in the order of their ids.
    starts: Vec<u32>,
}

impl Customers {
    /// Reads `MasterFiles`.
    pub fn read(&mut self, xml: &mut Xml) -> Result<()> {
        while let Some(tag) = xml.child()? {
            match tag {
                Tag::Customer => self.read_customer(xml)?,
                _ => xml.skip()?,
            }
        }
        self.starts.sort_by(|one, other| id_at(&self.records, *one).cmp(id_at(&self.records, *other)));
        Ok(())
    }

    fn read_customer(&mut self, xml: &mut Xml) -> Result<()> {
        let mut id = String::new();
        let Buyer { mut tax_id, mut name, mut country } = Buyer::default();
        while let Some(tag) = xml.child()? {
            match tag {
                Tag::CustomerID => xml.text()?.clone_into(&mut id),
                Tag::CustomerTaxID => xml.text()?.clone_into(&mut tax_id),
                Tag::CompanyName => xml.text()?.clone_into(&mut name),
                Tag::BillingAddress => country = read_country(xml)?,
                _ => xml.skip()?,
            }
        }
        if self.records.len() > MAX_BYTES {
            return Err(Refusal::SaftTooManyCustomers);
        }
        if id.is_empty() {
            return Ok(());
        }
        self.starts.push(self.records.len() as u32);
        for field in [id, tax_id, name, country] {
            self.records.extend(field.split(END));
            self.records.push(END);
        }
        Ok(())
    }

    pub fn find(&self, id: &str) -> Option<Buyer> {
        let index = self.starts.partition_point(|start| id_at(&self.records, *start) < id);
        let mut fields = self.records[*self.starts.get(index)? as usize..].split(END);
        if fields.next()? != id {
            return None;
        }
        let mut field = || fields.next().map(str::to_owned);
        Some(Buyer { tax_id: field()?, name: field()?, country: field()? })
    }
}

fn read_country(xml: &mut Xml) -> Result<String> {
    let mut country = String::new();
    while let Some(tag) = xml.child()? {
        match tag {
            Tag::Country => xml.text()?.clone_into(&mut country),
            _ => xml.skip()?,
        }
    }
    Ok(country)
}

fn id_at(records: &str, start: u32) -> &str {
    records[start as usize..].split(END).next().unwrap_or_default()
}
