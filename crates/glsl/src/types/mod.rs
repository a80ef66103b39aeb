//! Types, and what names stand for. [`crate::check`] puts a [`Symbol`] on every name, and types follow from those.

mod constant;
mod of_expr;
mod shape;
mod symbol;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock};

use rustc_hash::{FxHashMap, FxHashSet};

pub use constant::{Constant, literal};
pub use shape::{Operation, Scalar, Shape};
pub use symbol::{Direction, Formal, Purity, Storage, Symbol, SymbolKind};

use crate::ast::Name;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Type {
    /// That of something which has an error, or which only an extension knows. It fits anywhere.
    #[default]
    Unknown,
    Void,
    Numbers(Shape),
    /// A sampler, an image or an atomic counter, by its name.
    Opaque(&'static str),
    Array(Arc<Type>, Length),
    Struct(Arc<StructType>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Known(usize),
    /// It is constant, but only the driver can work it out.
    Unknown,
    /// It was declared with `[]`, and nothing has given it a length.
    Unstated,
}

/// Each definition is a type of its own, whatever its fields.
#[derive(Debug)]
pub struct StructType {
    pub name: Option<Name>,
    pub fields: Vec<Arc<Symbol>>,
    positions: FxHashMap<Name, usize>,
    numbers: usize,
    depth: usize,
    opaques: usize,
    has_array: bool,
}

impl StructType {
    pub(crate) fn new(name: Option<Name>, fields: Vec<Arc<Symbol>>) -> Self {
        let types = || fields.iter().map(|field| &field.ty);
        let (numbers, depth) =
            (types().map(Type::numbers).fold(0, usize::saturating_add), types().map(Type::depth).max());
        let positions = fields.iter().map(|field| field.name.clone()).zip(0..).collect();
        Self {
            name,
            positions,
            numbers,
            depth: 1 + depth.unwrap_or(0),
            opaques: types().map(Type::opaques).fold(0, usize::saturating_add),
            has_array: types().any(Type::has_array),
            fields,
        }
    }

    pub fn field(&self, name: &str) -> Option<&Arc<Symbol>> {
        self.positions.get(name).map(|&position| &self.fields[position])
    }
}

impl PartialEq for StructType {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for StructType {}

impl Hash for StructType {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// The shapes of textures, each with the number of its coordinates, of its sizes, and of the axes that it is filtered on.
pub(crate) const TEXTURE_SHAPES: [(&str, [u8; 3]); 11] = [
    ("1D", [1, 1, 1]),
    ("2D", [2, 2, 2]),
    ("3D", [3, 3, 3]),
    ("Cube", [3, 2, 3]),
    ("1DArray", [2, 2, 1]),
    ("2DArray", [3, 3, 2]),
    ("CubeArray", [4, 3, 3]),
    ("2DRect", [2, 2, 2]),
    ("Buffer", [1, 1, 1]),
    ("2DMS", [2, 2, 2]),
    ("2DMSArray", [3, 3, 2]),
];

static OPAQUE_TYPES: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
    let of_shape = |(shape, _): (&'static str, _)| {
        let kinds = ["sampler", "isampler", "usampler", "image", "iimage", "uimage"];
        kinds.map(|kind| format!("{kind}{shape}")).into_iter().chain([format!("sampler{shape}Shadow")])
    };
    let others = ["atomic_uint", "samplerExternalOES", "sampler3DRect"].map(str::to_owned);
    TEXTURE_SHAPES.into_iter().flat_map(of_shape).chain(others).collect()
});

impl Type {
    /// A type that GLSL has a word for.
    pub fn built_in(name: &str) -> Option<Self> {
        let opaque = || OPAQUE_TYPES.get(name).map(|name| Self::Opaque(name));
        Shape::of(name).map(Self::Numbers).or((name == "void").then_some(Self::Void)).or_else(opaque)
    }

    pub fn shape(&self) -> Option<Shape> {
        if let Self::Numbers(shape) = self { Some(*shape) } else { None }
    }

    /// The type itself, or that of an array's innermost elements.
    pub fn innermost(&self) -> &Self {
        if let Self::Array(element, _) = self { element.innermost() } else { self }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.innermost(), Self::Unknown)
    }

    pub fn has_opaque(&self) -> bool {
        self.opaques() > 0
    }

    /// How many samplers, images and counters it holds, at the least.
    pub fn opaques(&self) -> usize {
        match self {
            Self::Array(element, Length::Known(length)) => element.opaques().saturating_mul(*length),
            Self::Array(element, _) => element.opaques(),
            Self::Struct(definition) => definition.opaques,
            other => matches!(other, Self::Opaque(_)).into(),
        }
    }

    /// Whether it is an array, or holds one.
    pub fn has_array(&self) -> bool {
        if let Self::Struct(definition) = self { definition.has_array } else { matches!(self, Self::Array(..)) }
    }

    /// How many numbers it holds, at the least.
    pub fn numbers(&self) -> usize {
        match self {
            Self::Numbers(shape) => shape.components(),
            Self::Array(element, Length::Known(length)) => element.numbers().saturating_mul(*length),
            Self::Array(element, _) => element.numbers(),
            Self::Struct(definition) => definition.numbers,
            Self::Unknown | Self::Void | Self::Opaque(_) => 0,
        }
    }

    /// How deep arrays and structs lie in it.
    pub fn depth(&self) -> usize {
        match self {
            Self::Array(element, _) => 1 + element.depth(),
            Self::Struct(definition) => definition.depth,
            _ => 0,
        }
    }

    /// Whether the two may be the same, as far as is known.
    pub fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => true,
            (Self::Array(_, Length::Known(own)), Self::Array(_, Length::Known(other))) if own != other => false,
            (Self::Array(own, _), Self::Array(other, _)) => own.agrees_with(other),
            _ => self == other,
        }
    }

    /// Whether it can stand for the other, as it is or by an implicit conversion.
    pub fn converts_to(&self, other: &Self) -> bool {
        self.shape().zip(other.shape()).map_or_else(|| self.agrees_with(other), |(own, other)| own.converts_to(other))
    }
}

impl From<Shape> for Type {
    fn from(shape: Shape) -> Self {
        Self::Numbers(shape)
    }
}

/// As GLSL spells it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.innermost() {
            Self::Void => f.write_str("void"),
            Self::Numbers(shape) => shape.fmt(f),
            Self::Opaque(name) => f.write_str(name),
            Self::Struct(definition) => f.write_str(definition.name.as_deref().unwrap_or("struct")),
            Self::Unknown | Self::Array(..) => f.write_str("?"),
        }?;
        let mut rest = self;
        while let Self::Array(element, length) = rest {
            if let Length::Known(length) = length { write!(f, "[{length}]") } else { f.write_str("[]") }?;
            rest = element;
        }
        Ok(())
    }
}
