//! schemathesis against the API.
//!
//! It makes up paths, hosts and commands, which afk then acts on. So both run where there is only loopback, and
//! nothing but their own world can be written to.

use super::*;
use crate::web::{ask, hub, talked, task};

const SCRIPT: &str = r#"
"$AFK" web --port 4321 --json >/dev/null &
"$CHECKER" --config-file "$HOME/schemathesis.toml" run http://127.0.0.1:4321/api/v1/openapi.json \
    --wait-for-schema 30 --header "Authorization: $BEARER" --exclude-path-regex '/(events|trial)$' \
    --checks not_a_server_error,response_schema_conformance,content_type_conformance \
    --phases "$PHASES" --max-examples "$EXAMPLES" --seed 1 --generation-database none \
    --suppress-health-check all --request-timeout 60 --no-color || exit
kill -0 $! && "$AFK" sessions --all >/dev/null
"#;

pub(crate) fn finds_no_fault(phases: &str, examples: u32) {
    let mut hub = hub();
    configure(&hub.world, "limits.modelRetries", "0");
    let session = talked(&hub, "Go", [Step::write("new.txt", "new\n"), ask("Well?")]);
    hub.world.model.script(fix());
    let run = hub.api.ship(task());
    hub.api.reaches(&run, "shipped");
    let spare_key = format!(
        "/keys/{}",
        hub.api.post("/keys", json!({"name": "spare", "access": "read"}))["id"].as_str().unwrap()
    );
    // Ids that exist, so that it gets further than a 404. It must not revoke its own key.
    let pin = |path: &String| {
        let (kind, id) = path.rsplit_once('/').unwrap();
        let below = if kind == "/keys" { "" } else { "/" };
        format!(
            "[[operations]]\ninclude-path-regex = '^{kind}/.id.{below}'\nparameters = {{ id = '{id}' }}\n"
        )
    };
    hub.world.write("../schemathesis.toml", [session, run, spare_key].iter().map(pin).collect::<String>());
    hub.stop(rustix::process::Signal::TERM);

    let (world, mut bwrap) = (&hub.world, hub.world.command("bwrap"));
    bwrap
        .args(["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind"])
        .args([&world.root, &world.root]);
    bwrap.args([
        "--unshare-all",
        "--cap-drop",
        "ALL",
        "--die-with-parent",
        "--tmpfs",
        "/run",
        "sh",
        "-c",
        SCRIPT,
    ]);
    bwrap.env("AFK", env!("CARGO_BIN_EXE_afk")).env("CHECKER", installed("checkers/bin/schemathesis"));
    bwrap.env("BEARER", hub.api.header("authorization")).env("TMPDIR", &world.root).current_dir(&world.home);
    bwrap.env("PHASES", phases).env("EXAMPLES", examples.to_string());
    let finished = Finished::from(bwrap.output().unwrap()).exits(0).says("passed");
    assert_lacks(&finished.stdout, "Authentication failed");
}

#[test]
fn made_up_requests_get_no_server_error_and_answers_match_the_document() {
    finds_no_fault("fuzzing", 10);
}
