//! Classic Moloni, through its REST API v1. A draft is made whole in one write, and read back to see what Moloni computed.

mod api;
mod credit_notes;
mod customers;
mod drafts;
mod errors;
mod lines;
mod oauth;
mod pdf;
mod prices;
mod reading;
mod search;
mod settings;
mod tables;
mod tokens;
mod wire;

use jiff::civil::Date;
use serde_json::{Value, json};

pub use settings::FORM;

use super::account_settings::AccountSettings;
use super::diagnosis::{OTHER_COMPANY, WRONG_CLIENT};
use super::{Capabilities, Choice, Deletion, Finalised, Order, Page, Provider, ProviderDeps, Receipt, Result, Search};
use super::{Diagnosis, Observation, Sample, failure, printed, reply};
use crate::fiscal::{Catalog, Document, DocumentKind, DocumentState, Plan};
use crate::net::Cause;
use crate::refusal::Refusal;
use api::Api;
use settings::{COMPANY_ID, Settings};
use tables::{Company, Ids};
use wire::DOCUMENT_ID;

struct Moloni {
    api: Api,
}

impl Moloni {
    fn new(settings: Settings, deps: ProviderDeps) -> Self {
        Self { api: Api::new(settings, deps) }
    }

    fn company(&self) -> Result<Company> {
        let chosen = self.companies()?.into_iter().find(|company| self.is_chosen(company));
        chosen.ok_or_else(|| failure::new(Cause::Credentials, OTHER_COMPANY))
    }

    fn is_chosen(&self, company: &Company) -> bool {
        Some(company.id) == self.api.settings.company_id
    }

    /// A company can be listed, and still refuse every call.
    fn is_shut_out(&self) -> bool {
        self.series().is_err_and(|failure| matches!(failure.cause, Cause::Credentials | Cause::Refused))
    }

    fn receipt_fields(&self, invoice: &Document, receipt: &Receipt, ids: Ids) -> Result<Value> {
        let whole = self.whole_existing(&invoice.id)?;
        // Moloni may take a second receipt for an invoice that is already paid.
        let unpaid = wire::unsettled(invoice, &whole).ok_or_else(|| failure::unreadable("unpaid amount"))?;
        if unpaid < receipt.amount {
            return Err(failure::refused(format!("only {} € of the invoice is left to pay", reply::euros(unpaid))));
        }
        let amount = wire::euros(receipt.amount);
        Ok(json!({
            "status": drafts::CLOSED,
            "date": receipt.date,
            "document_set_id": receipt.series.id,
            "customer_id": wire::id(&whole, "customer_id")?,
            "net_value": amount,
            "notes": receipt.reference,
            "associated_documents": [{ "associated_id": invoice.id, "value": amount }],
            "payments": drafts::payments(self.payment_method_id(receipt.method, ids)?, receipt.date, receipt.amount),
        }))
    }
}

impl Provider for Moloni {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            drafts_in_one_write: true,
            authorisation: true,
            request_keys: false,
            emails_on_finalising: true,
            rounding_setting: true,
            workarounds: &[],
        }
    }

    fn catalog(&self) -> Result<Catalog> {
        let company = self.company()?;
        Ok(Catalog {
            account: self.api.settings.account_hint(),
            owner: Some(company.name),
            owner_tax_id: company.tax_id,
            series: self.series()?,
            taxes: self.taxes()?,
        })
    }

    fn probe(&self) -> Result<()> {
        self.company()?;
        Ok(())
    }

    fn diagnose(&self) -> Option<Diagnosis> {
        let address = &self.api.settings.api_url;
        match self.companies() {
            Ok(companies) if companies.iter().any(|company| self.is_chosen(company)) && !self.is_shut_out() => None,
            Ok(companies) if companies.is_empty() => Some(Diagnosis::Wrong(Refusal::ProviderCompanyOutOfReach)),
            Ok(_) if self.api.settings.lacks_choice() => Some(Diagnosis::NeedsChoice),
            Ok(_) => Some(Diagnosis::Wrong(Refusal::ProviderCompanyOutOfReach.in_field(COMPANY_ID))),
            Err(failure) => match failure.cause {
                Cause::Credentials if failure.detail.contains(WRONG_CLIENT) => {
                    Some(Diagnosis::rejected("client_secret"))
                }
                Cause::Credentials => Some(Diagnosis::NeedsAuthorisation),
                Cause::Unreachable => Some(Diagnosis::unreachable("api_url", address)),
                _ => None,
            },
        }
    }

    fn choices(&self) -> Result<Vec<Choice>> {
        let companies = self.companies()?.into_iter();
        Ok(companies.map(|company| Choice { value: company.id.to_string(), label: company.name }).collect())
    }

    fn find(&self, search: &Search) -> Result<Vec<Document>> {
        self.by_reference(search)
    }

    fn find_by_number(&self, number: &str) -> Result<Option<Document>> {
        printed::find_number(number, &self.series()?, |series, count| self.numbered(series, count))
    }

    fn list(&self, from: Date, to: Date, page: u32) -> Result<Page> {
        self.dated(from, to, page, wire::header)
    }

    fn list_sales(&self, from: Date, to: Date, page: u32) -> Result<Page> {
        self.dated(from, to, page, wire::header_of_any_sale)
    }

    fn read(&self, _kind: DocumentKind, id: &str) -> Result<Option<Document>> {
        self.whole(id)?.map(|whole| self.document(&whole)).transpose()
    }

    fn create_draft(&self, order: &Order) -> Result<Document> {
        self.create(order)
    }

    fn complete_draft(&self, draft: Document, _plan: &Plan) -> Result<Document> {
        self.read_existing(reply::numeric(&draft.id)?).map_err(failure::before_write)
    }

    fn finalise(&self, draft: &Document) -> Result<Document> {
        self.close(draft, Value::Null)
    }

    fn finalise_and_email(&self, draft: &Document, address: &str) -> Result<Finalised> {
        if wire::is_acceptable_email(address) {
            let recipients = json!([{ "email": address, "name": draft.buyer_record["name"], "msg": "" }]);
            match self.close(draft, recipients) {
                Err(failure) if errors::has_code(&failure, errors::BAD_EMAIL) => {}
                answer => return Ok(Finalised { document: answer?, was_emailed: true }),
            }
            // The refusal of the address may or may not have stopped the closing.
            let document = self.read_existing(reply::numeric(&draft.id)?).map_err(failure::after_write)?;
            if document.state != DocumentState::Draft {
                return Ok(Finalised { document, was_emailed: false });
            }
        }
        Ok(Finalised { document: self.finalise(draft)?, was_emailed: false })
    }

    fn delete_draft(&self, kind: DocumentKind, id: &str) -> Result<Deletion> {
        // Moloni would delete a closed document that a person has made a draft again.
        let Some(document) = self.read(kind, id)? else { return Ok(Deletion::Gone) };
        if document.state != DocumentState::Draft {
            return Ok(Deletion::Issued(Box::new(document)));
        }
        let attempt = self.api.write(&format!("{}/delete", wire::family(document.kind)), json!({ DOCUMENT_ID: id }));
        reply::deletion(attempt, || self.read(kind, id).map_err(failure::after_write))
    }

    fn receipts(&self, invoice: &Document) -> Result<Vec<Document>> {
        reply::confirm_if_empty(|| {
            let linked = self.linked_to(invoice, DocumentKind::RC)?;
            linked.iter().map(|whole| reading::receipt(whole, invoice)).collect()
        })
    }

    fn create_receipt(&self, invoice: &Document, receipt: &Receipt) -> Result<Document> {
        let id =
            self.insert_document(DocumentKind::RC, Ids::Remembered, |ids| self.receipt_fields(invoice, receipt, ids))?;
        let whole = self.whole_existing(&id.to_string()).map_err(failure::after_write)?;
        let issued = reading::receipt(&whole, invoice)?;
        if issued.state == DocumentState::Draft {
            return Err(failure::unreadable("issued receipt"));
        }
        Ok(issued)
    }

    fn credit_notes(&self, invoice: &Document) -> Result<Vec<Document>> {
        reply::confirm_if_empty(|| {
            let linked = self.linked_to(invoice, DocumentKind::NC)?;
            linked.iter().map(|whole| self.document(whole)).collect()
        })
    }

    fn email(&self, _document: &Document, _address: &str) -> Result<()> {
        Err(failure::refused("Moloni e-mails a document only while it is being closed"))
    }

    fn pdf(&self, _kind: DocumentKind, id: &str) -> Result<Option<Vec<u8>>> {
        self.download(id)
    }

    fn observe(&self, sample: Sample) -> Result<Vec<Observation>> {
        match sample {
            Sample::Open(draft) => self.observe_filters(draft),
            Sample::Deleted(_) => Ok(vec![Observation::new("rotation", self.api.renew_now()?)]),
        }
    }

    fn authorisation_url(&self) -> Option<String> {
        self.api.authorisation_url()
    }

    fn authorise(&self, pasted: &str) -> Result<()> {
        // An accountant may still be signed in to Moloni as another client, which must not end the access that works.
        let has_access = self.company().is_ok();
        self.api.authorise(pasted, |token| if has_access { self.api.check_opens_company(token) } else { Ok(()) })
    }
}
