//! Lists a program's uniforms, with their meanings.

use fragloom_base::{Diagnostic, Location, Result};
use fragloom_glsl::ast::{Declarator, Item, Variables};
use fragloom_glsl::types::{Length, Shape, Type};
use fragloom_glsl::{Stage, authors_words};
use fragloom_plan::{TextureKind, UniformType};
use rustc_hash::FxHashMap;

use super::Usage;
use crate::{Annotation, Facts, Meaning, Uniform};

/// The most uniforms, counting each field of each struct in an array, and the longest array.
const MAX_UNIFORMS: usize = 65_536;

pub(super) struct Table {
    meanings: fn(&str) -> Vec<Meaning>,
    uniforms: Vec<Uniform>,
    positions: FxHashMap<String, usize>,
    steps: usize,
}

/// A declared variable, whose parts become uniforms.
struct Whole<'a> {
    used: bool,
    usage: &'a Usage,
    location: Option<Location>,
    /// The numbers of its initialiser that no part has taken yet.
    initial: Option<std::vec::IntoIter<f64>>,
}

impl Table {
    pub fn new(meanings: fn(&str) -> Vec<Meaning>) -> Self {
        Self { meanings, uniforms: Vec::new(), positions: FxHashMap::default(), steps: 0 }
    }

    /// Adds the uniforms of one stage.
    pub fn add(&mut self, items: &[Item], usage: &Usage, stage: Stage) -> Result<()> {
        // Whoever dispatches a compute stage binds its images.
        let is_ours = |list: &&Variables| list.has("uniform") && !(stage == Stage::Compute && list.ty.is("image2D"));
        for declarator in items.iter().filter_map(Item::variables).filter(is_ours).flat_map(|list| &list.declarators) {
            let (name, location) = (&declarator.name.name, declarator.name.span.location());
            let initial = initial_value(declarator)?.map(Vec::into_iter);
            let mut whole = Whole { used: usage.reached.contains(name), usage, location, initial };
            self.add_part(name, &declarator.name.ty(), &mut whole).map_err(|error| error.at(whole.location))?;
        }
        Ok(())
    }

    fn add_part(&mut self, path: &str, ty: &Type, whole: &mut Whole) -> Result<()> {
        self.steps += 1 + path.len() / 256;
        if self.steps > MAX_UNIFORMS {
            return Err(too_many());
        }
        match *ty {
            Type::Struct(ref definition) => definition
                .fields
                .iter()
                .try_for_each(|field| self.add_part(&format!("{path}.{}", field.name), &field.ty, whole)),
            Type::Array(_, Length::Known(length)) if length > MAX_UNIFORMS => Err(too_many()),
            Type::Array(ref element, Length::Known(length)) if element.depth() == 0 => {
                self.add_uniform(path, element, Some(length), whole)
            }
            Type::Array(ref element, Length::Known(length)) => {
                (0..length).try_for_each(|index| self.add_part(&format!("{path}[{index}]"), element, whole))
            }
            Type::Array(..) => {
                Err(Diagnostic::error(format!("cannot work out the length of `{}`", authors_words(path))))
            }
            _ => self.add_uniform(path, ty, None, whole),
        }
    }

    fn add_uniform(&mut self, path: &str, declared: &Type, length: Option<usize>, whole: &mut Whole) -> Result<()> {
        let name = authors_words(path);
        let Some(ty) = uniform_type(declared) else {
            if whole.used && declared.has_opaque() {
                let error = Diagnostic::error(format!("nothing can be bound to `{name}`, as it is a `{declared}`"));
                return Err(error.hint("pictures are bound to `sampler2D`, `samplerCube` and `sampler3D`"));
            }
            return Ok(());
        };
        let is_read = whole.used && path.rsplit_once('.').is_none_or(|(_, field)| whole.usage.fields.contains(field));
        if let Some(&position) = self.positions.get(path) {
            self.uniforms[position].is_read |= is_read;
            self.uniforms[position].used |= whole.used;
            return Ok(());
        }
        let (meaning, location) = (Meaning::Custom { initial: None }, whole.location.clone());
        let annotation = location.as_ref().map(|name| Annotation::after(name, ty, length)).unwrap_or_default();
        let mut uniform = Uniform {
            name,
            glsl_name: path.to_owned(),
            ty,
            length,
            meaning,
            used: whole.used,
            is_read,
            location,
            annotation,
        };
        let initial = whole.initial.as_mut().map(|numbers| numbers.take(uniform.count()).collect::<Vec<_>>());
        let standard = (self.meanings)(&uniform.name).into_iter().find(|meaning| fits(meaning, &uniform));
        uniform.meaning =
            standard.unwrap_or(Meaning::Custom { initial: initial.filter(|numbers| numbers.len() == uniform.count()) });
        self.positions.insert(path.to_owned(), self.uniforms.len());
        self.uniforms.push(uniform);
        Ok(())
    }

    pub fn finish(mut self, spare_inputs: usize) -> Vec<Uniform> {
        let is_taken = |input: &usize| self.uniforms.iter().any(|uniform| uniform.meaning == Meaning::Input(*input));
        let spare: Vec<usize> = (0..spare_inputs).filter(|input| !is_taken(input)).collect();
        let unbound = self
            .uniforms
            .iter_mut()
            .filter(|uniform| is_sampler(uniform) && matches!(uniform.meaning, Meaning::Custom { .. }));
        unbound.zip(spare).for_each(|(uniform, input)| uniform.meaning = Meaning::Input(input));
        self.uniforms
    }
}

fn too_many() -> Diagnostic {
    Diagnostic::error(format!("there are more uniforms than the limit of {MAX_UNIFORMS}"))
}

fn initial_value(declarator: &Declarator) -> Result<Option<Vec<f64>>> {
    let unknown = || {
        let error = Diagnostic::error(format!(
            "cannot work out the initial value of `{}`",
            authors_words(&declarator.name.name)
        ));
        error.at(declarator.name.span.location()).hint("write it with numbers, constants, constructors and arithmetic")
    };
    let value = declarator.name.symbol.as_ref().and_then(|symbol| symbol.value());
    declarator.initialiser.as_ref().map(|_| value.map(|value| value.numbers.to_vec()).ok_or_else(unknown)).transpose()
}

fn uniform_type(ty: &Type) -> Option<UniformType> {
    match *ty {
        Type::Numbers(Shape { scalar, columns, rows }) => Some(UniformType::Numbers { scalar, columns, rows }),
        Type::Opaque(name) => {
            TextureKind::ALL.into_iter().find(|kind| kind.sampler_type() == name).map(UniformType::Sampler)
        }
        _ => None,
    }
}

fn is_sampler(uniform: &Uniform) -> bool {
    matches!(uniform.ty, UniformType::Sampler(_)) && uniform.length.is_none()
}

fn fits(meaning: &Meaning, uniform: &Uniform) -> bool {
    match meaning {
        Meaning::Custom { initial } => initial.as_ref().is_none_or(|numbers| numbers.len() == uniform.count()),
        Meaning::Fact(fact) => Facts::at(&Default::default()).value(*fact).len() == uniform.count(),
        Meaning::Input(_) | Meaning::Last | Meaning::First | Meaning::Own(_) => is_sampler(uniform),
    }
}
