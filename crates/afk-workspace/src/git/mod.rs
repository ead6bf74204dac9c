//! afk's own git: the private mirror, throwaway checkouts, and careful use of the user's repository.

mod checkout;
mod command;
mod contents;
mod furnishing;
mod history;
mod index;
mod landing;
mod layout;
mod merge_file;
mod mirror;
mod remote;
mod repository;
mod salvage;
mod settled;
mod snapshot;
mod snapshots;
mod warmth;

pub use checkout::{Checkout, Drift};
pub use command::Git;
pub use history::Commit;
pub use landing::Advance;
pub use layout::{GitDirs, git_dirs};
pub use mirror::{Merge, Mirror};
pub use repository::Repository;
pub use snapshots::{Snapshots, Step};
