//! Functions and their calls.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use fragloom_base::{Diagnostic, Location, Result, Source};

use super::block::Steps;
use super::scope::Binding;
use super::{Compiler, MAX_OPTIMISED_DEPTH, Needs, Part, Phase};
use crate::eval::{self, Deep, Definition, Op, argument_for};
use crate::syntax::{self, Call, Name};
use crate::value::Vector;

/// How many bytes of source inlining may repeat.
const MAX_INLINED: usize = 2_000_000;

static DEFINITIONS: AtomicU64 = AtomicU64::new(0);

/// What it takes to compile a function's body in place of a call, where more is known about its arguments.
pub(super) struct Inline {
    function: Rc<syntax::Function>,
    source: Arc<Source>,
    /// What the names in the body meant where the function was defined.
    surroundings: Vec<(Arc<str>, Option<Binding>)>,
    defaults: Vec<Binding>,
    calls_itself: bool,
    /// While its body is being compiled: how many tests round the call could not be decided.
    entered_under: Cell<Option<usize>>,
}

impl Compiler<'_> {
    pub(super) fn function(&mut self, function: &Rc<syntax::Function>, at: Location) -> Result<Part> {
        let default = |(_, default): &(_, Option<_>)| match default {
            Some(default) => self.expr(default),
            None => Ok(Part::constant(Vector::NULL, at.clone())),
        };
        let defaults = function.parameters.iter().map(default).collect::<Result<Vec<_>>>()?;

        let (mark, cells) = (self.scope.mark(), self.scope.cells.take());
        self.scope.enter_function();
        if let Some(name) = &function.name {
            self.scope.bind(Arc::clone(&name.text), Some(self.scope.local(None, Phase::Load)));
        }
        self.scope.bind_slots(function.parameters.iter().map(|(name, _)| name), Phase::Load);
        let body = self.expr(&function.body)?;
        let level = self.scope.leave_function();
        self.scope.restore(mark);
        self.scope.cells = cells;

        let inline = self.prepare_inline(function, &defaults, level.calls_itself);
        let captures: Vec<_> = level.captures.into_iter().map(|binding| self.scope.read(binding, at.clone())).collect();
        let needs = Needs::of(defaults.iter().chain(&captures));
        let definition = Arc::new(Definition {
            serial: DEFINITIONS.fetch_add(1, Relaxed),
            name: function.name.as_ref().map_or("<anon>".into(), |name| Arc::clone(&name.text)),
            parameters: function.parameters.iter().map(|(name, _)| Arc::clone(&name.text)).collect(),
            cost: body.needs.cost + defaults.len() + 4,
            body: Deep(Box::new(body.code)),
        });
        let (defaults, captures) = (self.place_all(defaults, needs), self.place_all(captures, needs));
        let mut part = self.finish(Op::Closure { definition, defaults, captures }, needs, at);
        part.needs.phase = part.needs.phase.max(body.needs.phase);
        Ok(Part { inline, ..part })
    }

    fn prepare_inline(
        &mut self,
        function: &Rc<syntax::Function>,
        defaults: &[Part],
        calls_itself: bool,
    ) -> Option<usize> {
        let constant = |part: &Part| Some(Binding::constant(part.value()?.clone(), part.needs.phase));
        let defaults = defaults.iter().map(constant).collect::<Option<_>>()?;
        let meaning = |name: &Arc<str>| (Arc::clone(name), self.scope.get(name).cloned());
        let surroundings = function.mentions.as_ref()?.iter().map(meaning).collect();
        let (function, source) = (Rc::clone(function), Arc::clone(&self.source));
        self.inlines.push(Rc::new(Inline {
            function,
            source,
            surroundings,
            defaults,
            calls_itself,
            entered_under: Cell::new(None),
        }));
        Some(self.inlines.len() - 1)
    }

    pub(super) fn call(&mut self, call: &Call, at: Location) -> Result<Part> {
        let callee = self.expr(&call.callee)?;
        let names: Vec<_> = call.named.iter().map(|(name, _)| Arc::clone(&name.text)).collect();
        let mut block = self.begin();
        let mut arguments = Vec::new();
        if let Some(inline) = callee.inline.map(|index| Rc::clone(&self.inlines[index])) {
            self.check_names(call, &inline.function);
            let size = inline.function.body.span.len() + inline.defaults.len() * (1 + names.len());
            // Recursion is followed only as long as constants decide whether it goes on.
            let is_decided = inline.entered_under.get().is_none_or(|undecided| undecided == self.undecided);
            if is_decided && self.growth + size < MAX_INLINED && self.depth < MAX_OPTIMISED_DEPTH {
                let mut held = Vec::new();
                for argument in call.arguments() {
                    let value = self.expr(argument)?;
                    held.push(self.hold(&mut block, value));
                }
                let changes =
                    held.iter().map(|binding| binding.phase).chain([callee.needs.phase]).max() == Some(Phase::Frame);
                if !inline.calls_itself || (changes && self.scope.cells.is_some()) {
                    self.growth += size;
                    return self.inline(block, callee, &held, &names, &inline, at);
                }
                arguments.extend(held.into_iter().map(|binding| self.scope.read(binding, at.clone())));
            }
        }
        arguments.append(&mut self.exprs(call.arguments().skip(arguments.len()))?);
        let result = self.apply(callee, arguments, names, at.clone());
        block.emit(result);
        Ok(self.end(block, at))
    }

    fn apply(&mut self, callee: Part, arguments: Vec<Part>, names: Vec<Arc<str>>, at: Location) -> Part {
        if let Some(builtin) = callee.value().and_then(Vector::builtin) {
            match builtin.arrange(arguments.len(), &names) {
                Ok(_) if names.is_empty() => return self.builtin(builtin, arguments, at),
                Ok(_) => {}
                Err(misuse) => self.foresee(&misuse.at(at.clone())),
            }
        }
        let needs = Needs::of(arguments.iter().chain([&callee]));
        let call = eval::Call { callee: self.place(callee, needs), arguments: self.place_all(arguments, needs), names };
        self.finish(Op::Call(Box::new(call)), needs, at)
    }

    fn check_names(&mut self, call: &Call, function: &syntax::Function) {
        let parameters = || function.parameters.iter().map(|(name, _)| &*name.text);
        let is_unknown = |(name, _): &&(Name, _)| parameters().all(|parameter| parameter != &*name.text);
        for (name, _) in call.named.iter().take(100).filter(is_unknown) {
            self.warn_once(format!("{}=", name.text), |compiler| {
                let message = format!("this function has no parameter `{}`, so it is ignored", name.text);
                Diagnostic::warning(message).at(compiler.at(&name.span)).suggest(&name.text, parameters())
            });
        }
    }

    fn inline(
        &mut self,
        mut block: Steps,
        callee: Part,
        arguments: &[Binding],
        names: &[Arc<str>],
        inline: &Inline,
        at: Location,
    ) -> Result<Part> {
        for (name, binding) in &inline.surroundings {
            self.scope.bind(Arc::clone(name), binding.clone());
        }
        if let Some(name) = inline.function.name.as_ref().filter(|_| inline.calls_itself) {
            self.bind(&mut block, std::slice::from_ref(name), callee);
        }
        for (index, ((name, _), default)) in inline.function.parameters.iter().zip(&inline.defaults).enumerate() {
            let argument = argument_for(index, &name.text, arguments.len(), names);
            self.scope.bind(Arc::clone(&name.text), Some(argument.map_or(default, |index| &arguments[index]).clone()));
        }
        let caller = std::mem::replace(&mut self.source, Arc::clone(&inline.source));
        let outer = inline.entered_under.replace(inline.calls_itself.then_some(self.undecided));
        block.emit(self.expr(&inline.function.body)?);
        inline.entered_under.set(outer);
        self.source = caller;
        Ok(self.end(block, at))
    }
}
