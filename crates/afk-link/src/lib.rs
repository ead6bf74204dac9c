//! All that a hub may ask of a daemon.
//!
//! The hub does not depend on the daemon's crate, so this is its only way to a session, a file or a setting of
//! the machine where work runs. What passes here is also what the API shows.

mod places;
mod problem;
mod sessions;
mod settings;
mod work;

use schemars::JsonSchema;
use serde::Serialize;

pub use places::{
    Folder, Folders, Instructions, Places, ProjectFacts, Proposal, Setup, Untrusted, WorkflowOffer,
};
pub use problem::{Code, Problem};
pub use sessions::{
    Changes, Diagnostics, Export, Isolation, NewSession, OpenRequest, Said, Session, Sessions, State,
    Transcript,
};
pub use settings::{
    AgentChoice, AgentDefaults, GitChoice, GitDefaults, ModeOffer, ModelOffer, Provider, ProviderChoice,
    RuntimeOffer, Settings,
};
pub use work::{NewRun, Work};

pub trait Link: Sessions + Places + Settings + Work + Send + Sync {}

impl<T: Sessions + Places + Settings + Work + Send + Sync> Link for T {}

pub type Outcome<T> = Result<T, Problem>;

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "{T}Page")]
pub struct Page<T> {
    pub items: Vec<T>,
    /// The cursor of the next page, if there is one.
    pub next: Option<String>,
}

impl<T> Page<T> {
    /// `items` were asked for with a limit of one more than `limit`.
    pub fn cut(mut items: Vec<T>, limit: u32, cursor: impl FnOnce(&T) -> String) -> Self {
        let has_more = items.len() > limit as usize;
        items.truncate(limit as usize);
        Self { next: items.last().filter(|_| has_more).map(cursor), items }
    }
}

impl<T> FromIterator<T> for Page<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self { items: items.into_iter().collect(), next: None }
    }
}
