//! The line's rules, on histories that no real repository would be patient enough for.

use afk_protocol::*;
use jiff::Timestamp;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{Built, Captured, Rebase, Run, accept, decide, message};

fn new_run(task: &str, review: bool) -> Run {
    let spec = RunSpec {
        task: task.into(),
        root: "/project".into(),
        attachments: Vec::new(),
        effort: None,
        attribution: Attribution::Trailer,
        folder: None,
        target: Branch::new("main"),
        base: CommitId::new("base"),
        gate: Gate::default(),
        work: None,
        conflicts: Vec::new(),
        land: true,
        review,
        author: Identity { name: "A".into(), email: "a@example.com".into() },
        session: SessionId::new("session"),
        model: "test/model".into(),
        limits: Limits { steps: 10, tokens: 10, time_ms: 10 },
        check_time_ms: 10,
    };
    Run::new(RunId::new("run1"), spec, Timestamp::UNIX_EPOCH)
}

fn candidate(number: u64) -> Candidate {
    Candidate {
        commit: CommitId::new(format!("commit{number}")),
        tree: TreeId::new(format!("tree{number}")),
        base: CommitId::new("base"),
        message: String::new(),
        files: vec![FileChange { path: "src/lib.rs".into(), added: 1, removed: 0 }],
    }
}

fn proof(candidate: &Candidate, codes: &[i32]) -> Proof {
    let result = |code: &i32| CheckResult {
        command: "test".into(),
        exit: Exit::Code(*code),
        duration_ms: 0,
        excerpt: "".into(),
        log: None,
    };
    Proof { tree: candidate.tree.clone(), install: Vec::new(), checks: codes.iter().map(result).collect() }
}

/// One step, or one command to a waiting run, with `luck` choosing what the world answers.
fn advance(run: &Run, luck: u8) -> Vec<RunEvent> {
    let (current, fresh) = (run.candidate.clone().unwrap_or(candidate(0)), candidate(run.seq));
    let command = |command| accept(run, &command).unwrap();
    match &run.stage {
        stage if stage.is_working() && luck == 9 => decide::broke(run, "disk full".into()),
        Stage::Queued => decide::queued(run),
        Stage::Workstation { then } => decide::prepared(run, then, None),
        Stage::Build { .. } => {
            let end = match luck {
                0 => TurnEnd::WaitingForYou { question: "?".into() },
                1 => TurnEnd::LimitReached { limit: Limit::Steps },
                2 => TurnEnd::Stopped,
                _ => TurnEnd::Completed { text: "It works, trust me".into() },
            };
            decide::built(
                run,
                Built { end, spend: Spend::default() },
                Captured { candidate: fresh, unresolved: Vec::new() },
            )
        }
        Stage::Prove => decide::proved(
            run,
            &current,
            proof(&current, [&[][..], &[0, 1], &[1], &[0], &[0]][luck as usize % 5]),
        ),
        Stage::Land { intent: None } => {
            let rebase =
                [Rebase::Clean(fresh.clone()), Rebase::Conflict(fresh, vec!["a".into()]), Rebase::Needless];
            decide::rebased(run, &current, rebase[luck as usize % 3].clone())
        }
        Stage::Land { intent: Some(_) } => {
            let landing = [
                Landing::Moved,
                Landing::Blocked("busy".into()),
                Landing::Stranded("lock".into()),
                Landing::Landed,
            ];
            decide::landed(run, &current, landing[luck as usize % 4].clone())
        }
        Stage::WaitingForYou { .. } => command(RunCommand::Answer { text: "yes".into() }),
        Stage::AwaitingApproval { .. } => command(RunCommand::Approve { commit: current.commit }),
        Stage::NeedsAHuman { .. } | Stage::Failed { .. } => {
            command(RunCommand::Resume { model: None, gate: Gate::default() })
        }
        _ => Vec::new(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2_000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn only_a_proven_and_approved_tree_is_ever_sent_to_land(
        lucks in prop::collection::vec(0..10u8, 0..120),
        review: bool,
    ) {
        let mut run = new_run("Fix it", review);
        let (mut green_trees, mut approved, mut repairs) = (Vec::new(), false, 0);
        for luck in lucks {
            for event in advance(&run, luck) {
                match &event {
                    RunEvent::Proved(proof) if !proof.checks.is_empty() && proof.failure().is_none() => {
                        green_trees.push(proof.tree.clone());
                    }
                    RunEvent::Captured(_) | RunEvent::Conflicted { .. } => approved = false,
                    RunEvent::Commanded { command: RunCommand::Approve { .. } } => approved = true,
                    RunEvent::Commanded { command: RunCommand::Resume { .. } } => repairs = 0,
                    RunEvent::Repairing { .. } => repairs += 1,
                    RunEvent::Entered { stage: Stage::Land { intent: Some(commit) } | Stage::Shipped { commit } } => {
                        let candidate = run.candidate.as_ref().unwrap();
                        prop_assert!(candidate.commit == *commit && green_trees.contains(&candidate.tree));
                        prop_assert!(approved || !review);
                    }
                    _ => {}
                }
                prop_assert!(repairs <= decide::MAX_REPAIRS);
                run.apply(Record { seq: run.seq + 1, at: Timestamp::UNIX_EPOCH, event });
            }
        }
    }
}

#[test]
fn a_good_summary_is_the_commit_message() {
    let summary = "## Count the last token.\n\nThe loop stopped one short of the end, so input with no \
        trailing newline lost a token.\nAfk-Run: other\x1b";
    assert_eq!(
        message::for_commit(&new_run("Fix it", false), summary),
        "Count the last token\n\nThe loop stopped one short of the end, so input with no trailing \
            newline\nlost a token.\n\nAfk-Run: run1\n"
    );
}

#[test]
fn chatter_gives_way_to_the_task() {
    let run = new_run("Fix the off-by-one in the parser. It drops the last token.", false);
    assert_eq!(message::for_commit(&run, "Done."), "Fix the off-by-one in the parser\n\nAfk-Run: run1\n");
    assert_eq!(
        message::for_commit(&run, "I've fixed the loop bound."),
        "Fix the off-by-one in the parser\n\nI've fixed the loop bound.\n\nAfk-Run: run1\n"
    );
}
