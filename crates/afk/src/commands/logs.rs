use afk_line::Run;
use afk_protocol::{Record, RunEvent, SessionEvent, Stage, Update};
use afk_store::{Resource, Store};
use serde_json::{Value, json};

use crate::driving::observe;
use crate::ui::{self, Detail, Transcript};
use crate::{Context, Exit, Failure};

/// Show what a run has done: its stages, the agent's steps and the checks' output
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A run's id, or the start of it [default: this project's latest]
    run: Option<String>,
    /// Keep printing for as long as a process is working on the run
    #[arg(long, short)]
    follow: bool,
    /// Show every argument, and all the output that was kept
    #[arg(long)]
    full: bool,
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let store = context.store().await?;
    let run = context.find_run(&store, args.run.as_deref()).await?;
    let transcript =
        Transcript::new(if args.full { Detail::Full(store.blobs().clone()) } else { Detail::Log });
    let mut documents: Vec<Value> = Vec::new();
    let mut show = |update: Update<'_>| match context.json {
        true => documents.push(json!(update)),
        false => transcript.lines(update).into_iter().for_each(ui::out),
    };

    let mut reader = Reader { store: &store, run: &run, run_seq: 0, session_seq: 0 };
    // The owner is looked up before each read, so that whatever it stores afterwards is a change to wake up for.
    while let (true, Some(mut owner)) = (args.follow, store.owner(Resource::Run(&run.id)).await?) {
        reader.catch_up(&mut show).await?;
        while owner.changed().await && store.still_holds(Resource::Run(&run.id), &owner).await? {
            reader.catch_up(&mut show).await?;
        }
    }
    reader.catch_up(&mut show).await?;
    if context.json {
        ui::json(&documents);
    }
    if let Some(mut now) = Run::load(&store, &run.id).await? {
        let is_active = observe(&store, &mut now).await?;
        if now.is_interrupted(is_active) {
            ui::warn(&format!("the run was interrupted here; `afk resume {}` goes on with it", run.id));
        }
    }
    Ok(Exit::Done)
}

/// Reads a run's log and its session's as one.
struct Reader<'a> {
    store: &'a Store,
    run: &'a Run,
    run_seq: u64,
    session_seq: u64,
}

impl Reader<'_> {
    async fn catch_up(&mut self, show: &mut impl FnMut(Update<'_>)) -> Result<(), Failure> {
        let (run_id, session_id) = (&self.run.id, &self.run.spec.session);
        let of_run: Vec<Record<RunEvent>> = self.store.events(Resource::Run(run_id), self.run_seq).await?;
        let of_session: Vec<Record<SessionEvent>> =
            self.store.events(Resource::Session(session_id), self.session_seq).await?;
        self.run_seq += of_run.len() as u64;
        self.session_seq += of_session.len() as u64;

        let mut of_session = of_session.iter().peekable();
        for record in &of_run {
            // Within one millisecond, a stage's start comes before the session's events and anything else after.
            let starts_turn = matches!(record.event, RunEvent::Entered { stage: Stage::Build { .. } });
            while let Some(record) =
                of_session.next_if(|next| next.at < record.at || next.at == record.at && !starts_turn)
            {
                show(Update::Session { session_id, record });
            }
            show(Update::Run { run_id, record });
        }
        of_session.for_each(|record| show(Update::Session { session_id, record }));
        Ok(())
    }
}
