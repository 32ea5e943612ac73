//! TOConline's writes: headers, lines, finalising and receipts.

use jiff::Timestamp;
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde_json::Value;

use super::{DOCUMENTS, TocOnline, bad_request, catalog, data, error, invalid};
use crate::sandbox::held::{HeldCustomer, HeldDocument, HeldLine, HeldState, HeldType};
use crate::sandbox::ledger::{Refusal, TAXES, lisbon_day, tax_id};
use crate::sandbox::wire::{Answer, Reply, decimal, merge, text};

const MECHANISMS: [&str; 7] = ["MO", "CH", "DC", "CC", "TR", "DDA", "MB"];

fn refused(refusal: Refusal) -> Reply {
    match refusal {
        Refusal::NotDraft => error(403, "JA002", "Não é possível alterar ou apagar documentos já finalizados."),
        Refusal::Unregistered => invalid("A série ainda não foi comunicada à AT."),
        Refusal::Empty => invalid("O documento não tem linhas com valor."),
        Refusal::ExemptionMissing => invalid("É obrigatório indicar o motivo de isenção."),
        Refusal::ExceedsOriginal => invalid("O valor excede o do documento original."),
        Refusal::DateBehind(last) => {
            invalid(&format!("A data não pode ser anterior à do último documento da série ({last})."))
        }
    }
}

fn date(fields: &Value, now: Timestamp) -> Answer<Date> {
    let Some(date) = text(&fields["date"]) else { return Ok(lisbon_day(now)) };
    date.parse().map_err(|_| invalid("A data não é válida."))
}

fn mechanism(fields: &Value) -> Answer<Option<String>> {
    match text(&fields["payment_mechanism"]) {
        Some(code) if !MECHANISMS.contains(&code.as_str()) => {
            Err(invalid(&format!("O meio de pagamento {code} não é reconhecido.")))
        }
        known => Ok(known),
    }
}

/// One that is left for the receipt does not show on the document.
fn retention(fields: &Value) -> Answer<Decimal> {
    if !matches!(fields["retention_type"].as_str(), None | Some("IRS" | "IRC")) {
        return Err(invalid("O tipo de retenção não é válido."));
    }
    if fields["apply_retention_when_paid"] == true {
        return Ok(Decimal::ZERO);
    }
    Ok(decimal(&fields["retention"]).unwrap_or_default())
}

fn is_postcode(code: &str) -> bool {
    code.len() == 8
        && code.bytes().enumerate().all(|(at, byte)| if at == 4 { byte == b'-' } else { byte.is_ascii_digit() })
}

impl TocOnline {
    pub(super) fn draft(&self, id: &str) -> Answer<usize> {
        let at = self.find(DOCUMENTS, id)?;
        if self.ledger.documents[at].state == HeldState::Draft { Ok(at) } else { Err(refused(Refusal::NotDraft)) }
    }

    /// The series that the fields name, or silently the default one.
    fn series(&self, fields: &Value, kind: HeldType) -> Answer<String> {
        let quirks = &self.ledger.quirks;
        let sequence = match text(&fields["document_series_id"]) {
            _ if kind == HeldType::RC && quirks.receipt_series_ignored => self.ledger.sequence_named("OUTRA", kind),
            None if quirks.series_prefix_ignored => self.ledger.sequence_named("OUTRA", kind),
            Some(id) => self.ledger.sequence_with_id(&id, kind),
            None => self.ledger.sequence_named(fields["document_series_prefix"].as_str().unwrap_or("OUTRA"), kind),
        };
        Ok(sequence.ok_or_else(|| invalid("A série não existe."))?.name.clone())
    }

    fn buyer(&mut self, fields: &Value) -> Answer<HeldCustomer> {
        if let Some(id) = text(&fields["customer_id"]) {
            let at = self.ledger.find_customer(&id).ok_or_else(|| invalid("O cliente não existe."))?;
            return Ok(self.ledger.customers[at].clone());
        }
        let field = |name: &str| &fields[format!("customer_{name}")];
        let mut buyer = catalog::buyer(field("business_name"), field("tax_registration_number"), field("country"))?;
        let is_portuguese = buyer.country.as_ref().is_some_and(|country| country.starts_with("PT"));
        if is_portuguese && text(field("postcode")).is_some_and(|code| !is_postcode(&code)) {
            return Err(invalid("O código postal não é válido."));
        }
        let has_prefix = buyer.tax_id.as_ref().zip(buyer.country.as_ref()).is_some_and(|(id, at)| id.starts_with(at));
        if has_prefix && self.ledger.quirks.vat_prefix_refused {
            return Err(invalid("O número de contribuinte não é válido."));
        }
        if buyer.tax_id.is_none() && self.ledger.quirks.consumer_country_replaced {
            buyer.country = Some("PT".into());
        }
        if buyer.tax_id.is_some() {
            let at = self.customer_record(&buyer);
            buyer.id.clone_from(&self.ledger.customers[at].id);
        }
        Ok(buyer)
    }

    pub(super) fn header(&mut self, fields: Value, now: Timestamp) -> Answer<HeldDocument> {
        let kind =
            fields["document_type"].as_str().and_then(|kind| kind.parse().ok()).filter(|kind| *kind != HeldType::RC);
        let kind = kind.ok_or_else(|| invalid("O tipo de documento não é válido."))?;
        let reason = |id: String| {
            let known = catalog::exemptions().find(|(known, _)| id.parse() == Ok(*known));
            known.map(|(_, code)| code.to_owned()).ok_or_else(|| invalid("O motivo de isenção não existe."))
        };
        let is_tax_region = |named: String| TAXES.iter().any(|(region, ..)| catalog::tax_region(region) == named);
        if !text(&fields["operation_country"]).is_none_or(is_tax_region) {
            return Err(invalid("A região da operação não é válida."));
        }
        let original = match text(&fields["parent_document_reference"]) {
            Some(number) if !self.ledger.quirks.parent_reference_dropped => self.ledger.by_number.get(&number),
            _ => None,
        };
        let header = HeldDocument {
            kind,
            parent: original.map(|at| self.ledger.documents[*at].id.clone()),
            series: self.series(&fields, kind)?,
            date: date(&fields, now)?,
            exemption: text(&fields["tax_exemption_reason_id"]).map(reason).transpose()?,
            mechanism: mechanism(&fields)?,
            reference: text(&fields["external_reference"]).unwrap_or_default(),
            notes: text(&fields["notes"]).unwrap_or_default(),
            prices_include_vat: fields["vat_included_prices"] == true,
            retention: retention(&fields)?,
            buyer: self.buyer(&fields)?,
            echo: fields,
            ..Default::default()
        };
        if self.ledger.quirks.date_checked_at_header {
            self.ledger.check_date(&header).map_err(refused)?;
        }
        Ok(header)
    }

    /// In v0 a line without an item is text with no value, and so is any line without a quantity.
    pub(super) fn line(&self, fields: &Value, priced_without_item: bool) -> Answer<HeldLine> {
        let names_item = !(fields["item_id"].is_null() && fields["item_code"].is_null());
        let item = self.item_named_by(fields);
        if names_item && item.is_none() {
            return Err(invalid("O artigo não existe."));
        }
        let description = text(&fields["description"]).or(names_item.then(|| "Serviço".into()));
        let description = description.ok_or_else(|| invalid("A linha precisa de uma descrição ou de um artigo."))?;
        let tax = match (text(&fields["tax_id"]), decimal(&fields["tax_percentage"])) {
            (Some(id), _) => (0..TAXES.len()).find(|tax| id.parse() == Ok(tax_id(*tax))),
            (None, Some(rate)) => TAXES
                .iter()
                .position(|&(region, known, _)| rate == known.into() && fields["tax_country_region"] == region),
            (None, None) => Some(0),
        };
        let is_priced = names_item || priced_without_item;
        let amount = |name| if is_priced { decimal(&fields[name]).unwrap_or_default() } else { Decimal::ZERO };
        if amount("quantity").min(amount("unit_price")) < Decimal::ZERO {
            return Err(error(400, "23514", "O valor não pode ser negativo."));
        }
        let tax = tax.ok_or_else(|| invalid("A taxa de IVA não é válida."))?;
        let line = self.ledger.line(description, amount("quantity"), amount("unit_price"), tax);
        Ok(HeldLine { discount: amount("settlement_expression"), item: item.unwrap_or_default(), ..line })
    }

    pub(super) fn patch(&mut self, sent: &Value, now: Timestamp) -> Answer {
        let id = sent["id"].as_str().ok_or_else(bad_request)?;
        let at = self.find(DOCUMENTS, id)?;
        let mut changes = sent["attributes"].clone();
        let status = changes.as_object_mut().and_then(|changes| text(&changes.remove("status")?));
        if status.as_deref() == Some("4") {
            let voided = self.ledger.change_state(at, HeldState::Final, HeldState::Cancelled);
            return if voided { data(self.resource(at)) } else { Err(invalid("O documento não pode ser anulado.")) };
        }
        self.draft(id)?;
        if changes.as_object().is_some_and(|changes| !changes.is_empty()) {
            let mut fields = self.ledger.documents[at].echo.clone();
            merge(&mut fields, changes);
            let header = self.header(fields, now)?;
            self.ledger.edit(at, |old| {
                *old = HeldDocument {
                    id: id.into(),
                    created_at: old.created_at,
                    lines: std::mem::take(&mut old.lines),
                    ..header
                };
            });
        }
        if status.as_deref() == Some("1") {
            self.ledger.finalise(at).map_err(refused)?;
        }
        // The reply does not list the lines.
        let mut document = self.resource(at);
        document["relationships"]["lines"]["data"] = Value::Array(Vec::new());
        data(document)
    }

    /// v1 has no drafts, whatever the body asks.
    pub(super) fn issue_at_once(&mut self, fields: Value, now: Timestamp) -> Answer<usize> {
        let lines = fields["lines"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|line| self.line(line, true))
            .collect::<Answer<_>>()?;
        let document = HeldDocument { lines, ..self.header(fields, now)? };
        let at = self.ledger.add(document, now);
        if let Err(refusal) = self.ledger.finalise(at) {
            self.ledger.change_state(at, HeldState::Draft, HeldState::Deleted);
            return Err(refused(refusal));
        }
        Ok(at)
    }

    pub(super) fn receipt(&mut self, fields: &Value, now: Timestamp) -> Answer<usize> {
        // Each attribute becomes a column.
        if fields.get("commercial_document_series_id").is_some() {
            return Err(invalid("A coluna commercial_document_series_id não existe."));
        }
        let line = &fields["lines"][0];
        let is_final = |at: &usize| self.ledger.documents[*at].state == HeldState::Final;
        let invoice = text(&line["receivable_id"]).and_then(|id| self.find(DOCUMENTS, &id).ok()).filter(is_final);
        let receipt = HeldDocument {
            series: self.series(fields, HeldType::RC)?,
            date: date(fields, now)?,
            total: self.ledger.quirks.cents(decimal(&line["received_value"]).unwrap_or_default()),
            reference: text(&fields["observations"]).unwrap_or_default(),
            mechanism: mechanism(fields)?.or(Some("MO".into())),
            ..Default::default()
        };
        let invoice = invoice.ok_or_else(|| invalid("O documento não está finalizado."))?;
        let names_the_customer =
            text(&fields["customer_id"]).unwrap_or_default() == self.ledger.documents[invoice].buyer.id;
        let has_totals = decimal(&fields["gross_total"]) == decimal(&line["received_value"])
            && decimal(&fields["net_total"]).is_some();
        if !names_the_customer || !has_totals || fields["standalone"] != true {
            return Err(invalid("O cliente e os totais do recibo são obrigatórios."));
        }
        self.ledger.pay(invoice, receipt, now).map_err(refused)
    }
}
