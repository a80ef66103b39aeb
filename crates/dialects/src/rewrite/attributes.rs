//! Lets a vertex shader that was written for a mesh run on the picture's corners.

use fragloom_glsl::ast::{Expr, Item};
use fragloom_glsl::words::Shape;
use fragloom_glsl::{generated_expression, generated_items, rename_globals};

/// Fills a vertex shader's attributes from the corners of the picture, by what their names suggest.
pub(crate) fn supply_attributes(items: &mut Vec<Item>) {
    rename_globals(items, |name| (name == "position").then(|| "fl_position".into()));
    for attribute in items.iter_mut().filter_map(Item::variables_mut).filter(|variables| variables.has("in")) {
        let Some(ty) = attribute.ty.name().filter(|ty| Shape::of(&ty.name).is_some()) else { continue };
        for declarator in &mut attribute.declarators {
            let name = declarator.name.name.to_lowercase();
            let value = if name.contains("col") {
                "vec4(1.)"
            } else if name.contains("uv") || name.replace("vertex", "").contains("tex") {
                "vec4(position * .5 + .5, 0., 1.)"
            } else if name.contains("normal") {
                "vec4(0., 0., 1., 0.)"
            } else {
                "vec4(position, 0., 1.)"
            };
            declarator.initialiser = Some(Expr::call(ty.name.clone(), vec![generated_expression(value)]));
        }
        attribute.qualifiers.clear();
    }
    items.splice(0..0, generated_items("in vec2 position;"));
}
