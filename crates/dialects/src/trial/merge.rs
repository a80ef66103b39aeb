//! Gathers the fragments of a class, stage by stage, and merges them.

use fragloom_base::{Diagnostic, Files, Location, Result};
use fragloom_glsl::ast::{Ident, Item, Unit};
use fragloom_glsl::{Constants, Options, SECTIONS, Stage, Tokens, preprocess};

use super::class::{Class, Code, Name, Origin, Slot};
use super::{Classes, Effective, Instance, STAGES, Updates, effective, forms, lisp};
use crate::combine::{self, Extent};

/// Trial's macros for the locations of vertex attributes, in order.
const ATTRIBUTES: &str = "LOCATION NORMAL UV,UV_0 TANGENT COLOR,COLOR_0 JOINTS,JOINTS_0 WEIGHTS,WEIGHTS_0 UV_1 JOINTS_1 \
                          WEIGHTS_1 COLOR_1 UV_2 JOINTS_2 WEIGHTS_2 COLOR_2 UV_3 JOINTS_3 WEIGHTS_3 COLOR_3 INDEX";

/// A piece of GLSL, and the class that it belongs to.
type Fragment = (Location, String);

pub struct Merger<'a> {
    classes: &'a Classes,
    files: &'a Files,
    /// The precedence list of what is drawn, and then that of the pass, if there is one.
    lineages: Vec<Vec<&'a Class>>,
    slots: Vec<Slot>,
    constants: Vec<String>,
}

impl<'a> Merger<'a> {
    pub fn new(classes: &'a Classes, files: &'a Files, instances: &[&Instance]) -> Result<Self> {
        let (mut lineages, mut slots) = (Vec::new(), Vec::new());
        for instance in instances {
            let lineage = classes.precedence(&instance.class.as_str().into())?;
            check_inhibitions(&lineage)?;
            slots.extend(instance.slots(&lineage)?);
            lineages.push(lineage);
        }
        let mut constants: Vec<(String, &Slot)> = Vec::new();
        for slot in &slots {
            let Some(definition) = slot.definition()? else { continue };
            match constants.iter().find(|(_, other)| other.role == slot.role) {
                Some((other, _)) if *other == definition => {}
                Some((other, rival)) => {
                    let error =
                        Diagnostic::error(format!("two slots define one constant: `{other}` and `{definition}`"));
                    return Err(error.label(slot.at.clone(), "one here").label(rival.at.clone(), "the other here"));
                }
                None => constants.push((definition, slot)),
            }
        }
        let constants = constants.into_iter().map(|(definition, _)| definition).collect();
        Ok(Self { classes, files, lineages, slots, constants })
    }

    pub fn merge(self) -> Result<Effective> {
        let superclasses = self.lineages.iter().flatten().flat_map(|class| &class.superclasses);
        let missing = Vec::from_iter(superclasses.filter_map(|name| self.classes.class(name).err()));
        let stages = self.stages().map_err(|error| effective::blame_missing(error, &missing))?;
        let classes = self.lineages.iter().flat_map(|lineage| lineage.iter().rev());
        let updates = Updates(classes.flat_map(|class| class.updates.0.iter().cloned()).collect());
        let Class { name, shader_file, .. } = self.lineages[0][0];
        let file = shader_file.as_ref().and_then(|code| self.text(code).ok());
        let text = name.at.clone().or(file).unwrap_or_else(|| effective::nowhere(&name.text));
        let class = if name.text.is_empty() { text.source.name.clone() } else { format!("`{}`", name.text) };
        Ok(Effective { class, is_lone: false, text, stages, slots: self.slots, updates, missing })
    }

    fn stages(&self) -> Result<Vec<(Stage, Unit)>> {
        let mut stages = Vec::new();
        for (stage, _) in STAGES {
            let fragments = self.lineages.iter().map(|lineage| self.fragments(lineage, stage));
            let fragments = fragments.collect::<Result<Vec<_>>>()?.concat();
            if !fragments.is_empty() {
                stages.push((stage, self.stage(stage, fragments)?));
            }
        }
        Ok(stages)
    }

    fn stage(&self, stage: Stage, fragments: Vec<Fragment>) -> Result<Unit> {
        let classes = self.lineages.iter().flat_map(|lineage| lineage.iter().rev());
        let buffers = classes.flat_map(|class| class.buffers.iter().map(|code| self.owned(code, class)));
        let fragments = [buffers.collect::<Result<_>>()?, fragments].concat();
        let texts: Vec<Location> = fragments.iter().map(|(text, _)| text.clone()).collect();
        let tokens = self.preprocess(&texts, Some(stage))?;
        let (mut unit, outline) = (tokens.parse()?, tokens.outline());
        let extent = if self.lineages.len() > 1 { Extent::WithPass } else { Extent::Whole };
        let extent = if effective::has_main(&unit) { extent } else { Extent::Piece };
        combine::combine(&mut unit.items, extent, &fragments)?;
        if stage == Stage::Fragment {
            check_outputs(&unit)?;
        }
        // The macros have been expanded already. They are shown unless `#undef` has freed their name for another use.
        let shown = self
            .constants
            .iter()
            .filter(|line| line.split(' ').next().is_some_and(|name| !outline.words.contains(name)));
        unit.items.splice(..0, shown.map(|definition| Item::Directive(format!("#define {definition}"))));
        Ok(unit)
    }

    /// With no stage, only what stands outside all sections is read.
    pub fn preprocess(&self, texts: &[Location], stage: Option<Stage>) -> Result<Tokens> {
        let locations = ATTRIBUTES.split(' ').enumerate();
        let attributes =
            locations.flat_map(|(at, names)| names.split(',').map(move |name| format!("TRIAL_V_{name} {at}")));
        let defines: Vec<String> = attributes.chain(self.constants.iter().cloned()).collect();
        let options = Options {
            defines: &defines.iter().map(String::as_str).collect::<Vec<_>>(),
            resolver: Some(&|argument| self.include(argument, stage)),
            section: stage.map_or("", section_name),
            ..Options::new(self.files)
        };
        preprocess(texts, &options)
    }

    /// What the classes of a precedence list give to a stage, least specific first.
    fn fragments(&self, lineage: &[&Class], stage: Stage) -> Result<Vec<Fragment>> {
        let mut fragments = Vec::new();
        for class in lineage.iter().rev().filter(|class| !is_inhibited(lineage, &class.name.text, stage)) {
            if let Some(shader) = class.shaders.iter().find(|shader| shader.stage == stage) {
                for part in &shader.parts {
                    fragments.push((shader.priority, self.owned(part, class)?));
                }
            } else if let Some(file) = &class.shader_file {
                let fragment = self.owned(file, class)?;
                fragments.extend(self.has_section(&fragment.0, stage)?.then_some((0, fragment)));
            }
        }
        fragments.sort_by_key(|(priority, _)| std::cmp::Reverse(*priority));
        Ok(fragments.into_iter().map(|(_, fragment)| fragment).collect())
    }

    /// A file with no sections is a fragment shader.
    fn has_section(&self, file: &Location, stage: Stage) -> Result<bool> {
        let tokens = self.preprocess(std::slice::from_ref(file), None)?;
        let sections: Vec<&str> = tokens.sections().collect();
        Ok(sections.contains(&section_name(stage)) || (sections.is_empty() && stage == Stage::Fragment))
    }

    fn owned(&self, code: &Code, class: &Class) -> Result<Fragment> {
        Ok((self.text(code)?, class.name.text.clone()))
    }

    fn text(&self, code: &Code) -> Result<Location> {
        match &code.0 {
            Origin::Text(text) => Ok(text.clone()),
            Origin::File { pool, path, at } => {
                let folder = pool.as_ref().map(|pool| self.classes.folder(pool)).transpose()?;
                let source = self.files.source(&folder.map_or(path.clone(), |folder| folder.join(path)));
                source.map(|source| source.whole()).map_err(|error| error.at(at.clone()))
            }
            Origin::Asset { pool, name } => {
                let code = self.classes.asset_code(pool, name)?;
                self.text(code).map_err(|error| error.label(name.at.clone(), "it is needed here"))
            }
            Origin::Block(block) => block.glsl(self.classes),
            Origin::Lisp(form) => {
                Err(Diagnostic::error("this GLSL needs Lisp to work it out, and nothing is evaluated")
                    .at(form.clone())
                    .hint("put it in a string or in a shader file"))
            }
        }
    }

    /// `(POOL PATH)`, `(POOL ASSET)`, a class's name or a path.
    pub fn include(&self, argument: &Location, stage: Option<Stage>) -> Result<Vec<Location>> {
        if argument.text().starts_with('<') {
            return Err(Diagnostic::error("expected a file name in quotes after `#include`"));
        }
        let forms = lisp::read(argument)?;
        let [form] = &forms[..] else {
            return Err(Diagnostic::error("expected `(POOL PATH)`, `(POOL ASSET)`, a class's name or a path"));
        };
        if form.symbol().is_none() {
            return Ok(vec![self.text(&forms::reference(form)?)?]);
        }
        let name = forms::name(form)?;
        if argument.text().contains(['.', '/']) && self.classes.class(&name).is_err() {
            return Ok(vec![self.files.source(&argument.source.folder().join(argument.text()))?.whole()]);
        }
        let lineage = self.classes.precedence(&name)?;
        let Some(stage) = stage else { return Ok(Vec::new()) };
        let is_wanted = |(_, owner): &Fragment| {
            let is_left_out = self.lineages.iter().any(|own| is_inhibited(own, owner, stage));
            !is_left_out || owner == &name.text
        };
        Ok(self.fragments(&lineage, stage)?.into_iter().filter(is_wanted).map(|(text, _)| text).collect())
    }
}

fn section_name(stage: Stage) -> &'static str {
    SECTIONS[stage as usize]
}

fn is_inhibited(lineage: &[&Class], class: &str, stage: Stage) -> bool {
    lineage.iter().flat_map(|class| &class.inhibited).any(|(name, own)| name.text == class && *own == stage)
}

/// A misspelt name would otherwise leave the fragment in, without a word.
fn check_inhibitions(lineage: &[&Class]) -> Result<()> {
    let names =
        lineage.iter().flat_map(|class| class.superclasses.iter().chain([&class.name])).map(|name| name.text.as_str());
    let is_stranger = |name: &&Name| names.clone().all(|own| own != name.text);
    match lineage.iter().flat_map(|class| &class.inhibited).map(|(name, _)| name).find(is_stranger) {
        Some(name) => {
            let message =
                format!("`{}` is not a superclass of `{}`, so it cannot be inhibited", name.text, lineage[0].name.text);
            Err(Diagnostic::error(message).at(name.at.clone()).suggest(&name.text, names))
        }
        None => Ok(()),
    }
}

/// Two names for what is meant to be the one colour would leave the driver to pick which is shown.
fn check_outputs(unit: &Unit) -> Result<()> {
    let mut constants = Constants::default();
    let mut first: Option<&Ident> = None;
    for variables in unit.items.iter().filter_map(Item::variables) {
        constants.declare(variables);
        let is_colour = variables.has("out") && combine::location_of(variables, &constants).unwrap_or(0) == 0;
        let Some(later) = variables.declarators.first().filter(|_| is_colour).map(|own| &own.name) else { continue };
        if let Some(earlier) = first.replace(later) {
            let message = format!("`{}` and `{}` would both be the fragment's colour", earlier.name, later.name);
            return Err(combine::conflict(message, (later, "one output here"), (earlier, "another here"))
                .hint("give them one name or each a `layout(location = N)`, or inhibit the superclass's fragment"));
        }
    }
    Ok(())
}
