//! Event logs, leases and blobs, on SQLite or PostgreSQL.
//!
//! Every query is written once, in SQL that both engines run. Any number of processes may share a store.

mod blobs;
mod callers;
mod database;
mod error;
mod following;
mod hub;
mod inbox;
mod lease;
mod log;
mod presence;
mod projects;
mod prompts;
mod runs;
mod search;
mod select;
mod sessions;
mod setups;
mod tidings;
mod upkeep;
mod watch;

pub use blobs::Blobs;
pub use callers::{Access, Caller, CallerKind};
pub use database::Store;
pub use error::StoreError;
pub use hub::Receipt;
pub use inbox::{Bell, Posted};
pub use lease::{Holder, Holders, Lease, Resource};
pub use log::{Log, Stretch};
pub use projects::{KnownProject, Outlay};
pub use runs::RunFilter;
pub use select::{Cursor, Tally};
pub use sessions::{Among, Doing, Listing, SessionEntry, SessionFilter, Shelf, Unlisted};
pub use tidings::{Change, Tidings};
pub use upkeep::Census;
pub use watch::{News, Watch};
