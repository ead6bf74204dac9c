//! One file for each command. The doc comment of its `Args` is its help.

pub(crate) mod answer;
pub(crate) mod approve;
pub(crate) mod auth;
pub(crate) mod cancel;
pub(crate) mod chat;
pub(crate) mod checkout;
pub(crate) mod config;
mod config_setup;
pub(crate) mod diff;
pub(crate) mod doctor;
pub(crate) mod init;
pub(crate) mod interactive;
pub(crate) mod issue;
pub(crate) mod logs;
pub(crate) mod open;
pub(crate) mod proof;
pub(crate) mod reject;
pub(crate) mod resume;
pub(crate) mod revert;
pub(crate) mod run;
pub(crate) mod runs;
pub(crate) mod sessions;
pub(crate) mod ship;
pub(crate) mod status;
pub(crate) mod storage;
pub(crate) mod trust;
pub(crate) mod web;
