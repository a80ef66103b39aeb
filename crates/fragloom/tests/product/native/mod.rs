//! What is particular to the native device. Every test here names it, or asks for the default.

mod devices;
mod dissecting;
mod stopping;

use fragloom::{EngineOptions, NATIVE};

fn native() -> EngineOptions {
    EngineOptions { device: Some(NATIVE.to_owned()), ..EngineOptions::default() }
}
