//! Recognising secrets, and masking the known ones in text.

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

/// How every mask begins.
pub const MASK_OPENING: &str = "[masked ";

/// Anything shorter is a placeholder such as `ollama`, and masking it would garble ordinary text.
const SHORTEST: usize = 8;

/// Whether a variable or setting of this name is likely to hold a credential.
pub fn looks_secret(name: &str) -> bool {
    const ENDINGS: [&str; 10] = [
        "TOKEN",
        "SECRET",
        "SECRETS",
        "PASSWORD",
        "PASSWD",
        "PASSPHRASE",
        "CREDENTIAL",
        "CREDENTIALS",
        "APIKEY",
        "COOKIE",
    ];
    const WORDS: [&str; 9] = ["KEY", "KEYS", "AUTH", "AUTHIDENT", "PASS", "PAT", "DSN", "JWT", "WEBHOOK"];

    let name = name.to_ascii_uppercase();
    let mut words = name.split(|c: char| !c.is_ascii_alphanumeric());
    words.any(|word| WORDS.contains(&word) || ENDINGS.iter().any(|ending| word.ends_with(ending)))
}

/// The credential in the first URL in `text`: its password, or its user name where that stands alone as a token.
pub fn url_password(text: &str) -> Option<&str> {
    let (scheme, rest) = text.split_once("://")?;
    let authority = rest.split(['/', ' ', '"', '\'']).next()?;
    let (user, _host) = authority.rsplit_once('@')?;
    match user.split_once(':') {
        Some((_, password)) => Some(password),
        None => scheme.ends_with("https").then_some(user),
    }
}

/// Not `Debug`: it holds keys.
#[derive(Clone, Default)]
pub struct Secrets {
    values: Vec<String>,
    masks: Vec<String>,
    finder: Option<AhoCorasick>,
}

impl Secrets {
    pub fn new<'a>(named: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let (masks, values): (Vec<String>, Vec<String>) = named
            .into_iter()
            .map(|(name, value)| (format!("{MASK_OPENING}{name}]"), value.trim().to_owned()))
            .filter(|(_, value)| value.len() >= SHORTEST)
            .unzip();
        let mut builder = AhoCorasick::builder();
        // The quickest kind to build, since this happens at every start.
        builder.kind(Some(AhoCorasickKind::NoncontiguousNFA)).match_kind(MatchKind::LeftmostLongest);
        Self { finder: builder.build(&values).ok(), values, masks }
    }

    pub fn occur_in(&self, text: &str) -> bool {
        self.finder.as_ref().is_some_and(|finder| finder.is_match(text))
    }

    pub fn mask(&self, text: &str) -> String {
        match &self.finder {
            Some(finder) => finder.replace_all(text, &self.masks),
            None => text.to_owned(),
        }
    }

    /// Masks text that was cut out of a longer stream, where part of a secret may lie at either end.
    pub fn mask_fragment(&self, text: &str) -> String {
        let mut text = self.mask(text);
        for (value, mask) in self.values.iter().zip(&self.masks) {
            let cuts = || (1..value.len()).filter(|&cut| value.is_char_boundary(cut));
            let mut ends = cuts().map(|cut| &value[cut..]).filter(|part| part.len() >= SHORTEST);
            if let Some(part) = ends.find(|part| text.starts_with(part)) {
                text.replace_range(..part.len(), mask);
            }
            let mut starts = cuts().rev().map(|cut| &value[..cut]).filter(|part| part.len() >= SHORTEST);
            if let Some(part) = starts.find(|part| text.ends_with(part)) {
                text.replace_range(text.len() - part.len().., mask);
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn names_are_judged_by_whole_words() {
        for name in
            ["GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "PGPASSWORD", "//host/:_authToken", "SSH_AUTH_SOCK"]
        {
            assert!(looks_secret(name), "{name}");
        }
        for name in ["GIT_AUTHOR_NAME", "TOKENIZERS_PARALLELISM", "PATH", "KEYBOARD", "COMPASS"] {
            assert!(!looks_secret(name), "{name}");
        }
    }

    #[test]
    fn a_url_gives_up_its_password_or_token() {
        assert_eq!(url_password("index-url = https://me:hunter2@pypi.example/simple"), Some("hunter2"));
        assert_eq!(url_password("https://token123@git.example/repo"), Some("token123"));
        assert_eq!(url_password("ssh://git@git.example/repo"), None);
        assert_eq!(url_password("https://registry.example/@scope/name"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_cut_reveals_a_usable_part_of_a_secret(
            secret in "[A-Z0-9]{20,40}",
            padding in "[a-z ]{0,20}",
            cut in 0..80usize,
        ) {
            let secrets = Secrets::new([("key", secret.as_str())]);
            let text = format!("{padding}{secret}{padding}");
            let (head, tail) = text.split_at(cut.min(text.len()));
            for masked in [secrets.mask_fragment(head), secrets.mask_fragment(tail)] {
                for start in 0..=secret.len() - SHORTEST {
                    prop_assert!(!masked.contains(&secret[start..start + SHORTEST]), "{masked}");
                }
            }
        }
    }
}
