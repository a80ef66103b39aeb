//! Takes classes, shaders, assets and pools from the forms of a `.lisp` file.

use std::ops::Range;
use std::sync::Arc;

use fragloom_base::{Diagnostic, Location, Result, Source};
use fragloom_glsl::Stage;

use super::blocks::{Block, Struct};
use super::class::{Class, ClassShader, Code, Name, Origin, Package, Role, Slot, c_name};
use super::lisp::{self, Datum, Form};
use super::{Classes, STAGES, literal};

const TRIALS_PACKAGES: [&str; 2] = ["org.shirakumo.fraf.trial", "trial"];
/// The longest text that `format` may make, in bytes.
const MAX_FORMATTED: usize = 1 << 20;
const SHADER_EXTENSIONS: [&str; 11] = ["glsl", "frag", "vert", "geom", "comp", "tesc", "tese", "fs", "vs", "gs", "cs"];

impl Classes {
    /// Reads the defining forms of a Lisp file as data, and skips every other form.
    pub fn read_lisp(&mut self, text: &Location) -> Result<()> {
        let forms = lisp::read(text)?;
        let mut strings = Vec::new();
        collect_strings(&forms, &mut strings);
        Definitions {
            classes: self.changed(),
            glsl: lisp::without_escapes(&text.source, &strings),
            package: Package::Unknown,
        }
        .read(&forms)
    }
}

fn inside_of_string(form: &Form) -> Range<usize> {
    form.at.range.start + 1..form.at.range.end - 1
}

fn collect_strings(forms: &[Form], strings: &mut Vec<Range<usize>>) {
    for form in forms {
        match &form.datum {
            Datum::Text(_) => strings.push(inside_of_string(form)),
            Datum::List(items) => collect_strings(items, strings),
            _ => {}
        }
    }
}

struct Definitions<'a> {
    classes: &'a mut Classes,
    /// The file, with its strings unescaped.
    glsl: Arc<Source>,
    package: Package,
}

impl Definitions<'_> {
    /// Gives the first mistake, once it has read all that it can.
    fn read(&mut self, forms: &[Form]) -> Result<()> {
        forms.iter().map(|form| self.form(form)).fold(Ok(()), Result::and)
    }

    fn form(&mut self, form: &Form) -> Result<()> {
        match form.call() {
            Some(("in-package", [package])) => {
                let name = lisp::canonical(package.symbol().or(package.text()).unwrap_or_default());
                self.package = if TRIALS_PACKAGES.contains(&&*name) { Package::Trial } else { Package::Named(name) };
                Ok(())
            }
            Some(("defconstant" | "defparameter" | "defvar" | "define-constant", [variable, value, ..])) => {
                self.classes.variables.extend(variable.symbol().map(str::to_owned).zip(self.printed(value)));
                Ok(())
            }
            Some(("define-gl-struct", [head, slots @ ..])) => {
                Struct::read(head, slots).map(|(name, definition)| _ = self.classes.structs.insert(name, definition))
            }
            Some(("progn", body) | ("eval-when", [_, body @ ..])) => self.read(body),
            Some(("define-shader-entity", rest)) => self.class(form, rest, Some("shader-entity")),
            Some(("define-shader-pass", rest)) => self.class(form, rest, Some("shader-pass")),
            // A plain class has no fragments, but has its place among superclasses.
            Some(("defclass", rest)) => self.class(form, rest, None).or(Ok(())),
            Some(("define-class-shader", rest)) => self.class_shader(form, rest),
            Some(("define-asset", [name, kind, input, options @ ..])) => self.asset(name, kind, input, options),
            Some(("define-pool", [pool, options @ ..])) => {
                let base = option(options, ":base").and_then(Form::text).unwrap_or_default();
                self.classes.default_pools.insert(name(pool)?.text, self.glsl.folder().join("data").join(base));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn class_name(&self, form: &Form) -> Result<Name> {
        let prefix = form.at.text().split_once(':').map(|(prefix, _)| prefix.to_lowercase());
        let package = match (prefix, &self.package) {
            (Some(prefix), _) if TRIALS_PACKAGES.contains(&&*prefix) => Package::Trial,
            // A package's nickname is usually the end of its name.
            (Some(prefix), Package::Named(own)) if !own.ends_with(&prefix) => Package::Outside(own.clone()),
            _ => self.package.clone(),
        };
        Ok(Name { package, ..name(form)? })
    }

    /// A number, a string, or a variable that holds one, as `~a` prints it.
    fn printed(&self, form: &Form) -> Option<String> {
        match &form.datum {
            Datum::Integer(number) => Some(number.to_string()),
            Datum::Float(number) => Some(format!("{number:?}")),
            Datum::Text(text) => Some(text.clone()),
            _ => self.classes.variables.get(form.symbol()?).cloned(),
        }
    }

    /// The result of `format`, where it has only plain directives.
    fn formatted(&self, control: &Form, arguments: &[Form]) -> Option<Code> {
        let (mut text, mut rest, mut arguments) = (String::new(), control.text()?, arguments.iter());
        while let Some((before, after)) = rest.split_once('~').filter(|_| text.len() < MAX_FORMATTED) {
            let value = match after.chars().next()?.to_ascii_lowercase() {
                'a' | 'd' | 'f' => self.printed(arguments.next()?)?,
                '%' => "\n".to_owned(),
                _ => return None,
            };
            (text, rest) = (text + before + &value, &after[1..]);
        }
        let name = format!("the `format` at {}:{}", control.at.source.name, control.at.line_and_column().0);
        (text.len() < MAX_FORMATTED).then(|| Source::new(name, text + rest).whole().into())
    }

    fn class(&mut self, form: &Form, rest: &[Form], root: Option<&str>) -> Result<()> {
        let [class, superclasses, slots, options @ ..] = rest else {
            return Err(form.expected("a name, a list of superclasses and a list of slots"));
        };
        let superclasses = list(superclasses, "a list of superclasses")?
            .iter()
            .map(|form| self.class_name(form))
            .collect::<Result<_>>()?;
        let mut class = Class::new(self.class_name(class)?, superclasses, root);
        class.slots = list(slots, "a list of slots")?.iter().map(slot).collect::<Result<_>>()?;
        for option in options {
            match option.call() {
                Some((":inhibit-shaders", entries)) => {
                    class.inhibited.extend(entries.iter().map(inhibition).collect::<Result<Vec<_>>>()?);
                }
                Some((":shader-file", [file])) => class.shader_file = Some(reference(file)?),
                Some((":shader-file", _)) => return Err(option.expected("`(:shader-file (POOL PATH))`")),
                Some((":buffers", assets)) => class.buffers = assets.iter().map(reference).collect::<Result<_>>()?,
                Some((":default-initargs", pairs)) => {
                    let pair = |pair: &[Form]| Some((pair[0].symbol()?.to_owned(), literal::initial(&pair[1])));
                    class.default_initargs = pairs.chunks_exact(2).filter_map(pair).collect();
                }
                _ => {}
            }
        }
        // Defining a class again keeps the shaders that `define-class-shader` gave it, as in Trial.
        class.shaders = self.classes.replaced_by(&class.name).map(|old| old.shaders.clone()).unwrap_or_default();
        self.classes.define(class);
        Ok(())
    }

    fn class_shader(&mut self, form: &Form, rest: &[Form]) -> Result<()> {
        let shape = || form.expected("`(define-class-shader (CLASS STAGE) GLSL)`");
        let (head, body) = rest.split_first().ok_or_else(shape)?;
        let (class, keyword, priority) = match head.list() {
            Some([class, keyword]) => (class, keyword, 0),
            Some([class, keyword, Form { datum: Datum::Integer(priority), .. }]) => (class, keyword, *priority),
            _ => return Err(shape()),
        };
        let parts = body.iter().map(|part| self.code(part)).collect();
        let shader = ClassShader { stage: stage(keyword)?, priority, parts };
        let mut class = self.classes.class(&self.class_name(class)?)?.clone();
        class.set_shader(shader);
        self.classes.define(class);
        Ok(())
    }

    fn code(&self, form: &Form) -> Code {
        let is_pathname = self.glsl.text[..form.at.range.start].ends_with(['p', 'P']);
        let known = match (form.text(), form.call()) {
            (Some(_), _) if is_pathname => file(None, form),
            (Some(_), _) => Some(self.glsl.at(inside_of_string(form)).into()),
            (_, Some(("pool-path", [pool, path]))) => name(pool).ok().and_then(|pool| file(Some(pool), path)),
            (_, Some(("format", [stream, control, arguments @ ..]))) if stream.list().is_some() => {
                self.formatted(control, arguments)
            }
            // It gives Trial's `TRIAL_V_` macros, which every shader has here.
            (_, Some(("vertex-attribute-code", []))) => {
                Some(self.glsl.at(form.at.range.start..form.at.range.start).into())
            }
            (_, Some(("gl-source", [asset]))) => match asset.call() {
                Some(("asset" | "//", [pool, asset])) => pooled(pool, asset).ok(),
                _ => None,
            },
            _ => None,
        };
        known.unwrap_or_else(|| Code(Origin::Lisp(form.at.clone())))
    }

    fn asset(&mut self, head: &Form, kind: &Form, input: &Form, options: &[Form]) -> Result<()> {
        let Some([pool, asset]) = head.list() else { return Err(head.expected("`(POOL NAME)`")) };
        let (pool, asset) = (name(pool)?, name(asset)?);
        let code = file(Some(pool.clone()), input).unwrap_or_else(|| self.code(input));
        let is_shader = |path: &std::path::Path| {
            path.extension().is_some_and(|own| SHADER_EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)))
        };
        let code = match &code.0 {
            Origin::File { path, .. } if is_shader(path) => code,
            _ => Code(Block::read(kind, input, options).map_or_else(|| Origin::Lisp(input.at.clone()), Origin::Block)),
        };
        self.classes.asset(&pool.text, &asset.text, code);
        Ok(())
    }
}

fn list<'a>(form: &'a Form, what: &str) -> Result<&'a [Form]> {
    form.list().ok_or_else(|| form.expected(what))
}

pub fn name(form: &Form) -> Result<Name> {
    let text = form.symbol().map(lisp::canonical).ok_or_else(|| form.expected("a name"))?;
    Ok(Name { text, at: Some(form.at.clone()), package: Package::Unknown })
}

pub fn option<'a>(options: &'a [Form], key: &str) -> Option<&'a Form> {
    options.chunks_exact(2).find(|pair| pair[0].symbol() == Some(key)).map(|pair| &pair[1])
}

fn file(pool: Option<Name>, path: &Form) -> Option<Code> {
    let folder = if pool.is_some() { "".as_ref() } else { path.at.source.folder() };
    Some(Code(Origin::File { pool, path: folder.join(path.text()?), at: Some(path.at.clone()) }))
}

fn pooled(pool: &Form, item: &Form) -> Result<Code> {
    let pool = name(pool)?;
    file(Some(pool.clone()), item).map_or_else(|| Ok(Code(Origin::Asset { pool, name: name(item)? })), Ok)
}

/// `(POOL PATH)`, `(POOL ASSET)` or a relative path.
pub fn reference(form: &Form) -> Result<Code> {
    match form.list() {
        Some([head, _]) if head.symbol() == Some("eval") => Ok(Code(Origin::Lisp(form.at.clone()))),
        Some([pool, item]) => pooled(pool, item),
        _ => file(None, form).ok_or_else(|| form.expected("`(POOL PATH)`, `(POOL ASSET)` or a path")),
    }
}

fn stage(form: &Form) -> Result<Stage> {
    let keyword = form.symbol().unwrap_or_default();
    let keywords = STAGES.map(|(_, keyword)| keyword);
    let unknown = || {
        Diagnostic::error(format!("`{}` is not a stage", form.at.text()))
            .hint(format!("the stages are {}", keywords.join(", ")))
    };
    STAGES
        .iter()
        .find(|(_, known)| *known == keyword)
        .map(|(stage, _)| *stage)
        .ok_or_else(|| unknown().at(form.at.clone()))
}

fn inhibition(form: &Form) -> Result<(Name, Stage)> {
    let Some([class, keyword]) = form.list() else { return Err(form.expected("`(CLASS STAGE)`")) };
    Ok((name(class)?, stage(keyword)?))
}

fn slot(form: &Form) -> Result<Slot> {
    let (head, options) = form.list().and_then(<[Form]>::split_first).unwrap_or((form, &[]));
    let name = name(head)?.text;
    let given = |key| option(options, key).filter(|value| value.list().is_none());
    let named = |slot: Slot, value: &Form| match (value.text(), value.symbol()) {
        (Some(glsl_name), _) => Ok(slot.glsl_name(glsl_name)),
        (_, Some("t")) => Ok(slot),
        _ => Err(value.expected("`T` or a name in quotes")),
    };
    let is_input = given(":port-type").and_then(Form::symbol).is_some_and(|port| port.ends_with("input"));
    let mut slot = match (given(":uniform"), given(":constant")) {
        (Some(_), Some(_)) => return Err(form.expected("a slot that is a uniform or a constant, not both")),
        (uniform, None) if is_input => {
            let input = Slot { role: Some(Role::Input(c_name(&name))), ..Slot::new(&name) };
            uniform.map_or(Ok(input.clone()), |uniform| named(input, uniform))?
        }
        (Some(uniform), None) => named(Slot::uniform(&name), uniform)?,
        (None, Some(constant)) => named(Slot::constant(&name), constant)?,
        (None, None) => Slot::new(&name),
    };
    let initargs = options.chunks_exact(2).filter(|pair| pair[0].symbol() == Some(":initarg"));
    slot.initargs = initargs.filter_map(|pair| pair[1].symbol().map(str::to_owned)).collect();
    Ok(Slot { initial: option(options, ":initform").map(literal::initial), at: Some(head.at.clone()), ..slot })
}
