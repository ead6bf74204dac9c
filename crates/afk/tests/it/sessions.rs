//! `afk sessions` and `afk storage`.

use afk_testkit::DUMMY_KEY;

use crate::*;

/// Returns the session's id.
pub(crate) fn chat(world: &World, flags: &[&str], prompt: &str, answer: &str) -> String {
    world.model.script([Step::say(answer)]);
    world.afk(&[&["chat", prompt, "--json"], flags].concat()).exits(0).json()["sessionId"]
        .as_str()
        .unwrap()
        .to_owned()
}

fn titles(world: &World, arguments: &[&str]) -> Vec<String> {
    let listed = world.afk(&[&["sessions", "--json"], arguments].concat()).exits(0).json();
    listed.as_array().unwrap().iter().map(|session| session["title"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn sessions_are_listed_searched_archived_restored_and_deleted() {
    let world = world();
    world.write("../other/file", "");
    let first = chat(&world, &[], "Fix the parser", "The tokenizer dropped a byte.");
    chat(&world, &["--session-key", "Docs"], "Write docs", "Written.");
    chat(&world, &["--workspace", "../other"], "Elsewhere", "A tokenizer here too.");

    assert_eq!(titles(&world, &[]), ["Write docs", "Fix the parser"]);
    assert_eq!(titles(&world, &["search", "TOKENIZ", "--all"]), ["Elsewhere", "Fix the parser"]);
    world.afk(&["sessions", "search", "dropped", "parser"]).exits(0).says("The tokenizer dropped a byte.");

    world.afk(&["sessions", "archive", "docs"]).exits(0);
    assert_eq!(titles(&world, &[]), ["Fix the parser"]);
    assert_eq!(titles(&world, &["--all"]).len(), 3);
    assert_eq!(chat(&world, &["--continue"], "More", "Yes."), first);
    world.afk(&["sessions", "restore", "docs"]).exits(0);

    world.afk(&["sessions", "delete", &first[..6]]).exits(2).says("--yes");
    world
        .afk(&["sessions", "delete", &first[..6], "nonesuch", "--yes"])
        .exits(2)
        .says("no session `nonesuch`");
    world.afk(&["sessions", "delete", &first[..6], "--yes"]).exits(0);
    assert_eq!(titles(&world, &[]), ["Write docs"]);
    world.afk(&["storage", "gc"]).exits(0);
    let store = std::fs::read(world.path("../.local/share/afk-dev/store.db")).unwrap();
    assert_lacks(&String::from_utf8_lossy(&store), "dropped");
}

#[test]
fn an_export_runs_and_fetches_nothing_and_holds_no_secret() {
    let world = world();
    let answer = "<script>alert(1)</script>\n\n![x](http://example.com/x.png) [a](javascript:alert(1)) **bold**\n\n\
                  <div>\n<img src=y> ![z](http://example.com/z.png)\n</div>\n\n```\nleft open";
    world.model.script([Step::bash("echo '``` </pre><b>'"), Step::edit("code.txt", "broken", "fixed")]);
    chat(&world, &[], &format!("<title> \u{1b}[2J {DUMMY_KEY}"), answer);
    chat(&world, &["--continue"], "Second", "Fine.");
    let export = |format| world.afk(&["sessions", "export", "--format", format]).exits(0).stdout;

    let (page, markdown) = (export("html"), export("md"));
    for active in ["<script", "<img", "<b>", "<div", "href=\"javascript", "\u{1b}", DUMMY_KEY] {
        assert_lacks(&page, active);
    }
    assert!(page.contains("<strong>bold</strong>") && page.contains("<ins>+fixed</ins>"));
    for active in ["<script", "<img", "![", "\u{1b}", DUMMY_KEY] {
        assert_lacks(&markdown, active);
    }
    assert_has(&markdown, "left open\n```\n\n## You\n\nSecond");
    let document: Value = serde_json::from_str(&export("json")).unwrap();
    assert_eq!((&document["turns"], &document["events"][0]["type"]), (&json!(2), &json!("started")));
}

#[test]
fn gc_removes_only_what_no_session_needs_and_a_dry_run_nothing() {
    let world = world();
    let work = |name: &str| {
        world.model.script([Step::bash(&format!("seq 50000 | sed s/^/{name}/ | tee code.txt"))]);
        chat(&world, &["--session-key", name], "Go", "Done.")
    };
    work("gone");
    world.git(&["checkout", "code.txt"]);
    work("kept");
    world.afk(&["sessions", "delete", "gone", "--yes"]).exits(0);
    let bytes = |arguments: &[&str], part: &str| {
        let report = world.afk(&[&["storage", "--json"], arguments].concat()).exits(0).json();
        report["parts"].as_array().unwrap().iter().find(|share| share["name"] == part).unwrap()["bytes"]
            .as_u64()
            .unwrap()
    };

    let before = bytes(&["stats"], "blobs");
    assert_eq!(bytes(&["gc", "--dry-run"], "blobs") * 2, before);
    assert!(bytes(&["gc", "--dry-run"], "snapshots") > 10_000 && bytes(&["stats"], "blobs") == before);
    world.afk(&["storage", "gc"]).exits(0).says("Freed");
    assert_eq!((bytes(&["stats"], "blobs") * 2, bytes(&["gc", "--dry-run"], "snapshots")), (before, 0));

    let terminal = repl::open(&world, &["--continue"], 80);
    terminal
        .say("/rewind")
        .shows("Rewind to")
        .say("")
        .shows("Conversation and files")
        .say("")
        .shows("Restored");
    assert_eq!(world.read("code.txt"), "broken\n");
}

#[test]
fn without_a_terminal_the_repl_says_what_to_use_and_a_mistyped_command_is_no_prompt() {
    let world = world();
    world.afk(&[]).exits(2).says("afk chat PROMPT");
    world.afk(&["sesions"]).exits(2).says("did you mean `afk sessions`");
    world.afk(&["--model", "x/y", "chat", "Hello"]).exits(2).says("put --model after the command");
    assert!(world.model.requests().is_empty());
}
