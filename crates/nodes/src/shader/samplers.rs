//! Finds a picture for each sampler of a shader, and the way to sample it.

use fragloom_base::{Diagnostic, Result};
use fragloom_dialects::{Conventions, Program, SamplerSetting, Uniform};
use fragloom_graph::{BoundSampler, Image, NEAREST};
use fragloom_lang::{Item, Vector};
use fragloom_plan::{Sampling, TextureKind};

use super::{SAMPLERS, as_input};
use crate::build::Context;
use crate::sources::media;

fn settings(cx: &Context<'_>) -> Result<Vec<SamplerSetting>> {
    let read = |item: Item<'_>| if let Item::Text(text) = item { text } else { "" }.parse();
    let settings: Result<_> = cx.value(&SAMPLERS).into_iter().flat_map(Vector::items).map(read).collect();
    settings.map_err(|error| error.at(cx.location(SAMPLERS.name)))
}

/// Each of the node's `samplers` must be for an input or a sampler that exists.
pub fn check(cx: &Context<'_>, uniforms: &[&Uniform]) -> Result<()> {
    let samplers = || uniforms.iter().filter(|uniform| uniform.count() == 0);
    let has_target = |setting: &SamplerSetting| {
        setting.target.parse().is_ok_and(|input: usize| input < cx.node.children().len())
            || samplers().any(|sampler| setting.is_for(sampler))
    };
    let Some(SamplerSetting { target, .. }) = settings(cx)?.into_iter().find(|setting| !has_target(setting)) else {
        return Ok(());
    };
    let error =
        Diagnostic::error(format!("the shader has no input or sampler `{target}`")).at(cx.location(SAMPLERS.name));
    Err(error.suggest(&target, samplers().map(|sampler| sampler.name.as_str())).hint("inputs count from 0"))
}

/// `usual` is what the sampler reads unless the node has `given` it a picture.
pub fn bind(
    cx: &mut Context<'_>,
    program: &Program,
    sampler: &Uniform,
    kind: TextureKind,
    given: Option<&Vector>,
    usual: Option<(Image, Sampling)>,
) -> Result<BoundSampler> {
    let sampling = cx.sampling(program.conventions.sampling);
    let found = match given {
        Some(value) => {
            picture(cx, sampler, &value.to_text())?.map(|image| (as_input(&image, program.conventions), sampling))
        }
        None => usual,
    };
    let unbound = || (Image::texel(kind, program.conventions.unbound_colour), NEAREST);
    let (image, sampling) = found.filter(|(image, _)| image.shape().kind == kind).unwrap_or_else(unbound);
    let mut wanted = Conventions { sampling, ..program.conventions };
    settings(cx)?.iter().filter(|setting| setting.is_for(sampler)).for_each(|setting| setting.apply(&mut wanted));
    let image =
        if wanted.origin != program.conventions.origin && kind == TextureKind::Flat { image.flipped() } else { image };
    Ok(BoundSampler { name: sampler.glsl_name.as_str().into(), image, sampling: wanted.sampling })
}

/// What a sampler is set to: a picture's file, or in a scene and failing an extension, a node's `id`.
fn picture(cx: &mut Context<'_>, sampler: &Uniform, name: &str) -> Result<Option<Image>> {
    let path = cx.path(name);
    if let Some(given) = cx.given_picture(name).filter(|_| cx.is_lone()) {
        return Ok(Some(given));
    }
    if path.extension().is_none() && cx.define(&sampler.name).is_none() {
        return Ok(cx.reference(name));
    }
    media::load(cx, &path, None, 1.0).map(Some).map_err(|error| error.at(cx.location(&sampler.name)))
}
