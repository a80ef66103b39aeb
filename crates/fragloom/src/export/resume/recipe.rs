//! The choices that decide a render's pictures.

use std::collections::BTreeMap;
use std::fmt::Debug;

use super::inputs::{Inputs, digest};
use crate::export::{Export, Exporter, Take};
use crate::{Options, Session};

/// Each value, by the name that the user knows it by.
pub type Recipe = BTreeMap<String, String>;

pub const SUBJECT: &str = "the scene or shader";

pub fn of(export: &Export, Exporter { session: Session { document, engine, .. }, schedule, .. }: &Exporter) -> Recipe {
    // Every field is named, so that a new one cannot be forgotten. Those that are left out either change no picture, or
    // only lead to files, which are compared by themselves.
    let Options {
        defines,
        size,
        inputs,
        join,
        then,
        samplers,
        draw_colour,
        held_pointer,
        dialect,
        shader,
        class,
        pass,
        mesh,
        alpha,
        run,
        files,
        libraries: _,
        classes: _,
        class_files: _,
        media: _,
        writable: _,
    } = &document.options;
    let Export {
        take: Take { supersample, shutter, dither, alpha: keeps_alpha, rate: _, date: _, start: _, length: _ },
        deep,
        shallow,
        hdr,
        strip,
        y4m: _,
        loop_fade: _,
        quality,
        output: _,
        codec: _,
        pixel_format: _,
        encoder: _,
        sound: _,
        resume: _,
        from_frames: _,
    } = export;
    let names = Inputs::of(document);
    let subject = match &document.path {
        Some(path) => names.name_of(path),
        None => digest(format!("{:?}", document.fixed_nodes()).as_bytes()).to_string(),
    };
    let choices: [(&str, &dyn Debug); 26] = [
        ("the version of fragloom", &env!("CARGO_PKG_VERSION")),
        (SUBJECT, &subject),
        ("the way of running", run),
        ("`--size`", size),
        ("`--input`", &Vec::from_iter(inputs.iter().map(|input| names.name_of(input)))),
        ("`--macro`", &files.libraries().macros),
        ("`--join`", join),
        ("`--then`", &Vec::from_iter(then.iter().map(|shader| names.name_of(shader)))),
        ("`--sampler`", samplers),
        ("`--color`", draw_colour),
        ("`--mouse`", held_pointer),
        ("`--dialect`", &dialect.map(|dialect| dialect.name())),
        ("`--shader`", shader),
        ("`--class`", class),
        ("`--pass`", pass),
        ("`--mesh`", mesh),
        ("`--alpha`", &(alpha, keeps_alpha)),
        ("`--fps`", &schedule.rate.to_string()),
        ("`--supersample`", supersample.max(&1)),
        ("`--dither`", dither),
        ("`--depth`", &(deep, shallow)),
        ("`--shutter`", shutter),
        ("`--hdr`", hdr),
        ("`--strip`", strip),
        ("`--quality`", quality),
        ("`--plain`", &!engine.optimise),
    ];
    let choices = choices.into_iter().map(|(name, value)| (name.to_owned(), format!("{value:?}")));
    // A define can be a secret, and the frames' folder may be handed on.
    let defines =
        defines.iter().map(|(name, value)| (format!("`-D {name}`"), digest(exactly(value).as_bytes()).to_string()));
    choices.chain(defines).collect()
}

/// A vector's own text rounds its numbers.
fn exactly(value: &fragloom_lang::Vector) -> String {
    format!("{value:?} {:?}", value.numbers())
}

pub fn difference(earlier: &Recipe, now: &Recipe) -> Option<String> {
    let differs = |name: &&String| earlier.get(*name) != now.get(*name);
    earlier.keys().chain(now.keys()).find(differs).map(|name| format!("{name} was different"))
}
