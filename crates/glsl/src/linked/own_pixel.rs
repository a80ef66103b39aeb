//! Finds the samplers that an embedded shader reads only at its own pixel. What they read can then be merged with it.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ast::{Expr, Function, Item, Name, Stmt};
use crate::visit::{EachExpr, EachStatement, Visitor};
use crate::{Outputs, generated_items};

/// How a shader finds the coordinate of its own pixel.
#[derive(Clone, Debug, PartialEq)]
pub enum OwnPixel {
    Varying,
    /// `gl_FragCoord.xy` over the x and y of this uniform, which mostly holds the picture's size.
    Over(Name),
}

/// What is known of the names in one function.
#[derive(Clone, Default)]
struct Known {
    /// Those whose x and y are `gl_FragCoord`'s.
    pixels: FxHashSet<Name>,
    coordinates: FxHashMap<Name, OwnPixel>,
    /// Each uniform vector, with its name before the prefix was added.
    uniforms: FxHashMap<Name, Name>,
}

/// Puts a variable in place of each such sampler, and names them. Every global name has the `prefix`.
pub(super) fn take_colours(items: &mut Vec<Item>, prefix: &str, varyings: &[Name]) -> Vec<(Name, OwnPixel)> {
    let mut uses =
        BTreeMap::<Name, Vec<OwnPixel>>::from_iter(uniforms(items, &["sampler2D"]).map(|name| (name, Vec::new())));
    if uses.is_empty() {
        return Vec::new();
    }
    let outputs = Outputs::of(items);
    let everywhere = Known::everywhere(items, &outputs, prefix, varyings);
    let given_pixels = everywhere.parameters_given_pixels(items);
    for function in items.iter_mut().filter_map(|item| if let Item::Function(it) = item { Some(it) } else { None }) {
        let known = everywhere.within(function, &outputs, &given_pixels);
        let mut note = |expr: &mut Expr| {
            let read = plain_read(expr).and_then(|(sampler, at)| uses.get_mut(sampler).zip(known.coordinate(at)));
            read.into_iter().for_each(|(uses, place)| uses.push(place));
        };
        EachExpr(&mut note).function(function);
    }
    let mut mentions = FxHashMap::<Name, usize>::default();
    EachExpr(|expr: &mut Expr| {
        name_of(expr).into_iter().for_each(|name| *mentions.entry(name.clone()).or_default() += 1)
    })
    .items(items);
    uses.retain(|name, uses| mentions.get(name) == Some(&uses.len()) && uses.iter().all(|place| *place == uses[0]));

    let own = |name: &Name| Name::from(&name[prefix.len()..]);
    let variable = |name: &Name| format!("{prefix}fl_colour_{}", own(name));
    EachExpr(|expr: &mut Expr| {
        if let Some((sampler, _)) = plain_read(expr).filter(|(sampler, _)| uses.contains_key(*sampler)) {
            *expr = Expr::name(variable(sampler));
        }
    })
    .items(items);
    items.splice(0..0, uses.keys().flat_map(|name| generated_items(&format!("vec4 {};", variable(name)))));
    uses.into_iter().map(|(name, mut uses)| (own(&name), uses.swap_remove(0))).collect()
}

impl Known {
    fn everywhere(items: &mut [Item], outputs: &Outputs, prefix: &str, varyings: &[Name]) -> Self {
        let mut written = Vec::new();
        EachExpr(|expr: &mut Expr| outputs.add_written(expr, &mut written)).items(items);
        // The entry point sets each once.
        let if_set_once = |own: &str| {
            let name = Name::from(format!("{prefix}{own}"));
            (written.iter().filter(|other| **other == name).count() == 1).then_some(name)
        };
        Self {
            pixels: if_set_once("fl_frag_coord").into_iter().collect(),
            coordinates: varyings.iter().filter_map(|own| Some((if_set_once(own)?, OwnPixel::Varying))).collect(),
            uniforms: uniforms(items, &["vec2", "vec3", "vec4"])
                .map(|name| (name.clone(), name[prefix.len()..].into()))
                .collect(),
        }
    }

    /// For each function's name and place of an argument, whether every call gives the pixel there.
    fn parameters_given_pixels(&self, items: &mut [Item]) -> FxHashMap<(Name, usize), bool> {
        let mut given = FxHashMap::default();
        EachExpr(|expr: &mut Expr| {
            let Expr::Call(call) = expr else { return };
            for (place, argument) in call.arguments.iter().enumerate() {
                *given.entry((call.name.name.clone(), place)).or_insert(true) &= self.is_pixel(argument);
            }
        })
        .items(items);
        given
    }

    /// Adds the function's own names that are declared once and never written.
    fn within(
        &self,
        function: &mut Function,
        outputs: &Outputs,
        given_pixels: &FxHashMap<(Name, usize), bool>,
    ) -> Self {
        let (mut locals, mut changes) = (Vec::new(), Vec::new());
        EachExpr(|expr: &mut Expr| outputs.add_written(expr, &mut changes)).function(function);
        EachStatement(|statement: &mut Stmt| {
            let Some(variables) = statement.variables() else { return };
            for declarator in &variables.declarators {
                changes.push(declarator.name.name.clone());
                locals.extend(variables.ty.is("vec2").then(|| declarator.clone()));
            }
        })
        .function(function);
        changes.extend(function.parameters.iter().filter_map(|parameter| Some(parameter.name.as_ref()?.name.clone())));
        let mut counts = FxHashMap::<&Name, usize>::default();
        changes.iter().for_each(|name| *counts.entry(name).or_default() += 1);

        let mut known = self.clone();
        for (place, parameter) in function.parameters.iter().enumerate().filter(|(_, it)| it.ty.is("vec2")) {
            let is_given = given_pixels.get(&(function.name.name.clone(), place)) == Some(&true);
            known
                .pixels
                .extend(parameter.name.iter().map(|it| it.name.clone()).filter(|name| is_given && counts[name] == 1));
        }
        for local in locals.into_iter().filter(|local| counts[&local.name.name] == 1) {
            let place = local.initialiser.and_then(|value| known.coordinate(&value));
            known.coordinates.extend(place.map(|place| (local.name.name, place)));
        }
        known
    }

    fn is_pixel(&self, expr: &Expr) -> bool {
        name_of(without_xy(expr)).is_some_and(|name| self.pixels.contains(name))
    }

    fn coordinate(&self, expr: &Expr) -> Option<OwnPixel> {
        match without_xy(expr) {
            Expr::Binary(pixel, "/", size) if self.is_pixel(pixel) => {
                self.uniforms.get(name_of(without_xy(size))?).cloned().map(OwnPixel::Over)
            }
            other => self.coordinates.get(name_of(other)?).cloned(),
        }
    }
}

/// Those of these types that are no arrays.
fn uniforms<'a>(items: &'a [Item], types: &'a [&str]) -> impl Iterator<Item = Name> + 'a {
    let all = items.iter().filter_map(Item::variables).filter(|variables| variables.has("uniform"));
    let wanted = all.filter(|variables| types.iter().any(|ty| variables.ty.is(ty)));
    wanted
        .flat_map(|variables| &variables.declarators)
        .filter(|one| one.arrays.is_empty())
        .map(|one| one.name.name.clone())
}

/// The sampler and the coordinate of a `texture` that has nothing more.
fn plain_read(expr: &Expr) -> Option<(&Name, &Expr)> {
    let Expr::Call(call) = expr else { return None };
    let [sampler, at] = &call.arguments[..] else { return None };
    name_of(sampler).filter(|_| call.name.is("texture")).map(|sampler| (sampler, at))
}

fn name_of(expr: &Expr) -> Option<&Name> {
    if let Expr::Name(ident) = expr { Some(&ident.name) } else { None }
}

fn without_xy(expr: &Expr) -> &Expr {
    match expr {
        Expr::Field(whole, part) if part.is("xy") || part.is("st") => whole,
        _ => expr,
    }
}
