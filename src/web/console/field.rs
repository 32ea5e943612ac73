//! A form's field, with its label, its hint, its error and whatever was typed into it.

use askama::Template;
use askama::filters::HtmlSafe;

use super::RequestContext;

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
    autocomplete: &'static str,
    class: &'static str,
    label_hidden: bool,
}

impl HtmlSafe for Field<'_> {}

/// The hidden field that every POST needs.
#[derive(Template)]
#[template(source = r#"<input type="hidden" name="csrf" value="{{ token }}">"#, ext = "html")]
pub struct Csrf {
    token: String,
}

impl HtmlSafe for Csrf {}

impl RequestContext {
    pub fn csrf(&self) -> Csrf {
        Csrf { token: self.csrf_token() }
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
            autocomplete: "off",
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
        self.value(value)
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

    /// A refused form shows what was sent. Another form on the same page sent none of its names, and shows what is stored.
    fn shown(&self) -> Vec<&str> {
        let was_sent =
            self.context.form.pairs().any(|(name, value)| name == self.name || (name == "shown" && value == self.name));
        match self.kind {
            "password" => Vec::new(),
            _ if was_sent => self.context.form.all(&self.name),
            _ => self.stored.iter().map(String::as_str).collect(),
        }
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
