//! A program as a function, to be merged with others in one shader.

use rustc_hash::FxHashMap;

use super::Linked;
use super::own_pixel::{OwnPixel, take_colours};
use crate::ast::{Expr, Item, Name};
use crate::visit::{EachExpr, Visitor};
use crate::{NameKind, Printed, Scope, cost_of_users_code, generated_items, print, visit_names};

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
    /// The samplers that it reads only at the pixel's own place. They need no texture: before each call, the
    /// caller sets `vec4 {prefix}fl_colour_{name}`.
    pub colours: Vec<(Name, OwnPixel)>,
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
