//! Paths as git gives them: relative to the root, with forward slashes. The root itself is the empty string.

pub(crate) fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub(crate) fn directory(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(directory, _)| directory)
}

/// The name without its last extension.
pub(crate) fn stem(path: &str) -> &str {
    name(path).rsplit_once('.').map_or(name(path), |(stem, _)| stem)
}

pub(crate) fn extension(path: &str) -> &str {
    name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// The directories above a path, without the root.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

/// The rest of `path`, if it lies in `directory`.
pub(crate) fn below<'a>(directory: &str, path: &'a str) -> Option<&'a str> {
    if directory.is_empty() { Some(path) } else { path.strip_prefix(directory)?.strip_prefix('/') }
}

pub(crate) fn is_under(path: &str, names: &[&str]) -> bool {
    directory(path).split('/').any(|part| names.contains(&part))
}

pub(crate) fn join(directory: &str, relative: &str) -> String {
    let mut parts = Vec::new();
    for part in directory.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

pub(crate) fn is_manifest(path: &str) -> bool {
    const NAMES: &str = "Cargo.toml package.json pyproject.toml setup.py go.mod pom.xml build.gradle*";
    fits_any(NAMES, name(path))
}

/// Whether `text` fits one of the space-separated patterns.
pub(crate) fn fits_any(patterns: &str, text: &str) -> bool {
    patterns.split_whitespace().any(|pattern| fits(pattern, text))
}

/// A `*` in the pattern stands for any run of characters.
pub(crate) fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    let remainder = between.and_then(|between| {
        middle.split('*').try_fold(between, |text, part| text.split_once(part).map(|(_, rest)| rest))
    });
    remainder.is_some()
}
