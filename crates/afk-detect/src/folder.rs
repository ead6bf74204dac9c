//! One folder of the commit: the paths below it, and the texts that were read.

use std::{collections::BTreeMap, fmt::Display};

use serde::de::DeserializeOwned;

#[derive(Clone, Copy)]
pub(crate) struct Folder<'a> {
    /// Empty for the root, else ends in a slash.
    prefix: &'a str,
    /// Sorted, and all starting with `prefix`.
    paths: &'a [&'a str],
    files: &'a BTreeMap<String, String>,
}

impl PartialEq for Folder<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.prefix == other.prefix
    }
}

impl<'a> Folder<'a> {
    pub(crate) fn root(sorted_paths: &'a [&'a str], files: &'a BTreeMap<String, String>) -> Self {
        Self { prefix: "", paths: sorted_paths, files }
    }

    pub(crate) fn child(self, name: &str) -> Option<Self> {
        if name.is_empty() {
            return Some(self);
        }
        let prefix = self.path(name) + "/";
        let rest = &self.paths[self.paths.partition_point(|path| *path < prefix.as_str())..];
        let paths = &rest[..rest.partition_point(|path| path.starts_with(&prefix))];
        Some(Self { prefix: &paths.first()?[..prefix.len()], paths, files: self.files })
    }

    /// From the repository's root, for which it is empty.
    pub(crate) fn dir(self) -> &'a str {
        self.prefix.trim_end_matches('/')
    }

    pub(crate) fn is_root(self) -> bool {
        self.prefix.is_empty()
    }

    pub(crate) fn path(self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    /// The way from here down to `other`: empty for this folder itself.
    pub(crate) fn way_to(self, other: Self) -> Option<&'a str> {
        Some(other.prefix.strip_prefix(self.prefix)?.trim_end_matches('/'))
    }

    pub(crate) fn holds(self, other: Self) -> bool {
        other.prefix.starts_with(self.prefix)
    }

    /// Every file at any depth, relative to this folder.
    pub(crate) fn descendants(self) -> impl Iterator<Item = &'a str> {
        self.paths.iter().map(move |path| &path[self.prefix.len()..])
    }

    pub(crate) fn starting_with(self, start: &str) -> impl Iterator<Item = &'a str> {
        let first = self.paths.partition_point(|path| &path[self.prefix.len()..] < start);
        let rest = Self { paths: &self.paths[first..], ..self };
        rest.descendants().take_while(move |path| path.starts_with(start))
    }

    pub(crate) fn has(self, name: &str) -> bool {
        self.starting_with(name).next() == Some(name)
    }

    pub(crate) fn has_any(self, names: &[&str]) -> bool {
        names.iter().any(|name| self.has(name))
    }

    /// For settings files that come with many extensions.
    pub(crate) fn has_stem(self, stems: &[&str]) -> bool {
        stems.iter().any(|stem| self.starting_with(stem).next().is_some())
    }

    pub(crate) fn text(self, name: &str) -> Option<&'a str> {
        self.files.get(&self.path(name)).map(String::as_str)
    }

    pub(crate) fn mentions(self, name: &str, needle: &str) -> bool {
        self.text(name).is_some_and(|text| text.contains(needle))
    }

    /// The error, here and for the other formats, is a line for the user.
    pub(crate) fn json<T: DeserializeOwned>(self, name: &str) -> Result<T, String> {
        self.parse(name, serde_json::from_str)
    }

    pub(crate) fn toml<T: DeserializeOwned>(self, name: &str) -> Result<T, String> {
        self.parse(name, toml::from_str)
    }

    pub(crate) fn yaml<T: DeserializeOwned>(self, name: &str) -> Result<T, String> {
        self.parse(name, |text| serde_saphyr::from_str(text).map_err(Box::new))
    }

    fn parse<T, E: Display>(self, name: &str, parser: fn(&'a str) -> Result<T, E>) -> Result<T, String> {
        let path = self.path(name);
        let text = self.text(name).ok_or_else(|| format!("{path} left out: it was not read"))?;
        parser(text).map_err(|error| {
            let summary: String =
                error.to_string().chars().take_while(|c| !c.is_control()).take(100).collect();
            format!("{path} left out: it is broken ({summary})")
        })
    }
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub(crate) fn is_within(path: &str, dir: &str) -> bool {
    path.strip_prefix(dir).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub(crate) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(dir, _)| dir)
}
