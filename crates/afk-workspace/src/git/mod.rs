//! afk's own git: the private mirror, throwaway checkouts, and careful use of the user's repository.

mod checkout;
mod command;
mod index;
mod landing;
mod layout;
mod merge_file;
mod mirror;
mod repository;
mod settled;
mod snapshot;
mod snapshots;

pub use checkout::{Checkout, Drift};
pub use command::Git;
pub use layout::{GitDirs, git_dirs};
pub use mirror::{Merge, Mirror};
pub use repository::Repository;
pub use snapshots::{Snapshots, Step};
