//! A small project goes down the real line: a red gate, the repair, and the landing.

use afk_testkit::{Step, World};
use anyhow::Result;

use crate::cargo::{build_afk, run as run_command};

const TASK: &str = "Fix the off-by-one in the parser";

const MANIFEST: &str = "[package]\nname = \"pages\"\nedition = \"2021\"\n\n[lib]\ndoctest = false\n";

const PARSER: &str = r#"/// The pages that a print dialog's text stands for, such as `1-3,7`.
pub fn parse(text: &str) -> Option<Vec<u32>> {
    let mut pages = Vec::new();
    for part in text.split(',') {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        let (first, last): (u32, u32) = (first.parse().ok()?, last.parse().ok()?);
        pages.extend(first..last);
    }
    Some(pages)
}
"#;

const TESTS: &str = r#"#[test]
fn a_range_includes_its_last_page() {
    assert_eq!(pages::parse("1-3,7"), Some(vec![1, 2, 3, 7]));
}
"#;

const SUMMARY: &str = "Include the last page of a range\n\nThe range was half open, so `1-3` lost page 3 \
    and a single \
                       page gave nothing at all.";

pub(crate) fn run() -> Result<()> {
    let mut world = World::new(build_afk(false)?);
    world.use_toolchains();
    world.inherit(&["TERM", "NO_COLOR"]);
    world.commit(&[
        ("Cargo.toml", MANIFEST),
        (".gitignore", "/target\nCargo.lock\n"),
        ("src/lib.rs", PARSER),
        ("tests/parse.rs", TESTS),
    ]);
    world.model.script([
        Step::read("src/lib.rs"),
        Step::edit("src/lib.rs", "first..last", "first + 1..=last"),
        Step::say("Shift the range by one"),
        Step::edit("src/lib.rs", "first + 1..=last", "first..=last"),
        Step::bash("cargo test --quiet"),
        Step::say(SUMMARY),
    ]);

    println!("\nThe model in this demo is scripted, and its first fix is wrong on purpose.");
    println!(
        "Everything else is real: the sandbox, the checks and the landing, in a temporary repository.\n"
    );
    println!("$ afk ship \"{TASK}\" --check \"cargo test\"\n");
    run_command(&mut world.afk_command(&[
        "ship",
        TASK,
        "--check",
        "cargo test",
        "--model",
        "openai/scripted",
    ]))?;
    println!("\n$ git show main\n");
    run_command(world.command("git").args(["--no-pager", "show", "main"]))?;
    println!("\n`cargo xtask demo --tour` shows the console.");
    Ok(())
}
