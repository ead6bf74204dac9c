//! Credentials in the lines that a change adds. A finding stops the run, so only sure shapes count.

use std::collections::HashSet;
use std::sync::LazyLock;

use afk_protocol::{Finding, FindingKind};
use regex::Regex;

use crate::change::{Change, text};

/// Keys that are meant to be published, such as Google's browser keys and Stripe's `pk_`, are left out.
const SHAPES: &[(&str, &str)] = &[
    ("an AWS access key", r"(?:AKIA|ASIA)[A-Z2-7]{16}\b"),
    ("a GitHub token", r"gh[pousr]_[A-Za-z0-9]{36}\b|github_pat_[A-Za-z0-9]{22}_[A-Za-z0-9]{59}\b"),
    ("a GitLab token", r"gl(?:pat|dt|rt)-[\w-]{20,}"),
    ("an Anthropic key", r"sk-ant-[a-z]{3,5}\d\d-[\w-]{80,}"),
    ("an OpenAI key", r"sk-[\w-]{20,}T3BlbkFJ[\w-]{20,}|sk-(?:proj|svcacct|admin)-[\w-]{100,}"),
    ("an OpenRouter key", r"sk-or-v1-[0-9a-f]{64}\b"),
    ("a Groq key", r"gsk_[A-Za-z0-9]{52}\b"),
    ("an xAI key", r"xai-[A-Za-z0-9]{80}\b"),
    ("a Hugging Face token", r"hf_[A-Za-z]{34}\b"),
    ("a Google OAuth secret", r"GOCSPX-[\w-]{28}"),
    ("a Slack token", r"xox[bpar]-\d{10,13}-\d{10,13}-[A-Za-z0-9-]{24,}"),
    ("a Slack webhook", r"hooks\.slack\.com/services/T[A-Z0-9]{8,}/B[A-Z0-9]{8,}/[A-Za-z0-9]{24}\b"),
    ("a Stripe live key", r"[sr]k_live_[A-Za-z0-9]{24,}"),
    ("a SendGrid key", r"SG\.[\w-]{22}\.[\w-]{43}"),
    ("an npm token", r"npm_[A-Za-z0-9]{36}\b"),
    ("a PyPI token", r"pypi-AgEIcHlwaS5vcmc[\w-]{50,}"),
    ("a DigitalOcean token", r"do[por]_v1_[0-9a-f]{64}\b"),
    ("a Shopify token", r"shp(?:at|ca|pa|ss)_[0-9a-f]{32}\b"),
    ("a Linear key", r"lin_api_[A-Za-z0-9]{40}\b"),
    ("an age key", r"AGE-SECRET-KEY-1[A-Z0-9]{58}\b"),
];

/// Found in placeholders and in the vendors' own examples. The last two are from GitHub's.
const MADE_UP: &[&str] = &[
    "example",
    "xxxxxx",
    "000000",
    "123456",
    "abcdef",
    "dummy",
    "placeholder",
    "redacted",
    "16c7e42f",
    "1b4a2e77",
];

/// The armour alone is common in code that handles keys, so key material must follow, on this line or the next few.
const PRIVATE_KEY: &str = r#"(?x)
    -----BEGIN\ (?:[A-Z]+\ )?PRIVATE\ KEY(?:\ BLOCK)?-----
    (?: [\s"'`+,\\\#] | \\[rn] | (?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]* )+
    (?<material>[A-Za-z0-9+/]{60})"#;

static TOKENS: LazyLock<Regex> = LazyLock::new(|| {
    let groups: Vec<_> = SHAPES.iter().map(|(_, shape)| format!("({shape})")).collect();
    Regex::new(&format!(r"(?-u)(?:\b|\\[nt])(?:{})", groups.join("|"))).expect("the shapes are valid")
});
static KEYS: LazyLock<Regex> = LazyLock::new(|| Regex::new(PRIVATE_KEY).expect("the pattern is valid"));

struct Sighting<'a> {
    offset: usize,
    kind: &'static str,
    value: &'a str,
}

/// `is_known` says whether a line holds a secret that afk knows. A detail never holds the value.
///
/// A value that the base already had in one of the changed files was moved, not added.
pub fn credentials(changes: &[Change], is_known: impl Fn(&str) -> bool) -> Vec<Finding> {
    let readable = || changes.iter().filter(|change| !change.is_opaque);
    let old_texts: Vec<_> =
        readable().map(|change| text(change.before.as_deref().unwrap_or_default())).collect();
    let old_values: HashSet<_> =
        old_texts.iter().flat_map(|text| sightings(text)).map(|seen| seen.value).collect();

    let mut findings = Vec::new();
    for (change, old_text) in readable().zip(&old_texts) {
        let new_text = text(change.after.as_deref().unwrap_or_default());
        let old_lines: HashSet<_> = old_text.lines().map(str::trim).collect();
        let mut added = sightings(&new_text);
        added.retain(|seen| !old_values.contains(seen.value));
        let mut added = added.into_iter().peekable();
        let mut line_end = 0;
        for (index, line) in new_text.split('\n').enumerate() {
            line_end += line.len() + 1;
            let mut kind = None;
            while let Some(seen) = added.next_if(|seen| seen.offset < line_end) {
                kind = kind.or(Some(seen.kind));
            }
            if kind.is_none() && !old_lines.contains(line.trim()) && is_known(line) {
                kind = Some("a secret that afk knows");
            }
            findings.extend(kind.map(|kind| Finding {
                kind: FindingKind::Credential,
                path: change.path.clone(),
                detail: format!("line {} holds {kind}", index + 1),
            }));
        }
    }
    findings
}

/// In the order of the text.
fn sightings(text: &str) -> Vec<Sighting<'_>> {
    let tokens = TOKENS.captures_iter(text).filter_map(|groups| {
        let mut shapes = SHAPES.iter().zip(groups.iter().skip(1));
        let (kind, token) = shapes.find_map(|((kind, _), group)| Some((*kind, group?)))?;
        looks_random(token.as_str()).then(|| Sighting { offset: token.start(), kind, value: token.as_str() })
    });
    let keys = KEYS.captures_iter(text).filter_map(|groups| {
        // Keys of one type start alike, so a key is told from another by all of its block.
        let material = &text[groups.name("material")?.start()..];
        let value = material.split("-----").next()?;
        Some(Sighting { offset: groups.get(0)?.start(), kind: "a private key", value })
    });
    let mut sightings: Vec<_> = tokens.chain(keys).collect();
    sightings.sort_by_key(|seen| seen.offset);
    sightings
}

fn looks_random(token: &str) -> bool {
    let lowered = token.to_lowercase();
    let tail: HashSet<_> = token.bytes().rev().take(32).collect();
    tail.len() >= 8 && !MADE_UP.iter().any(|word| lowered.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::change;

    /// Made at run time, so that no scanner takes this file for a leak.
    fn noise(length: usize) -> String {
        ('A'..='Z').cycle().step_by(7).take(length).collect()
    }

    fn armour(edge: &str) -> String {
        format!("-----{edge} RSA {} KEY-----", "PRIVATE")
    }

    fn details(changes: &[Change]) -> Vec<String> {
        credentials(changes, |line| line.contains("open sesame"))
            .into_iter()
            .map(|found| found.detail)
            .collect()
    }

    #[test]
    fn a_credential_is_named_by_kind_and_line() {
        let key = [armour("BEGIN"), noise(64), armour("END")];
        let secrets = [
            (["AK", "IA", &noise(16)].concat(), "an AWS access key"),
            (["gh", "p_", &noise(36)].concat(), "a GitHub token"),
            (["sk-", "ant-api03-", &noise(95)].concat(), "an Anthropic key"),
            (["sk_", "live_", &noise(24)].concat(), "a Stripe live key"),
            (key.join("\r\n"), "a private key"),
            (key.join("\\n"), "a private key"),
            ("open sesame".to_owned(), "a secret that afk knows"),
        ];
        for (secret, kind) in secrets {
            let added = change("a.env", "", &format!("# é\r\nKEY=\"{secret}\"\r\n"));
            assert_eq!(details(&[added]), [format!("line 2 holds {kind}")]);
        }
    }

    #[test]
    fn examples_and_look_alikes_pass() {
        let lines = [
            ["AK", "IA", &noise(9), "EXAMPLE"].concat(),
            ["gh", "p_", &"x".repeat(36)].concat(),
            ["gh", "p_", &noise(20)].concat(),
            ["sk_", "test_", &noise(24)].concat(),
            [&noise(8), "AK", "IA", &noise(16)].concat(),
            format!("if pem.starts_with(\"{}\") {{", armour("BEGIN")),
            [armour("BEGIN"), "...".to_owned(), armour("END")].join("\n"),
        ];
        assert_eq!(details(&[change("a.md", "", &lines.join("\n"))]), [""; 0]);
    }

    #[test]
    fn what_the_base_already_had_is_not_added() {
        let token = ["gh", "p_", &noise(36)].concat();
        let kept = change("a", "open sesame\n", "more\r\nopen sesame\r\n");
        assert_eq!(details(&[kept, change("old", &token, ""), change("new", "", &token)]), [""; 0]);
    }
}
