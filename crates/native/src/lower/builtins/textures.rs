//! The functions of textures, all of which come down to a few requests to the host.

use fragloom_glsl::ast::Expr;
use fragloom_glsl::types::Symbol;
use fragloom_plan::TextureKind;

use crate::ir::{Arithmetic, Value};
use crate::lower::place::{Home, Place, Words, words_in};
use crate::lower::uniforms::texture_kind;
use crate::lower::{Level, Lookup, Lowering, Sampler};

/// The arguments after the sampler, by the names that the table of built-in functions gives them.
struct Arguments<'a>(Vec<(&'a str, Words)>);

impl Arguments<'_> {
    fn get(&self, name: &str) -> Option<&[Value]> {
        self.0.iter().find(|(own, _)| *own == name).map(|(_, words)| &words[..])
    }

    /// It is zero if it was left out.
    fn vector(&self, name: &str) -> [Value; 3] {
        padded(self.get(name).unwrap_or_default())
    }
}

fn padded(words: &[Value]) -> [Value; 3] {
    std::array::from_fn(|axis| words.get(axis).copied().unwrap_or(Value::FALSE))
}

impl Lowering<'_> {
    pub(super) fn call_on_texture(&mut self, function: &Symbol, arguments: &[Expr]) -> Place {
        let picture = self.evaluate(&arguments[0]);
        let named = arguments.iter().zip(function.parameters()).skip(1).map(|(argument, parameter)| {
            let value = self.evaluate(argument);
            (parameter.name.as_deref().unwrap_or_default(), self.read(&value))
        });
        let arguments = Arguments(named.collect());
        let axes = if texture_kind(&picture.ty) == Some(TextureKind::Flat) { 2 } else { 3 };
        let mut words = Words::from_elem(Value::UNUSED, words_in(&function.ty));
        if self.b.is_reachable() && !self.has_failed() {
            // With an index that varies, each sampler of the array is read, so that none is read under a branch.
            for (is_chosen, position) in picture.alternatives(&mut self.b) {
                let sampler = self.uniforms.sampler(position, self.host);
                let results = self.ask_host(&function.name, sampler, axes, &arguments);
                for (word, result) in words.iter_mut().zip(results) {
                    *word = self.b.select(is_chosen, result, *word);
                }
            }
        }
        Place::new(function.ty.clone(), Home::Values(words))
    }

    fn ask_host(&mut self, name: &str, sampler: Sampler, axes: usize, arguments: &Arguments) -> Words {
        let (b, host) = (&mut self.b, &mut *self.host);
        let [mut place, offset, [level, ..]] = ["place", "offset", "level"].map(|name| arguments.vector(name));
        if let Some(given @ &[.., divisor]) = arguments.get("place").filter(|_| name.contains("Proj")) {
            place = padded(&Words::from_iter(given[..axes].iter().map(|&axis| b.div(axis, divisor))));
        }
        let channel = b.as_constant(arguments.vector("channel")[0]).map_or(0, |channel| channel as usize % 4);
        let lookup = match name {
            "textureSize" => return host.size(b, sampler, level)[..].into(),
            "textureQueryLevels" => return [host.levels(b, sampler)][..].into(),
            "textureQueryLod" => return host.query_level(b, sampler, place)[..].into(),
            "textureGatherOffsets" => {
                let offsets = arguments.get("offsets").unwrap_or_default().chunks(2).map(padded);
                return offsets
                    .map(|offset| host.sample(b, sampler, Lookup::Gather { place, offset, channel })[3])
                    .collect();
            }
            "textureGather" | "textureGatherOffset" => Lookup::Gather { place, offset, channel },
            "texelFetch" | "texelFetchOffset" => {
                let texel = arguments.vector("texel");
                Lookup::Texel { texel: [0, 1, 2].map(|axis| b.int_add(texel[axis], offset[axis])), level }
            }
            _ => {
                let level = match name {
                    _ if name.contains("Lod") => Level::Explicit(level),
                    _ if name.contains("Grad") => {
                        Level::Gradients(["along_x", "along_y"].map(|it| arguments.vector(it)))
                    }
                    _ => Level::Implicit { bias: arguments.vector("bias")[0] },
                };
                Lookup::Filtered { place, offset, level }
            }
        };
        host.sample(b, sampler, lookup).into()
    }
}
