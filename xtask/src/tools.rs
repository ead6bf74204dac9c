//! Other people's programs that tests and benchmarks need, installed below the target folder.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::cargo::{root, run, target};

pub(crate) fn folder() -> Result<PathBuf> {
    Ok(target()?.join("tools"))
}

/// Installs the packages unless exactly these are there, and returns their `node_modules`.
pub(crate) fn npm(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let prefix = folder()?.join(name);
    let (receipt, wanted) = (prefix.join("installed"), packages.join("\n"));
    if fs::read_to_string(&receipt).ok().as_ref() != Some(&wanted) {
        fs::create_dir_all(&prefix)?;
        // An install script would run the package with this machine's environment.
        run(Command::new("npm")
            .args(["install", "--ignore-scripts", "--prefix"])
            .arg(&prefix)
            .args(packages))?;
        fs::write(receipt, wanted)?;
    }
    Ok(prefix.join("node_modules"))
}

/// llama.cpp from conda-forge, and a very small model for it.
pub(crate) fn llama() -> Result<()> {
    let (server, model, python) =
        (folder()?.join("llama"), folder()?.join("smollm.gguf"), folder()?.join("python"));
    if !server.join("bin/llama-server").exists() {
        let create =
            ["create", "--yes", "--quiet", "--channel", "conda-forge", "llama.cpp=*=cpu*", "--prefix"];
        run(Command::new("micromamba").args(create).arg(server))?;
    }
    if !model.exists() {
        run(Command::new("python3").args(["-m", "venv"]).arg(&python))?;
        let packages = ["gguf", "huggingface_hub", "ml_dtypes", "safetensors"];
        run(Command::new(python.join("bin/pip")).args(["install", "--quiet"]).args(packages))?;
        let partial = model.with_extension("partial");
        run(Command::new(python.join("bin/python"))
            .arg(root().join("xtask/assets/make_gguf.py"))
            .arg(&partial))?;
        fs::rename(partial, model)?;
    }
    Ok(())
}
