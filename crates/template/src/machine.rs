//! Runs a template's statements.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use fragloom_base::{Diagnostic, Files, Location, Result, Source};
use rustc_hash::FxHashMap;

use crate::heap::{Heap, Scope};
use crate::object::{LoopState, Object, fail};
use crate::output::Output;
use crate::syntax::{Argument, Document, Expr, ExprKind, LoopHeader, Name, Shape, Statement};
use crate::{BuiltIns, Template, Value, builtins, format, math, operators};

/// Blocks, expressions and calls that are open at once.
const MAX_DEPTH: usize = 200;

pub struct Machine<'a> {
    pub heap: &'a Heap,
    pub output: Output,
    files: &'a Files,
    built_ins: BuiltIns,
    lookup: &'a mut dyn FnMut(&str) -> Option<Value>,
    looked_up: FxHashMap<Name, Object>,
    included: FxHashMap<PathBuf, Rc<Template>>,
    including: Vec<Arc<Source>>,
    depth: usize,
}

/// How a block ended.
pub enum Flow {
    Next,
    Break,
    Continue,
    Return(Object),
}

#[derive(Default)]
pub struct Arguments {
    pub positional: Vec<Object>,
    pub named: Vec<(Name, Object)>,
}

impl From<Vec<Object>> for Arguments {
    fn from(positional: Vec<Object>) -> Self {
        Self { positional, named: Vec::new() }
    }
}

impl Arguments {
    pub fn keyword(&self, name: &str) -> Option<&Object> {
        self.named.iter().find(|(key, _)| &**key == name).map(|(_, value)| value)
    }

    pub fn get(&self, position: usize, name: &str) -> Option<&Object> {
        self.positional.get(position).or_else(|| self.keyword(name))
    }

    /// Refuses keywords other than `allowed`.
    pub fn only<'a>(&self, function: &str, allowed: impl Iterator<Item = &'a str> + Clone) -> Result<()> {
        match self.named.iter().find(|(name, _)| allowed.clone().all(|known| known != &**name)) {
            Some((name, _)) => Err(Diagnostic::error(format!("`{function}` takes no `{name}`")).suggest(name, allowed)),
            None => Ok(()),
        }
    }

    /// The pairs that `dict(...)` is given.
    pub fn entries(&self, heap: &Heap) -> Result<Vec<Object>> {
        let given = self.positional.first().map_or(Ok(Vec::new()), |first| first.pairs(heap))?;
        let named = self.named.iter().map(|(name, value)| heap.tuple([Object::Text(name.clone()), value.clone()]));
        given.into_iter().map(Ok).chain(named).collect()
    }
}

impl<'a> Machine<'a> {
    pub fn new(
        heap: &'a Heap,
        files: &'a Files,
        built_ins: BuiltIns,
        lookup: &'a mut dyn FnMut(&str) -> Option<Value>,
    ) -> Self {
        let (output, looked_up, included, including) = Default::default();
        Self { heap, output, files, built_ins, lookup, looked_up, included, including, depth: 0 }
    }

    /// The value of a name that the template itself does not bind.
    pub fn outside(&mut self, name: &Name) -> Result<Object> {
        if let Some(known) = self.looked_up.get(name) {
            return Ok(known.clone());
        }
        let object = match (self.lookup)(name) {
            Some(value) => Object::from_value(&value, self.heap)?,
            None if &**name == "STOP_RENDERING" => self.heap.text("")?,
            None => builtins::named(name).unwrap_or_else(|| Object::Undefined(name.clone())),
        };
        self.looked_up.insert(name.clone(), object.clone());
        Ok(object)
    }

    pub fn deeper<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.heap.spend(1)?;
        if self.depth == MAX_DEPTH {
            return too_deep();
        }
        self.depth += 1;
        let result = run(self);
        self.depth -= 1;
        result
    }

    /// What `run` writes, as a string.
    pub fn captured<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<Object> {
        let outer = std::mem::take(&mut self.output);
        run(self)?;
        self.heap.text(&std::mem::replace(&mut self.output, outer).text)
    }

    pub fn run_document(&mut self, document: &Document, mut arguments: Arguments) -> Result<()> {
        let scope = self.heap.scope(None)?;
        self.run(&document.prologue, &scope)?;
        for parameter in &document.parameters {
            let given = match arguments.keyword(&parameter.name) {
                Some(value) => value.clone(),
                None if !arguments.positional.is_empty() => arguments.positional.remove(0),
                None => self.outside(&parameter.name)?,
            };
            let default = parameter.default.as_ref().filter(|_| matches!(given, Object::Undefined(_)));
            scope.set(&parameter.name, default.map_or(Ok(given), |default| self.evaluate(default, &scope))?);
        }
        self.run(&document.body, &scope).map(drop)
    }

    pub fn run(&mut self, statements: &[Statement], scope: &Rc<Scope>) -> Result<Flow> {
        self.deeper(|machine| {
            for statement in statements {
                let flow = match statement {
                    Statement::If { branches, otherwise } => machine.choose(branches, otherwise, scope),
                    Statement::Loop { header, body, otherwise } => machine.repeat(header, body, otherwise, scope),
                    Statement::Return(Some(value)) => machine.evaluate(value, scope).map(Flow::Return),
                    Statement::Return(None) => Ok(Flow::Return(Object::None)),
                    Statement::Break => Ok(Flow::Break),
                    Statement::Continue => Ok(Flow::Continue),
                    _ => machine.perform(statement, scope).map(|()| Flow::Next),
                };
                if !matches!(flow, Ok(Flow::Next)) {
                    return flow;
                }
            }
            Ok(Flow::Next)
        })
    }

    /// A statement that does not change the flow.
    fn perform(&mut self, statement: &Statement, scope: &Rc<Scope>) -> Result<()> {
        match statement {
            Statement::Text(text) => {
                self.heap.spend_on_text(text.range.len() + 32).map_err(|error| error.at(text.clone()))?;
                self.output.copy(text)
            }
            Statement::Substitute { value, filters, at } => {
                self.substitute(value, filters, at, scope).map_err(|error| error.at(value.at.clone()))
            }
            Statement::Include { file, arguments } => {
                self.include(file, arguments, scope).map_err(|error| error.at(file.at.clone()))
            }
            Statement::Evaluate(value) => self.evaluate(value, scope).map(drop),
            Statement::Assign { targets, value } => {
                let value = self.evaluate(value, scope)?;
                targets.iter().try_for_each(|target| self.assign(target, value.clone(), scope))
            }
            Statement::Update { target, operator, value } => {
                self.update(target, operator, value, scope).map_err(|error| error.at(target.at.clone()))
            }
            Statement::Define(function) => {
                self.closure(function, scope).map(|closure| _ = scope.set(&function.name, closure))
            }
            Statement::Import { member, name, at } => {
                let value = self.heap.spend(8).and(member.as_deref().map_or(Ok(Object::Math), math::member));
                value.map(|value| _ = scope.set(name, value)).map_err(|error| error.at(at.clone()))
            }
            Statement::Assert { condition, message } => self.assert(condition, message.as_ref(), scope),
            _ => Ok(()),
        }
    }

    fn assert(&mut self, condition: &Expr, message: Option<&Expr>, scope: &Rc<Scope>) -> Result<()> {
        if self.holds(condition, scope)? {
            return Ok(());
        }
        let message = match message {
            Some(message) => format::str(self.heap, &self.evaluate(message, scope)?),
            None => Ok("the template's assertion failed".into()),
        };
        Err(message.map_or_else(|error| error, Diagnostic::error).at(condition.at.clone()))
    }

    fn substitute(&mut self, value: &Expr, filters: &[Expr], at: &Location, scope: &Rc<Scope>) -> Result<()> {
        let mut text = format::str(self.heap, &self.evaluate(value, scope)?)?;
        for filter in filters {
            text = match &*filter.kind {
                ExprKind::Name(name) if &**name == "n" => text,
                ExprKind::Name(name) if &**name == "trim" => text.trim().to_owned(),
                _ => {
                    let (function, given) = (self.evaluate(filter, scope)?, vec![self.heap.text(&text)?]);
                    format::str(
                        self.heap,
                        &self.call(&function, given.into()).map_err(|error| error.at(filter.at.clone()))?,
                    )?
                }
            };
        }
        self.output.write(&text, at)
    }

    fn update(&mut self, target: &Expr, operator: &str, value: &Expr, scope: &Rc<Scope>) -> Result<()> {
        let (old, value) = (self.evaluate(target, scope)?, self.evaluate(value, scope)?);
        if operator == "+" && matches!(old, Object::Sequence(Shape::List, _)) {
            return self.method(&old, "extend", &vec![value].into()).map(drop);
        }
        self.assign(target, operators::binary(self.heap, operator, &old, &value)?, scope)
    }

    fn choose(
        &mut self,
        branches: &[(Expr, Vec<Statement>)],
        otherwise: &[Statement],
        scope: &Rc<Scope>,
    ) -> Result<Flow> {
        for (condition, body) in branches {
            if self.holds(condition, scope)? {
                return self.run(body, scope).map_err(|error| error.at(condition.at.clone()));
            }
        }
        self.run(otherwise, scope).map_err(|error| error.at(branches[0].0.at.clone()))
    }

    fn repeat(
        &mut self,
        header: &LoopHeader,
        body: &[Statement],
        otherwise: &[Statement],
        scope: &Rc<Scope>,
    ) -> Result<Flow> {
        let (flow, at) = match header {
            LoopHeader::While(condition) => (self.run_while(condition, body, scope), &condition.at),
            LoopHeader::For { target, items, keeps_loop } => {
                (self.run_for(target, items, *keeps_loop, body, scope), &items.at)
            }
        };
        match flow {
            Ok(Flow::Break) => Ok(Flow::Next),
            Ok(Flow::Next | Flow::Continue) => self.run(otherwise, scope),
            other => other,
        }
        .map_err(|error| error.at(at.clone()))
    }

    fn run_while(&mut self, condition: &Expr, body: &[Statement], scope: &Rc<Scope>) -> Result<Flow> {
        while self.holds(condition, scope)? {
            if let flow @ (Flow::Break | Flow::Return(_)) = self.run(body, scope)? {
                return Ok(flow);
            }
        }
        Ok(Flow::Next)
    }

    fn run_for(
        &mut self,
        target: &Expr,
        items: &Expr,
        keeps_loop: bool,
        body: &[Statement],
        scope: &Rc<Scope>,
    ) -> Result<Flow> {
        let items = self.evaluate(items, scope)?.items(self.heap)?;
        let (name, length) = (Name::from("loop"), items.len());
        let parent = if let Some(Object::Loop(state)) = scope.get(&name) { Some(state) } else { None };
        // A template that assigns to `loop` could make this chain any length, and dropping it recurses.
        if std::iter::successors(parent.as_deref(), |state| state.parent.as_deref()).count() > MAX_DEPTH {
            return too_deep();
        }
        let (outer, mut flow) = (scope.names.borrow().get(&name).cloned(), Flow::Next);
        for (index, item) in items.into_iter().enumerate() {
            if keeps_loop {
                scope.set(&name, Object::Loop(Rc::new(LoopState { index, length, parent: parent.clone() })));
            }
            self.assign(target, item, scope)?;
            flow = self.run(body, scope)?;
            if matches!(flow, Flow::Break | Flow::Return(_)) {
                break;
            }
        }
        if keeps_loop {
            let mut names = scope.names.borrow_mut();
            names.remove(&name);
            names.extend(outer.map(|outer| (name, outer)));
        }
        Ok(flow)
    }

    fn include(&mut self, file: &Expr, arguments: &[Argument], scope: &Rc<Scope>) -> Result<()> {
        let name = self.evaluate(file, scope)?;
        let template = self.template(name.str()?, &file.at.source)?;
        let source = &template.text.source;
        let arguments = self.arguments(arguments, scope)?;
        // With arguments, a file that includes itself can still come to an end.
        let unconditional = arguments.positional.is_empty() && arguments.named.is_empty();
        if let Some(first) = self.including.iter().position(|open| unconditional && Arc::ptr_eq(open, source)) {
            let chain: Vec<&str> =
                self.including[first..].iter().chain([source]).map(|file| file.name.as_str()).collect();
            return fail(format!("these templates include each other: {}", chain.join(" -> ")));
        }
        self.including.push(Arc::clone(source));
        self.deeper(|machine| machine.run_document(&template.document, arguments))?;
        self.including.pop();
        Ok(())
    }

    fn template(&mut self, name: &str, beside: &Source) -> Result<Rc<Template>> {
        let path = beside.folder().join(name);
        if let Some(template) = self.included.get(&path) {
            return Ok(Rc::clone(template));
        }
        let built_in = |error| (self.built_ins)(name).filter(|_| !self.files.exists(&path)).ok_or(error);
        let source = self.files.source(&path).or_else(built_in)?;
        self.heap.spend_on_text(source.text.len() + 4096)?;
        let template = Rc::new(Template::parse(&source.whole(), self.files)?);
        self.included.insert(path, Rc::clone(&template));
        Ok(template)
    }
}

fn too_deep<T>() -> Result<T> {
    fail(format!("the template's calls and blocks nest deeper than the limit of {MAX_DEPTH}"))
}
