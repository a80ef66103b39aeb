//! The product as its users meet it: through the command and the library. One module for each topic.

mod browser;
mod classes;
mod clos;
mod command;
mod lone;
mod filters;
mod optimisations;
mod scene_errors;
mod scenes;
mod projects;
mod support;
mod tutorials;
