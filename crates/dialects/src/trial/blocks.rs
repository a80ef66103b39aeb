//! The GLSL that Trial generates for `define-gl-struct`, and for the assets that are uniform or storage blocks.

use fragloom_base::{Diagnostic, Location, Result, Source};

use super::Classes;
use super::class::{Name, c_name};
use super::forms::{name, option};
use super::lisp::{Datum, Form};

/// How deeply structs may hold or include others.
const MAX_DEPTH: usize = 16;
/// Trial gives a longer array no length.
const LONGEST_ARRAY: i64 = 256;

#[derive(Clone, Debug)]
pub struct Struct {
    glsl_name: String,
    included: Option<Name>,
    fields: Vec<Field>,
}

#[derive(Clone, Debug)]
struct Field {
    name: String,
    ty: Name,
    is_struct: bool,
    /// Such as `[4]`.
    sizes: String,
}

#[derive(Clone, Debug)]
pub struct Block {
    storage: &'static str,
    fields: Name,
    /// Empty where its fields are global.
    instance: String,
}

impl Struct {
    /// With its name in Lisp.
    pub fn read(head: &Form, slots: &[Form]) -> Result<(String, Self)> {
        let (own, options) = head.list().and_then(<[Form]>::split_first).unwrap_or((head, &[]));
        let own = name(own)?.text;
        let capital = |word: &str| word.get(..1).map(|first| first.to_uppercase() + &word[1..]);
        let usual = || own.split('-').filter_map(capital).collect();
        let glsl_name = option(options, ":gl-type").and_then(Form::text).map_or_else(usual, str::to_owned);
        let included = option(options, ":include").and_then(|form| name(form).ok());
        let typed =
            slots.iter().filter_map(Form::list).filter(|slot| slot.len() > 1 && slot[1].symbol() != Some("nil"));
        let fields = typed.map(|slot| Field::read(slot, slots)).collect::<Result<_>>()?;
        Ok((own, Self { glsl_name, included, fields }))
    }
}

impl Field {
    fn read(slot: &[Form], slots: &[Form]) -> Result<Self> {
        let (mut ty, mut sizes) = (&slot[1], String::new());
        while let Some((":array", [element, length])) = ty.call() {
            let of_slot = slots.iter().filter_map(Form::call).find(|(own, _)| length.symbol() == Some(own));
            let length = of_slot.and_then(|(_, rest)| option(rest.get(1..)?, ":initform")).unwrap_or(length);
            sizes += &match length.datum {
                Datum::Integer(length @ ..=LONGEST_ARRAY) => format!("[{length}]"),
                _ => "[]".to_owned(),
            };
            ty = element;
        }
        let (ty, is_struct) = if let Some((":struct", [inner])) = ty.call() { (inner, true) } else { (ty, false) };
        let given = option(&slot[2..], ":gl-name").and_then(Form::text).map(str::to_owned);
        Ok(Self { name: given.unwrap_or(c_name(&name(&slot[0])?.text)), ty: name(ty)?, is_struct, sizes })
    }
}

impl Block {
    /// None unless the asset is a block.
    pub fn read(kind: &Form, input: &Form, options: &[Form]) -> Option<Self> {
        let storage = match kind.symbol()? {
            "uniform-block" => "uniform",
            "shader-storage-block" => "buffer",
            _ => return None,
        };
        let fields = name(if let Some(("make-instance", [class, ..])) = input.call() { class } else { input }).ok()?;
        let given = option(options, ":binding").map(|binding| binding.text().unwrap_or_default().to_owned());
        Some(Self { storage, instance: given.unwrap_or_else(|| c_name(&fields.text)), fields })
    }

    pub fn glsl(&self, classes: &Classes) -> Result<Location> {
        let mut writer = Writer { classes, declared: Vec::new(), text: String::new() };
        let (Self { storage, instance, .. }, fields) = (self, writer.fields(&self.fields, 0)?);
        let name = &classes.structs[&self.fields.text].glsl_name;
        let text = format!("{}{storage} {name} {{\n{fields}}} {instance};\n", writer.text);
        Ok(Source::new(format!("the struct `{}`", self.fields.text), text).whole())
    }
}

struct Writer<'a> {
    classes: &'a Classes,
    declared: Vec<&'a str>,
    /// The declarations of those structs.
    text: String,
}

impl<'a> Writer<'a> {
    fn definition(&self, name: &Name) -> Result<&'a Struct> {
        self.classes.structs.get(&name.text).ok_or_else(|| {
            let error = Diagnostic::error(format!("there is no struct `{}`", name.text)).at(name.at.clone());
            error.suggest(&name.text, self.classes.structs.keys().map(String::as_str))
        })
    }

    fn fields(&mut self, name: &Name, depth: usize) -> Result<String> {
        if depth > MAX_DEPTH {
            return Err(
                Diagnostic::error(format!("structs nest deeper than the limit of {MAX_DEPTH}")).at(name.at.clone())
            );
        }
        let Struct { included, fields, .. } = self.definition(name)?;
        // What it includes may be a plain class.
        let included = included.as_ref().filter(|other| self.classes.structs.contains_key(&other.text));
        let mut text = included.map(|other| self.fields(other, depth + 1)).transpose()?.unwrap_or_default();
        for Field { name, ty, is_struct, sizes } in fields {
            let ty = if *is_struct { self.declare(ty, depth + 1)? } else { &ty.text };
            text += &format!("    {ty} {name}{sizes};\n");
        }
        Ok(text)
    }

    /// Gives the struct's name in GLSL.
    fn declare(&mut self, name: &Name, depth: usize) -> Result<&'a str> {
        let glsl_name = self.definition(name)?.glsl_name.as_str();
        if !self.declared.contains(&glsl_name) {
            let fields = self.fields(name, depth)?;
            self.text += &format!("struct {glsl_name} {{\n{fields}}};\n");
            self.declared.push(glsl_name);
        }
        Ok(glsl_name)
    }
}
