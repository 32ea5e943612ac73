//! Comparing what the commands print now with what the release printed.

use std::fs;

use serde_json::{Map, Value};

use super::changes;
use super::release::{Contents, read_json};
use crate::process::Program;

pub fn assert_prints_what_the_release_printed(program: &Program) {
    let printed: Map<String, Value> = read_json("printed.json.gz");
    let mut losses = Vec::new();
    let contents: Contents = read_json("contents.json");
    for (command, mut then) in printed {
        apply_changes(&command, &mut then, &contents);
        let now = run(program, &command);
        find_losses(&command, &comparable(&command, then), &comparable(&command, now), &mut losses);
    }
    assert!(losses.is_empty(), "{}", losses.join("\n"));
}

fn apply_changes(command: &str, output: &mut Value, contents: &Contents) {
    let sales = match command.split(' ').collect::<Vec<_>>()[..] {
        ["sales", "list", ..] => output,
        ["company", "export", ..] => &mut output["sales"],
        ["close", ..] => return changes::expected_close(output),
        ["status"] => {
            // The lists say which sales are in review.
            for company in entries(&mut output["companies"]) {
                company.as_object_mut().unwrap().remove("in_review");
            }
            return;
        }
        _ => return,
    };
    for sale in entries(sales) {
        let named = contents.ids.values().flatten().find(|(_, id)| sale["id"] == **id);
        changes::expected_sale(sale, named.map_or("", |(name, _)| name));
    }
}

/// What the command prints or, for an export, writes.
pub fn run(program: &Program, command: &str) -> Value {
    let arguments: Vec<&str> = command.split(' ').chain(["--json"]).collect();
    let mut text = program.run(&arguments).unwrap_or_else(|complaint| panic!("{command}: {complaint}"));
    if let ["company", "export", _, file, ..] = arguments[..] {
        text = fs::read_to_string(program.folder.path().join(file)).unwrap();
    }
    serde_json::from_str(&text).unwrap()
}

/// Without what may rightly differ.
fn comparable(command: &str, mut output: Value) -> Value {
    if command == "status" {
        // A restore wakes the periodic jobs.
        output["jobs"].take();
    }
    if command.starts_with("close") {
        entries(&mut output["differences"])
            .sort_by_key(|difference| format!("{} {}", difference["kind"], difference["id"]));
    }
    if !command.starts_with("company export") {
        return output;
    }
    output["exported_at"].take();
    // The last entry is this export's own.
    entries(&mut output["audit"]).pop();
    entries(&mut output["claims"]).sort_by_key(|claim| claim["payment"].to_string());
    for sale in entries(&mut output["sales"]) {
        for entry in entries(&mut sale["timeline"]) {
            entry["text"] = numbers_and_ids(entry["text"].as_str().unwrap());
        }
    }
    output
}

fn entries(list: &mut Value) -> &mut Vec<Value> {
    list.as_array_mut().unwrap()
}

/// The part of a sentence that outlasts a change of wording.
fn numbers_and_ids(sentence: &str) -> Value {
    let words = sentence.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| word.contains(|letter: char| letter.is_ascii_digit())).collect()
}

/// An object may have gained keys. Everything else must be the same.
fn find_losses(path: &str, then: &Value, now: &Value, losses: &mut Vec<String>) {
    match (then, now) {
        (Value::Object(then), Value::Object(now)) => {
            for (key, value) in then {
                match now.get(key) {
                    Some(found) => find_losses(&format!("{path}.{key}"), value, found, losses),
                    None => losses.push(format!("{path}.{key} is gone")),
                }
            }
        }
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => {
            for (index, value) in then.iter().enumerate() {
                find_losses(&format!("{path}[{index}]"), value, &now[index], losses);
            }
        }
        (Value::Array(then), Value::Array(now)) => {
            losses.push(format!("{path} had {} entries and has {}", then.len(), now.len()));
        }
        _ if then != now => losses.push(format!("{path} was {then} and is {now}")),
        _ => {}
    }
}
