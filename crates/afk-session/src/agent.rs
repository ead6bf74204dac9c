//! An agent in one workspace, which hands each turn to the runtime that the session is set to.

use std::sync::Arc;

use afk_protocol::{Limits, TurnEnd};
use afk_tools::Pipeline;

use crate::external::External;
use crate::kit::Kit;
use crate::native::Native;
use crate::{Charge, Halt, Runtime, Session};

pub struct Agent {
    pub(crate) kit: Arc<Kit>,
    native: Native,
    external: External,
}

impl Agent {
    pub fn new(pipeline: Pipeline, charge: Charge) -> Self {
        let workdir = pipeline.workspaces().current().plan().workdir.clone();
        let kit = Arc::new(Kit { pipeline, workdir, charge });
        Self { native: Native::new(kit.clone()), external: External::new(kit.clone()), kit }
    }

    pub async fn summarise(&self, session: &mut Session, focus: &str) -> Result<(), Halt> {
        self.compacting(session)?.summarise(session, focus).await
    }

    pub async fn clear_results(&self, session: &mut Session) -> Result<(), Halt> {
        self.compacting(session)?.clear_results(session).await
    }

    fn compacting(&self, session: &Session) -> Result<&Native, Halt> {
        match &session.standing().runtime {
            runtime if runtime.is_native() => Ok(&self.native),
            runtime => {
                Err(Halt::failed(format!("{runtime} keeps its own context, and compacts it when it must")))
            }
        }
    }

    /// Runs a person's own command, and shows the model what came of it.
    pub async fn run_for_user(&self, session: &mut Session, command: &str) -> Result<(), Halt> {
        self.native.run_for_user(session, command).await
    }
}

impl Runtime for Agent {
    async fn drive(&self, session: &mut Session, ceiling: Limits) -> Result<TurnEnd, Halt> {
        if !session.standing().is_native_turn() {
            return Box::pin(self.external.drive(session, ceiling)).await;
        }
        session.dismiss(&self.external).await?;
        self.native.drive(session, ceiling).await
    }

    async fn close(&self) -> Vec<String> {
        [self.external.close().await, self.native.close().await].concat()
    }
}
