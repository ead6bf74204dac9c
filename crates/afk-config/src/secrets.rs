//! Recognising secrets, and masking the known ones in text.

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

/// Anything shorter is a placeholder such as `ollama`, and masking it would garble ordinary text.
const SHORTEST: usize = 8;

/// Whether a variable or setting of this name is likely to hold a credential.
pub fn looks_secret(name: &str) -> bool {
    const ENDINGS: [&str; 11] = [
        "TOKEN",
        "SECRET",
        "SECRETS",
        "PASSWORD",
        "PASSWD",
        "PWD",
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

/// The part of a variable's value that is probably a secret. Masking a wrong guess would garble ordinary code,
/// so short words, as in `DB_PASSWORD=postgres`, and settings such as `AUTH_URL` are let through.
pub(crate) fn guess<'a>(name: &str, value: &'a str) -> Option<&'a str> {
    const SHORTEST_GUESS: usize = 16;
    let is_named_for_it = name.rsplit('_').next().is_some_and(looks_secret);
    let is_random = value.contains(|c: char| c.is_ascii_digit()) && !value.contains("://");
    let is_secret =
        (is_named_for_it || looks_secret(name) && is_random) && !value.starts_with(['/', '.', '~']);
    url_password(value).or(is_secret.then_some(value)).filter(|secret| secret.len() >= SHORTEST_GUESS)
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
            .map(|(name, value)| (format!("[masked {name}]"), value.trim().to_owned()))
            .filter(|(_, value)| value.len() >= SHORTEST)
            .unzip();
        let mut builder = AhoCorasick::builder();
        // The quickest kind to build, since this happens at every start.
        builder.kind(Some(AhoCorasickKind::NoncontiguousNFA)).match_kind(MatchKind::LeftmostLongest);
        Self { finder: builder.build(&values).ok(), values, masks }
    }

    pub fn masks(&self) -> impl Iterator<Item = &str> {
        self.masks.iter().map(String::as_str)
    }

    pub fn occur_in(&self, content: impl AsRef<[u8]>) -> bool {
        self.finder.as_ref().is_some_and(|finder| finder.is_match(content.as_ref()))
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
    fn settings_about_secrets_are_not_taken_for_secrets() {
        assert_eq!(guess("AUTH_URL", "http://localhost:3000"), None);
        assert_eq!(guess("AUTH_PROVIDER", "credentials_provider"), None);
        assert!(guess("SECRET_KEY_BASE", "0a1b2c3d4e5f6a7b8c9d").is_some());
        assert!(guess("MYSQL_PWD", "correct-horse-battery").is_some());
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
