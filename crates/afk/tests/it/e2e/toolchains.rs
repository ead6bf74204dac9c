//! Real package managers, with packages from their real registries, inside the sandbox.

use super::*;

fn works_in_place_and_in_the_gate(world: &World, install: &str, check: &str) {
    world.model.script(fix());
    world.afk(&["ship", "Make it work", "--install", install, "--check", check]).exits(0);
    assert_eq!(world.git(&["show", "--format=", "--name-only"]), "code.txt");

    let told = result(world, Step::bash(&format!("{install} && {check} && echo PASSED")));
    assert!(told.ends_with("PASSED"), "{told}");
}

#[test]
fn cargo_test_works_with_a_toolchain_and_settings_in_the_home_folder() {
    let mut world = with_toolchains();
    if let Some(rustup) = world.env.remove("RUSTUP_HOME") {
        std::os::unix::fs::symlink(rustup, world.path("../.rustup")).unwrap();
    }
    world.write("../.cargo/config.toml", "[build]\ntarget-dir = \"/shared\"\n[env]\nFROM_HOME = \"7\"\n");
    world.commit(&[
        ("Cargo.toml", "[package]\nname = \"sample\"\nedition = \"2021\"\n[dependencies]\nitoa = \"1\"\n"),
        (
            "src/lib.rs",
            "#[test] fn works() { assert_eq!(itoa::Buffer::new().format(7), env!(\"FROM_HOME\")); }\n",
        ),
    ]);
    works_in_place_and_in_the_gate(&world, "cargo fetch", "cargo test");
    assert!(!world.exists("../.cargo/registry"));
}

#[test]
fn npm_ci_works_and_so_does_the_real_husky() {
    let world = with_toolchains();
    let package = json!({
        "name": "sample",
        "scripts": {"prepare": "husky", "test": "node -e 'assert(require(\"is-number\")(7))'"},
        "dependencies": {"is-number": "7.0.0", "husky": "9.1.7"},
    });
    world.commit(&[
        ("package.json", &package.to_string()),
        (".husky/pre-commit", "true\n"),
        (".gitignore", "node_modules\n"),
    ]);
    Finished::from(
        world.command("npm").args(["install", "--package-lock-only", "--ignore-scripts"]).output().unwrap(),
    )
    .exits(0);
    world.commit(&[("package-lock.json", &world.read("package-lock.json"))]);

    works_in_place_and_in_the_gate(&world, "npm ci", "npm test");

    assert_eq!(world.git(&["config", "core.hooksPath"]), ".husky/_");
    assert_eq!(world.git(&["status", "--porcelain"]), "");
}

#[test]
fn pip_installs_into_a_venv() {
    let check = ".venv/bin/python -c 'import six, multiprocessing; multiprocessing.Lock()'";
    works_in_place_and_in_the_gate(
        &with_toolchains(),
        "python3 -m venv .venv && .venv/bin/pip install six",
        check,
    );
}
