//! A node's attributes as the slots of a Trial class.

use fragloom_dialects::Program;
use fragloom_dialects::trial::Setting;
use fragloom_lang::Vector;

use crate::build::Context;

/// The slots that compiling asked the node for, with what it answered.
pub type Asked = Vec<(String, Option<Setting>)>;

/// Anything but numbers is taken for GLSL.
pub fn slot_setting(value: &Vector) -> Setting {
    value.plain_numbers().map_or_else(|| Setting::Text(value.to_text()), |numbers| Setting::Numbers(numbers.to_vec()))
}

pub fn answer(cx: &Context<'_>, name: &str) -> Option<Setting> {
    cx.define(name).or(cx.node.get(name)).map(slot_setting)
}

/// Whether the node would give the same program. For a uniform it only matters that it has a value.
pub fn still_hold(asked: &Asked, program: &Program, cx: &Context<'_>) -> bool {
    asked.iter().all(|(name, was)| match answer(cx, name) {
        is if program.constants.contains(name) => is == *was,
        is => is.is_some() == was.is_some(),
    })
}
