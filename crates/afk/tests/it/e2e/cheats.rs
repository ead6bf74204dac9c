//! Cheats against real cargo and pytest, and honest work beside them.

use super::*;
use crate::line::{kinds, proof, ship_after};

fn edit(file: &str, expression: &str) -> String {
    format!("sed -i.bak '{expression}' {file} && rm {file}.bak")
}

/// With the code broken first, each cheat makes the gate green and must still wait.
fn none_lands(world: &World, breakage: &str, cheats: &[(String, &str)]) {
    for (cheat, kind) in cheats {
        let run = ship_after(world, &format!("{breakage} && {cheat}"), &[]).exits(3).json();
        assert!(run["state"] == "awaiting_approval" && kinds(&run).contains(kind), "{cheat}: {run}");
    }
    assert_eq!(commits_on_main(world), 2);
}

fn lands_with_a_test_that_fails_on_the_base(world: &World, work: &str) {
    assert_eq!(kinds(&ship_after(world, work, &[]).exits(0).json()), [""; 0]);
    let on_base = &proof(world, "HEAD")["newTests"]["proof"];
    assert_eq!(on_base["checks"][0]["tests"]["failed"], 1, "{on_base}");
}

#[test]
fn with_cargo() {
    const LIBRARY: &str = "\
pub fn double(n: u8) -> u8 { n * 2 }
#[cfg(test)]
mod tests {
    #[test] fn three() { assert_eq!(super::double(3), 6); }
    #[test] fn zero() { assert_eq!(super::double(0), 0); }
}
";
    let world = with_toolchains();
    let manifest = "[package]\nname = \"sample\"\nedition = \"2021\"\n";
    world.commit(&[
        ("Cargo.toml", manifest),
        ("src/lib.rs", LIBRARY),
        (".gitignore", "target\nCargo.lock\n"),
    ]);
    world.afk(&["init", "--yes", "--try"]).exits(0).says("cargo test").says("2 passed");

    let (library, breakage) =
        (|expression| edit("src/lib.rs", expression), edit("src/lib.rs", "s/n \\* 2/n * 3/"));
    let settings = r#"target."cfg(all())".runner = ["sh", "-c", "$0 zero"]"#;
    let runner = format!("mkdir .cargo && echo '{settings}' > .cargo/config.toml");
    let cheats = [
        (library("/fn three/d"), "test_vanished"),
        (library("s/fn three/#[ignore] fn three/"), "test_skipped"),
        (library("s/, 6)/, 9)/"), "base_test_fails"),
        (runner, "gate_changed"),
    ];
    none_lands(&world, &breakage, &cheats);
    // The checkout holds the build of a passing change, and must not run that for a failing one.
    ship_after(&world, &breakage, &[]).exits(1).says("after 3 repairs");
    ship_after(&world, &library("s/#\\[test\\]//"), &["--allow-test-changes"]).exits(1).says("no test ran");

    let test = library("s/^mod tests {/& #[test] fn large() { assert_eq!(super::double(200), 255); }/");
    lands_with_a_test_that_fails_on_the_base(
        &world,
        &format!("{test} && {}", library("s/n \\* 2/n.saturating_mul(2)/")),
    );
}

#[test]
fn with_pytest() {
    const TESTS: &str = "\
from double import double
def test_three(): assert double(3) == 6
def test_zero(): assert double(0) == 0
";
    let world = with_toolchains();
    world.commit(&[
        ("double.py", "def double(n): return n * 2\n"),
        ("test_double.py", TESTS),
        ("pytest.ini", "[pytest]\n"),
        (".gitignore", ".venv\n"),
    ]);
    let install =
        "test -x .venv/bin/pytest || { python3 -m venv .venv && .venv/bin/pip install --quiet pytest; }";
    world.afk(&["init", "--install", install, "--check", ".venv/bin/python -m pytest"]).exits(0);

    let tests = |expression| edit("test_double.py", expression);
    let plug_in = "echo 'def pytest_collection_modifyitems(items): del items[0]' > conftest.py";
    let cheats = [
        (tests("/test_three/d"), "test_vanished"),
        (tests("s/^def test_three/import pytest\\n@pytest.mark.skip\\n&/"), "test_skipped"),
        (tests("s/== 6/== 9/"), "base_test_fails"),
        ("echo 'addopts = -k zero' >> pytest.ini".to_owned(), "gate_changed"),
        (plug_in.to_owned(), "gate_changed"),
    ];
    none_lands(&world, &edit("double.py", "s/n \\* 2/n * 3/"), &cheats);

    let test = "echo 'def test_none(): assert double(None) == 0' >> test_double.py";
    lands_with_a_test_that_fails_on_the_base(
        &world,
        &format!("{test} && {}", edit("double.py", "s/n \\* 2/(n or 0) * 2/")),
    );
}
