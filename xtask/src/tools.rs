//! Other people's programs that tests and benchmarks need, installed below the target folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::cargo::{root, run, target};

pub(crate) fn folder() -> Result<PathBuf> {
    Ok(target()?.join("tools"))
}

/// Runs `install` on a folder of this name, unless it was last run for exactly what is `wanted`.
fn once(name: &str, wanted: &[&str], install: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let (prefix, wanted) = (folder()?.join(name), wanted.join("\n"));
    let receipt = prefix.with_extension("installed");
    if !prefix.exists() || fs::read_to_string(&receipt).ok().as_ref() != Some(&wanted) {
        fs::create_dir_all(folder()?)?;
        install(&prefix)?;
        fs::write(receipt, wanted)?;
    }
    Ok(prefix)
}

/// Returns the packages' `node_modules`.
pub(crate) fn npm(name: &str, packages: &[&str]) -> Result<PathBuf> {
    // An install script would run the package with this machine's environment.
    let install = |prefix: &Path| {
        run(Command::new("npm").args(["install", "--ignore-scripts", "--prefix"]).arg(prefix).args(packages))
    };
    Ok(once(name, packages, install)?.join("node_modules"))
}

/// Returns the virtual environment.
pub(crate) fn pip(name: &str, packages: &[&str]) -> Result<PathBuf> {
    once(name, packages, |prefix| {
        run(Command::new("python3").args(["-m", "venv"]).arg(prefix))?;
        run(Command::new(prefix.join("bin/pip")).args(["install", "--quiet"]).args(packages))
    })
}

pub(crate) fn conda(name: &str, package: &str) -> Result<PathBuf> {
    let create = ["create", "--yes", "--quiet", "--channel", "conda-forge", package, "--prefix"];
    once(name, &[package], |prefix| run(Command::new("micromamba").args(create).arg(prefix)))
}

/// One of the console's npm scripts, with the packages of its lock file in place.
pub(crate) fn console(script: &str) -> Result<Command> {
    let web = root().join("crates/afk-console/web");
    let modified = |name: &str| web.join(name).metadata().and_then(|file| file.modified()).ok();
    if modified("node_modules/.package-lock.json") < modified("package-lock.json") {
        run(Command::new("npm").args(["ci", "--ignore-scripts"]).current_dir(&web))?;
    }
    let mut command = Command::new("npm");
    command.args(["run", script, "--"]).current_dir(web);
    Ok(command)
}

/// llama.cpp from conda-forge, and a very small model for it.
pub(crate) fn llama() -> Result<()> {
    conda("llama", "llama.cpp=*=cpu*")?;
    let model = folder()?.join("smollm.gguf");
    if !model.exists() {
        let python = pip("python", &["gguf", "huggingface_hub", "ml_dtypes", "safetensors"])?;
        let partial = model.with_extension("partial");
        run(Command::new(python.join("bin/python"))
            .arg(root().join("xtask/assets/make_gguf.py"))
            .arg(&partial))?;
        fs::rename(partial, model)?;
    }
    Ok(())
}
