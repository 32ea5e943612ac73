//! A form's field, with its label, its hint, its error and whatever was typed into it.

use std::collections::BTreeSet;

use askama::Template;
use askama::filters::HtmlSafe;

use super::RequestContext;

/// Starts the name of the hidden field that holds what a field was drawn with.
const WAS: &str = "was.";

/// Made by `context.field(name, key)`. The label is the message `key`, and the hint `{key}-hint` if there is one.
#[derive(Template)]
#[template(path = "parts/field.html")]
pub struct Field<'a> {
    context: &'a RequestContext,
    name: String,
    label: String,
    hint: Option<String>,
    /// An input's type, or `files`, `textarea`, `select`, `radios`, `checkboxes` or `checkbox`.
    kind: &'static str,
    stored: Vec<String>,
    options: Vec<(String, String)>,
    /// Empty by default, since with `off` a browser forgets on Back what was typed.
    autocomplete: &'static str,
    is_filter: bool,
    is_focused: bool,
    class: &'static str,
    label_hidden: bool,
}

impl HtmlSafe for Field<'_> {}

impl RequestContext {
    /// The fields of the posted form that a person changed.
    pub fn typed_fields(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.form.pairs().map(|(name, _)| name.trim_start_matches(WAS)).collect();
        names.sort_unstable();
        names.dedup();
        names.retain(|name| self.is_typed(name));
        names
    }

    pub fn is_any_typed(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.is_typed(name))
    }

    /// Whether the posted form has another value in this field than it was drawn with.
    pub fn is_typed(&self, name: &str) -> bool {
        let values =
            |name: &str| self.form.all(name).into_iter().filter(|value| !value.is_empty()).collect::<BTreeSet<_>>();
        values(name) != values(&format!("{WAS}{name}"))
    }

    pub fn field(&self, name: impl ToString, key: impl AsRef<str>) -> Field<'_> {
        let hint = format!("{}-hint", key.as_ref());
        Field {
            context: self,
            name: name.to_string(),
            label: self.t(key),
            hint: self.language.knows(&hint).then(|| self.t(&hint)),
            kind: "text",
            stored: Vec::new(),
            options: Vec::new(),
            autocomplete: "",
            is_filter: false,
            is_focused: false,
            class: "",
            label_hidden: false,
        }
    }

    /// Options whose labels are the messages `{prefix}-{value}`.
    pub fn options(&self, prefix: &str, values: impl IntoIterator<Item = impl ToString>) -> Vec<(String, String)> {
        values
            .into_iter()
            .map(|value| value.to_string())
            .map(|value| (value.clone(), self.name(prefix, value)))
            .collect()
    }
}

impl Field<'_> {
    /// What it shows until something is typed.
    pub fn value(self, value: impl ToString) -> Self {
        self.values([value])
    }

    pub fn values(self, values: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { stored: values.into_iter().map(|value| value.to_string()).collect(), ..self }
    }

    /// For a filter: it shows what the query has.
    pub fn filter(self) -> Self {
        let value = self.context.query.text(&self.name).to_owned();
        Self { is_filter: true, ..self.value(value) }
    }

    /// `email`, `date`, `search`, `textarea` and so on. A `password` never shows what was typed.
    pub fn kind(self, kind: &'static str) -> Self {
        Self { kind, ..self }
    }

    /// Each option is its value and its label. Nothing is chosen unless `value` says so.
    pub fn select(self, options: impl AsRef<[(String, String)]>) -> Self {
        Self { kind: "select", options: options.as_ref().to_vec(), ..self }
    }

    pub fn radios(self, options: impl AsRef<[(String, String)]>) -> Self {
        self.select(options).kind("radios")
    }

    pub fn checkboxes(self, options: impl AsRef<[(String, String)]>) -> Self {
        self.select(options).kind("checkboxes")
    }

    /// Picks a SAF-T. `upload` says what its form needs.
    pub fn file(self) -> Self {
        self.kind("file")
    }

    /// Sends `on` when ticked.
    pub fn checkbox(self, ticked: impl std::borrow::Borrow<bool>) -> Self {
        self.values(ticked.borrow().then_some("on")).kind("checkbox")
    }

    pub fn autocomplete(self, autocomplete: &'static str) -> Self {
        Self { autocomplete, ..self }
    }

    pub fn focused(self) -> Self {
        Self { is_focused: true, ..self }
    }

    /// As wide as a code, a date or an amount.
    pub fn short(self) -> Self {
        Self { class: "short", ..self }
    }

    pub fn label(self, label: impl ToString) -> Self {
        Self { label: label.to_string(), ..self }
    }

    /// In a table's cell, where the column's heading says it to those who can see.
    pub fn in_cell(self) -> Self {
        Self { label_hidden: true, hint: None, ..self }
    }

    /// A form that is drawn again keeps what was typed. Its other fields show what is stored, which a colleague may
    /// have changed meanwhile.
    fn shown(&self) -> Vec<&str> {
        match self.kind {
            "password" => Vec::new(),
            _ if self.context.is_typed(&self.name) => self.context.form.all(&self.name),
            _ => self.stored.iter().map(String::as_str).collect(),
        }
    }

    /// What the browser sends when nobody touches it.
    fn untouched(&self) -> Vec<&str> {
        let mut values: Vec<&str> = self.stored.iter().map(String::as_str).collect();
        if !self.options.is_empty() {
            values.retain(|value| self.options.iter().any(|(option, _)| option == value));
        }
        if self.kind == "select" && values.is_empty() {
            values.extend(self.options.first().map(|(value, _)| value.as_str()));
        }
        values.retain(|value| !value.is_empty() && !self.is_filter && self.kind != "password");
        values
    }

    fn completion(&self) -> &str {
        if self.kind == "password" && self.autocomplete.is_empty() { "off" } else { self.autocomplete }
    }

    fn text(&self) -> &str {
        self.shown().first().copied().unwrap_or_default()
    }

    fn is_chosen(&self, value: &str) -> bool {
        self.shown().contains(&value)
    }

    fn error(&self) -> Option<&str> {
        let complaint = self.context.complaint.as_ref()?;
        if complaint.field.as_ref() != Some(&self.name) {
            return None;
        }
        Some(&complaint.text)
    }

    /// The attributes that tie the control to its hint and its error.
    fn described_by(&self) -> String {
        let ids = [self.hint.as_ref().map(|_| "hint"), self.error().map(|_| "error")];
        ids.into_iter().flatten().map(|part| format!("{}-{part}", self.name)).collect::<Vec<_>>().join(" ")
    }
}
