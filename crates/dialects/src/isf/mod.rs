//! The Interactive Shader Format, versions 1 and 2: one shader, with a header that lists its inputs and passes.

mod header;
mod passes;
mod program;

use fragloom_base::Result;
use fragloom_glsl::Options;

use crate::detect::{Clues, strongest};
use crate::rewrite::as_in_browsers;
use crate::{Conventions, Effect, Output, Request, Rules};
use header::Header;

pub(crate) const RULES: Rules = Rules {
    name: "isf",
    title: "ISF",
    files: &[(".fs", &[])],
    host_language: None,
    confidence,
    compile: effect,
    rewrite_checked: as_in_browsers,
    open_project: |_, _, _, _| None,
    conventions: Conventions { output: Output::OverBlack, unbound_colour: [0; 4], ..Conventions::PLAIN },
    starter: ("fs", include_str!("starter.fs")),
    words: &[
        ("isf_FragNormCoord", "vec2: from 0 at the bottom left to 1 at the top right"),
        ("RENDERSIZE", "vec2: the size of this pass in pixels"),
        ("TIME", "float: seconds since the start"),
        ("TIMEDELTA", "float: seconds since the last frame"),
        ("FRAMEINDEX", "int: the frame's number"),
        ("PASSINDEX", "int: the pass's number, from 0"),
        ("DATE", "vec4: year, month, day and seconds"),
        ("IMG_THIS_PIXEL", "IMG_THIS_PIXEL(image): an image's colour here"),
        ("IMG_NORM_PIXEL", "IMG_NORM_PIXEL(image, place): its colour at a place from 0 to 1"),
        ("IMG_PIXEL", "IMG_PIXEL(image, pixel): its colour at a place in pixels"),
        ("IMG_SIZE", "IMG_SIZE(image): its size in pixels"),
    ],
    spellings: &[],
    input_name: |index| if index == 0 { "inputImage".to_owned() } else { format!("image {index}") },
};

/// Other players have JSON in a first comment too, but their shaders declare what they use.
fn confidence(clues: &Clues) -> u8 {
    let header = header::find(clues.text);
    let has_key = |key| header.as_ref().is_some_and(|header| header.text().contains(key));
    let is_given =
        |word: &str| clues.mentions(&[word]) && !clues.outline.declares(&[word]) && !clues.outline.defines(word);
    let uses_its_words =
        ["isf_FragNormCoord", "vv_FragNormCoord", "IMG_THIS_PIXEL", "IMG_NORM_PIXEL"].into_iter().any(is_given);
    strongest([
        (95, has_key("\"INPUTS\"") || has_key("\"ISFVSN\"")),
        (95, header.is_some() && ["RENDERSIZE", "TIME", "PASSINDEX"].into_iter().any(is_given)),
        (75, uses_its_words),
    ])
}

fn effect(request: &Request, options: Options) -> Result<Effect> {
    let header = Header::of(&request.fragment)?;
    passes::effect(&header, program::compile(&header, request, options)?, request)
}
