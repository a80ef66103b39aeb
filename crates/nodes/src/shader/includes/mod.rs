//! The GLSL files that a Flitter shader can include. Each gives Flitter's names to the functions that the nodes use.

use std::sync::Arc;

use fragloom_base::Source;
use fragloom_glsl::ast::Name;
use fragloom_glsl::{Scope, generated_items, print, visit_names};
use fragloom_graph::COLOUR;
use rustc_hash::FxHashSet;

use crate::build::COMPOSITES;
use crate::canvas3d::{LIGHTING, lights_for_include};
use crate::filters::{adjust, flare, vignette};

pub fn find(name: &str) -> Option<Arc<Source>> {
    Some(Source::new(format!("the built-in {name}"), text(name.strip_suffix("_functions.glsl")?)?))
}

/// It may be included any number of times.
fn text(topic: &str) -> Option<String> {
    let (before, used, own): (String, &[&str], _) = match topic {
        "color" => (String::new(), &[COLOUR.text, adjust::GLSL.text], include_str!("color_functions.glsl")),
        "composite" => (String::new(), &[COMPOSITES.text], include_str!("composite_functions.glsl")),
        "ease" => (String::new(), &[vignette::GLSL.text], include_str!("ease_functions.glsl")),
        "filter" => {
            (text("color")?, &[COLOUR.text, adjust::GLSL.text, flare::GLSL.text], include_str!("filter_functions.glsl"))
        }
        "lighting" => {
            (lights_for_include(), &["const float FAINT = 1e-3;", LIGHTING], include_str!("lighting_functions.glsl"))
        }
        "noise" => (String::new(), &[], include_str!("noise_functions.glsl")),
        _ => return None,
    };
    let (prefix, guard) = (format!("fragloom_{topic}"), format!("FRAGLOOM_HAS_{}", topic.to_uppercase()));
    Some(format!("\n#ifndef {guard}\n#define {guard}\n{before}{}\n#endif\n", with_prefix(&used.concat(), own, &prefix)))
}

/// Both texts, with a prefix on each name that `used` declares, so that the shader may have the same names.
fn with_prefix(used: &str, own: &str, prefix: &str) -> String {
    let (mut items, mut declared) = (generated_items(&format!("{used}{own}")), FxHashSet::default());
    let count = generated_items(used).len();
    visit_names(&mut items, |ident, occurrence| {
        if occurrence.scope == Scope::Global && occurrence.declares && occurrence.item < count {
            declared.insert(ident.name.clone());
        }
        if occurrence.scope == Scope::Global && declared.contains(&ident.name) {
            ident.name = Name::from(format!("{prefix}_{}", ident.name));
        }
    });
    print(&items).text
}
