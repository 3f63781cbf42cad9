//! balk from outside: verdicts through the library, everything else through the binary.

mod allow;
mod approve;
mod cases;
mod catalog;
mod check;
mod clients;
#[cfg(target_os = "linux")]
mod cold_start;
mod database;
mod deadline;
mod examples;
mod faults;
mod files;
mod git;
mod guard;
mod hooked;
mod inline;
mod install;
mod limits;
mod log;
mod machine;
mod manual;
mod mcp;
mod network;
mod places;
mod plan;
mod policy;
mod powershell;
mod properties;
mod readme;
mod replay;
mod scripts;
mod shell;
mod status;
mod support;
mod tasks;
mod undo;
mod upgrade;
#[cfg(target_os = "linux")]
mod wine;
mod words;
mod zsh;
