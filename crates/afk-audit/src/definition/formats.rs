//! Reading a settings file of any format as keys and values, without its layout and comments.

use std::collections::BTreeMap;

use quick_xml::events::Event as Xml;
use saphyr_parser::Event as Yaml;
use serde_json::{Map, Value};

use super::code;
use crate::paths::{self, fits, fits_any};

/// The empty key stands for a whole file that has no keys, or that cannot be parsed.
pub(super) type Settings = BTreeMap<Vec<String>, String>;

const DEEPEST_VALUE: usize = 64;
/// An entry of a list is known by one of these, so that its place does not matter.
const ENTRY_NAMES: &[&str] = &["/id", "/name", "/hooks/0/id"];

pub(super) fn read(path: &str, text: &str) -> Settings {
    let name = paths::name(path);
    let is = |patterns| fits_any(patterns, name);
    let value = if is("*.json *.jsonc") {
        json(text)
    } else if is("*.toml") || path.ends_with(".cargo/config") {
        toml::from_str(text).ok()
    } else if is("*.yml *.yaml") {
        yaml(text)
    } else if is("*.xml *.xml.dist *.csproj *.runsettings") {
        xml(text)
    } else if is("*.ini *.cfg *.properties .npmrc .flake8 .coveragerc *pylintrc .shellcheckrc") {
        return ini(text);
    } else if is(".*rc") {
        json(text).or_else(|| yaml(text)).filter(Value::is_object)
    } else {
        return code::read(path, text);
    };
    let mut settings = Settings::new();
    match value {
        Some(value) => flatten(&value, &mut Vec::new(), &mut settings),
        None => drop(settings.insert(Vec::new(), text.to_owned())),
    }
    settings
}

/// `pattern` is as in the table of tools.
pub(super) fn covers(pattern: &str, key: &[String]) -> bool {
    let covers_start = |pattern: &str, key: &[String]| {
        let mut parts = key.iter();
        pattern.split('/').all(|wanted| parts.next().is_some_and(|part| fits(wanted, part)))
    };
    match pattern.strip_prefix("**/") {
        Some(rest) => (0..key.len()).any(|start| covers_start(rest, &key[start..])),
        None => covers_start(pattern, key),
    }
}

pub(super) fn json(text: &str) -> Option<Value> {
    jsonc_parser::parse_to_serde_value(text, &Default::default()).ok()
}

/// A list of plain values becomes one value, with a line for each.
fn flatten(value: &Value, key: &mut Vec<String>, settings: &mut Settings) {
    let plain =
        |value: &Value| value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
    let entries: Vec<_> = match value {
        Value::Object(table) => table.iter().map(|(name, value)| (name.clone(), value)).collect(),
        Value::Array(list) if list.iter().any(Value::is_object) => {
            let mut seen = BTreeMap::<&str, usize>::new();
            let entry = |value| {
                let name =
                    ENTRY_NAMES.iter().find_map(|name| Value::pointer(value, name)?.as_str()).unwrap_or("#");
                let count = seen.entry(name).and_modify(|count| *count += 1).or_insert(1);
                (if *count == 1 && name != "#" { name.to_owned() } else { format!("{name}{count}") }, value)
            };
            list.iter().map(entry).collect()
        }
        Value::Array(list) => {
            settings.insert(key.clone(), list.iter().map(plain).collect::<Vec<_>>().join("\n"));
            return;
        }
        _ => {
            settings.insert(key.clone(), plain(value));
            return;
        }
    };
    for (name, value) in entries {
        key.push(name);
        flatten(value, key, settings);
        key.pop();
    }
}

fn ini(text: &str) -> Settings {
    let mut settings = Settings::new();
    let mut section = None;
    let mut open: Option<(Vec<String>, usize)> = None;
    for line in text.lines() {
        let content = line.trim();
        let indent = line.len() - line.trim_start().len();
        if content.is_empty() || content.starts_with(['#', ';']) {
            continue;
        }
        let (key, value) = match &open {
            Some((key, outer)) if indent > *outer && section.is_some() => (key.clone(), content),
            _ if content.starts_with('[') => {
                section = content[1..].split(']').next();
                open = None;
                continue;
            }
            _ => {
                let (name, value) = content.split_once(['=', ':']).unwrap_or((content, ""));
                let key: Vec<_> = section.into_iter().chain([name.trim()]).map(str::to_owned).collect();
                open = Some((key.clone(), indent));
                (key, value)
            }
        };
        let known = settings.entry(key).or_default();
        for word in value.split([' ', '\t', ',']).filter(|word| !word.is_empty()) {
            known.extend([word, " "]);
        }
    }
    settings
}

fn yaml(text: &str) -> Option<Value> {
    // Each open list or table, as the values read so far. A table's keys and values alternate.
    let mut open = vec![Vec::new()];
    for event in saphyr_parser::Parser::new_from_str(text) {
        let value = match event.ok()?.0 {
            Yaml::Scalar(text, ..) => Value::from(text.as_ref()),
            Yaml::Alias(anchor) => Value::from(format!("*{anchor}")),
            Yaml::SequenceStart(..) | Yaml::MappingStart(..) if open.len() > DEEPEST_VALUE => return None,
            Yaml::SequenceStart(..) | Yaml::MappingStart(..) => {
                open.push(Vec::new());
                continue;
            }
            Yaml::SequenceEnd => Value::Array(open.pop()?),
            Yaml::MappingEnd => {
                let mut values = open.pop()?.into_iter();
                let mut table = Map::new();
                while let (Some(key), Some(value)) = (values.next(), values.next()) {
                    table.insert(key.as_str()?.to_owned(), value);
                }
                Value::Object(table)
            }
            _ => continue,
        };
        open.last_mut()?.push(value);
    }
    let mut documents = open.pop()?;
    if documents.len() == 1 { documents.pop() } else { Some(Value::Array(documents)) }
}

/// An element with an `artifactId` goes by that, and attributes are read as the element's text.
fn xml(text: &str) -> Option<Value> {
    let mut reader = quick_xml::Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut open = vec![(String::new(), Map::new(), String::new())];
    loop {
        match reader.read_event().ok()? {
            Xml::Start(_) if open.len() > DEEPEST_VALUE => return None,
            Xml::Start(tag) => {
                let (name, attributes) = tag.split_once(char::is_whitespace).unwrap_or((&tag, ""));
                open.push((name.to_owned(), Map::new(), attributes.split_whitespace().collect()));
            }
            Xml::Text(text) => open.last_mut()?.2.extend(text.split_whitespace()),
            Xml::CData(text) => open.last_mut()?.2.push_str(&text),
            Xml::End(_) => {
                let (tag, mut children, text) = open.pop()?;
                let id = children.get("artifactId").and_then(Value::as_str);
                let mut name = id.filter(|_| tag == "plugin").map_or(tag, str::to_owned);
                let value = match children.is_empty() {
                    true => Value::from(text),
                    false => {
                        children.extend(
                            Some(text).filter(|text| !text.is_empty()).map(|text| ("@".into(), text.into())),
                        );
                        children.retain(|name, _| !matches!(name.as_str(), "artifactId" | "groupId"));
                        Value::Object(children)
                    }
                };
                let siblings = &mut open.last_mut()?.1;
                if siblings.contains_key(&name) {
                    name = format!("{name}#{}", siblings.len());
                }
                siblings.insert(name, value);
            }
            Xml::Eof => return Some(Value::Object(open.pop()?.1)),
            _ => {}
        }
    }
}
