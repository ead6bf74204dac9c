//! Values for tests that run no afk process.

use afk_protocol::{Attribution, Branch, CommitId, Gate, Identity, Limits, RunSpec, SessionId, Source};

/// A plain task in the project at `root`, on the commit `0`.
pub fn run_spec(root: &str) -> RunSpec {
    RunSpec {
        runtime: Default::default(),
        workflow: None,
        in_place: None,
        artifacts: None,
        turn_time_ms: None,
        task: "Fix it".into(),
        attachments: Vec::new(),
        root: root.into(),
        folder: None,
        source: Source::Task,
        target: Branch::new("main"),
        remote: None,
        base: CommitId::new("0"),
        work: None,
        conflicts: Vec::new(),
        message: None,
        after: Vec::new(),
        gate: Gate::default(),
        land: true,
        review: false,
        allow_test_changes: false,
        committer: Identity::afk(),
        author: None,
        attribution: Attribution::Trailer,
        session: SessionId::random(),
        model: Some("test/model".into()),
        effort: None,
        limits: Limits { steps: 10, tokens: 10, time_ms: 10 },
        check_time_ms: 10,
        slots: 4,
    }
}
