//! Reading a candidate out of the mirror for the audit, and making the trees that its tests are tried on.

use std::collections::{BTreeMap, HashMap};

use afk_audit::{CI_PATHS, Change, Content, Overlay, PathRules, RISKY_PATHS};
use afk_config::PROJECT_SETTINGS;
use afk_line::{Audited, Mixture, Run};
use afk_protocol::{
    Candidate, CommitId, FileEdit, Finding, FindingKind, Gate, Identity, ProjectSetup, Source, Version,
};
use afk_workspace::git::Mirror;

use crate::{DaemonError, LocalDaemon};

pub(crate) fn risk_rules(setup: &ProjectSetup, is_by_hand: bool) -> Result<PathRules, DaemonError> {
    let defaults = RISKY_PATHS
        .iter()
        .chain(CI_PATHS.iter().filter(|_| !is_by_hand))
        .map(|pattern| (*pattern).to_owned());
    PathRules::new(&defaults.chain(setup.risky_paths.clone()).collect::<Vec<_>>())
        .map_err(DaemonError::Refused)
}

impl LocalDaemon {
    pub(crate) async fn audit_change(
        &self,
        run: &Run,
        candidate: &Candidate,
        gate: &Gate,
        setup: &ProjectSetup,
    ) -> Result<Audited, DaemonError> {
        let ((repository, mirror), base) = (self.repositories()?, &candidate.base);
        let ((edits, changes), scripts) =
            tokio::try_join!(changes(&mirror, candidate), scripts(&mirror, base, gate))?;
        let (secrets, gate) = (self.config.secrets(), gate.clone());
        let read = move || {
            let leaks = afk_audit::credentials(&changes, |line| secrets.occur_in(line));
            (afk_audit::audit(&changes, &gate, &scripts), leaks)
        };
        let (audit, mut findings) = tokio::task::spawn_blocking(read).await.map_err(DaemonError::refused)?;

        let allowed = PathRules::new(&setup.credential_paths).map_err(DaemonError::Refused)?;
        findings.retain(|leak| allowed.matching(&leak.path).is_none());
        let is_by_hand =
            matches!(run.spec.source, Source::Branch { .. } | Source::Revert { .. }) && run.spend.steps == 0;
        let rules = risk_rules(setup, is_by_hand)?;
        findings.extend(candidate.files.iter().filter_map(|file| judge_path(&file.path, &rules)));
        findings.extend(audit.findings);
        if !setup.skip_hooks
            && let Some(hooks) = repository.commit_hooks().await?
        {
            let is_hook = |path: &&String| self.config.project.root.join(path).parent() == Some(&hooks);
            for path in candidate.files.iter().map(|file| &file.path).filter(is_hook) {
                findings.retain(|finding| (finding.kind, &finding.path) != (FindingKind::GateChanged, path));
                let detail = "it is one of your commit hooks, or lies beside them".to_owned();
                findings.push(Finding { kind: FindingKind::GateChanged, path: path.clone(), detail });
            }
        }
        findings.sort_by_key(|finding| finding.kind);

        let edits: HashMap<&str, &FileEdit> = edits.iter().map(|edit| (edit.path.as_str(), edit)).collect();
        let changed_tests = audit.base_tests.iter().map(|overlay| overlay.path.clone()).collect();
        let of_base = |path: &str| edits.get(path).and_then(|edit| edit.before.clone());
        let of_candidate = |path: &str| edits.get(path).and_then(|edit| edit.after.clone());
        Ok(Audited {
            findings,
            base_tests: mix(&mirror, &candidate.commit, audit.base_tests, of_base, changed_tests).await?,
            new_tests: mix(&mirror, base, audit.new_tests, of_candidate, audit.new_test_names).await?,
        })
    }
}

fn judge_path(path: &str, rules: &PathRules) -> Option<Finding> {
    let top = path.split('/').next().unwrap_or(path);
    let (kind, detail) = match [PROJECT_SETTINGS, ".afk"].iter().any(|own| top.eq_ignore_ascii_case(own)) {
        true => (FindingKind::OwnSettings, "it edits afk's own settings".to_owned()),
        false => (FindingKind::Risk, format!("a T3 path, by the rule `{}`", rules.matching(path)?)),
    };
    Some(Finding { kind, path: path.to_owned(), detail })
}

async fn changes(
    mirror: &Mirror,
    candidate: &Candidate,
) -> Result<(Vec<FileEdit>, Vec<Change>), DaemonError> {
    let edits = mirror.edits(&candidate.base.as_tree(), &candidate.tree).await?;
    let change = |(edit, [before, after]): (&FileEdit, [Option<Vec<u8>>; 2])| {
        let is_opaque = (before.is_some(), after.is_some()) != (edit.before.is_some(), edit.after.is_some());
        let stand_in =
            |version: &Option<Version>| version.as_ref().map(|Version(id)| id.clone().into_bytes());
        let (before, after) =
            if is_opaque { (stand_in(&edit.before), stand_in(&edit.after)) } else { (before, after) };
        Change { path: edit.path.clone(), before, after, is_opaque }
    };
    let changes = edits.iter().zip(mirror.contents(&edits).await?).map(change).collect();
    Ok((edits, changes))
}

/// The base's files that the gate's commands lead to.
async fn scripts(
    mirror: &Mirror,
    base: &CommitId,
    gate: &Gate,
) -> Result<BTreeMap<String, String>, DaemonError> {
    let (paths, mut read) = (mirror.paths(base).await?, BTreeMap::new());
    loop {
        let mut wanted = afk_audit::wanted(gate, &paths, &read);
        wanted.retain(|path| !read.contains_key(path));
        if wanted.is_empty() {
            return Ok(read);
        }
        read.extend(wanted.iter().map(|path| (path.clone(), String::new())));
        read.extend(mirror.texts(base, wanted).await?);
    }
}

async fn mix(
    mirror: &Mirror,
    ground: &CommitId,
    overlays: Vec<Overlay>,
    other: impl Fn(&str) -> Option<Version>,
    subjects: Vec<String>,
) -> Result<Option<Mixture>, DaemonError> {
    if overlays.is_empty() {
        return Ok(None);
    }
    let mut versions = Vec::new();
    for Overlay { path, content } in overlays {
        let version = match content {
            Content::Other => other(&path),
            Content::Spliced(bytes) => Some(mirror.store(bytes).await?),
            Content::Absent => None,
        };
        versions.push((path, version));
    }
    let tree = mirror.overlay(&ground.as_tree(), &versions).await?;
    Ok(Some(Mixture {
        commit: mirror.commit(&tree, ground, "Try tests\n", [&Identity::afk(); 2], None).await?,
        subjects,
    }))
}
