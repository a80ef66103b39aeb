//! A program as a function, to be merged with others in one shader.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Linked;
use crate::ast::{Expr, Item, Name};
use crate::visit::{EachExpr, Visitor};
use crate::{NameKind, Outputs, Printed, Scope, cost_of_users_code, generated_items, print, visit_names};

/// A fragment shader with no `#version`, `main`, inputs or outputs, whose global names all start with a prefix.
#[derive(Clone, Debug)]
pub struct Embedded {
    /// The least version of GLSL that it needs. Any later one will do.
    pub version: u32,
    /// Whole `#extension` lines.
    pub extensions: Vec<String>,
    /// Defines `vec4 {prefix}main(vec2 coord, vec2 frag_coord)`, which may be called any number of times.
    pub code: Printed,
    /// Whether it calls `dFdx`, `fwidth` or the like.
    pub derivatives: bool,
    /// Roughly the scalar operations in one call, unless that depends on the data.
    pub cost: Option<u32>,
    /// The samplers that it reads only at the pixel's own coordinate. They need no texture: before each call, the
    /// caller sets `vec4 {prefix}fl_colour_{name}`.
    pub colours: Vec<Name>,
}

/// Whether it is a texture function that only a fragment stage has: one with a bias, or a query of the level.
fn picks_mipmap(expr: &Expr) -> bool {
    let Expr::Call(call) = expr else { return false };
    match &*call.name.name {
        "texture" | "textureProj" => call.arguments.len() > 2,
        "textureOffset" | "textureProjOffset" => call.arguments.len() > 3,
        name => name.starts_with("textureQueryL"),
    }
}

/// Puts a variable in place of each sampler that is read nowhere but at a coordinate varying, and names those samplers.
fn take_colours(items: &mut Vec<Item>, prefix: &str, coordinates: &[Name]) -> Vec<Name> {
    if coordinates.is_empty() {
        return Vec::new();
    }
    let (outputs, mut written) = (Outputs::of(items), Vec::new());
    EachExpr(|expr: &mut Expr| outputs.add_written(expr, &mut written)).items(items);
    // The entry point sets each once.
    let is_coordinate = |name: &Name| {
        name.strip_prefix(prefix).is_some_and(|own| coordinates.contains(&own.into()))
            && written.iter().filter(|other| *other == name).count() == 1
    };
    let sampler_read_by = |expr: &Expr| -> Option<Name> {
        let Expr::Call(call) = expr else { return None };
        let [Expr::Name(sampler), Expr::Name(at)] = &call.arguments[..] else { return None };
        let is_own = call.name.is("texture") && is_coordinate(&at.name);
        sampler.name.strip_prefix(prefix).filter(|_| is_own).map(Name::from)
    };
    // For each global: how often it is named, and how often in such a read.
    let mut counts = BTreeMap::<Name, [usize; 2]>::new();
    EachExpr(|expr: &mut Expr| {
        if let Expr::Name(ident) = expr {
            ident.name.strip_prefix(prefix).into_iter().for_each(|name| counts.entry(name.into()).or_default()[0] += 1);
        }
        sampler_read_by(expr).into_iter().for_each(|sampler| counts.entry(sampler).or_default()[1] += 1);
    })
    .items(items);
    let samplers = items.iter().filter_map(Item::variables).filter(|variables| variables.ty.is("sampler2D"));
    let names =
        samplers.flat_map(|variables| &variables.declarators).filter_map(|one| one.name.name.strip_prefix(prefix));
    let colours: Vec<Name> =
        names.filter(|name| counts.get(*name).is_some_and(|[all, own]| all == own)).map(Name::from).collect();

    EachExpr(|expr: &mut Expr| {
        if let Some(sampler) = sampler_read_by(expr).filter(|sampler| colours.contains(sampler)) {
            *expr = Expr::name(format!("{prefix}fl_colour_{sampler}"));
        }
    })
    .items(items);
    items.splice(0..0, colours.iter().flat_map(|name| generated_items(&format!("vec4 {prefix}fl_colour_{name};"))));
    colours
}

impl Linked {
    /// None where the shader has a vertex stage of its own, writes depth, or does something else of that kind.
    pub fn embed(&self, prefix: &str) -> Option<Embedded> {
        let linked = Some(self).filter(|linked| linked.embeddable)?;
        let mut items = generated_items("vec4 fl_frag_coord;");
        items.extend(linked.fragment.items.iter().cloned());
        items
            .iter_mut()
            .filter_map(Item::variables_mut)
            .filter(|variables| variables.has("in"))
            .for_each(|input| input.qualifiers.clear());
        let setting: String = linked.coordinates.iter().map(|name| format!("{name} = fl_coord;")).collect();
        items.extend(generated_items(&format!(
            "vec4 main(vec2 fl_coord, vec2 fl_pixel) {{ {setting} fl_frag_coord = vec4(fl_pixel, .5, 1.); fl_run(); return {}; }}",
            linked.colour
        )));
        let (mut derivatives, mut renamed) = (false, FxHashMap::<Name, Name>::default());
        EachExpr(|expr: &mut Expr| derivatives |= picks_mipmap(expr)).items(&mut items);
        visit_names(&mut items, |ident, occurrence| match occurrence.scope {
            Scope::Global => {
                let new = renamed.entry(ident.name.clone()).or_insert_with_key(|name| format!("{prefix}{name}").into());
                ident.name = new.clone();
            }
            Scope::Free if ident.is("gl_FragCoord") => ident.name = format!("{prefix}fl_frag_coord").into(),
            Scope::Free => derivatives |= ident.name.starts_with("dFd") || ident.name.starts_with("fwidth"),
            // A local must not hide a global's new name.
            Scope::Local if occurrence.kind != NameKind::Field && ident.name.starts_with(prefix) => {
                ident.name = format!("fl_local_{}", ident.name).into();
            }
            Scope::Local => {}
        });
        let colours = take_colours(&mut items, prefix, &linked.coordinates);
        let extensions = linked.fragment.header.extensions.iter().map(ToString::to_string).collect();
        let cost = cost_of_users_code(&mut items, &format!("{prefix}main"));
        Some(Embedded { version: linked.version, extensions, code: print(&items), derivatives, cost, colours })
    }
}
