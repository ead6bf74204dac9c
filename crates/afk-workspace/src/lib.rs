//! Processes, sandboxes and git: everything that touches the machine, and all of afk's Unix-only code.
//!
//! A [`Workspace`] is the one way to run a command or touch a file on an agent's behalf. It talks to a
//! [`warden`], a second afk process that lives inside the sandbox and dies with its owner.

mod error;
mod executor;
mod folders;
pub mod git;
mod guest;
mod handles;
mod output;
mod port;
mod programs;
mod sandbox;
pub mod warden;
mod wire;
mod workspace;
mod workspaces;

pub use error::WorkspaceError;
pub use folders::{real_path, remove_large_tree, remove_tree};
pub use guest::{Guest, Lodging, find_guest};
pub use output::Output;
pub use port::ConsolePort;
pub use programs::host_program;
pub use sandbox::{Plan, Policy, Site, credential_stores, gaps, is_protected};
pub use wire::{Found, Hit, JobId, Moment, Progress, Query, Search, Undone, Wait};
pub use workspace::{Spawned, Started, Workspace, shell};
pub use workspaces::Workspaces;
