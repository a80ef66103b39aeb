//! The product as its users meet it: through the command and the library. One module for each topic.

mod browser;
mod classes;
mod clos;
mod command;
mod export;
mod export_faults;
mod farm;
mod footage;
mod lone;
mod filters;
mod lone;
mod optimisations;
mod projects;
mod scene_errors;
mod scenes;
mod recording;
mod sound;
mod support;
mod tutorials;
