//! Making free text fit a document's fields.

/// Control characters and runs of spaces become a space.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}');
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// One line of plain text. Angle brackets, which a provider may refuse as markup, become their look-alikes.
pub fn clean(text: &str) -> String {
    one_line(text).replace('<', "‹").replace('>', "›")
}

/// At most `limit` characters, ending in an ellipsis when something was cut.
pub fn fit(text: &str, limit: usize) -> String {
    if text.chars().count() <= limit {
        return text.to_owned();
    }
    let kept: String = text.chars().take(limit.saturating_sub(1)).collect();
    format!("{}…", kept.trim_end())
}

/// `clean` and `fit`, or nothing when no text is left.
pub fn field(text: Option<&str>, limit: usize) -> Option<String> {
    text.map(clean).filter(|text| !text.is_empty()).map(|text| fit(&text, limit))
}
