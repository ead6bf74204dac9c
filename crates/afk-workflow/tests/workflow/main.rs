//! Workflows from their files to their stop.

mod files;
mod flow;
mod limits;
mod loading;
mod program;
mod project;
