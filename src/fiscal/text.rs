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

/// Its words in lower case and without Portuguese accents, for comparing what people typed.
pub fn plain_words(text: &str) -> Vec<String> {
    let plain: String = text.to_lowercase().chars().filter_map(without_accent).collect();
    plain.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// `None` for an accent that is a character of its own.
fn without_accent(letter: char) -> Option<char> {
    Some(match letter {
        'á' | 'à' | 'â' | 'ã' => 'a',
        'é' | 'ê' => 'e',
        'í' => 'i',
        'ó' | 'ô' | 'õ' => 'o',
        'ú' | 'ü' => 'u',
        'ç' => 'c',
        'º' | 'ª' => ' ',
        '\u{300}'..='\u{36f}' => return None,
        other => other,
    })
}
