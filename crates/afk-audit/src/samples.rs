//! Building changes for the tests of this crate.

use std::collections::BTreeMap;

use afk_protocol::{Check, Gate};

use crate::{Audit, Change};

/// An empty text stands for an absent file.
pub(crate) fn change(path: &str, before: &str, after: &str) -> Change {
    let side = |text: &str| (!text.is_empty()).then(|| text.as_bytes().to_vec());
    Change { path: path.to_owned(), before: side(before), after: side(after), is_opaque: false }
}

pub(crate) fn edit(path: &str, before: &str, from: &str, to: &str) -> Change {
    assert!(before.contains(from), "`{from}` is not in {path}");
    change(path, before, &before.replacen(from, to, 1))
}

/// Reads what `wanted` asks for, as afk does, from a base of `others` and the changed files.
pub(crate) fn audit(command: &str, others: &[(&str, &str)], changes: &[Change]) -> Audit {
    let gate = Gate { checks: vec![Check::Shell(command.to_owned())], ..Gate::default() };
    let mut base: BTreeMap<_, _> =
        others.iter().map(|(path, text)| (path.to_string(), text.to_string())).collect();
    for change in changes {
        let text = change.before.as_deref().map(String::from_utf8_lossy);
        base.extend(text.map(|text| (change.path.clone(), text.into_owned())));
    }
    let paths: Vec<_> = base.keys().cloned().collect();
    let mut read = BTreeMap::new();
    loop {
        let wanted = crate::wanted(&gate, &paths, &read);
        if wanted.is_empty() {
            return crate::audit(changes, &gate, &read);
        }
        for path in wanted {
            assert!(read.insert(path.clone(), base[&path].clone()).is_none(), "{path} was asked for twice");
        }
    }
}
