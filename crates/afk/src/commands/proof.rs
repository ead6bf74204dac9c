use std::fs;
use std::path::{Path, PathBuf};

use afk_line::ProofOfWork;
use afk_protocol::text::plain;
use afk_store::Store;

use crate::driving::observe;
use crate::ui::{self, proof};
use crate::{Context, Exit, Failure};

/// Show what speaks for a run's change: the trees that were proven, each check, the findings and who approved
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  afk proof HEAD\n  afk proof 7k2m --save evidence")]
pub(crate) struct Args {
    /// A run's id, the start of it, or a commit that it made [default: this project's latest run]
    run: Option<String>,

    /// Write the checks' logs, screenshots, videos and traces into this new folder
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let store = context.store().await?;
    let mut run = context.find_run(&store, args.run.as_deref()).await?;
    let is_active = observe(&store, &mut run).await?;
    let work = ProofOfWork::of(&run, is_active);
    if let Some(folder) = args.save.map(|folder| context.cwd.join(folder)) {
        save(&work, &store, &folder)?;
        ui::note(plain(&format!("The logs and the evidence are in {}.\n", folder.display())));
    }
    match context.json {
        true => ui::json(&work),
        false => proof::print(&run, &work),
    }
    Ok(Exit::Done)
}

fn save(work: &ProofOfWork, store: &Store, folder: &Path) -> Result<(), Failure> {
    let failed = |error| Failure::new(format!("cannot write to {}: {error}", folder.display()));
    fs::create_dir(folder).map_err(failed)?;
    let write = |name: &str, bytes: &[u8]| {
        let path = folder.join(name);
        path.parent()
            .map(fs::create_dir_all)
            .transpose()
            .and_then(|_| fs::write(&path, bytes))
            .map_err(failed)
    };
    let proofs = [
        ("gate", work.gate.as_ref()),
        ("base-tests", work.base_tests.as_ref().map(|probe| &probe.proof)),
        ("new-tests", work.new_tests.as_ref().map(|probe| &probe.proof)),
        ("landing", work.landing.as_ref().and_then(|landing| landing.proof.as_ref())),
    ];
    for (name, proof) in proofs.into_iter().filter_map(|(name, proof)| Some((name, proof?))) {
        for (number, result) in (1..).zip(proof.results()) {
            let whole = result.log.as_ref().map(|log| store.blobs().get(log)).transpose()?;
            let log = whole.unwrap_or_else(|| result.excerpt.clone().into_bytes());
            write(
                &format!("{name}-{number}.log"),
                &[format!("$ {}\n", result.command).into_bytes(), log].concat(),
            )?;
        }
        for evidence in &proof.evidence {
            write(&evidence.path, &store.blobs().get(&evidence.blob)?)?;
        }
    }
    Ok(())
}
