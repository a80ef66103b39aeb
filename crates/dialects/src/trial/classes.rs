//! The classes, pools and assets that shaders can name.

use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use fragloom_base::{Diagnostic, Location, Result, Source};
use rustc_hash::FxHashMap;

use super::blocks::Struct;
use super::class::{Class, Code, Name, Origin, Package};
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
    own: FxHashMap<String, Class>,
    /// Those of Trial's package. They take the place of the built-in ones.
    trials: FxHashMap<String, Class>,
    pub(super) structs: FxHashMap<String, Struct>,
    /// How each variable that holds a number or a string is printed.
    pub(super) variables: FxHashMap<String, String>,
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
        let Name { text, package, .. } = &class.name;
        let is_trials =
            *package == Package::Trial || *package == Package::Unknown && BUILT_IN.trials.contains_key(text);
        (if is_trials { &mut self.trials } else { &mut self.own }).insert(text.clone(), class);
        self.changed()
    }

    /// Adds what it lacks of `others`.
    pub(super) fn fill_from(&mut self, others: &Self) {
        fn fill<K: Clone + Eq + Hash, V: Clone>(own: &mut FxHashMap<K, V>, others: &FxHashMap<K, V>) {
            others.iter().for_each(|(key, value)| _ = own.entry(key.clone()).or_insert_with(|| value.clone()));
        }
        fill(&mut self.own, &others.own);
        fill(&mut self.structs, &others.structs);
        fill(&mut self.variables, &others.variables);
        fill(&mut self.default_pools, &others.default_pools);
        fill(&mut self.assets, &others.assets);
        fill(&mut self.trials, &others.trials);
    }

    /// Forgets any changes to Trial's classes, and the classes that `other` defines too.
    pub(super) fn yield_to(&mut self, other: &Self) {
        self.trials.clear();
        self.own.retain(|name, _| !other.own.contains_key(name));
    }

    /// The class that a definition with this name would replace.
    pub(super) fn replaced_by(&self, name: &Name) -> Option<&Class> {
        let trials = self.trials.get(&name.text).filter(|_| matches!(name.package, Package::Trial | Package::Unknown));
        self.own.get(&name.text).filter(|_| name.package != Package::Trial).or(trials)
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
    pub(super) fn defined_in(&self, file: &Location) -> Vec<&Class> {
        let is_shader_class = |class: &&Class| {
            class.superclasses.iter().any(|name| ["shader-entity", "shader-pass"].contains(&&*name.text))
        };
        let place = |class: &Class| class.name.at.clone().filter(|at| Arc::ptr_eq(&at.source, &file.source));
        let all = self.own.values().chain(self.trials.values()).filter(is_shader_class);
        let mut found = Vec::from_iter(all.filter_map(|class| Some((place(class)?.range.start, class))));
        found.sort_unstable_by_key(|(start, _)| *start);
        found.into_iter().map(|(_, class)| class).collect()
    }

    pub(super) fn find(&self, name: &Name) -> Option<&Class> {
        let is_namesake = |class: &&Class| matches!((&name.package, &class.name.package), (Package::Outside(one), Package::Named(other)) if one == other);
        let own = self.own.get(&name.text).filter(|class| !is_namesake(class));
        let trials = self.trials.get(&name.text).or_else(|| BUILT_IN.trials.get(&name.text));
        if name.package == Package::Trial { trials.or(own) } else { own.or(trials) }
    }

    pub(super) fn class(&self, name: &Name) -> Result<&Class> {
        self.find(name).ok_or_else(|| {
            let known = [&self.own, &self.trials, &BUILT_IN.trials].into_iter().flat_map(FxHashMap::keys);
            let known = known.map(String::as_str).filter(|name| !name.is_empty());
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
        // The engine sets the fields of a built-in block, so Trial's own definition does not replace it.
        let own = self.assets.get(&key);
        own.filter(|code| !matches!(code.0, Origin::Lisp(_) | Origin::Block(_)))
            .or(BUILT_IN.assets.get(&key))
            .or(own)
            .ok_or_else(|| {
                let known = self.assets.keys().filter(|(own, _)| *own == pool.text).map(|(_, name)| name.as_str());
                Diagnostic::error(format!("the pool `{}` has no asset `{}`", pool.text, name.text))
                    .at(name.at.clone())
                    .suggest(&name.text, known)
                    .hint("a `define-asset` form that names a shader file or a block defines one")
            })
    }
}
