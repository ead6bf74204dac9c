//! Event logs, leases and blobs, on SQLite or PostgreSQL.
//!
//! Every query is written once, in SQL that both engines run. Any number of processes may share a store.

mod blobs;
mod database;
mod error;
mod inbox;
mod lease;
mod log;
mod presence;
mod prompts;
mod runs;
mod search;
mod sessions;
mod upkeep;

pub use blobs::Blobs;
pub use database::Store;
pub use error::StoreError;
pub use inbox::{Bell, Posted};
pub use lease::{Lease, Resource};
pub use log::{Log, Stretch};
pub use presence::Watch;
pub use runs::Durability;
pub use search::Passage;
pub use sessions::{Among, Listing, SessionEntry, SessionFilter, Shelf};
pub use upkeep::Census;
