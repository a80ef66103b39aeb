//! Checked programs, and the machine code of each of their variants. Failures are kept too, so that a broken shader is
//! compiled once.

use std::sync::Arc;

use fragloom_base::Result;
use fragloom_plan::{Draw, ProgramText};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::host::{Bindings, Variant};
use crate::lower::{Lowered, Origins, Shader, Uniforms};
use crate::{Kernel, Options};

#[derive(Default)]
pub struct Programs(FxHashMap<u64, Program>);

struct Program {
    shader: Result<Shader>,
    variants: FxHashMap<Variant, Result<Arc<Pass>>>,
}

/// A variant that is ready to draw.
pub struct Pass {
    pub kernel: Kernel,
    pub origins: Origins,
    pub uniforms: Uniforms,
    pub reads_target: bool,
}

impl Programs {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn contains(&self, text: &ProgramText) -> bool {
        self.0.contains_key(&text.id)
    }

    pub fn forget(&mut self, id: u64) {
        self.0.remove(&id);
    }

    pub fn check(&mut self, text: &ProgramText) -> Result<()> {
        let check = || Program { shader: Shader::new(&Arc::new(text.clone())), variants: FxHashMap::default() };
        let program = self.0.entry(text.id).or_insert_with(check);
        program.shader.as_ref().map(drop).map_err(Clone::clone)
    }

    /// Compiles those that are new, on all cores, and gives the first failure among them all.
    pub fn compile(&mut self, wanted: &[(&Draw, Variant)]) -> Result<()> {
        wanted.iter().try_for_each(|(draw, _)| self.check(&draw.program))?;
        let mut seen = FxHashSet::default();
        let keys = wanted.iter().map(|(draw, variant)| (draw.program.id, variant));
        let new: Vec<_> =
            keys.filter(|key| !self.0[&key.0].variants.contains_key(key.1) && seen.insert(*key)).collect();
        let build = |&(id, variant): &(u64, &Variant)| self.build(id, variant, Options::default()).map(Arc::new);
        let built: Vec<_> = new.par_iter().map(build).collect();
        for ((id, variant), pass) in new.into_iter().zip(built) {
            self.0.get_mut(&id).expect("it has been checked").variants.insert(variant.clone(), pass);
        }
        wanted.iter().try_for_each(|(draw, variant)| self.0[&draw.program.id].variants[variant].clone().map(drop))
    }

    pub fn pass(&mut self, draw: &Draw, variant: Variant) -> Result<Arc<Pass>> {
        let wanted = [(draw, variant)];
        self.compile(&wanted)?;
        self.0[&draw.program.id].variants[&wanted[0].1].clone()
    }

    /// With whether it reads its target. The program must have been checked.
    pub fn lower(&self, id: u64, variant: &Variant) -> Result<(Lowered, bool)> {
        let mut bindings = Bindings::new(variant);
        let lowered = self.0[&id].shader.as_ref().map_err(Clone::clone)?.lower(&mut bindings)?;
        Ok((lowered, bindings.reads_target))
    }

    /// The program must have been checked.
    pub fn build(&self, id: u64, variant: &Variant, options: Options) -> Result<Pass> {
        let (Lowered { program, origins, uniforms, .. }, reads_target) = self.lower(id, variant)?;
        Ok(Pass { kernel: Kernel::new(&program, options)?, origins, uniforms, reads_target })
    }
}
