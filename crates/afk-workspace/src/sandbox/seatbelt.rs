//! The macOS backend: a profile for `sandbox-exec`, in which the last matching rule decides.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use afk_config::Grants;

use super::rules::{Access, Rules};

pub(super) const GAPS: [&str; 3] = [
    "A process that leaves its process group can outlive the session.",
    "Whether a hidden file exists can be found out, and /tmp is closed (commands must use $TMPDIR).",
    "With network \"none\", loopback is closed too.",
];

/// Services are denied except for those that name look-ups and TLS need: others reach the keychain, or have
/// launchd or another application run a program outside.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty file-read* system-socket)
(allow signal process-info* (target same-sandbox))
(allow file-write* file-ioctl (literal "/dev/null" "/dev/zero" "/dev/ptmx" "/dev/dtracehelper") (subpath "/dev/fd"))
(allow mach-lookup (global-name
  "com.apple.SystemConfiguration.DNSConfiguration"
  "com.apple.SystemConfiguration.configd"
  "com.apple.bsd.dirhelper"
  "com.apple.system.opendirectoryd.libinfo"
  "com.apple.system.opendirectoryd.membership"
  "com.apple.trustd.agent"))
"#;

const NETWORK: &str = r#"(allow network-bind network-inbound (local ip))
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
"#;

/// The words to put before a command. Paths go in as parameters, so none needs quoting.
pub(super) fn command(sandbox_exec: PathBuf, rules: &Rules, grants: &Grants) -> Vec<PathBuf> {
    let mut profile = BASE.to_owned();
    if grants.has_network() {
        profile += NETWORK;
    }
    let mut words = vec![sandbox_exec];
    for (number, (path, access)) in rules.changes().enumerate() {
        let place = format!("(subpath (param \"P{number}\"))");
        profile += &match access {
            Access::Hidden | Access::Scratch => format!("(deny file-read-data file-write* {place})\n"),
            Access::Read => format!("(allow file-read-data {place})\n(deny file-write* {place})\n"),
            Access::Write => {
                format!("(allow file-read-data file-write* network-bind network-outbound {place})\n")
            }
        };
        words.extend(["-D".into(), parameter(number, path)]);
    }
    words.extend(["-p".into(), profile.into()]);
    words
}

fn parameter(number: usize, path: &Path) -> PathBuf {
    let mut word = OsString::from(format!("P{number}="));
    word.push(path);
    word.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deeper_rules_come_later_and_paths_stay_out_of_the_profile() {
        let mut rules = Rules::default();
        rules.insert("/Users/me/a \"project\")".into(), Access::Write);
        rules.insert("/Users/me".into(), Access::Hidden);

        let words = command("sandbox-exec".into(), &rules, &Grants::default());

        let words: Vec<&str> = words.iter().map(|word| word.to_str().unwrap()).collect();
        assert_eq!(words[1..5], ["-D", "P0=/Users/me", "-D", "P1=/Users/me/a \"project\")"]);
        let profile = words[6];
        assert!(!profile.contains("/Users"));
        assert!(
            profile.find("(deny file-read-data file-write* (subpath (param \"P0\")))")
                < profile.find("\"P1\"")
        );
    }
}
