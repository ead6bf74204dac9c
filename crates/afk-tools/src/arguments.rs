//! Reading a call's arguments: lenient where the meaning is certain, and strict where it is not.

use serde_json::{Map, Value};

use crate::tools::{Refusal, Tool};

/// Names that models bring along from other agents' tools.
const ALIASES: [(&str, &str); 3] =
    [("file_path", "path"), ("run_in_background", "background"), ("case_insensitive", "ignore_case")];

pub(crate) fn parse<T: Tool>(text: &str) -> Result<T, Refusal> {
    let read = || {
        let given = serde_json::from_str(if text.trim().is_empty() { "{}" } else { text });
        let fields = normalise(given.map_err(|error| error.to_string())?, &T::properties())?;
        serde_path_to_error::deserialize(Value::Object(fields)).map_err(|error| error.to_string())
    };
    read().map_err(|problem: String| {
        let expected = T::spec().parameters;
        format!("The arguments are not valid, so nothing was done: {problem}\nExpected: {expected}").into()
    })
}

/// An unknown argument is refused, since ignoring one such as `cwd` would do something else than was meant.
fn normalise(given: Map<String, Value>, properties: &Value) -> Result<Map<String, Value>, String> {
    let mut fields = Map::new();
    for (name, value) in given.into_iter().filter(|(name, value)| name != "description" && !value.is_null()) {
        let name = ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name.as_str(), |(_, ours)| ours);
        let kind =
            properties[name]["type"].as_str().ok_or_else(|| format!("there is no argument `{name}`"))?;
        let value = match value {
            Value::String(text) if kind != "string" => {
                serde_json::from_str(&text).unwrap_or(Value::String(text))
            }
            value => value,
        };
        let whole = value.as_f64().filter(|number| kind == "integer" && number.fract() == 0.0);
        fields.insert(name.to_owned(), whole.map_or(value, |number| Value::from(number as i64)));
    }
    Ok(fields)
}
