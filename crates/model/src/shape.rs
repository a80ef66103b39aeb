//! A model as a tree of operations. Each part keeps its solid, so a tree that changes redoes only what has changed.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, OnceLock};

use fragloom_base::{Diagnostic, Location, Result, key_of};
use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use crate::field::{Field, Nearest, surface};
use crate::solid::Solid;
use crate::{Formula, Lattice, Mesh, Primitive};

const MAX_DEPTH: usize = 200;

pub struct Shape {
    /// Equal for equal shapes.
    pub key: u64,
    pub form: Form,
    location: Option<Location>,
    depth: usize,
    solid: OnceLock<Solid>,
    nearest: OnceLock<Nearest>,
}

#[derive(Debug)]
pub enum Form {
    Primitive(Primitive),
    /// With a key for its content.
    Mesh(u64, Arc<Mesh>),
    /// One part alone stays as it is, with its normals and texture coordinates.
    Joined(Operation, Blend, Vec<Part>),
    /// What lies on the side of the plane that its normal points to is cut off.
    Trimmed {
        part: Part,
        origin: DVec3,
        normal: DVec3,
        blend: Blend,
    },
    /// Where the part's distance is zero, within the lattice.
    Surface(Part, Lattice),
    /// The sum of the parts' distances, each times its weight. It has a mesh only under a surface.
    Mixed(Vec<(Part, f64)>),
    /// With a key for its content. It has a mesh only under a surface.
    Function(u64, Arc<dyn Formula>),
}

#[derive(Clone, Debug)]
pub struct Part {
    pub shape: Arc<Shape>,
    pub transform: DAffine3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Union,
    Intersection,
    /// The first part, less the others.
    Difference,
}

/// How the surfaces of a distance field meet. Each size is above 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blend {
    Sharp,
    Smooth(f64),
    Fillet(f64),
    Chamfer(f64),
}

/// What is shared while shapes are made into meshes.
#[derive(Default)]
pub struct Workshop {
    /// Whether distance fields are sampled everywhere, even where they cannot have a surface.
    pub is_plain: bool,
    pub warnings: Mutex<Vec<Diagnostic>>,
}

impl Form {
    pub fn key(&self) -> u64 {
        let bits = |vector: &DVec3| vector.to_array().map(f64::to_bits);
        let own = match self {
            Self::Primitive(primitive) => return key_of(primitive),
            Self::Mesh(key, _) | Self::Function(key, _) => *key,
            Self::Joined(operation, blend, parts) => key_of((operation, blend, parts)),
            Self::Trimmed { part, origin, normal, blend } => key_of((part, bits(origin), bits(normal), blend)),
            Self::Surface(part, lattice) => {
                key_of((part, bits(&lattice.minimum), bits(&lattice.spacing), lattice.cells))
            }
            Self::Mixed(parts) => parts.iter().fold(0, |key, (part, weight)| key_of((key, part, weight.to_bits()))),
        };
        key_of((std::mem::discriminant(self), own))
    }

    fn depth(&self) -> usize {
        let below = match self {
            Self::Primitive(_) | Self::Mesh(..) | Self::Function(..) => None,
            Self::Joined(.., parts) => parts.iter().map(|part| part.shape.depth).max(),
            Self::Trimmed { part, .. } | Self::Surface(part, _) => Some(part.shape.depth),
            Self::Mixed(parts) => parts.iter().map(|(part, _)| part.shape.depth).max(),
        };
        below.map_or(0, |below| below + 1)
    }
}

impl Shape {
    /// Its errors and warnings point at `location`.
    pub fn new(form: Form, location: Option<Location>) -> Result<Arc<Self>> {
        let (key, depth) = (form.key(), form.depth());
        if depth > MAX_DEPTH {
            return Err(Diagnostic::error(format!("this model nests deeper than the limit of {MAX_DEPTH} operations")));
        }
        Ok(Arc::new(Self { key, form, location, depth, solid: OnceLock::new(), nearest: OnceLock::new() }))
    }

    /// Whether its mesh is worked out anew. Such a mesh has no normals or texture coordinates, and its faces share
    /// their vertices.
    pub fn is_constructed(&self) -> bool {
        match &self.form {
            Form::Primitive(_) | Form::Mesh(..) => false,
            Form::Joined(.., parts) if parts.len() == 1 => parts[0].shape.is_constructed(),
            _ => true,
        }
    }

    pub fn mesh(&self, workshop: &Workshop) -> Result<Arc<Mesh>> {
        let mesh = match &self.form {
            Form::Primitive(primitive) => Ok(primitive.mesh()),
            Form::Mesh(_, mesh) => return Ok(Arc::clone(mesh)),
            Form::Joined(.., parts) if parts.len() == 1 => {
                Ok(Arc::unwrap_or_clone(parts[0].shape.mesh(workshop)?).transformed(parts[0].transform))
            }
            Form::Surface(part, lattice) => Field::of(part, DAffine3::IDENTITY, workshop)
                .and_then(|field| surface(&field, lattice, workshop.is_plain)),
            _ => self.solid(workshop)?.mesh(),
        };
        mesh.map(Arc::new).map_err(|error| error.at(self.location.clone()))
    }

    /// Two threads may both make it. If one waited for the other, the pool could give it work that waits in turn.
    fn solid(&self, workshop: &Workshop) -> Result<&Solid> {
        if let Some(solid) = self.solid.get() {
            return Ok(solid);
        }
        let placed = |part: &Part| Ok(part.shape.solid(workshop)?.transformed(part.transform));
        let joined = |operation, parts: &[Part]| {
            // In two steps, so that the first error is the same whichever thread is first.
            let solids: Vec<_> = parts.par_iter().map(placed).collect();
            Solid::join(operation, solids.into_iter().collect::<Result<_>>()?)
        };
        let solid = fragloom_base::deeper(|| match &self.form {
            Form::Joined(Operation::Difference, _, parts) => {
                let (whole, holes) = rayon::join(|| placed(&parts[0]), || joined(Operation::Union, &parts[1..]));
                Solid::join(Operation::Difference, vec![whole?, holes?])
            }
            Form::Joined(operation, _, parts) => joined(*operation, parts),
            Form::Trimmed { part, origin, normal, .. } => placed(part)?.trimmed(*origin, *normal),
            Form::Mixed(_) | Form::Function(..) => Ok(Solid::default()),
            Form::Primitive(_) | Form::Mesh(..) | Form::Surface(..) => {
                let (solid, warning) = Solid::enclosed_by(&*self.mesh(workshop)?);
                let mut warnings = workshop.warnings.lock().expect("nothing fails while it is held");
                warnings.extend(warning.map(|warning| warning.at(self.location.clone())));
                Ok(solid)
            }
        });
        let solid = solid.map_err(|error| error.at(self.location.clone()))?;
        Ok(self.solid.get_or_init(|| solid))
    }

    pub(crate) fn nearest(&self, workshop: &Workshop) -> Result<&Nearest> {
        let solid = self.solid(workshop)?;
        Ok(self.nearest.get_or_init(|| Nearest::new(solid)))
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.form.fmt(f)
    }
}

impl Blend {
    /// The distance to the union of two surfaces. It never falls when either distance rises. The formulas are Inigo
    /// Quilez's quadratic minimum, and the round and chamfered unions of Mercury's hg_sdf, which Flitter uses too.
    #[inline(always)]
    pub(crate) fn unite(self, a: f64, b: f64) -> f64 {
        let nearer = a.min(b);
        match self {
            Self::Sharp => nearer,
            Self::Smooth(width) => nearer - (width - (a - b).abs()).max(0.0).powi(2) * (0.25 / width),
            Self::Fillet(radius) => {
                let [a, b] = [a, b].map(|distance| (radius - distance).max(0.0));
                nearer.max(radius) - (a * a + b * b).sqrt()
            }
            Self::Chamfer(inset) => nearer.min((a + b - inset) * FRAC_1_SQRT_2),
        }
    }

    /// From this distance on, a surface makes no difference to one that is at `distance` or nearer.
    pub(crate) fn reach(self, distance: f64) -> f64 {
        match self {
            Self::Sharp => distance,
            Self::Smooth(width) => distance + width,
            Self::Fillet(radius) => distance.max(radius),
            Self::Chamfer(inset) => distance.max(inset + (SQRT_2 - 1.0) * distance),
        }
    }
}

impl Hash for Blend {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        if let Self::Smooth(size) | Self::Fillet(size) | Self::Chamfer(size) = self {
            size.to_bits().hash(state);
        }
    }
}

impl Part {
    /// Equal for the same shape in the same place.
    pub fn identity(&self) -> (u64, [u64; 12]) {
        (self.shape.key, self.transform.to_cols_array().map(f64::to_bits))
    }
}

impl Hash for Part {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl From<Arc<Shape>> for Part {
    fn from(shape: Arc<Shape>) -> Self {
        Self { shape, transform: DAffine3::IDENTITY }
    }
}
