//! Shaders for the Shader Toy extension of Visual Studio Code, whose directives make a project of a lone file.

mod directives;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use fragloom_base::{Diagnostic, Keyboard, Location, Result, Source, tidy};
use fragloom_glsl::ast::Item;
use fragloom_glsl::{Options, Stage, Tokens, generated_items, preprocess};
use fragloom_plan::{Format, TextureKind};

use crate::detect::{Clues, strongest};
use crate::effect::{Discarded, Effect, Input, InputSource, Media, MediaKind, Pass, Past, SizeRule, Target};
use crate::link::{Draft, link};
use crate::rewrite::{modernise, provide};
use crate::shadertoy::{self, PassKind, PassRequest};
use crate::{Conventions, Dialect, Meaning, Program, Request, Rules};
pub(crate) use directives::DIRECTIVES;
use directives::{CHANNELS, Directives, USUAL_SAMPLING};

pub(crate) const RULES: Rules = Rules {
    name: "vscode",
    title: "Shader Toy in VS Code",
    files: &[(".glsl", &[])],
    confidence,
    compile: effect,
    open_project: |_, _, _, _| None,
    conventions: Conventions { sampling: USUAL_SAMPLING, channels: Some(CHANNELS), ..shadertoy::RULES.conventions },
    starter: ("glsl", include_str!("starter.glsl")),
    ..shadertoy::RULES
};

const KEYS: Meaning = Meaning::Own(0);
const MAX_SHADERS: usize = 64;
const SHADER_EXTENSIONS: [&str; 4] = ["glsl", "frag", "fs", "fsh"];
/// What may stand for `{}` in the names of a cubemap's faces, from +X to -Z.
const FACE_NAMES: [[&str; 6]; 4] = [
    ["e", "w", "u", "d", "n", "s"],
    ["east", "west", "up", "down", "north", "south"],
    ["px", "nx", "py", "ny", "pz", "nz"],
    ["posx", "negx", "posy", "negy", "posz", "negz"],
];

static KEYS_SHADER: LazyLock<Location> = LazyLock::new(|| Source::new("keys", include_str!("keys.glsl")).whole());
static LIBRARY: LazyLock<Vec<Item>> = LazyLock::new(|| {
    let plain = ('0'..='9').chain('A'..='Z').map(|key| format!("const int Key_{key} = {};", key as u8));
    let functions = (1..=12).map(|number| format!("const int Key_F{number} = {};", 111 + number));
    let pad = (0..10).map(|number| format!("const int Key_Numpad{number} = {};", 96 + number));
    generated_items(&(String::from_iter(plain.chain(functions).chain(pad)) + include_str!("library.glsl")))
});

/// Gathers a shader and those that it reads, each of which is drawn before its readers unless they form a cycle.
struct Gatherer<'a> {
    request: &'a Request<'a>,
    options: Options<'a>,
    /// The shader that draws each target.
    shaders: Vec<Location>,
    passes: Vec<Pass>,
}

fn confidence(clues: &Clues) -> u8 {
    let is_given = |word: &str| clues.mentions(&[word]) && !clues.outline.declares(&[word]);
    let has_own_main = clues.has_main && clues.mentions(&["gl_FragColor"]) && !clues.outline.defines("mainImage");
    strongest([
        (96, !clues.tokens.header.own_lines.is_empty()),
        (71, has_own_main && ["iResolution", "iTime", "iGlobalTime"].into_iter().any(is_given)),
    ])
}

fn effect(request: &Request, options: Options) -> Result<Effect> {
    request.refuse_vertex("a Shadertoy shader")?;
    let options = Options { own_directives: DIRECTIVES, ..shadertoy::as_on_the_site(options) };
    let mut gatherer = Gatherer { request, options, shaders: Vec::new(), passes: Vec::new() };
    gatherer.target_of(request.fragment.clone())?;
    let target = |shader: &Location| Target {
        name: Some(shader.source.name.clone()),
        format: Some(Format::Rgba32F),
        size: if *shader == *KEYS_SHADER { SizeRule::Fixed([Keyboard::SIZE[0], 1]) } else { SizeRule::Node },
        past: Past::Anchored,
        ..Target::default()
    };
    let effect = Effect::new(gatherer.shaders.iter().map(target).collect(), gatherer.passes).with_plain_picture();
    Ok(Effect { project: Some(request.fragment.source.folder().to_owned()), ..effect })
}

impl Gatherer<'_> {
    fn target_of(&mut self, code: Location) -> Result<usize> {
        let file = |code: &Location| code.source.path.as_deref().map_or_else(|| code.source.name.as_str().into(), tidy);
        if let Some(known) = self.shaders.iter().position(|known| file(known) == file(&code)) {
            return Ok(known);
        }
        let target = self.shaders.len();
        if target == MAX_SHADERS {
            return Err(Diagnostic::error(format!("channels lead to more shaders than the limit of {MAX_SHADERS}")));
        }
        self.shaders.push(code.clone());
        let tokens = preprocess(std::slice::from_ref(&code), &self.options)?;
        let (directives, children) =
            (Directives::of(&tokens.header)?, if target == 0 { self.request.inputs.len() } else { 0 });
        let (mut inputs, mut channels) = (Vec::new(), [TextureKind::Flat; CHANNELS]);
        for (&slot, channel) in directives.channels.range(children..) {
            let Some(name) = &channel.source else { continue };
            let source = self.source(name, channel.is_cube, target).map_err(|error| error.at(name.clone()))?;
            channels[slot] = if channel.is_cube { TextureKind::Cube } else { TextureKind::Flat };
            inputs.push((Meaning::Input(slot), Input { sampling: Some(channel.sampling), ..source.into() }));
        }
        if directives.has_keyboard {
            inputs.push((KEYS, InputSource::Target(self.keys()?).into()));
        }
        let program = self.compile(&code, &tokens, &directives, &channels)?;
        let mut pass = Pass {
            target,
            discarded: Discarded::Target(target),
            takes_settings: target == 0,
            ..Pass::new(program, children)
        };
        for (slot, (_, child)) in pass.inputs.iter_mut().enumerate() {
            child.sampling = directives.channels.get(&slot).map(|channel| channel.sampling);
        }
        pass.inputs.extend(inputs);
        self.passes.push(pass);
        Ok(target)
    }

    fn compile(
        &self,
        text: &Location,
        tokens: &Tokens,
        directives: &Directives,
        channels: &[TextureKind],
    ) -> Result<Program> {
        let (mut unit, outline) = (tokens.parse_past_mistakes()?, tokens.outline());
        unit.items.splice(0..0, directives.declarations(self.options)?);
        if outline.defines("main") && !outline.defines("mainImage") {
            modernise(&mut unit, Stage::Fragment)?;
        } else {
            unit = shadertoy::with_main(unit, tokens, PassKind::Image, text)?;
        }
        provide(&mut unit.items, &LIBRARY);
        shadertoy::provide_uniforms(&mut unit, channels, CHANNELS);
        let (stages, inspect) = (vec![(Stage::Fragment, unit)], self.request.inspect);
        let mut program = link(Draft { dialect: Dialect::VsCode, text, stages, meanings, spare_inputs: 0, inspect })?;
        directives.describe(&mut program);
        Ok(program)
    }

    fn source(&mut self, name: &Location, is_cube: bool, reader: usize) -> Result<InputSource> {
        let (text, files) = (name.text().strip_prefix("file://").unwrap_or(name.text()), self.request.files);
        let path = name.source.folder().join(text);
        let is_shader = |own: &std::ffi::OsStr| SHADER_EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known));
        Ok(if text.starts_with("http://") || text.starts_with("https://") {
            let kind = if is_cube { MediaKind::Cubemap } else { MediaKind::Texture };
            InputSource::Media(Media::new(kind, text.to_owned(), String::new()))
        } else if is_cube {
            let paths = |faces: [&str; 6]| faces.map(|face| name.source.folder().join(text.replace("{}", face)));
            let is_whole = |paths: &[PathBuf; 6]| paths.iter().all(|path| files.exists(path));
            InputSource::Faces(FACE_NAMES.into_iter().map(paths).find(is_whole).ok_or_else(|| no_faces(&path))?.into())
        } else if text == "self" {
            InputSource::Target(reader)
        } else if path.extension().is_some_and(is_shader) {
            InputSource::Target(self.target_of(files.source(&path)?.whole())?)
        } else if files.exists(&path) {
            InputSource::File(path)
        } else {
            return Err(Diagnostic::error(format!("cannot find {}", path.display())));
        })
    }

    /// The target that holds each key's states. The site's texture of the keyboard does not say which have been released.
    fn keys(&mut self) -> Result<usize> {
        let code = KEYS_SHADER.clone();
        if let Some(known) = self.shaders.iter().position(|known| *known == code) {
            return Ok(known);
        }
        let (target, files) = (self.shaders.len(), self.request.files);
        self.shaders.push(code.clone());
        let request = PassRequest { kind: PassKind::Buffer, code, common: None, channels: &[], files };
        let inputs = [InputSource::Keyboard, InputSource::Target(target)].into_iter().enumerate();
        let inputs = inputs.map(|(slot, source)| (Meaning::Input(slot), source.into())).collect();
        let program = shadertoy::compile(&request)?;
        self.passes.push(Pass { target, inputs, takes_settings: false, ..Pass::new(program, 0) });
        Ok(target)
    }
}

fn meanings(name: &str) -> Vec<Meaning> {
    if name == "fl_keys" { vec![KEYS] } else { shadertoy::meanings(name) }
}

fn no_faces(pattern: &Path) -> Diagnostic {
    let sets = FACE_NAMES.map(|faces| faces.join(" ")).join("; or ");
    Diagnostic::error(format!("cannot find six faces for {}", pattern.display()))
        .hint(format!("`{{}}` stands for {sets}"))
}
