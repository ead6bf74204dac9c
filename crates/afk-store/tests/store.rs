//! The store's contract. It runs on SQLite, and on PostgreSQL when `AFK_TEST_POSTGRES` holds a server's address.

#![expect(clippy::unwrap_used, clippy::disallowed_methods, reason = "tests")]

use afk_protocol::*;
use afk_store::{
    Access, Caller, CallerKind, Cursor, Doing, Lease, Log, Receipt, Resource, RunFilter, SessionEntry,
    SessionFilter, Shelf, Store, StoreError, Stretch, Unlisted,
};
use sqlx::{AnyConnection, AssertSqlSafe, Connection};
use tempfile::TempDir;

/// One empty database. Each store opened on it stands for a process.
struct Database {
    data: TempDir,
    postgres: Option<String>,
}

impl Database {
    async fn new() -> Self {
        sqlx::any::install_default_drivers();
        let mut postgres = None;
        if let Ok(server) = std::env::var("AFK_TEST_POSTGRES") {
            let name = format!("test_{}", random_name(12));
            let mut admin = AnyConnection::connect(&format!("{server}/postgres")).await.unwrap();
            sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}")))
                .execute(&mut admin)
                .await
                .unwrap();
            postgres = Some(format!("{server}/{name}"));
        }
        // Longer than a socket's address may be, and with characters that mean something in a URL.
        let prefix = format!("a b%20?#é{}", "x".repeat(100));
        Self { data: tempfile::Builder::new().prefix(&prefix).tempdir().unwrap(), postgres }
    }

    async fn try_open(&self) -> Result<Store, StoreError> {
        match &self.postgres {
            Some(url) => Store::connect(url, self.data.path()).await,
            None => Store::open(self.data.path()).await,
        }
    }

    async fn open(&self) -> Store {
        self.try_open().await.unwrap()
    }

    /// For what only the passing of time, another machine or a later version would do.
    async fn tamper(&self, sql: &'static str) {
        let file = url::Url::from_file_path(self.data.path().join("store.db")).unwrap();
        let url = self.postgres.clone().unwrap_or(format!("sqlite://{}", file.path()));
        sqlx::raw_sql(sql).execute(&mut AnyConnection::connect(&url).await.unwrap()).await.unwrap();
    }
}

async fn take(store: &Store, resource: Resource<'_>) -> Option<Lease> {
    store.try_lease(resource).await.unwrap().ok()
}

async fn log_of<E: serde::Serialize + serde::de::DeserializeOwned>(
    store: &Store,
    resource: Resource<'_>,
) -> Log<E> {
    Log::open(take(store, resource).await.unwrap(), drop).await.unwrap()
}

fn note(text: &str) -> SessionEvent {
    SessionEvent::Note { text: text.into() }
}

fn submitted(root: &str) -> RunEvent {
    RunEvent::Submitted(Box::new(afk_testkit::run_spec(root)))
}

#[tokio::test]
async fn any_text_comes_back_in_order_and_from_any_point() {
    let (database, id) = (Database::new().await, SessionId::random());
    let texts = ["plain", "'); DROP TABLE events; --", "nul \0 and 🙂", &"long".repeat(500_000)];
    let mut log = log_of(&database.open().await, Resource::Session(&id)).await;
    let mut written = Vec::new();
    for text in texts {
        written.push(log.append(note(text)).await.unwrap());
    }

    let reader = database.open().await;
    assert_eq!(written.iter().map(|record| record.seq).collect::<Vec<_>>(), [1, 2, 3, 4]);
    assert_eq!(reader.events(Resource::Session(&id), 0).await.unwrap(), written);
    assert_eq!(reader.events(Resource::Session(&id), 3).await.unwrap(), written[3..]);
}

#[tokio::test]
async fn ten_processes_open_a_new_store_and_take_turns_at_one_log() {
    let (database, id) = (Database::new().await, SessionId::random());
    let process = || async {
        let store = database.open().await;
        for _ in 0..5 {
            let lease = store.lease(Resource::Session(&id), || ()).await.unwrap();
            let mut log = Log::open(lease, drop).await.unwrap();
            log.append(note("mine")).await.unwrap();
            log.close().await.unwrap();
        }
    };
    futures_util::future::join_all((0..10).map(|_| process())).await;

    let events = database.open().await.events::<SessionEvent>(Resource::Session(&id), 0).await.unwrap();
    assert_eq!(events.iter().map(|record| record.seq).collect::<Vec<_>>(), (1..=50).collect::<Vec<_>>());
}

#[tokio::test]
async fn a_lease_is_lost_at_once_when_its_holder_on_this_machine_is_gone() {
    let (database, id) = (Database::new().await, SessionId::random());
    let (holder, other) = (database.open().await, database.open().await);
    let _lease = take(&holder, Resource::Session(&id)).await.unwrap();
    database.tamper("UPDATE leases SET expires_at = 0").await;
    assert!(
        take(&other, Resource::Session(&id)).await.is_none(),
        "a live holder keeps it, however long it slept"
    );

    std::fs::remove_dir_all(database.data.path().join("live")).unwrap();
    assert!(take(&database.open().await, Resource::Session(&id)).await.is_some());
}

#[tokio::test]
async fn a_lease_from_another_machine_times_out_and_its_holder_is_fenced_off() {
    let (database, id) = (Database::new().await, SessionId::random());
    let (far, near) = (database.open().await, database.open().await);
    let mut stale = log_of(&far, Resource::Session(&id)).await;
    database.tamper("UPDATE leases SET machine = 'elsewhere'").await;
    assert!(take(&near, Resource::Session(&id)).await.is_none());

    database.tamper("UPDATE leases SET expires_at = 1").await;
    let mut fresh = log_of(&near, Resource::Session(&id)).await;

    assert!(matches!(stale.append(note("late")).await, Err(StoreError::Fenced(_))));
    stale.close().await.unwrap();
    assert!(near.owner(Resource::Session(&id)).await.unwrap().is_some());
    assert_eq!(fresh.append(note("mine")).await.unwrap().seq, 1);
}

#[tokio::test]
async fn a_command_wakes_the_owner_and_stays_until_its_events_are_stored() {
    let (database, id) = (Database::new().await, RunId::random());
    let (owner, sender) = (database.open().await, database.open().await);
    let mut log: Log<RunEvent> = log_of(&owner, Resource::Run(&id)).await;

    let waiting = log.wait_for(|command: &RunCommand| *command == RunCommand::Cancel);
    tokio::try_join!(waiting, sender.post(Resource::Run(&id), &RunCommand::Cancel)).unwrap();
    let posted = log.inbox::<RunCommand>().await.unwrap().remove(0);

    // The second event breaks a constraint, which must take the first with it and leave the command.
    log.commit(&id, vec![submitted("/a"), submitted("/a")], Some(&posted)).await.unwrap_err();
    assert_eq!(log.inbox::<RunCommand>().await.unwrap().len(), 1);
    let records = log.commit(&id, vec![submitted("/a")], Some(&posted)).await.unwrap();
    assert_eq!((records[0].seq, log.inbox::<RunCommand>().await.unwrap().len()), (1, 0));
}

#[tokio::test]
async fn a_watcher_is_woken_by_each_event() {
    let (database, id) = (Database::new().await, SessionId::random());
    let (owner, follower) = (database.open().await, database.open().await);
    let mut log = log_of(&owner, Resource::Session(&id)).await;
    let mut watch = follower.owner(Resource::Session(&id)).await.unwrap().unwrap();
    assert!(watch.changed().await);

    log.append(note("news")).await.unwrap();

    assert!(watch.changed().await);
}

#[tokio::test]
async fn runs_and_sessions_are_found_by_project_and_by_the_start_of_their_id() {
    let store = Database::new().await;
    let store = store.open().await;
    let (project, ids) = (ProjectId::of("/a".as_ref()), ["aa1", "aa2", "b9z"].map(RunId::new));
    for (id, root) in ids.iter().zip(["/a", "/b", "/b"]) {
        log_of(&store, Resource::Run(id)).await.commit::<()>(id, vec![submitted(root)], None).await.unwrap();
    }

    assert_eq!(
        store.runs(RunFilter { project: Some(&project), ..RunFilter::default() }, 9).await.unwrap(),
        ids[..1]
    );
    assert_eq!(store.runs(RunFilter::default(), 2).await.unwrap().len(), 2);
    assert_eq!(store.runs_starting("aa").await.unwrap(), ids[..2]);
    assert_eq!(store.runs_starting("b9z").await.unwrap(), ids[2..]);
    assert_eq!(store.runs_starting("%").await.unwrap(), []);
}

/// Stores and lists a session in which these things were said.
async fn session(store: &Store, entry: SessionEntry, said: &[&str]) {
    let mut log = log_of(store, Resource::Session(&entry.id)).await;
    let (mut status, mut unlisted) = (Status::default(), Unlisted::default());
    for text in said {
        let record = log.append(SessionEvent::UserMessage(UserMessage::new(*text))).await.unwrap();
        status.apply(&record);
        unlisted.add(&record);
    }
    log.list(&entry, &status, unlisted).await.unwrap();
    log.close().await.unwrap();
}

fn entry(id: &str) -> SessionEntry {
    SessionEntry::new(SessionId::new(id), "/project".as_ref())
}

async fn found(store: &Store, words: &str) -> Vec<String> {
    let filter = SessionFilter { shelf: Some(Shelf::Current), words, ..SessionFilter::default() };
    let mut ids: Vec<String> = store
        .sessions(filter, 10)
        .await
        .unwrap()
        .iter()
        .map(|listing| listing.entry.id.to_string())
        .collect();
    ids.sort();
    ids
}

#[tokio::test]
async fn sessions_are_found_by_any_words_that_were_said_in_them() {
    let database = Database::new().await;
    let store = database.open().await;
    session(&store, entry("one"), &["Hello", "Fix the retry_delay in Überlauf.rs", "and the backoff"]).await;
    session(&store, entry("two"), &["100% done", "修复重试逻辑 with a retry"]).await;
    session(&store, SessionEntry { run: Some(RunId::random()), ..entry("work") }, &["retry"]).await;

    assert_eq!(found(&store, "RETR").await, ["one", "two"]);
    assert_eq!(found(&store, "backoff in retry_del überlauf.rs").await, ["one"]);
    assert_eq!(found(&store, "重试").await, ["two"]);
    assert_eq!(found(&store, "%").await, ["two"]);
    assert!(found(&store, "delay_retry").await.is_empty());
    assert!(found(&store, "\"retry OR NEAR( ' & * nothing").await.is_empty());
    let one = SessionId::new("one");
    let snippets = store.snippets(&store.sessions_starting("one").await.unwrap(), "retry").await.unwrap();
    assert_eq!(Vec::from_iter(snippets), [(one.clone(), "Fix the retry_delay in Überlauf.rs".to_owned())]);
    assert_eq!(store.sessions_starting("wo").await.unwrap()[0].status.standing.title, "retry");

    store.shelve_session(&one, Shelf::Archived).await.unwrap();
    assert_eq!(found(&store, "retry").await, ["two"]);
    assert_eq!(store.census().await.unwrap().archived, 1);
}

#[tokio::test]
async fn a_deleted_session_keeps_only_what_a_fork_refers_to() {
    let database = Database::new().await;
    let store = database.open().await;
    let (parent, fork) = (SessionId::new("parent"), SessionId::new("fork"));
    let from = Position { session: parent.clone(), seq: 1 };
    session(&store, entry("parent"), &["shared", "private"]).await;
    session(&store, SessionEntry { parent: Some(from), ..entry("fork") }, &["own"]).await;
    let delete =
        async |id| store.delete_session(id, take(&store, Resource::Session(id)).await.unwrap()).await;

    assert!(delete(&parent).await.unwrap());
    assert_eq!((found(&store, "").await, store.census().await.unwrap().events), (vec!["fork".to_owned()], 2));
    assert!(!delete(&fork).await.unwrap());
    assert_eq!(store.census().await.unwrap().events, 0);
}

#[tokio::test]
async fn a_long_log_is_read_whole_and_in_order_and_by_kind() {
    let (database, id) = (Database::new().await, SessionId::random());
    let store = database.open().await;
    let (mut log, mut written) = (log_of(&store, Resource::Session(&id)).await, Vec::new());
    for number in 0..384 {
        let text = format!("line\r\n{number} \u{2028}\0");
        let event = if number % 100 == 7 { SessionEvent::Warning { text } } else { note(&text) };
        written.push(log.append(event).await.unwrap());
    }
    assert_eq!(store.events(Resource::Session(&id), 0).await.unwrap(), written);
    let warnings = Stretch::after(0).through(300).of_kinds(&["warning"]);
    assert_eq!(store.last_event(Resource::Session(&id), warnings).await.unwrap().as_ref(), written.get(207));
}

#[tokio::test]
async fn a_store_from_a_later_version_is_refused() {
    let database = Database::new().await;
    database.open().await;
    database.tamper("INSERT INTO migrations VALUES (99)").await;
    assert!(matches!(database.try_open().await, Err(StoreError::TooNew { .. })));
}

#[tokio::test]
async fn sessions_are_paged_counted_and_found_by_state_with_what_they_spent() {
    let database = Database::new().await;
    let store = database.open().await;
    for id in ["a", "b", "c"] {
        let mut log = log_of(&store, Resource::Session(&SessionId::new(id))).await;
        let (mut status, mut unlisted) = (Status::default(), Unlisted::default());
        let events = [
            SessionEvent::Started {
                workspace: format!("/checkouts/{id}/tree").into(),
                system_prompt: "".into(),
            },
            SessionEvent::Spent {
                context_tokens: None,
                usage: Usage { input: 7, ..Usage::default() },
                cost_usd: (id != "c").then_some(0.25),
            },
            SessionEvent::Asked { call: CallId::new("1"), request: Request::Plan { plan: "".into() } },
        ];
        for event in events.into_iter().take(if id == "b" { 3 } else { 2 }) {
            let record = log.append(event).await.unwrap();
            status.apply(&record);
            unlisted.add(&record);
        }
        log.list(&entry(id), &status, unlisted).await.unwrap();
    }
    database.tamper("UPDATE sessions SET used_at = 5").await;

    let first = store.sessions(SessionFilter::default(), 2).await.unwrap();
    let cursor = Cursor::new(first[1].status.standing.at, &first[1].entry.id);
    let rest =
        store.sessions(SessionFilter { before: Some(&cursor), ..SessionFilter::default() }, 2).await.unwrap();
    assert!(first.iter().chain(&rest).map(|listing| listing.entry.id.as_str()).eq(["c", "b", "a"]));
    let asking =
        store.count_sessions(SessionFilter { doing: Some(Doing::Asking), ..SessionFilter::default() }).await;
    assert_eq!(Vec::from_iter(asking.unwrap()), [(store.projects().await.unwrap().remove(0).id, 1)]);
    assert!(store.has_session_in("/checkouts/a".as_ref()).await.unwrap());
    assert!(!store.has_session_in("/checkouts/a/tr".as_ref()).await.unwrap());

    let spending = store.spending(Default::default()).await.unwrap();
    let sum = |totals: (f64, u64), hour: &afk_store::Outlay| {
        (totals.0 + hour.cost_usd, totals.1 + hour.unpriced_tokens)
    };
    assert_eq!(spending.iter().fold((0.0, 0), sum), (0.5, 7));
}

#[tokio::test]
async fn the_hub_keeps_callers_codes_receipts_and_its_work() {
    let database = Database::new().await;
    let (store, kind) = (database.open().await, CallerKind::Key);
    let (id, name, created_at) = ("id".to_owned(), "script".to_owned(), Default::default());
    let caller = Caller { id, kind, name, access: Access::Write, created_at, used_at: None, push: None };
    store.add_caller(&caller, "secret").await.unwrap();
    assert_eq!(store.identify(CallerKind::Device, "secret").await.unwrap(), None);
    assert_eq!(store.identify(kind, "secret").await.unwrap(), Some(caller));
    assert!(store.remove_caller(kind, "id").await.unwrap() && store.callers(kind).await.unwrap().is_empty());

    store.add_code("new", jiff::Timestamp::MAX).await.unwrap();
    store.add_code("old", Default::default()).await.unwrap();
    for (code, is_good) in [("old", false), ("new", true), ("new", false)] {
        assert_eq!(store.use_code(code).await.unwrap(), is_good);
    }

    let (gone, receipt) =
        (SessionId::new("gone"), Receipt { request: "/sessions/gone".into(), answer: "{}".into() });
    session(&store, entry("gone"), &["Hello"]).await;
    store.add_receipt("1", &receipt).await.unwrap();
    store.set_hosted(Resource::Session(&gone), true).await.unwrap();
    assert_eq!(store.receipt("1").await.unwrap(), Some(receipt));
    assert_eq!(
        (store.hosted_sessions().await.unwrap(), store.hosted_runs().await.unwrap()),
        (vec![gone.clone()], vec![])
    );
    store.delete_session(&gone, take(&store, Resource::Session(&gone)).await.unwrap()).await.unwrap();
    assert_eq!(store.receipt("1").await.unwrap(), None);
}

#[tokio::test]
async fn a_follower_gets_each_event_once_whatever_its_size_and_whenever_it_reads() {
    for seed in 0..8 {
        let (database, id, mut random) =
            (Database::new().await, SessionId::random(), fastrand::Rng::with_seed(seed));
        let (owner, hub) = (database.open().await, database.open().await);
        let mut log = log_of(&owner, Resource::Session(&id)).await;
        log.append(note("before")).await.unwrap();
        let tidings = hub.tidings().await.unwrap();
        let mut frames =
            tidings.follow::<SessionEvent, _, _>(Resource::Session(&id), 0, || async { Some((0, ())) });
        let (mut written, mut read) = (1, 0);
        while read < 300 {
            for _ in 0..random.u8(1..40) {
                written = log
                    .append(note(&"x".repeat(if random.u8(..10) == 0 { 20_000 } else { 1 })))
                    .await
                    .unwrap()
                    .seq;
            }
            let goal = random.u64(read..=written);
            while read < goal {
                if let Frame::Event { event } = frames.recv().await.unwrap() {
                    read += 1;
                    assert_eq!(event.seq, read);
                }
            }
        }
    }
}

#[tokio::test]
async fn an_issues_number_is_never_used_again_and_its_row_follows_its_run() {
    let database = Database::new().await;
    let (store, project, id) = (database.open().await, ProjectId::of("/a".as_ref()), RunId::random());
    let (one, two) =
        tokio::join!(store.add_issue(&project, "One", "A"), store.add_issue(&project, "Two", "A"));
    assert_eq!(one.unwrap().number + two.unwrap().number, 3);
    assert!(
        store.remove_issue(&project, 2).await.unwrap() && !store.remove_issue(&project, 2).await.unwrap()
    );
    assert_eq!(store.add_issue(&project, "Three", "B").await.unwrap().number, 3);

    let spec = RunSpec { source: Source::Issue { number: 3 }, ..afk_testkit::run_spec("/a") };
    let events = vec![RunEvent::Submitted(Box::new(spec)), RunEvent::Entered { stage: Stage::READY }];
    let mut log = log_of(&store, Resource::Run(&id)).await;
    log.commit::<()>(&id, events, None).await.unwrap();
    log.append_synced(RunEvent::TakenUp).await.unwrap();
    let listed = store.issues(&project).await.unwrap();
    assert_eq!((listed.len(), &listed[0].run_id, listed[1].state.as_deref()), (2, &None, Some("land")));
    assert_eq!(store.landing_runs(&project).await.unwrap(), [id]);

    for tests in [3, 2] {
        store
            .set_test_counts(
                &project,
                &afk_protocol::CommitId::new("a"),
                &[("npm test".to_owned(), tests)].into(),
            )
            .await
            .unwrap();
    }
    assert_eq!(store.test_counts(&project, &afk_protocol::CommitId::new("a")).await.unwrap()["npm test"], 2);
    assert!(store.test_counts(&project, &afk_protocol::CommitId::new("b")).await.unwrap().is_empty());
    let setup = ProjectSetup { remote: Some("origin".into()), ..ProjectSetup::default() };
    store.set_setup(&project, &ProjectSetup::default()).await.unwrap();
    store.set_setup(&project, &setup).await.unwrap();
    assert_eq!(store.setup(&project).await.unwrap(), Some(setup));
}
