//! What an ISF shader's names mean, and the passes that run it.

use std::sync::Arc;

use fragloom_base::{Diagnostic, Result};
use fragloom_plan::Format;

use super::header::{self, Header, InputKind, Name};
use super::program;
use crate::effect::{Effect, Input, InputSource, Pass, Past, SizeRule, Target};
use crate::{Meaning, Program, Request, Uniform};

/// The images that come first, in this order, wherever the header has them.
const FIRST_IMAGES: [&str; 3] = ["inputImage", "startImage", "endImage"];
/// As many as the engine's texture of a sound has.
const SOUND_COLUMNS: u32 = 512;

/// The node's children are the images, and then one sound for all of the sound inputs.
///
/// A sampler of the effect's own has the number of its target, and those of the imported pictures follow.
pub fn effect(header: &Header, mut program: Program, request: &Request) -> Result<Effect> {
    let (children, sound_slot) = (request.inputs.len(), name_inputs(header, &mut program));
    let (mut targets, mut passes) = (Vec::new(), Vec::new());
    for input in &header.inputs {
        let InputKind::Sound { is_spectrum, columns } = input.kind else { continue };
        let mut analysis = program::of_sound(&input.name, is_spectrum)?;
        // The author's name is for the sound itself, which is what users can set.
        let sound = describe(&mut analysis, "sound", &input.name, Meaning::Input(sound_slot));
        sound.name.clone_from(&input.name.text);
        describe(&mut program, &input.name.text, &input.name, Meaning::Own(targets.len())).name += " image";
        passes.push(Pass { target: targets.len(), ..Pass::new(analysis, children) });
        let size = SizeRule::Fixed([columns.unwrap_or(SOUND_COLUMNS), 1]);
        targets.push(Target { size, format: Some(Format::Rgba32F), ..Target::default() });
    }
    let mut is_readable = vec![true; targets.len()];
    for name in header.targets() {
        let drawing = Vec::from_iter(header.passes.iter().filter(|pass| draws(pass, &name.text)));
        describe(&mut program, &name.text, name, Meaning::Own(targets.len()));
        is_readable.push(drawing.iter().any(|pass| pass.is_persistent));
        targets.push(target(name, &drawing));
    }
    let mut files = Vec::new();
    for (number, (name, path)) in (targets.len()..).zip(&header.imported) {
        if !request.files.exists(path) {
            return Err(Diagnostic::error(format!("cannot find {}", path.display())).at(name.place.clone()));
        }
        describe(&mut program, &name.text, name, Meaning::Own(number));
        files.push((Meaning::Own(number), Input::from(InputSource::File(path.clone()))));
    }

    let plain = Pass::new(program, children);
    for pass in &header.passes {
        let readable = (0..is_readable.len()).filter(|target| is_readable[*target]);
        let own = readable.map(|target| (Meaning::Own(target), InputSource::Target(target).into()));
        let inputs = plain.inputs.iter().chain(&files).cloned().chain(own).collect();
        let named = targets.iter().position(|target| target.name.as_ref().is_some_and(|name| draws(pass, name)));
        let target = named.unwrap_or(targets.len());
        match named {
            Some(target) => is_readable[target] = true,
            None => targets.push(Target::default()),
        }
        passes.push(Pass { target, inputs, program: Arc::clone(&plain.program), ..plain });
    }
    Ok(Effect { project: Some(request.fragment.source.folder().to_owned()), ..Effect::new(targets, passes) })
}

fn draws(pass: &header::Pass, target: &str) -> bool {
    pass.target.as_ref().is_some_and(|own| own.text == target)
}

/// Any of the passes that draw a target may have its settings.
fn target(name: &Name, drawing: &[&header::Pass]) -> Target {
    let sides = [0, 1].map(|axis| drawing.iter().find_map(|pass| pass.size[axis].clone()));
    let size = if sides == [None, None] { SizeRule::Node } else { SizeRule::Formulas(sides) };
    let format = if drawing.iter().any(|pass| pass.is_float) { Format::Rgba32F } else { Format::Rgba8 };
    Target { name: Some(name.text.clone()), size, format: Some(format), past: Past::Stretched, ..Target::default() }
}

/// Gives the parameters and the images their meanings, and says how many images there are.
fn name_inputs(header: &Header, program: &mut Program) -> usize {
    let formulas = Vec::from_iter(header.passes.iter().flat_map(|pass| &pass.size).flatten());
    let mut images = Vec::new();
    for header::Input { name, kind } in &header.inputs {
        if let InputKind::Numbers { initial, annotation, .. } = kind {
            let uniform = describe(program, &name.text, name, Meaning::Custom { initial: Some(initial.clone()) });
            uniform.annotation = annotation.clone();
            uniform.used |= formulas.iter().any(|formula| formula.parameters.contains(&name.text));
        }
        images.extend(matches!(kind, InputKind::Image).then_some(name));
    }
    images.sort_by_key(|name| FIRST_IMAGES.iter().position(|first| *first == name.text).unwrap_or(usize::MAX));
    for (slot, name) in images.iter().enumerate() {
        describe(program, &name.text, name, Meaning::Input(slot));
    }
    images.len()
}

fn describe<'a>(program: &'a mut Program, uniform: &str, name: &Name, meaning: Meaning) -> &'a mut Uniform {
    let found = program.uniforms.iter_mut().find(|own| own.name == uniform).expect("each name is declared");
    (found.meaning, found.location) = (meaning, Some(name.place.clone()));
    found
}
