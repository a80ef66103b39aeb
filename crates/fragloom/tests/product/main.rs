//! The product as its users meet it: through the command and the library. One module for each topic.

mod bad_input;
mod batches;
mod browser;
mod canvas;
mod canvas_sizes;
mod checking;
mod classes;
mod clos;
mod colours;
mod command;
mod editor;
#[cfg(unix)]
mod endings;
mod export;
mod export_faults;
mod extremes;
mod farm;
mod fast_filters;
mod filters;
mod finishing;
mod footage;
mod games;
mod hoisting;
mod includes;
mod isf;
mod kept;
mod live;
mod lone;
mod loop_cap;
#[cfg(target_os = "linux")]
mod lost_context;
mod luts;
mod manual;
mod meshes;
#[cfg(target_arch = "x86_64")]
mod native;
#[cfg(target_arch = "x86_64")]
mod native_fuzz;
mod optimisations;
mod physics;
mod pipes;
mod players;
mod projects;
mod recording;
mod requests;
mod resume;
mod saved_files;
mod scene_errors;
#[cfg(unix)]
mod scene_writes;
mod scenes;
mod sessions;
mod sizes;
mod small_drivers;
mod solids;
mod sound;
mod suites;
mod support;
mod takes;
mod text;
mod transitions;
mod tutorials;
mod unmatched;
