//! The code map of `docs/architecture.md`, held as a test.

use std::fs;
use std::path::{Path, PathBuf};

/// Each may import only from its own row and those below.
const LAYERS: [&[&str]; 11] = [
    &["cli", "demo"],
    &["web"],
    &["actions"],
    &["close", "work"],
    &["transitions"],
    &["app"],
    &["job_kind"],
    &["stripe", "provider", "ecb", "vies", "mail"],
    &["queue", "store", "saft"],
    &["fiscal", "spreadsheet", "sandbox"],
    &["clock", "limits", "machine", "net", "progress", "refusal", "vault", "words"],
];

pub fn sources(path: &Path) -> Vec<PathBuf> {
    fs::read_dir(path)
        .map_or(vec![path.to_owned()], |entries| entries.flat_map(|entry| sources(&entry.unwrap().path())).collect())
}

fn may_import(module: &str, other: &str) -> bool {
    let layer =
        |name| LAYERS.iter().position(|layer| layer.contains(&name)).unwrap_or_else(|| panic!("{name} has no layer"));
    match (module, other) {
        _ if module == other => true,
        ("sandbox", _) => other == "clock",
        (_, "sandbox") => module == "demo",
        ("fiscal", _) => other == "words" || other == "refusal",
        ("stripe" | "provider" | "ecb" | "vies" | "mail", "store" | "queue") => false,
        _ => layer(module) <= layer(other),
    }
}

#[test]
fn imports_point_down_and_sql_stays_in_the_store() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut faults = Vec::new();
    for file in sources(&root) {
        let top = file.strip_prefix(&root).unwrap().iter().next().unwrap().to_str().unwrap();
        let (module, text) = (top.trim_end_matches(".rs"), fs::read_to_string(&file).unwrap());
        for rest in text.split("crate::").skip(1) {
            let named = match rest.strip_prefix('{') {
                Some(list) => list.split('}').next().unwrap().split(',').collect(),
                None => vec![rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()],
            };
            let upward = named.into_iter().map(str::trim).filter(|other| !may_import(module, other));
            faults.extend(upward.map(|other| format!("{} imports {other}", file.display())));
        }
        if text.contains("rusqlite") && !["store", "queue"].contains(&module) {
            faults.push(format!("{} has SQL", file.display()));
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn each_state_is_written_in_one_place() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let writers = [("write_state(", "sale.rs"), ("write_credit(", "refund.rs"), ("write_step(", "document.rs")];
    for (writer, file) in writers {
        let calls_it = |path: &PathBuf| fs::read_to_string(path).unwrap().contains(&format!("::{writer}"));
        let callers: Vec<PathBuf> = sources(&root).into_iter().filter(calls_it).collect();
        assert_eq!(callers, [root.join("transitions").join(file)]);
    }
}

/// The demo names it only to start its simulator.
#[test]
fn only_the_adapters_and_the_simulators_know_of_moloni() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut files = sources(&root);
    files.retain(|file| !["provider", "sandbox", "demo"].iter().any(|module| file.starts_with(root.join(module))));
    let names_it = |line: &str| !line.trim_start().starts_with("//") && line.to_lowercase().contains("moloni");
    files.retain(|file| fs::read_to_string(file).unwrap().lines().any(names_it));
    assert_eq!(files, Vec::<PathBuf>::new());
}
