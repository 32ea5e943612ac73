//! A form as a browser holds it: what it would send untouched, and what a person then types.

use regex_lite::Regex;

use crate::browser::{Browser, unescape};
use crate::world::Answer;

#[derive(Clone)]
pub struct Form {
    action: String,
    fields: Vec<(String, String)>,
}

fn attribute(tag: &str, name: &str) -> Option<String> {
    Some(unescape(tag.split_once(&format!(" {name}=\""))?.1.split('"').next()?))
}

impl Form {
    /// The first form on the page at `path` whose markup has `marker`.
    #[track_caller]
    pub fn open(browser: &Browser, path: &str, marker: &str) -> Self {
        Self::of(&browser.page(path), path, marker)
    }

    #[track_caller]
    pub fn of(page: &str, path: &str, marker: &str) -> Self {
        let mut forms = page.split_once("<main").unwrap().1.split("<form").skip(1);
        let markup = forms.find_map(|rest| rest.split("</form>").next().filter(|form| form.contains(marker)));
        let markup = markup.unwrap_or_else(|| panic!("{path} has no form with {marker}"));
        let controls = Regex::new(r"(?s)<input[^>]*>|<select.*?</select>|<textarea.*?</textarea>").unwrap();
        let fields = controls.find_iter(markup).filter_map(|control| sent_by(control.as_str())).collect();
        let action = attribute(markup.split('>').next().unwrap(), "action").unwrap_or_else(|| path.to_owned());
        Self { action, fields }
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.values(name).first().copied()
    }

    pub fn values(&self, name: &str) -> Vec<&str> {
        self.fields.iter().filter(|(known, _)| known == name).map(|(_, value)| value.as_str()).collect()
    }

    pub fn without(mut self, name: &str) -> Self {
        self.fields.retain(|(known, _)| known != name);
        self
    }

    pub fn with(self, name: &str, value: &str) -> Self {
        let mut form = self.without(name);
        form.fields.push((name.to_owned(), value.to_owned()));
        form
    }

    #[track_caller]
    pub fn send(&self, browser: &Browser) -> Answer {
        let fields: Vec<_> = self.fields.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        browser.post_without_token(&self.action, &fields)
    }

    /// Sends it, and gives the page that follows.
    #[track_caller]
    pub fn submit(&self, browser: &Browser) -> String {
        browser.follow(self.send(browser))
    }

    /// Sends it, and gives the form of the page that answers, such as a preview's.
    #[track_caller]
    pub fn next(&self, browser: &Browser, marker: &str) -> Self {
        Self::of(&self.send(browser).text(), &self.action, marker)
    }

    /// Sends it twice at once.
    pub fn double_click(&self, browser: &Browser) -> [Answer; 2] {
        std::thread::scope(|scope| {
            [(); 2].map(|()| scope.spawn(|| self.send(browser))).map(|sent| sent.join().unwrap())
        })
    }
}

fn sent_by(control: &str) -> Option<(String, String)> {
    let (tag, content) = control.split_once('>')?;
    let value = if tag.starts_with("<select") {
        let options: Vec<&str> = content.split("<option").skip(1).collect();
        attribute(options.iter().find(|option| option.contains(" selected>")).or(options.first())?, "value")?
    } else if tag.starts_with("<textarea") {
        unescape(content.trim_end_matches("</textarea>"))
    } else if matches!(attribute(tag, "type")?.as_str(), "checkbox" | "radio") {
        tag.ends_with(" checked").then(|| attribute(tag, "value").unwrap_or_else(|| "on".to_owned()))?
    } else {
        attribute(tag, "value").unwrap_or_default()
    };
    Some((attribute(tag, "name")?, value))
}
