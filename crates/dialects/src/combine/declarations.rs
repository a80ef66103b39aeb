//! Unifies the global declarations that several pieces of a shader share.

use fragloom_base::Result;
use fragloom_glsl::Constants;
use fragloom_glsl::ast::{
    BaseType, Block, Declaration, Declarator, Expr, Ident, Item, Name, Qualifier, Type, Variables,
};
use fragloom_glsl::words::is_precision;
use rustc_hash::FxHashMap;

use super::{conflict, spelling};

const STORAGES: [&str; 7] = ["in", "out", "uniform", "buffer", "shared", "attribute", "varying"];
const INTERPOLATIONS: [&str; 3] = ["flat", "smooth", "noperspective"];

#[derive(Default)]
pub struct Unified {
    pub items: Vec<Item>,
    /// For each variable that shares a location with an earlier one, that one's name.
    pub aliases: FxHashMap<Name, Name>,
    pub constants: Constants,
}

#[derive(Default)]
struct Unifier {
    /// A variable leaves a gap where it moves down to its initialiser.
    items: Vec<Option<Item>>,
    variables: FxHashMap<Name, usize>,
    locations: FxHashMap<(&'static str, [Option<i64>; 3]), Name>,
    /// Structs and blocks, by keyword and name.
    types: FxHashMap<(&'static str, Name), (Ident, Declaration)>,
    result: Unified,
}

pub fn unify(declarations: Vec<Item>) -> Result<Unified> {
    let mut unifier = Unifier::default();
    for item in declarations {
        match item {
            Item::Declaration(Declaration::Variables(variables)) => unifier.variables(variables)?,
            Item::Declaration(Declaration::Block(block)) => {
                let kind = STORAGES.into_iter().find(|word| block.qualifiers.iter().any(|own| own.is(word)));
                unifier.define(kind.unwrap_or("block"), block.name.clone(), Declaration::Block(block))?;
            }
            _ => unifier.items.push(Some(item)),
        }
    }
    unifier.defer_to_blocks()?;
    Ok(Unified { items: unifier.items.into_iter().flatten().collect(), ..unifier.result })
}

/// How a global is shared with the world outside its stage, if it is.
pub fn storage(variables: &Variables) -> Option<&'static str> {
    STORAGES.into_iter().find(|word| variables.has(word))
}

fn layout_number(variables: &Variables, key: &str, constants: &Constants) -> Option<i64> {
    let (_, value) = variables.layout().find(|(name, _)| name.is(key))?;
    constants.number(value.as_ref()?).map(|number| number as i64)
}

pub fn location_of(variables: &Variables, constants: &Constants) -> Option<i64> {
    layout_number(variables, "location", constants)
}

impl Unifier {
    /// Keeps the first of several definitions of a struct or a block.
    fn define(&mut self, kind: &'static str, name: Ident, definition: Declaration) -> Result<()> {
        match self.types.get(&(kind, name.name.clone())) {
            Some((_, earlier)) if *earlier == definition => {}
            Some((earlier, _)) => {
                let message = format!("`{kind} {}` is defined in two different ways", name.name);
                return Err(conflict(message, (&name, "one way here"), (earlier, "another here")));
            }
            None => {
                self.items.push(Some(Item::Declaration(definition.clone())));
                self.types.insert((kind, name.name.clone()), (name, definition));
            }
        }
        Ok(())
    }

    /// Drops each variable that a block with no instance name declares too.
    fn defer_to_blocks(&mut self) -> Result<()> {
        let mut members = Vec::new();
        for item in self.items.iter().flatten() {
            let Item::Declaration(Declaration::Block(block @ Block { instance: None, .. })) = item else { continue };
            let qualifiers: Vec<Qualifier> =
                block.qualifiers.iter().filter(|own| matches!(own, Qualifier::Word(_))).cloned().collect();
            for field in &block.fields {
                let alone = |own: &Declarator| Variables {
                    qualifiers: qualifiers.clone(),
                    ty: field.ty.clone(),
                    declarators: vec![own.clone()],
                };
                members.extend(field.declarators.iter().map(alone));
            }
        }
        for member in members {
            if let Some(plain) = self.take(&member.declarators[0].name.name) {
                check_agreement(&plain, &member, &self.result.constants)?;
            }
        }
        Ok(())
    }

    fn variables(&mut self, mut variables: Variables) -> Result<()> {
        if let BaseType::Struct(definition) = &variables.ty.base {
            let Some(name) = definition.name.clone() else {
                self.items.push(Some(variables.into()));
                return Ok(());
            };
            let base = std::mem::replace(&mut variables.ty.base, BaseType::Named(name.clone()));
            let alone =
                Variables { qualifiers: Vec::new(), ty: Type { base, arrays: Vec::new() }, declarators: Vec::new() };
            self.define("struct", name, Declaration::Variables(alone))?;
        }
        for declarator in std::mem::take(&mut variables.declarators) {
            self.variable(Variables { declarators: vec![declarator], ..variables.clone() })?;
        }
        Ok(())
    }

    fn variable(&mut self, new: Variables) -> Result<()> {
        let Unified { aliases, constants, .. } = &mut self.result;
        constants.declare(&new);
        let name = new.declarators[0].name.name.clone();
        let own = aliases.get(&name).unwrap_or(&name).clone();
        let place = ["location", "component", "index"].map(|key| layout_number(&new, key, constants));
        let place = storage(&new).zip(place[0]).map(|(storage, _)| (storage, place.map(|number| number.or(Some(0)))));
        let kept = place.map_or(own.clone(), |place| self.locations.entry(place).or_insert(own.clone()).clone());
        if kept != own {
            if let Some(earlier) = self.take(&own) {
                self.absorb(&own, earlier, new.clone())?;
                let merged = self.take(&own).unwrap_or(new);
                self.variables.remove(&own);
                return self.variable(merged);
            }
            self.result.aliases.insert(own, kept.clone());
        }
        match self.variables.get(&kept).and_then(|at| self.items[*at].as_ref()?.variables().cloned()) {
            Some(earlier) => self.absorb(&kept, earlier, new),
            None => {
                self.append(&kept, new);
                Ok(())
            }
        }
    }

    fn take(&mut self, name: &Name) -> Option<Variables> {
        self.items[*self.variables.get(name)?].take()?.variables().cloned()
    }

    fn append(&mut self, name: &Name, variable: Variables) {
        self.variables.insert(name.clone(), self.items.len());
        self.items.push(Some(variable.into()));
    }

    /// Leaves one declaration that says all that the two say.
    fn absorb(&mut self, name: &Name, mut kept: Variables, mut new: Variables) -> Result<()> {
        check_agreement(&kept, &new, &self.result.constants)?;
        let stated: Vec<Ident> = kept.layout().map(|(key, _)| key.clone()).collect();
        let added: Vec<_> = new.layout().filter(|(key, _)| !stated.contains(key)).cloned().collect();
        match kept.qualifiers.iter_mut().find(|qualifier| matches!(qualifier, Qualifier::Layout(_))) {
            Some(Qualifier::Layout(entries)) => entries.extend(added),
            _ if added.is_empty() => {}
            _ => kept.qualifiers.insert(0, Qualifier::Layout(added)),
        }
        for qualifier in new.qualifiers {
            if matches!(&qualifier, Qualifier::Word(word) if !is_precision(&word.name))
                && !kept.qualifiers.contains(&qualifier)
            {
                let after_layout = kept.qualifiers.iter().take_while(|own| matches!(own, Qualifier::Layout(_))).count();
                kept.qualifiers.insert(after_layout, qualifier);
            }
        }
        match new.declarators[0].initialiser.take().filter(|_| kept.declarators[0].initialiser.is_none()) {
            Some(initialiser) => {
                kept.declarators[0].initialiser = Some(initialiser);
                self.take(name);
                self.append(name, kept);
            }
            None => self.items[self.variables[name]] = Some(kept.into()),
        }
        Ok(())
    }
}

fn check_agreement(kept: &Variables, new: &Variables, constants: &Constants) -> Result<()> {
    let (earlier, later): (&Declarator, &Declarator) = (&kept.declarators[0], &new.declarators[0]);
    let refuse = |what: &str, is: &str, was: &str| {
        let subject = match earlier.name == later.name {
            true => format!("`{}` is declared twice", later.name.name),
            false => format!("`{}` and `{}` are one variable by their location", earlier.name.name, later.name.name),
        };
        Err(conflict(format!("{subject}, with different {what}"), (&later.name, is), (&earlier.name, was)))
    };
    let kind = |own: &Variables| storage(own).unwrap_or(if own.has("const") { "const" } else { "plain global" });
    let ty = |own: &Variables| spelling(&own.ty, &own.declarators[0].arrays, constants);
    let interpolation = |own: &Variables| INTERPOLATIONS.into_iter().find(|word| own.has(word));
    let differ = |one: &Option<Expr>, other: &Option<Expr>| match one.as_ref().zip(other.as_ref()) {
        Some((one, other)) if one != other => {
            constants.value(one).zip(constants.value(other)).is_none_or(|(one, other)| one.numbers != other.numbers)
        }
        _ => false,
    };
    if kind(kept) != kind(new) {
        return refuse("storage", kind(new), kind(kept));
    }
    if ty(kept) != ty(new) {
        return refuse("types", &ty(new), &ty(kept));
    }
    if let Some((is, was)) = interpolation(new).zip(interpolation(kept)).filter(|(is, was)| is != was) {
        return refuse("interpolation", is, was);
    }
    if new.layout().any(|(key, value)| kept.layout().any(|(other_key, other)| key == other_key && differ(value, other)))
    {
        return refuse("layouts", "one here", "another here");
    }
    if differ(&earlier.initialiser, &later.initialiser) {
        return refuse("initial values", "one here", "another here");
    }
    Ok(())
}
