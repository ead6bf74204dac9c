//! Slow tests against large downloads, for `cargo xtask e2e --full`.

#[cfg(target_os = "linux")]
mod api;
mod llama;
mod mail;
mod real_projects;
