//! Proposing a gate from a project's files.
//!
//! The crate reads nothing itself: the caller lists a commit, reads what [`wanted`] names, and calls [`propose`].

mod cargo;
mod ci;
mod command;
mod folder;
mod go;
mod jvm;
mod layout;
mod make;
mod makefile;
mod node;
mod plan;
mod python;
mod swift;
mod xcode;

use std::collections::{BTreeMap, BTreeSet};

use afk_protocol::Gate;

use crate::{
    ci::Ci,
    folder::Folder,
    layout::{Ecosystem, Layout},
    plan::Plan,
};

const MAX_WANTED: usize = 400;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Proposal {
    pub gate: Gate,
    /// Short lines such as "pnpm, from pnpm-lock.yaml", and what was left out and why.
    pub reasons: Vec<String>,
}

/// Which of a commit's paths [`propose`] needs to read: 400 at most, those nearest the root first.
pub fn wanted(paths: &[String]) -> Vec<String> {
    let (paths, files) = (sorted(paths), BTreeMap::new());
    let root = Folder::root(&paths, &files);
    let mut wanted: Vec<String> = ci::wanted(root).into_iter().map(str::to_owned).collect();
    for (ecosystem, folder) in Layout::of(root).manifests {
        let names = match ecosystem {
            Ecosystem::Node => node::WANTED.to_vec(),
            Ecosystem::Python => python::wanted(folder),
            Ecosystem::Cargo => cargo::wanted(folder),
            Ecosystem::Go => Vec::new(),
            Ecosystem::Gradle => jvm::GRADLE_WANTED.to_vec(),
            Ecosystem::Maven => vec!["pom.xml"],
            Ecosystem::Swift => vec!["Package.swift"],
            Ecosystem::Xcode => xcode::wanted(folder),
            Ecosystem::Make => makefile::NAMES.to_vec(),
        };
        wanted.extend(names.into_iter().filter(|name| folder.has(name)).map(|name| folder.path(name)));
    }
    let mut seen = BTreeSet::new();
    wanted.retain(|path| seen.insert(path.clone()));
    wanted.truncate(MAX_WANTED);
    wanted
}

/// `files` maps a path to its decoded text. A wanted file may be missing from it, and lines may end in CRLF.
pub fn propose(paths: &[String], files: &BTreeMap<String, String>) -> Proposal {
    let paths = sorted(paths);
    let root = Folder::root(&paths, files);
    let layout = Layout::of(root);
    let mut plan = Plan::default();
    let ci = Ci::read(root, &mut plan);

    // Node is first because its scripts may wrap the other tools, and a server often embeds what it builds.
    node::propose(&layout, &ci, &mut plan);
    python::propose(&layout, &ci, &mut plan);
    cargo::propose(&layout, &ci, &mut plan);
    go::propose(&layout, &ci, &mut plan);
    jvm::propose(&layout, &ci, &mut plan);
    swift::propose(&layout, &ci, &mut plan);
    xcode::propose(&layout, &ci, &mut plan);
    // Make is last because it only fills what the others left open.
    make::propose(&layout, &ci, &mut plan);

    layout.explain(&mut plan);
    if root.has(".gitmodules") {
        plan.say("git submodules are not fetched: add an install command if the checks need them".to_owned());
    }
    plan.finish()
}

fn sorted(paths: &[String]) -> Vec<&str> {
    let mut paths: Vec<&str> = paths.iter().map(String::as_str).collect();
    paths.sort_unstable();
    paths
}
