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
    /// Each customer's id, tax id and name.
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
        let (mut id, mut tax_id, mut name) = (String::new(), String::new(), String::new());
        while let Some(tag) = xml.child()? {
            match tag {
                Tag::CustomerID => id.push_str(xml.text()?),
                Tag::CustomerTaxID => tax_id.push_str(xml.text()?),
                Tag::CompanyName => name.push_str(xml.text()?),
                _ => xml.skip()?,
            }
            if self.records.len() + id.len() + tax_id.len() + name.len() > MAX_BYTES {
                return Err(Refusal::SaftTooManyCustomers);
            }
        }
        if id.is_empty() {
            return Ok(());
        }
        self.starts.push(self.records.len() as u32);
        for field in [id, tax_id, name] {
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
        Some(Buyer { tax_id: fields.next()?.to_owned(), name: fields.next()?.to_owned() })
    }
}

fn id_at(records: &str, start: u32) -> &str {
    records[start as usize..].split(END).next().unwrap_or_default()
}
