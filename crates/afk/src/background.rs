//! The process that a command leaves pending work to.

use std::time::Duration;

use afk_hub::Addresses;

use crate::cli::Shared;
use crate::signals::Signals;
use crate::{Context, Exit, Failure, serving};

pub(crate) fn run() -> Result<Exit, Failure> {
    afk_workspace::warden::leave_parent(c"afk-background")?;
    let context = Context::capture(Shared::default())?;
    crate::block_on(true, work(&context))
}

async fn work(context: &Context) -> Result<Exit, Failure> {
    let (store, signals) = (context.store().await?, Signals::listen()?);
    context.console_port()?.hold();
    let addresses: Addresses = serving::last_addresses(&store).await?;
    let (parts, _) = serving::assemble(context.surroundings(Default::default())?, store, addresses).await?;
    let is_deleted = async {
        while context.dirs.data.exists() {
            tokio::time::sleep(Duration::from_secs(10)).await;
        }
    };
    tokio::select! {
        worked = afk_hub::work_in_background(parts, signals.stop.clone()) => worked?,
        () = is_deleted => {}
    }
    Ok(Exit::Done)
}
