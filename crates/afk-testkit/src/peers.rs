//! The agent programs that afk drives, as npm has them.

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};

pub struct Peer {
    pub name: &'static str,
    pub package: &'static str,
}

impl Peer {
    pub const CLAUDE: Self = Self { name: "claude", package: "@anthropic-ai/claude-code@2.1.358" };
    pub const CODEX: Self = Self { name: "codex", package: "@openai/codex@0.177.4" };
    pub const OPENCODE: Self = Self { name: "opencode", package: "opencode-ai@1.19.5" };
    pub const ALL: [Self; 3] = [Self::CLAUDE, Self::CODEX, Self::OPENCODE];

    /// The native binary, since two of the launchers are put in place by install scripts.
    pub fn program(&self, modules: &Path) -> PathBuf {
        let (system, target) =
            if OS == "macos" { ("darwin", "apple-darwin") } else { ("linux", "unknown-linux-musl") };
        let platform = format!("{system}-{}", if ARCH == "aarch64" { "arm64" } else { "x64" });
        modules.join(match self.name {
            "claude" => format!("@anthropic-ai/claude-code-{platform}/claude"),
            "codex" => format!("@openai/codex-{platform}/vendor/{ARCH}-{target}/bin/codex"),
            _ => format!("opencode-{platform}/bin/opencode"),
        })
    }
}
