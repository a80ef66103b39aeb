//! Looking into a document without showing it: its errors, and how it would be drawn.

use std::fmt::{self, Display, Formatter};
use std::path::Path;
use std::sync::Arc;

use fragloom_base::{Diagnostic, Errors, Result};
use fragloom_dialects::effect::Pass;
use fragloom_dialects::{Annotation, Meaning, Uniform};
use fragloom_lang::Vector;
use fragloom_nodes::Compiled;
use fragloom_plan::Plan;
use rustc_hash::FxHashSet;

use super::{Engine, Extent};
use crate::{Document, Moment, Options, trial};

/// A frame's effects, its plan and its final GLSL. It is meant to be printed.
pub struct Explanation {
    effects: Vec<Arc<Compiled>>,
    plan: Plan,
    /// On the native device, where each pass runs.
    routes: Option<Vec<String>>,
}

impl Engine {
    /// Every error in a frame, one by one. Each shader in which none is found, hidden or not, is then compiled for the
    /// device, if the engine has one. Nothing is drawn.
    pub fn check(&mut self, document: &mut Document, moment: &Moment) -> Vec<Diagnostic> {
        let mut errors = Errors::unlimited();
        (self.export.listening, self.builder.is_checking) = (true, true);
        let mut check = || -> Result<()> {
            let frame = self.build_with_errors(document, moment, false)?;
            errors.extend(frame.diagnostics.iter().cloned());
            errors.extend(self.records.due(&frame.records, document).err());
            let gpu = self.renderer.current()?;
            errors.extend(frame.shaders().filter_map(|shader| gpu.compile(&shader.code.whole()).err()));
            Ok(())
        };
        let stopped = check().err();
        (self.export.listening, self.builder.is_checking) = (false, false);
        errors.extend(stopped);
        errors.into_iter().collect()
    }

    /// The errors in a file: those of its frame 0, or of each of its Trial classes.
    pub fn check_file(&mut self, path: &Path, options: &Options) -> Vec<Diagnostic> {
        let mut check = || -> Result<_> {
            let classes = trial::effective_shaders(path, options)?;
            if classes.iter().any(|class| !class.is_lone_pass()) {
                // Classes share their superclasses, and so their warnings and their mistakes.
                let mut seen = FxHashSet::default();
                let warnings = classes.iter().flat_map(trial::Effective::warnings);
                warnings.filter(|warning| seen.insert(warning.clone())).for_each(|warning| self.warn(&warning));
                return Ok(Errors::from_iter(classes.iter().flat_map(|class| self.check_class(class)))
                    .into_iter()
                    .collect());
            }
            let mut document = Document::open(path, &options.awaiting_inputs())?;
            let moment = document.clock(None).at(0);
            Ok(self.check(&mut document, &moment))
        };
        check().unwrap_or_else(|error| error.into_all().collect())
    }

    /// How a frame's picture would be drawn on this device, from nothing.
    pub fn explain(&mut self, document: &mut Document, moment: &Moment) -> Result<Explanation> {
        let frame = self.build(document, moment, Extent::Changes)?;
        let requests = self.whole_frame(&frame)?;
        let planned = self.renderer.planner.plan(&requests)?;
        self.renderer.planner.undo();
        let routes = self.renderer.native().map(|native| native.describe(&planned.0));
        Ok(Explanation { effects: frame.effects, plan: planned.0, routes })
    }
}

impl Explanation {
    pub fn plan(&self) -> impl Display {
        &self.plan
    }
}

impl Display for Explanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut seen = FxHashSet::default();
        for Compiled { effect, .. } in self.effects.iter().filter(|one| seen.insert(Arc::as_ptr(one))).map(|one| &**one)
        {
            for Pass { program, target, .. } in &effect.passes {
                let target = &effect.targets[*target];
                writeln!(f, "== Shader\ndialect: {}", program.dialect)?;
                let kept = if target.persists { ", kept for the next frame" } else { "" };
                target.name.iter().try_for_each(|name| writeln!(f, "target: {name}{kept}"))?;
                program.uniforms.iter().try_for_each(|uniform| writeln!(f, "{}", describe(uniform)))?;
                writeln!(f)?;
            }
        }
        write!(f, "== Plan\n{}", self.plan)?;
        self.routes.iter().try_for_each(|routes| writeln!(f, "\n== Where each pass runs\n{}", routes.join("\n")))?;
        let mut seen = FxHashSet::default();
        for draw in self.plan.draws().filter(|draw| seen.insert(draw.program.id)) {
            for stage in &draw.program.stages {
                write!(f, "\n== {:?} stage of {draw}\n{}", stage.stage, stage.text)?;
            }
        }
        for program in self.plan.programs().filter(|program| seen.insert(program.id)) {
            for stage in &program.stages {
                write!(f, "\n== {:?} stage of a mesh\n{}", stage.stage, stage.text)?;
            }
        }
        Ok(())
    }
}

/// The label in brackets, with the range or the choices where that does not hold them.
fn annotated(Annotation { label, range, choices, .. }: &Annotation) -> String {
    let range =
        range.filter(|_| choices.is_empty() && !label.contains("..")).map(|[low, high]| format!("{low}..{high}"));
    let choices = choices.iter().filter(|_| !label.contains('|')).map(|one| format!("{} = {}", one.name, one.value));
    let parts = Vec::from_iter([label.clone()].into_iter().filter(|it| !it.is_empty()).chain(range).chain(choices));
    if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) }
}

fn describe(uniform: &Uniform) -> String {
    let source = match &uniform.meaning {
        Meaning::Custom { .. } if uniform.count() == 0 => "a picture, set by you".to_owned(),
        Meaning::Custom { initial: None } => "set by you, else 0".to_owned(),
        Meaning::Custom { initial: Some(numbers) } => format!("set by you, else {}", Vector::from(&numbers[..])),
        Meaning::Input(index) => format!("input {index}"),
        Meaning::Last => "the previous pass or frame".to_owned(),
        Meaning::First => "the first pass".to_owned(),
        Meaning::Own(_) => "the effect's own".to_owned(),
        Meaning::Fact(_) => "set by the engine".to_owned(),
    };
    let label =
        if matches!(uniform.meaning, Meaning::Custom { .. }) { annotated(&uniform.annotation) } else { String::new() };
    format!("uniform {uniform}: {source}{}{label}", if uniform.used { "" } else { ", unused" })
}
