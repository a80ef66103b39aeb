//! What one class declares.

use std::path::PathBuf;
use std::sync::Arc;

use fragloom_base::{Location, Result, Source};
use fragloom_glsl::Stage;

use super::blocks::Block;
use super::lisp::canonical;
use super::{Uniforms, Updates, Value};

/// A shader class: fragments of GLSL and slots, which add to those of its superclasses.
#[derive(Clone, Debug)]
pub struct Class {
    pub(super) name: Name,
    pub(super) superclasses: Vec<Name>,
    pub(super) shaders: Vec<ClassShader>,
    /// Sectioned GLSL. It gives each stage that `shaders` does not.
    pub(super) shader_file: Option<Code>,
    pub(super) inhibited: Vec<(Name, Stage)>,
    pub(super) slots: Vec<Slot>,
    /// Values for the slots that have these initargs.
    pub(super) default_initargs: Vec<(String, Initial)>,
    /// Assets that go before the fragments of every stage.
    pub(super) buffers: Vec<Code>,
    pub(super) updates: Updates,
}

/// The name of a class, a pool or an asset, and where it was written.
#[derive(Clone, Debug)]
pub(super) struct Name {
    pub text: String,
    pub at: Option<Location>,
    pub package: Package,
}

/// Whose a name is. A game may have a class of its own with the name of one of Trial's, or of another library's.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Package {
    #[default]
    Unknown,
    Trial,
    Named(String),
    /// It was written in this package, with the prefix of another.
    Outside(String),
}

#[derive(Clone, Debug)]
pub(super) struct ClassShader {
    pub stage: Stage,
    /// A higher one comes earlier, and so counts as less specific.
    pub priority: i64,
    pub parts: Vec<Code>,
}

/// GLSL, or the way to it.
#[derive(Clone, Debug)]
pub struct Code(pub(super) Origin);

#[derive(Clone, Debug)]
pub(super) enum Origin {
    Text(Location),
    File {
        pool: Option<Name>,
        path: PathBuf,
        at: Option<Location>,
    },
    Asset {
        pool: Name,
        name: Name,
    },
    Block(Block),
    /// A form that would have to be evaluated.
    Lisp(Location),
}

#[derive(Clone, Debug)]
pub struct Slot {
    pub(super) name: String,
    pub(super) role: Option<Role>,
    pub(super) initargs: Vec<String>,
    pub(super) initial: Option<Initial>,
    pub(super) at: Option<Location>,
}

/// What a slot is to the shader, with its name there.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Role {
    Uniform(String),
    Constant(String),
    /// A sampler of one of the pass's inputs.
    Input(String),
}

#[derive(Clone, Debug)]
pub(super) struct Initial {
    pub value: Datum,
    pub at: Option<Location>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Datum {
    Value(Value),
    /// A string or a symbol, which a constant takes as GLSL.
    Text(String),
    /// A form that would have to be evaluated.
    Lisp,
    /// A uniform that is given its value with each draw.
    SetLater,
}

impl From<&str> for Name {
    fn from(name: &str) -> Self {
        Self { text: canonical(name), at: None, package: Package::Unknown }
    }
}

impl Class {
    /// As `define-shader-entity`: it inherits from `superclasses`, and last of all from `shader-entity`.
    pub fn entity(name: &str, superclasses: &[&str]) -> Self {
        Self::new(name.into(), superclasses.iter().map(|name| Name::from(*name)).collect(), Some("shader-entity"))
    }

    /// As `define-shader-pass`: it inherits from `superclasses`, and last of all from `shader-pass`.
    pub fn pass(name: &str, superclasses: &[&str]) -> Self {
        Self::new(name.into(), superclasses.iter().map(|name| Name::from(*name)).collect(), Some("shader-pass"))
    }

    pub(super) fn new(name: Name, mut superclasses: Vec<Name>, root: Option<&str>) -> Self {
        let is_named = |root: &&str| superclasses.iter().chain([&name]).any(|other| other.text == *root);
        superclasses.extend(root.filter(|root| !is_named(root)).map(Name::from));
        let (shaders, shader_file, inhibited, slots, default_initargs, buffers, updates) = Default::default();
        Self { name, superclasses, shaders, shader_file, inhibited, slots, default_initargs, buffers, updates }
    }

    /// Its own fragment for a stage. A string is GLSL; see [`Code`] for files.
    pub fn shader(mut self, stage: Stage, code: impl Into<Code>) -> Self {
        let code = code.into().named(format!("{} ({})", self.name.text, super::stage_keyword(stage)));
        self.set_shader(ClassShader { stage, priority: 0, parts: vec![code] });
        self
    }

    pub(super) fn set_shader(&mut self, shader: ClassShader) {
        self.shaders.retain(|other| other.stage != shader.stage);
        self.shaders.push(shader);
    }

    /// Takes a fragment for each stage from the `#section`s of `code`.
    pub fn shader_file(mut self, code: impl Into<Code>) -> Self {
        self.shader_file = Some(code.into().named(self.name.text.clone()));
        self
    }

    /// Leaves out a superclass's fragment, here and in every subclass.
    pub fn inhibit(mut self, superclass: &str, stage: Stage) -> Self {
        self.inhibited.push((superclass.into(), stage));
        self
    }

    pub fn slot(mut self, slot: Slot) -> Self {
        self.slots.push(slot);
        self
    }

    /// As an `:after` method of `update-uniforms`: it runs before each draw, after the slots and the superclasses.
    pub fn update_uniforms(mut self, update: impl Fn(&mut Uniforms) -> Result<()> + Send + Sync + 'static) -> Self {
        self.updates.0.push(Arc::new(update));
        self
    }
}

impl Code {
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self(Origin::File { pool: None, path: path.into(), at: None })
    }

    /// As `(pool-path POOL PATH)`.
    pub fn pool_path(pool: &str, path: impl Into<PathBuf>) -> Self {
        Self(Origin::File { pool: Some(pool.into()), path: path.into(), at: None })
    }

    /// Gives a bare string a name for messages.
    pub(super) fn named(self, name: String) -> Self {
        match &self.0 {
            Origin::Text(text) if text.source.name.is_empty() => Source::new(name, text.text()).whole().into(),
            _ => self,
        }
    }
}

impl From<&str> for Code {
    fn from(glsl: &str) -> Self {
        Source::new("", glsl).whole().into()
    }
}

impl From<Location> for Code {
    fn from(glsl: Location) -> Self {
        Self(Origin::Text(glsl))
    }
}

impl Slot {
    /// A slot that only gives a new value to the one of that name in a superclass.
    pub fn new(name: &str) -> Self {
        Self { name: canonical(name), role: None, initargs: Vec::new(), initial: None, at: None }
    }

    /// As `:uniform T`: `glow-radius` sets the uniform `glow_radius`.
    pub fn uniform(name: &str) -> Self {
        Self { role: Some(Role::Uniform(c_name(name))), ..Self::new(name) }
    }

    /// As `:constant T`: `tap-count` defines the macro `TAP_COUNT`.
    pub fn constant(name: &str) -> Self {
        Self { role: Some(Role::Constant(c_name(name).to_uppercase())), ..Self::new(name) }
    }

    /// Gives the uniform or the constant another name in GLSL.
    pub fn glsl_name(mut self, name: &str) -> Self {
        if let Some(Role::Uniform(own) | Role::Constant(own) | Role::Input(own)) = &mut self.role {
            name.clone_into(own);
        }
        self
    }

    pub fn initially(self, value: impl Into<Value>) -> Self {
        Self { initial: Some(Initial { value: Datum::Value(value.into()), at: None }), ..self }
    }
}

/// Trial's `symbol->c-name`.
pub(super) fn c_name(symbol: &str) -> String {
    canonical(symbol).replace(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '[' | ']'), "_")
}
