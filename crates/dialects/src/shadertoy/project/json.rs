//! The JSON of the site's API, of its export button and of browser plug-ins.

use std::sync::Arc;

use fragloom_base::{Diagnostic, Result, Source};
use fragloom_plan::{Filter, Wrap};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    BUFFERS, CHANNELS, Channel, FILTERS, Feed, Info, MEDIA_KINDS, Media, Project, Tab, TabKind, WRAPS, meaning_of,
    parse_spaced, word_for,
};

/// Each id as the site and as the API give it.
const BUFFER_IDS: [[&str; 2]; BUFFERS] = [["4dXGR8", "257"], ["XsXGR8", "258"], ["4sXGR8", "259"], ["XdfGR8", "260"]];
const CUBE_IDS: [&str; 2] = ["4dX3Rr", "41"];
const IMAGE_ID: &str = "4dfGRr";
const KEYBOARD_ID: &str = "4dXGRr";
/// How many shaders a message lists.
const LISTED_SHADERS: usize = 20;

/// A shader, or one of the wrappers round shaders.
#[derive(Deserialize)]
#[serde(expecting = "a Shadertoy shader")]
struct Shader {
    #[serde(rename = "Shader")]
    wrapped: Option<Box<Shader>>,
    #[serde(default)]
    shaders: Vec<Shader>,
    /// What the API gives in place of a private or deleted shader.
    #[serde(rename = "Error")]
    refusal: Option<String>,
    #[serde(default)]
    info: Value,
    renderpass: Option<Vec<Pass>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a pass")]
struct Pass {
    #[serde(rename = "type")]
    kind: PassKind,
    code: String,
    #[serde(default)]
    inputs: Vec<Input>,
    #[serde(default)]
    outputs: Vec<Output>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum PassKind {
    Image,
    Buffer,
    Cubemap,
    Sound,
    Common,
}

#[derive(Deserialize)]
#[serde(expecting = "an input")]
struct Input {
    channel: usize,
    #[serde(default)]
    id: Id,
    // Some plug-ins write both spellings.
    #[serde(rename = "type")]
    kind: Option<String>,
    ctype: Option<String>,
    filepath: Option<String>,
    src: Option<String>,
    sampler: Option<Sampler>,
}

#[derive(Deserialize)]
#[serde(expecting = "an output")]
struct Output {
    #[serde(default)]
    id: Id,
}

#[derive(Deserialize)]
#[serde(expecting = "a sampler")]
struct Sampler {
    filter: Option<String>,
    wrap: Option<String>,
    vflip: Option<Value>,
}

/// A number in the API, and a string elsewhere.
#[derive(Default, PartialEq, Deserialize)]
#[serde(from = "Value")]
struct Id(String);

impl From<Value> for Id {
    fn from(value: Value) -> Self {
        Self(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    }
}

impl Id {
    fn standard_buffer(&self) -> Option<usize> {
        BUFFER_IDS.iter().position(|ids| ids.contains(&self.0.as_str()))
    }
}

impl Pass {
    fn output(&self) -> Option<&Id> {
        self.outputs.first().map(|output| &output.id)
    }
}

pub(super) fn names(file: &Arc<Source>) -> Result<Vec<String>> {
    Ok(shaders(file)?.into_iter().map(|(info, _)| info.name).collect())
}

fn shaders(file: &Arc<Source>) -> Result<Vec<(Info, Vec<Pass>)>> {
    let outermost = parse_spaced(&file.text, |text| match text.trim_start().starts_with('[') {
        true => serde_json::from_str(text),
        false => serde_json::from_str(text).map(|shader| vec![shader]),
    });
    let mut shaders = Vec::new();
    for shader in outermost.map_err(|cause| syntax_error(file, &cause))? {
        unwrap(file, shader, &mut shaders)?;
    }
    Ok(shaders)
}

pub(super) fn read(file: &Arc<Source>, choice: Option<&str>) -> Result<Project> {
    let (info, passes) = choose(file, shaders(file)?, choice)?;
    let kinds = tab_kinds(file, &passes)?;
    let reader = Reader { file, passes: &passes, kinds: &kinds };
    let tabs = passes.iter().zip(&kinds).map(|(pass, kind)| reader.tab(pass, *kind));
    Ok(Project { info, tabs: tabs.collect::<Result<_>>()?, folder: file.folder().to_owned() })
}

fn syntax_error(file: &Arc<Source>, cause: &serde_json::Error) -> Diagnostic {
    let text = &file.text;
    let line_start: usize = text.split_inclusive('\n').take(cause.line().saturating_sub(1)).map(str::len).sum();
    let offset = (line_start + cause.column().saturating_sub(1)).min(text.len());
    let start = (0..=offset).rfind(|&offset| text.is_char_boundary(offset)).unwrap_or(0);
    let message = cause.to_string();
    let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(message, _)| message);
    let error = Diagnostic::error(format!("cannot read the Shadertoy project: {message}")).at(file.at(start..start));
    if text[..start].contains('\u{fffd}') { error.hint("save the file as UTF-8") } else { error }
}

fn unwrap(file: &Source, shader: Shader, found: &mut Vec<(Info, Vec<Pass>)>) -> Result<()> {
    if let Some(refusal) = shader.refusal {
        return Err(Diagnostic::error(format!("{} holds an error from Shadertoy, not a shader: {refusal}", file.name)));
    }
    found.extend(shader.renderpass.map(|passes| (read_info(&shader.info), passes)));
    shader
        .wrapped
        .map(|inner| *inner)
        .into_iter()
        .chain(shader.shaders)
        .try_for_each(|inner| unwrap(file, inner, found))
}

/// Nothing in it changes the picture, so a value of another type is left out, and is no error.
fn read_info(info: &Value) -> Info {
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let [id, name, username, description] =
        ["id", "name", "username", "description"].map(|key| text(&info[key]).unwrap_or_default());
    Info {
        id,
        name,
        username,
        description,
        tags: info["tags"].as_array().into_iter().flatten().filter_map(text).collect(),
    }
}

fn choose(file: &Source, mut shaders: Vec<(Info, Vec<Pass>)>, choice: Option<&str>) -> Result<(Info, Vec<Pass>)> {
    let count = shaders.len();
    if count == 0 {
        return Err(Diagnostic::error(format!("{} is not a Shadertoy project: it has no `renderpass`", file.name)));
    }
    let index = match choice {
        None => (count == 1).then_some(0),
        Some(choice) => (shaders.iter().position(|(info, _)| info.id == choice || info.name == choice))
            .or_else(|| choice.parse::<usize>().ok()?.checked_sub(1).filter(|index| *index < count)),
    };
    if let Some(index) = index {
        return Ok(shaders.swap_remove(index));
    }
    let message = match choice {
        None => format!("{} holds {count} shaders", file.name),
        Some(choice) => format!("{} holds no shader `{choice}`", file.name),
    };
    let listed = shaders.iter().take(LISTED_SHADERS).zip(1..);
    let list: Vec<_> = listed.map(|((info, _), number)| format!("{number}: {} ({})", info.name, info.id)).collect();
    let more = if count > LISTED_SHADERS { "\n..." } else { "" };
    Err(Diagnostic::error(message)
        .hint(format!("pick one by number, name or id with --shader:\n{}{more}", list.join("\n"))))
}

/// A buffer with one of the site's ids keeps that id's letter, and any other takes a free one.
fn tab_kinds(file: &Source, passes: &[Pass]) -> Result<Vec<TabKind>> {
    let letter = |pass: &Pass| pass.output().filter(|_| pass.kind == PassKind::Buffer)?.standard_buffer();
    let mut free = (0..BUFFERS).filter(|index| passes.iter().all(|pass| letter(pass) != Some(*index)));
    let too_many = || Diagnostic::error(format!("{} has more than the limit of {BUFFERS} buffers", file.name));
    let kind = |pass: &Pass| match pass.kind {
        PassKind::Image => Ok(TabKind::Image),
        PassKind::Buffer => letter(pass).or_else(|| free.next()).map(TabKind::Buffer).ok_or_else(too_many),
        PassKind::Cubemap => Ok(TabKind::Cube),
        PassKind::Sound => Ok(TabKind::Sound),
        PassKind::Common => Ok(TabKind::Common),
    };
    let kinds = passes.iter().map(kind).collect::<Result<Vec<_>>>()?;
    Project::check_tabs(file, &kinds)?;
    Ok(kinds)
}

struct Reader<'a> {
    file: &'a Source,
    passes: &'a [Pass],
    kinds: &'a [TabKind],
}

impl Reader<'_> {
    fn tab(&self, pass: &Pass, kind: TabKind) -> Result<Tab> {
        let name = format!("{} ({kind})", self.file.name);
        let text = pass.code.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let mut channels = [const { None }; CHANNELS];
        for input in pass.inputs.iter().filter(|_| kind != TabKind::Common) {
            let fault = |cause: String| Diagnostic::error(format!("{name}: channel {} {cause}", input.channel));
            let slot = channels
                .get_mut(input.channel)
                .ok_or_else(|| fault("does not exist: a tab has channels 0 to 3".into()))?;
            *slot = Some(with_sampler(Channel::new(self.feed(input).map_err(fault)?), input.sampler.as_ref()));
        }
        Ok(Tab { kind, source: Arc::new(Source { name, path: self.file.path.clone(), text }), channels })
    }

    fn feed(&self, input: &Input) -> Result<Feed, String> {
        let writer = |kind| self.passes.iter().position(|pass| pass.kind == kind && pass.output() == Some(&input.id));
        match input.kind.as_deref().or(input.ctype.as_deref()).ok_or("has no `type`")? {
            "keyboard" => Ok(Feed::Keyboard),
            "buffer" => match writer(PassKind::Buffer).map(|index| self.kinds[index]) {
                Some(TabKind::Buffer(index)) => Ok(Feed::Buffer(index)),
                // The site lets a channel read a buffer whose tab has been closed.
                _ => (input.id.standard_buffer().map(Feed::Buffer))
                    .ok_or_else(|| format!("reads the buffer `{}`, which no pass has as its output", input.id.0)),
            },
            "cubemap" if CUBE_IDS.contains(&input.id.0.as_str()) || writer(PassKind::Cubemap).is_some() => {
                Ok(Feed::Cube)
            }
            other => {
                let kind = meaning_of(&MEDIA_KINDS, other).ok_or_else(|| format!("has the unknown type `{other}`"))?;
                let path = input.filepath.clone().or_else(|| input.src.clone()).unwrap_or_default();
                Ok(Feed::Media(Media::new(kind, path, input.id.0.clone())))
            }
        }
    }
}

fn with_sampler(channel: Channel, sampler: Option<&Sampler>) -> Channel {
    let Some(Sampler { filter, wrap, vflip }) = sampler else { return channel };
    Channel {
        filter: filter.as_ref().map_or(channel.filter, |word| meaning_of(&FILTERS, word).unwrap_or(Filter::Nearest)),
        wrap: wrap.as_ref().map_or(channel.wrap, |word| meaning_of(&WRAPS, word).unwrap_or(Wrap::Repeat)),
        // The site takes the boolean `true` for false.
        vflip: vflip.as_ref().map_or(channel.vflip, |value| value == "true"),
        ..channel
    }
}

impl Project {
    /// The project in the form that the site exports.
    pub fn to_json(&self) -> String {
        let passes: Vec<_> = self.tabs.iter().map(write_pass).collect();
        format!("{:#}\n", json!({ "ver": "0.1", "info": self.info, "renderpass": passes }))
    }
}

fn write_pass(tab: &Tab) -> Value {
    let (kind, output) = match tab.kind {
        TabKind::Common => ("common", None),
        TabKind::Sound => ("sound", None),
        TabKind::Buffer(index) => ("buffer", Some(BUFFER_IDS[index][0])),
        TabKind::Cube => ("cubemap", Some(CUBE_IDS[0])),
        TabKind::Image => ("image", Some(IMAGE_ID)),
    };
    let channels = tab.channels.iter().enumerate();
    json!({
        "name": tab.kind.to_string(),
        "type": kind,
        "description": "",
        "code": tab.source.text,
        "inputs": Value::from_iter(channels.filter_map(|(slot, channel)| Some(write_input(slot, channel.as_ref()?)))),
        "outputs": Value::from_iter(output.map(|id| json!({ "id": id, "channel": 0 }))),
    })
}

fn write_input(slot: usize, channel: &Channel) -> Value {
    let (kind, id, path) = match &channel.feed {
        Feed::Buffer(index) => ("buffer", BUFFER_IDS[*index][0], format!("/media/previz/buffer0{index}.png")),
        Feed::Cube => ("cubemap", CUBE_IDS[0], "/media/previz/cubemap00.png".into()),
        Feed::Keyboard => ("keyboard", KEYBOARD_ID, "/presets/tex00.jpg".into()),
        Feed::Media(media) => (word_for(&MEDIA_KINDS, media.kind), media.id.as_str(), media.path.clone()),
    };
    let sampler = json!({
        "filter": word_for(&FILTERS, channel.filter),
        "wrap": word_for(&WRAPS, channel.wrap),
        "vflip": channel.vflip.to_string(),
        "srgb": "false",
        "internal": "byte",
    });
    json!({ "channel": slot, "type": kind, "id": id, "filepath": path, "sampler": sampler, "published": 1 })
}
