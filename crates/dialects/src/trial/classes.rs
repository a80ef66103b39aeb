//! The classes, pools and assets that shaders can name.

use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use fragloom_base::{Diagnostic, Location, Result, Source};
use rustc_hash::FxHashMap;

use super::class::{Class, Code, Name, Origin};
use super::lisp::canonical;

pub(super) const ENVIRONMENT: &str = include_str!("environment.glsl");

static BUILT_IN: LazyLock<Classes> = LazyLock::new(|| {
    let mut classes = Classes::default();
    let source = Source::new("<built-in classes>", include_str!("built_in.lisp"));
    classes.read_lisp(&source.whole()).expect("the built-in classes are well formed");
    classes.asset("trial", "standard-environment-information", ENVIRONMENT);
    classes
});

/// A set of shader classes, with the pools and assets that they use. The built-in classes are always there.
#[derive(Clone, Debug, Default)]
pub struct Classes {
    pub(super) own: FxHashMap<String, Class>,
    pools: FxHashMap<String, PathBuf>,
    /// The folders that `define-pool` implies, for pools that are given none.
    pub(super) default_pools: FxHashMap<String, PathBuf>,
    assets: FxHashMap<(String, String), Code>,
    /// New with each change.
    revision: u64,
}

/// Equal for a set and its unchanged clones, so that what was compiled from it can be kept.
impl Hash for Classes {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.revision.hash(state);
    }
}

impl Classes {
    /// Adds a class, in place of any of the same name. Its superclasses may be defined later.
    pub fn define(&mut self, class: Class) -> &mut Self {
        self.own.insert(class.name.text.clone(), class);
        self.changed()
    }

    /// Names a folder.
    pub fn pool(&mut self, name: &str, folder: impl Into<PathBuf>) -> &mut Self {
        self.pools.insert(canonical(name), folder.into());
        self.changed()
    }

    /// Names a piece of GLSL, such as a uniform block, for `#include (POOL NAME)`.
    pub fn asset(&mut self, pool: &str, name: &str, code: impl Into<Code>) -> &mut Self {
        self.assets.insert((canonical(pool), canonical(name)), code.into().named(format!("({pool} {name})")));
        self.changed()
    }

    pub(super) fn changed(&mut self) -> &mut Self {
        static REVISIONS: AtomicU64 = AtomicU64::new(1);
        self.revision = REVISIONS.fetch_add(1, Ordering::Relaxed);
        self
    }

    /// The shader classes that were read from `file`, in its order.
    pub(super) fn defined_in(&self, file: &Location) -> Vec<&str> {
        let is_shader_class = |class: &&Class| {
            class.superclasses.iter().any(|name| ["shader-entity", "shader-pass"].contains(&&*name.text))
        };
        let place = |class: &Class| class.name.at.clone().filter(|at| Arc::ptr_eq(&at.source, &file.source));
        let mut found: Vec<(usize, &str)> = self
            .own
            .values()
            .filter(is_shader_class)
            .filter_map(|class| Some((place(class)?.range.start, &*class.name.text)))
            .collect();
        found.sort_unstable();
        found.into_iter().map(|(_, name)| name).collect()
    }

    pub(super) fn class(&self, name: &Name) -> Result<&Class> {
        self.own.get(&name.text).or_else(|| BUILT_IN.own.get(&name.text)).ok_or_else(|| {
            let known = self.own.keys().chain(BUILT_IN.own.keys()).map(String::as_str).filter(|name| !name.is_empty());
            Diagnostic::error(format!("there is no class `{}`", name.text))
                .at(name.at.clone())
                .suggest(&name.text, known)
        })
    }

    pub(super) fn folder(&self, pool: &Name) -> Result<&PathBuf> {
        self.pools.get(&pool.text).or_else(|| self.default_pools.get(&pool.text)).ok_or_else(|| {
            let error = Diagnostic::error(format!("there is no pool `{}`", pool.text)).at(pool.at.clone());
            let error =
                error.suggest(&pool.text, self.pools.keys().chain(self.default_pools.keys()).map(String::as_str));
            error.hint(format!("name its folder with `--pool {}=DIR`", pool.text))
        })
    }

    pub(super) fn asset_code(&self, pool: &Name, name: &Name) -> Result<&Code> {
        let key = (pool.text.clone(), name.text.clone());
        // Trial's own definition of a built-in asset needs Lisp.
        let own = self.assets.get(&key);
        own.filter(|code| !matches!(code.0, Origin::Lisp(_))).or(BUILT_IN.assets.get(&key)).or(own).ok_or_else(|| {
            let known = self.assets.keys().filter(|(own, _)| *own == pool.text).map(|(_, name)| name.as_str());
            Diagnostic::error(format!("the pool `{}` has no asset `{}`", pool.text, name.text))
                .at(name.at.clone())
                .suggest(&name.text, known)
                .hint("a `define-asset` form that names a shader file defines one")
        })
    }
}
