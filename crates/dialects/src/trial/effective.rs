//! The effective shaders of a class, and the programs that they make.

use std::fmt;

use fragloom_base::{Diagnostic, Files, Location, Result, Severity, Source};
use fragloom_glsl::ast::{Function, Item, Unit, Version};
use fragloom_glsl::{Printed, Stage, generated_items, print_stage};

use super::class::{Datum, Role, Slot, c_name};
use super::{Classes, Instance, Merger, Updates, stage_keyword, uniforms};
use crate::link::{Draft, link};
use crate::rewrite::{Flattened, flatten, locate_attributes, modernise, numbered, provide, supply_attributes};
use crate::{Dialect, Meaning, Program};

/// Every stage of a class, merged. It need not be a whole program.
pub struct Effective {
    pub(super) class: String,
    pub(super) is_lone: bool,
    /// What to blame for a missing `main`.
    pub(super) text: Location,
    pub(super) stages: Vec<(Stage, Unit)>,
    pub(super) slots: Vec<Slot>,
    pub(super) updates: Updates,
    /// An error for each superclass that cannot be found.
    pub(super) missing: Vec<Diagnostic>,
}

const MORE_CLASSES: &str = "`--classes` reads the source of Trial, or of another library";

/// Points from a class's error to the superclasses that may have had what it lacks.
pub(super) fn blame_missing(error: Diagnostic, missing: &[Diagnostic]) -> Diagnostic {
    let blame = |error: Diagnostic, absent: &Diagnostic| {
        let words = Vec::from_iter([&absent.message].into_iter().chain(&absent.hints).map(String::as_str)).join("; ");
        match absent.location() {
            Some(place) => error.label(place.clone(), words),
            None => error.hint(words),
        }
    };
    if missing.is_empty() { error } else { missing.iter().fold(error, blame).hint(MORE_CLASSES) }
}

impl Classes {
    /// Merges the fragments of an instance's class, and after them, those of the pass that draws it.
    pub fn compose(&self, instance: &Instance, pass: Option<&Instance>, files: &Files) -> Result<Effective> {
        let instances: Vec<&Instance> = std::iter::once(instance).chain(pass).collect();
        Merger::new(self, files, &instances)?.merge()
    }
}

/// The version of GLSL that brought a stage.
fn least_version(stage: Stage) -> u32 {
    match stage {
        Stage::TessControl | Stage::TessEvaluation => 400,
        Stage::Compute => 430,
        _ => 330,
    }
}

fn version(stage: Stage, unit: &Unit) -> u32 {
    unit.header.version.filter(|own| !own.es).map_or(0, |own| own.number).max(least_version(stage))
}

pub(super) fn has_main(unit: &Unit) -> bool {
    let is_primary = |function: &&Function| function.body.is_some() && function.method.is_none();
    unit.items.iter().filter_map(Item::function).filter(is_primary).any(|function| function.name.is("main"))
}

impl Effective {
    /// One for each superclass that cannot be found, and is left out.
    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        let warning = |absent: &Diagnostic| {
            let message = format!("{}, so any shaders that it has are left out", absent.message);
            Diagnostic { severity: Severity::Warning, message, ..absent.clone() }.hint(MORE_CLASSES)
        };
        self.missing.iter().map(warning)
    }

    /// Each stage as GLSL, with the author's own names and a comment on where each piece came from.
    pub fn shaders(&self) -> Vec<(Stage, Printed)> {
        let print = |(stage, unit): &(Stage, Unit)| {
            (*stage, print_stage(version(*stage, unit), &unit.header.extensions, &unit.items))
        };
        self.stages.iter().map(print).collect()
    }

    /// Whether the stage is there, with a `main`.
    pub fn runs(&self, stage: Stage) -> bool {
        self.stages.iter().any(|(own, unit)| *own == stage && has_main(unit))
    }

    /// Whether it is a GLSL file with no class picked, and has a fragment stage and at most a vertex stage beside it.
    pub fn is_lone_pass(&self) -> bool {
        let is_simple = |(stage, _): &(Stage, Unit)| matches!(stage, Stage::Vertex | Stage::Fragment);
        self.is_lone && self.runs(Stage::Fragment) && self.stages.iter().all(is_simple)
    }

    /// A program for each way in which it can run: none, where no stage has a `main`.
    pub fn programs(&self) -> Vec<Result<Program>> {
        let draw = || if self.runs(Stage::Vertex) { self.for_meshes(0) } else { self.full_screen(0) };
        let compute = self.runs(Stage::Compute).then(|| self.kernel().map(|kernel| kernel.program));
        self.runs(Stage::Fragment).then(draw).into_iter().chain(compute).collect()
    }

    /// A pass over the whole picture, with so many inputs. A vertex stage gets the picture's corners as its mesh.
    pub fn full_screen(&self, inputs: usize) -> Result<Program> {
        let mut stages = self.drawing_stages()?;
        if stages.iter().any(|(stage, _)| !matches!(stage, Stage::Vertex | Stage::Fragment)) {
            return Err(self.refusal("has a geometry or tessellation stage, so it can only be drawn on a mesh"));
        }
        match &mut stages[..] {
            [(_, fragment)] => provide(&mut fragment.items, &generated_items("in vec2 uv;")),
            all => supply_attributes(&mut all[0].1.items),
        }
        self.link(stages, inputs)
    }

    /// Every drawing stage. The vertex stage keeps its own inputs, at the locations that `TRIAL_V_LOCATION` (0),
    /// `TRIAL_V_NORMAL` (1), `TRIAL_V_UV` (2), `TRIAL_V_TANGENT` (3) and `TRIAL_V_COLOR` (4) stand for.
    pub fn for_meshes(&self, inputs: usize) -> Result<Program> {
        if !self.runs(Stage::Vertex) {
            return Err(self.refusal("has no vertex shader").hint("inherit from `vertex-entity`"));
        }
        let mut stages = self.drawing_stages()?;
        stages
            .iter_mut()
            .filter(|(stage, _)| *stage == Stage::Vertex)
            .for_each(|(_, unit)| locate_attributes(&mut unit.items));
        self.link(stages, inputs)
    }

    /// Whether it is written for a mesh: it has a stage that only meshes have, or is a class that places a model.
    pub fn is_for_meshes(&self) -> bool {
        let places_model = |(stage, unit): &(Stage, Unit)| {
            let mut names = unit.items.iter().filter_map(Item::variables).flat_map(|list| &list.declarators);
            *stage == Stage::Vertex && names.any(|declarator| declarator.name.is("model_matrix"))
        };
        let has_mesh_stage = self.runs(Stage::Geometry) || self.runs(Stage::TessEvaluation);
        self.runs(Stage::Vertex) && (has_mesh_stage || !self.is_lone && self.stages.iter().any(places_model))
    }

    pub(super) fn refusal(&self, fault: &str) -> Diagnostic {
        let start = self.text.source.at(self.text.range.start..self.text.range.start);
        blame_missing(Diagnostic::error(format!("{} {fault}", self.class)).at(start), &self.missing)
    }

    fn drawing_stages(&self) -> Result<Vec<(Stage, Unit)>> {
        if self.runs(Stage::Fragment) {
            return self.modernised(|stage| stage != Stage::Compute && self.runs(stage));
        }
        Err(match self.runs(Stage::Compute) {
            true => self.refusal("has only a compute shader, which draws nothing").hint("dispatch it from the library"),
            false => self.refusal("has no fragment shader with a `void main()`"),
        })
    }

    pub(super) fn modernised(&self, is_wanted: impl Fn(Stage) -> bool) -> Result<Vec<(Stage, Unit)>> {
        let modernised = |(stage, mut unit): (Stage, Unit)| {
            unit.header.version.get_or_insert(Version { number: 330, es: false });
            if least_version(stage) > 330 {
                unit.header.version = Some(Version { number: version(stage, &unit), es: false });
            }
            // The constants have been expanded, and must not reach a shader that this one is merged with.
            unit.items.retain(|item| !matches!(item, Item::Directive(_)));
            modernise(&mut unit, stage)?;
            flatten(&mut unit, stage, Dialect::Trial, Flattened::Bytes);
            Ok((stage, unit))
        };
        self.stages.iter().filter(|(stage, _)| is_wanted(*stage)).cloned().map(modernised).collect()
    }

    pub(super) fn link(&self, stages: Vec<(Stage, Unit)>, inputs: usize) -> Result<Program> {
        let ports: Vec<&String> = self
            .slots
            .iter()
            .filter_map(|slot| if let Some(Role::Input(name)) = &slot.role { Some(name) } else { None })
            .collect();
        let meanings = if ports.is_empty() { conventional_input } else { |_: &str| Vec::new() };
        let spare_inputs = if ports.is_empty() { inputs } else { 0 };
        let draft = Draft { dialect: Dialect::Trial, text: &self.text, stages, meanings, spare_inputs, inspect: None };
        let mut program = link(draft).map_err(|error| blame_missing(error, &self.missing))?;
        program.warnings.extend(self.warnings());
        if !ports.is_empty() {
            uniforms::bind_ports(&mut program.uniforms, &ports, inputs);
        }
        program.uniforms.iter_mut().for_each(uniforms::supply_environment);
        for slot in &self.slots {
            let (Some(Role::Uniform(name)), Some(initial)) = (&slot.role, &slot.initial) else { continue };
            let set = match &initial.value {
                Datum::Value(value) => uniforms::set_initial(&mut program.uniforms, name, value),
                Datum::SetLater => Ok(()),
                other => match program.uniforms.iter().find(|uniform| uniform.name == *name && uniform.used) {
                    Some(_) if *other == Datum::Lisp => Err(slot.needs_lisp(name)),
                    Some(uniform) => Err(uniforms::wrong_type(uniform, "text")),
                    None => Ok(()),
                },
            };
            set.map_err(|mut error| {
                let blame = Diagnostic::error("").at(initial.at.clone()).labels;
                error.labels.retain(|label| !blame.contains(label));
                error.labels.splice(..0, blame);
                error
            })?;
        }
        let constant = |slot: &Slot| match &slot.role {
            Some(Role::Constant(name)) => Some([name.clone(), c_name(&slot.name)]),
            _ => None,
        };
        program.constants = self.slots.iter().filter_map(constant).flatten().collect();
        program.updates = self.updates.clone();
        Ok(program)
    }
}

/// Each stage under a heading.
impl fmt::Display for Effective {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = |stage| format!("== {} of {}", stage_keyword(stage), self.class);
        self.shaders().into_iter().try_for_each(|(stage, shader)| writeln!(f, "{}\n{}", heading(stage), shader.text))
    }
}

/// A place for errors about a class that has no text at all.
pub(super) fn nowhere(class: &str) -> Location {
    Source::new(class, "").whole()
}

fn conventional_input(name: &str) -> Vec<Meaning> {
    let input = if name == "previous_pass" { Some(0) } else { numbered(name, "texture", "") };
    input.map(Meaning::Input).into_iter().collect()
}
