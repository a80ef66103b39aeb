//! The part of Mako, and of Python within it, that shaders use. A template reads its includes and nothing else.

mod builtins;
mod compare;
mod evaluate;
mod expression;
mod format;
mod heap;
mod machine;
mod markup;
mod math;
mod methods;
mod object;
mod operators;
mod output;
mod signs;
mod spec;
mod statement;
mod strings;
mod syntax;
mod token;
mod vector;

use std::sync::Arc;

use fragloom_base::{Expansion, Files, Location, Result, Source};

use syntax::{Document, Statement};
pub use vector::VectorItem;

/// What a name stands for in a template.
#[derive(Clone, Debug, PartialEq)]
pub struct Value(Given);

#[derive(Clone, Debug, PartialEq)]
enum Given {
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Arc<str>),
    List(Vec<Value>),
    Vector(Arc<[VectorItem]>),
}

impl Value {
    pub fn text(text: &str) -> Self {
        Self(Given::Text(text.into()))
    }

    pub fn int(number: i64) -> Self {
        Self(Given::Int(number))
    }

    pub fn float(number: f64) -> Self {
        Self(Given::Float(number))
    }

    pub fn bool(truth: bool) -> Self {
        Self(Given::Bool(truth))
    }

    pub fn list(items: Vec<Value>) -> Self {
        Self(Given::List(items))
    }

    /// A node's attribute, which behaves as Flitter's `Vector` does.
    pub fn vector(items: Vec<VectorItem>) -> Self {
        Self(Given::Vector(items.into()))
    }
}

/// A parsed shader template.
pub struct Template {
    text: Location,
    document: Document,
    plain: bool,
    files: Files,
    built_ins: BuiltIns,
}

/// Gives the file of this name that the program has, if any.
type BuiltIns = fn(&str) -> Option<Arc<Source>>;

impl Template {
    /// Includes are read through `files` when the template is rendered.
    pub fn parse(text: &Location, files: &Files) -> Result<Self> {
        let plain = !signs::is_template(text.text());
        let document = if plain {
            Document { body: vec![Statement::Text(text.clone())], ..Document::default() }
        } else {
            markup::parse(text)?
        };
        Ok(Self { text: text.clone(), document, plain, files: files.clone(), built_ins: |_| None })
    }

    /// A file that is not beside the one that includes it is looked for among these.
    pub fn with_built_ins(self, built_ins: BuiltIns) -> Self {
        Self { built_ins, ..self }
    }

    /// Whether the text is ordinary GLSL, which rendering would give back unchanged.
    pub fn is_plain(&self) -> bool {
        self.plain
    }

    /// `lookup` is asked at most once for each name.
    pub fn render(&self, lookup: &mut dyn FnMut(&str) -> Option<Value>) -> Result<Expansion> {
        let heap = heap::Heap::default();
        let mut machine = machine::Machine::new(&heap, &self.files, self.built_ins, lookup);
        machine.run_document(&self.document, Default::default())?;
        Ok(machine.output.finish(&self.text))
    }
}
