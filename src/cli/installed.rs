//! Lets an installed executable's commands use the service's own settings, and so its data folder and key.

use std::path::Path;

use anyhow::{Result, anyhow, bail};

/// The unit's `EnvironmentFile`.
const FILE: &str = "/etc/faturista/faturista.env";
const INSTALLED_IN: [&str; 2] = ["/usr/bin", "/usr/local/bin"];
const DATA_DIR: &str = "FATURISTA_DATA_DIR";

/// The service's variables that the environment does not set. None when `data_dir` names another folder.
pub(super) fn settings(data_dir: Option<&Path>) -> Result<Vec<(String, String)>> {
    let is_installed =
        std::env::current_exe()?.parent().is_some_and(|folder| INSTALLED_IN.iter().any(|known| folder == *known));
    if !is_installed || !Path::new(FILE).exists() {
        return Ok(Vec::new());
    }
    let mut settings = match std::fs::read_to_string(FILE) {
        Ok(text) => parse(&text).map_err(|error| anyhow!("{FILE}: {error}"))?,
        Err(_) if data_dir.is_some() => Vec::new(),
        Err(error) => bail!("cannot read {FILE}: {error}. Run this with sudo, or name other data with --data-dir"),
    };
    let is_same = |folder: &Path| settings.iter().any(|(name, value)| name == DATA_DIR && folder == value);
    if !data_dir.is_none_or(is_same) {
        settings.clear();
    }
    settings.retain(|(name, _)| std::env::var_os(name).is_none());
    Ok(settings)
}

/// As systemd reads it: `NAME=value` lines, perhaps quoted, of which the last for a name counts.
fn parse(text: &str) -> Result<Vec<(String, String)>> {
    let mut settings = Vec::new();
    for (index, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
        let line = line.trim();
        if line.is_empty() || line.starts_with(['#', ';']) {
            continue;
        }
        let Some(setting) = parse_line(line) else { bail!("line {} should read NAME=value", index + 1) };
        settings.push(setting);
    }
    Ok(settings)
}

fn parse_line(line: &str) -> Option<(String, String)> {
    let (name, value) = line.split_once('=')?;
    let name = name.trim();
    let value = value.trim().trim_matches(['"', '\'']);
    let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if !is_name || value.contains('\0') {
        return None;
    }
    Some((name.to_owned(), value.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_is_read_as_people_save_it() {
        let settings = parse("\u{feff}# note\r\n\r\nA=1\r\n  B = \"two words\" \r\n").unwrap();
        assert_eq!(settings, [("A".into(), "1".into()), ("B".into(), "two words".into())]);
        assert_eq!(parse("A=1\nexport B=2").unwrap_err().to_string(), "line 2 should read NAME=value");
    }

    #[test]
    fn the_packaged_file_and_the_manual_name_every_setting_of_the_server() {
        let program = <crate::cli::Cli as clap::CommandFactory>::command();
        let arguments = program.get_arguments().chain(program.find_subcommand("serve").unwrap().get_arguments());
        for name in arguments.filter_map(|argument| argument.get_env()?.to_str()) {
            assert!(include_str!("../../packaging/faturista.env").contains(&format!("{name}=")), "{name}");
            assert!(include_str!("../../docs/settings.md").contains(&format!("`{name}`")), "{name}");
        }
    }
}
