use serde_json::json;

use super::*;

#[test]
fn a_risky_part_is_found_wherever_it_hides() {
    let commands = [
        "ls && sudo rm -rf /",
        "ls; /usr/bin/sudo id",
        "echo \"$(sudo id)\"",
        "echo `doas id`",
        "cat <(sudo id)",
        "FOO=$(sudo id) ls",
        "s'u'\\do id",
        "if true; then (cd x || sudo id); fi",
        "env -u HOME A=1 timeout -s KILL 5 sudo id",
        "find . -exec sudo rm {} +",
        "ls | xargs -I {} sudo rm {}",
        "bash -lc 'ls; sh -c \"sudo id\"'",
        "eval 'sudo' id",
        "x=sudo; $x id",
        "echo sudo id | sh",
        "cat <<EOF\n$(sudo id)\nEOF",
        "git status && git -C repo push --force origin main",
        "git push -uf origin main",
        "git push origin +main",
        "git push origin :main",
    ];
    for command in commands {
        assert!(matches!(judge(command, &CommandRules::default(), true), Verdict::Risky(_)), "{command}");
    }
}

#[test]
fn ordinary_work_passes_even_when_it_mentions_risky_words() {
    let commands = [
        "cargo test 2>&1 | tail -n 40",
        "grep -rn sudo docs",
        "git commit -m 'Do not push --force with sudo'",
        "git push -u origin feature",
        "git stash push -f",
        "command -v sudo",
        "\"$PYTHON\" -m pytest $(ls tests)",
        "cat > install.md <<'EOF'\nsudo apt install x\nEOF",
        "ls | xargs grep sudo",
        "for (( broken syntax",
    ];
    for command in commands {
        assert_eq!(judge(command, &CommandRules::default(), true), Verdict::Allowed, "{command}");
    }
}

fn verdicts(rules: serde_json::Value, cases: &[(&str, &str)]) {
    let rules: CommandRules = serde_json::from_value(rules).unwrap();
    for (command, expected) in cases {
        let verdict = format!("{:?}", judge(command, &rules, true));
        assert!(verdict.starts_with(expected), "{command}: {verdict}");
    }
}

#[test]
fn a_denied_command_is_found_in_any_part_and_however_its_flags_are_written() {
    let rules = json!({
        "allow": ["git", "ls"],
        "deny": ["git push", "rm -rf", " terraform\u{a0}destroy ", "cat *.pem"],
    });
    verdicts(
        rules,
        &[
            ("ls && git push", "Denied"),
            ("ls $(git push origin)", "Denied"),
            ("git -C sub --no-pager push", "Denied"),
            ("timeout 5 /usr/bin/git push", "Denied"),
            ("rm build -f -r", "Denied"),
            ("sudo rm -fr build", "Denied"),
            ("terraform -chdir=x destroy", "Denied"),
            ("cat keys/server.pem", "Denied"),
            ("cat notes.txt server.pem", "Denied"),
            ("x=push; git $x", "Doubtful"),
            ("echo git push | sh", "Doubtful"),
            ("git stash push", "Allowed"),
            ("git commit -m push", "Allowed"),
            ("git log $(cat range)", "Allowed"),
            ("rm -r build", "Allowed"),
        ],
    );
}

#[test]
fn the_longer_rule_wins_and_only_a_rule_that_names_a_risk_allows_it() {
    let allow = ["git", "npm test", "npm run *", "sudo apt-get", "git push --force-with-lease"];
    verdicts(
        json!({"allow": allow, "ask": ["*", "git commit", "npm run deploy"]}),
        &[
            ("git status && timeout 60 npm test", "Allowed"),
            ("npm run lint", "Allowed"),
            ("sudo apt-get update", "Allowed"),
            ("git push --force-with-lease origin", "Allowed"),
            ("git commit -m x", "Doubtful"),
            ("npm run deploy", "Doubtful"),
            ("git status; curl example.com", "Doubtful"),
            ("./git status", "Doubtful"),
            ("$TOOL status", "Doubtful"),
            ("git push --force", "Risky"),
            ("sudo rm x", "Risky"),
        ],
    );
}
