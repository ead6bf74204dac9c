//! A settings file as text: parsing it, and editing it without losing comments or layout.

use std::fmt;
use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::{ConfigError, Settings, file};

/// The path to one setting, such as `runtime.model`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key(Vec<String>);

impl Key {
    pub fn parse(text: &str) -> Self {
        // Model names hold dots, so under `models` the field is found from the end.
        if let Some(rest) = text.strip_prefix("models.") {
            let field = [".window", ".maxOutput", ".price"].into_iter().find_map(|field| rest.rfind(field));
            let (model, field) = rest.split_at(field.unwrap_or(rest.len()));
            return Self(
                ["models", model].into_iter().chain(field.split('.').skip(1)).map(Into::into).collect(),
            );
        }
        Self(text.split('.').map(Into::into).collect())
    }

    pub fn find<'a>(&self, document: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(document, |value, name| value.get(name))
    }

    pub(crate) fn put(&self, document: &mut Value, value: Value) {
        let slot = self.0.iter().fold(document, |parent, name| {
            if !parent.is_object() {
                *parent = Value::Object(Map::new());
            }
            &mut parent[name]
        });
        *slot = value;
    }

    /// The value of this setting once every layer and default is applied.
    pub fn value_in(&self, settings: &Settings) -> Result<Value, ConfigError> {
        let all = serde_json::to_value(settings).unwrap_or_default();
        let is_open = matches!(self.0[0].as_str(), "providers" | "models" | "runtimes" | "workflow");
        self.find(&all).cloned().or(is_open.then_some(Value::Null)).ok_or_else(|| self.unknown())
    }

    fn unknown(&self) -> ConfigError {
        let key = self.to_string();
        let defaults = serde_json::to_value(Settings::default()).unwrap_or_default();
        let likeness = |known: &String| match known.ends_with(&format!(".{key}")) {
            true => 1.0 - known.len() as f64 / 1000.0,
            false => strsim::normalized_damerau_levenshtein(&key.to_lowercase(), &known.to_lowercase()),
        };
        let known = leaves(&defaults).into_iter().map(|(key, _)| key.to_string());
        let nearest =
            known.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|key| likeness(key) > 0.7);
        ConfigError::UnknownKey { key, nearest }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.join("."))
    }
}

/// Every value that is not itself an object. Layers merge by leaf, so a list replaces a list.
pub(crate) fn leaves(document: &Value) -> Vec<(Key, &Value)> {
    let Value::Object(fields) = document else {
        return vec![(Key(Vec::new()), document)];
    };
    let mut found = Vec::new();
    for (name, field) in fields {
        // Two graphs cannot be mixed.
        let below = if name == "workflow" { vec![(Key(Vec::new()), field)] } else { leaves(field) };
        for (mut key, leaf) in below {
            key.0.insert(0, name.clone());
            found.push((key, leaf));
        }
    }
    found
}

/// A settings file that passed validation.
pub(crate) struct Document {
    pub value: Value,
    pub settings: Settings,
    /// Keys that mean nothing to this version. They are left out of `value`'s leaves.
    pub unknown: Vec<Key>,
}

impl Document {
    pub(crate) fn read(path: &Path) -> Result<Self, ConfigError> {
        Self::parse(path, &file::read(path)?)
    }

    pub(crate) fn parse(path: &Path, text: &str) -> Result<Self, ConfigError> {
        let value: Option<Value> = jsonc_parser::parse_to_serde_value(text, &ParseOptions::default())
            .map_err(|error| ConfigError::invalid(path, error))?;
        Self::validate(value.unwrap_or_else(|| Map::new().into()))
            .map_err(|error| ConfigError::invalid(path, error))
    }

    pub(crate) fn validate(value: Value) -> Result<Self, String> {
        if !value.is_object() {
            return Err("settings must be a JSON object".to_owned());
        }
        let mut unknown = Vec::new();
        let mut note =
            |path: serde_ignored::Path<'_>| unknown.push(Key::parse(&path.to_string().replace(".?", "")));
        let settings: Settings =
            serde_path_to_error::deserialize(serde_ignored::Deserializer::new(&value, &mut note))
                .map_err(|error| error.to_string())?;
        if settings.gate().has_blank() {
            return Err("a command in `install`, `build`, `fastChecks` or `checks` is empty".to_owned());
        }
        Ok(Self { value, settings, unknown })
    }

    pub(crate) fn known_leaves(&self) -> impl Iterator<Item = (Key, &Value)> {
        let is_known = |key: &Key| !self.unknown.iter().any(|unknown| key.0.starts_with(&unknown.0));
        leaves(&self.value).into_iter().filter(move |(key, _)| is_known(key))
    }

    pub(crate) fn warnings(&self, path: &Path) -> Vec<String> {
        let strange = self.unknown.iter().filter(|key| key.0 != ["$schema"]);
        strange.map(|key| format!("{}: {}", path.display(), key.unknown())).collect()
    }
}

impl Settings {
    /// Reads settings that are not on disk, such as those of a commit. `path` names them in errors.
    pub fn from_bytes(path: &Path, bytes: &[u8]) -> Result<Self, ConfigError> {
        Ok(Document::parse(path, &file::decode(path, bytes)?)?.settings)
    }
}

/// The user's or a project's settings file, for editing.
pub struct SettingsFile(pub PathBuf);

impl SettingsFile {
    /// Sets `key` from the text that a person typed: JSON if that fits the setting, else a string, else a
    /// list of that one string. Returns the value that was stored.
    pub fn set(&self, key: &Key, text: &str) -> Result<Value, ConfigError> {
        let json: Option<Value> = serde_json::from_str(text).ok();
        let is_structured = json.as_ref().is_some_and(|json| json.is_array() || json.is_object());
        let plain = [Value::from(text), Value::from(vec![text])].into_iter().filter(|_| !is_structured);

        let mut first_problem = None;
        for value in json.into_iter().chain(plain) {
            let mut alone = Value::Null;
            key.put(&mut alone, value.clone());
            match Document::validate(alone) {
                Ok(document) => match document.unknown.first() {
                    Some(unknown) => {
                        return Err(if unknown.0.len() > key.0.len() { unknown } else { key }.unknown());
                    }
                    None => return self.edit(key, Some(&value)).map(|()| value),
                },
                Err(problem) => first_problem = first_problem.or(Some(problem)),
            }
        }
        Err(ConfigError::BadValue(first_problem.unwrap_or_default()))
    }

    /// Sets `key` to exactly this value, or for `null` removes it.
    pub fn put(&self, key: &str, value: impl Serialize) -> Result<(), ConfigError> {
        match json!(value) {
            Value::Null => self.unset(&Key::parse(key)),
            value => self.set(&Key::parse(key), &value.to_string()).map(drop),
        }
    }

    pub fn unset(&self, key: &Key) -> Result<(), ConfigError> {
        let text = file::read(&self.0)?;
        if key.find(&self.syntax(&text)?.to_serde_value().unwrap_or_default()).is_none() {
            return key.value_in(&Settings::default()).map(drop);
        }
        self.edit(key, None)
    }

    fn syntax(&self, text: &str) -> Result<CstRootNode, ConfigError> {
        CstRootNode::parse(text, &ParseOptions::default())
            .map_err(|error| ConfigError::invalid(&self.0, error))
    }

    /// Other settings are not validated, so that a file with two bad values can be repaired one at a time.
    fn edit(&self, key: &Key, value: Option<&Value>) -> Result<(), ConfigError> {
        let Some((name, parents)) = key.0.split_last() else { return Err(key.unknown()) };
        file::update(&self.0, |text| {
            let root = self.syntax(text)?;
            let top = root
                .object_value_or_create()
                .ok_or_else(|| ConfigError::invalid(&self.0, "settings must be a JSON object"))?;
            let object = parents.iter().fold(top, |object, parent| object.object_value_or_set(parent));
            match (object.get(name), value) {
                (Some(field), Some(value)) => field.set_value(to_syntax(value)),
                (Some(field), None) => field.remove(),
                (None, Some(value)) => drop(object.append(name, to_syntax(value))),
                (None, None) => {}
            }
            Ok(root.to_string())
        })
    }
}

fn to_syntax(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_syntax).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(name, field)| (name.clone(), to_syntax(field))).collect(),
        ),
    }
}
