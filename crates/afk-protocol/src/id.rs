//! A type for each name that must not be mixed up with another.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

macro_rules! names {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            pub fn new(text: impl Into<String>) -> Self {
                Self(text.into())
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    )*};
}

names! {
    /// A repository or folder. Safe as a file name.
    ProjectId;
    /// One durable conversation.
    SessionId;
    /// One task on its way down the line. Safe as a file name and in a git ref.
    RunId;
    /// One tool call, unique within its session.
    CallId;
    /// Stored bytes, named by their hash.
    BlobId;
    /// What a file held at one moment.
    ContentHash;
    /// A git commit, in full.
    CommitId;
    /// A git tree, in full.
    TreeId;
    /// A local git branch, without `refs/heads/`.
    Branch;
}

impl ProjectId {
    /// The same root always gives the same id, so no lookup is needed to find a project's data.
    pub fn of(root: &Path) -> Self {
        let folder = root.file_name().unwrap_or_default().to_string_lossy();
        let label: String = folder.chars().filter(char::is_ascii_alphanumeric).take(20).collect();
        let hash = blake3::hash(root.as_os_str().as_encoded_bytes()).to_hex();
        Self(format!("{label}-{}", &hash[..12]))
    }
}

impl SessionId {
    /// The same seed always gives the same id, so that a repeated request makes one session.
    pub fn of(seed: &str) -> Self {
        Self(seeded_name(seed, 12))
    }

    pub fn random() -> Self {
        Self(random_name(12))
    }
}

impl RunId {
    /// The same seed always gives the same id, so that a repeated request makes one run.
    pub fn of(seed: &str) -> Self {
        Self(seeded_name(seed, 10))
    }

    pub fn random() -> Self {
        Self(random_name(10))
    }
}

impl CallId {
    pub fn random() -> Self {
        Self(format!("call_{}", random_name(12)))
    }
}

impl ContentHash {
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).to_hex()[..32].to_owned())
    }
}

impl CommitId {
    /// Git takes a commit wherever it asks for a tree.
    pub fn as_tree(&self) -> TreeId {
        TreeId(self.0.clone())
    }

    pub fn short(&self) -> &str {
        self.0.get(..8).unwrap_or(&self.0)
    }
}

impl Branch {
    pub fn full_ref(&self) -> String {
        format!("refs/heads/{self}")
    }
}

/// Up to twelve characters of Crockford's base 32, which has no look-alikes to mistype.
pub fn random_name(length: usize) -> String {
    spell(RandomState::new().hash_one(()), length)
}

fn seeded_name(seed: &str, length: usize) -> String {
    let hash = blake3::hash(seed.as_bytes());
    spell(u64::from_le_bytes(hash.as_bytes().as_chunks().0[0]), length)
}

/// The low bits, five to a character.
pub fn spell(bits: u64, length: usize) -> String {
    const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
    (0..length).map(|place| char::from(ALPHABET[(bits >> (5 * place)) as usize % 32])).collect()
}
