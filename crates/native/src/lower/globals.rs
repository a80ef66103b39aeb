//! The program's `main`, which sets the globals, calls the shader's `main`, and hands its colour to the host.

use std::sync::Arc;

use fragloom_glsl::ast::{Declarator, Ident, Variables};
use fragloom_glsl::types::{Storage, Symbol};

use super::memory::Memory;
use super::place::{Home, Place, Words};
use super::survey::{Global, Key};
use super::{Lowering, Uniforms, needs_opengl};
use crate::ir::{Arithmetic, FunctionId, Op, Value};

/// The variables of GLSL's own that a shader may name. With no depth buffer, `gl_FragDepth` has no effect.
pub const BUILT_IN: [&str; 6] =
    ["gl_FragCoord", "gl_FrontFacing", "gl_FragDepth", "gl_HelperInvocation", "gl_SampleID", "gl_Layer"];

impl Lowering<'_> {
    /// Gives the colour too.
    pub(super) fn main(&mut self) -> (FunctionId, [Value; 4]) {
        let survey = &self.shader.survey;
        let parameters = self.b.begin_function(2);
        let position = [parameters[0], parameters[1]];
        let colour = [Value::FALSE; 4].map(|zero| self.b.variable(zero));
        let discarded = self.b.variable(Value::FALSE);
        (self.frame.discarded, self.frame.exit) = (Some(discarded), self.b.begin_scope());
        // What is built in has no declaration, so an initialiser may name it before the survey has met it.
        let (declared, built_in): (Vec<_>, _) =
            survey.globals.iter().filter(|global| global.is_used).partition(|global| global.declared.is_some());
        built_in.into_iter().chain(declared.iter().copied()).for_each(|global| self.set_global(global, position));
        survey.main.iter().for_each(|main| drop(self.call_function(main, &[])));
        let is_output = |global: &&&Global| global.symbol.storage() == Some(Storage::Output);
        if let Some(output) = declared.iter().filter(is_output).find(|it| !it.symbol.name.starts_with("gl_")) {
            let output = self.binding(&output.symbol);
            self.read(&output).into_iter().zip(colour).for_each(|(word, channel)| self.b.set(channel, word));
        }
        self.b.end_scope();
        let (colour, is_discarded) = (colour.map(|channel| self.b.get(channel)), self.b.get(discarded));
        let results = self.host.output(&mut self.b, colour, is_discarded, position);
        (self.b.end_function(results), colour)
    }

    fn set_global(&mut self, Global { symbol, declared, .. }: &Global, position: [Value; 2]) {
        let shader = self.shader;
        let declaration: Option<(&Variables, &Declarator)> = declared.and_then(|(item, declarator)| {
            shader.items[item].variables().map(|variables| (variables, &variables.declarators[declarator]))
        });
        let (key, ty) = (Key::of(symbol), symbol.ty.clone());
        let is_written = shader.survey.written.contains(&key);
        let place = self.at(&symbol.declared, |this| match (symbol.storage(), declaration) {
            (Some(Storage::Uniform), _) => {
                let mut place = Place::new(ty, Home::Memory(Memory::Buffer(Uniforms::BUFFER)));
                place.first = this.uniforms.add(symbol);
                place
            }
            (Some(Storage::Input), _) => {
                let words = this.input(&symbol.name, declaration.map(|(variables, _)| variables), position);
                this.snapshot(Place::new(ty, Home::Values(words)), is_written)
            }
            _ => this.initial(ty, declaration.and_then(|(_, own)| own.initialiser.as_ref()), is_written),
        });
        let is_shared = match &place.home {
            Home::Values(words) => words.iter().all(|&word| self.b.is_steady(word)),
            Home::Variables(_) => false,
            Home::Memory(_) => place.indices.iter().all(|index| self.b.is_steady(index.value)),
        };
        let place = if is_shared || place.memory().is_none() { place } else { self.snapshot(place, true) };
        let is_shared = is_shared || place.memory().is_some();
        if is_shared { &mut self.shared } else { &mut self.frame.bindings }.insert(key, place);
    }

    fn input(&mut self, name: &str, declaration: Option<&Variables>, [mut x, mut y]: [Value; 2]) -> Words {
        let has = |word| declaration.is_some_and(|own| own.layout().any(|(key, _): &(Ident, _)| key.is(word)));
        let one = self.b.float(1.0);
        match name {
            "gl_FragCoord" => {
                if has("origin_upper_left") {
                    let [_, height] = self.host.target_size(&mut self.b);
                    y = self.b.sub(height, y);
                }
                if has("pixel_center_integer") {
                    [x, y] = [x, y].map(|axis| self.b.with_float(Op::Sub, axis, 0.5));
                }
                [x, y, self.b.float(0.5), one].into()
            }
            "gl_FrontFacing" => [Value::TRUE][..].into(),
            _ if name.starts_with("gl_") => [Value::FALSE][..].into(),
            _ => {
                let scales = self.host.target_size(&mut self.b).map(|size| self.b.div(one, size));
                [self.b.mul(x, scales[0]), self.b.mul(y, scales[1])][..].into()
            }
        }
    }

    pub(super) fn binding(&mut self, symbol: &Arc<Symbol>) -> Place {
        let key = Key::of(symbol);
        self.frame.bindings.get(&key).or_else(|| self.shared.get(&key)).cloned().unwrap_or_else(|| {
            self.fail(needs_opengl("an initialiser that uses a later global"));
            self.initial(symbol.ty.clone(), None, true)
        })
    }
}
