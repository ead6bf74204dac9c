//! Slow tests against large downloads, for `cargo xtask e2e --full`.

mod llama;
mod real_projects;
