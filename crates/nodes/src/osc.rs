//! Flitter's `!osc`. Its nodes only describe messages: a live run sends and receives them, where it has been allowed to.

use fragloom_base::{Diagnostic, Location, Result};
use fragloom_graph::Image;
use fragloom_lang::{Node, Vector};

use crate::Rig;
use crate::build::{Attribute, Context, Extra, Kind, NodeKind, Place, part};
use crate::window::STATE;

const HOST: Attribute = Attribute::new("host", Kind::Text, "The other machine; by default `localhost`");
const PORT: Attribute = Attribute::integers("port", &[8000.0], "The UDP port").allowing(0.0, 65535.0);
const ADDRESS: Attribute = Attribute::new("address", Kind::Text, "The message's address, such as `'/gain'`");
const ARGUMENTS: Attribute = Attribute::new("arguments", Kind::Any, "What is sent, whenever it changes");
const REPEAT: Attribute = Attribute::numbers("repeat", &[0.0], "Seconds after which it is sent again; 0 for never");

pub static NODE: NodeKind = NodeKind {
    name: "osc",
    summary: "Sends and receives Open Sound Control messages, in a run with `--osc-to` or `--osc`.",
    place: Place::Top,
    groups: &[&[]],
    extra: Extra::Unknown,
    build,
};

pub static PARTS: [NodeKind; 3] = [
    part("send", "Sends its `!method` children to an address that `--osc-to` names.", &[&[HOST, PORT]]),
    part("receive", "Takes its `!method` children from the port that `--osc` names.", &[&[HOST, PORT]]),
    part(
        "method",
        "One address, with what is sent to it or the state that it sets.",
        &[&[ADDRESS, ARGUMENTS, REPEAT, STATE]],
    ),
];

/// A `!send` or a `!receive`.
#[derive(Clone)]
pub struct Link {
    pub sends: bool,
    pub host: String,
    pub port: u16,
    pub methods: Vec<Method>,
    pub location: Option<Location>,
}

#[derive(Clone)]
pub struct Method {
    pub address: String,
    /// The arguments to send, or the key of the state to set.
    pub value: Vector,
    pub repeat: f64,
}

fn build(cx: &mut Context<'_>) -> Result<Option<Image>> {
    for node in cx.node.children() {
        let link = cx.within(node, kind_of(node, &PARTS[..2])?, read_link)?;
        cx.frame.notes::<Rig>().links.push(link);
    }
    Ok(None)
}

fn kind_of(node: &Node, allowed: &'static [NodeKind]) -> Result<&'static NodeKind> {
    allowed.iter().find(|kind| kind.name == node.kind()).ok_or_else(|| {
        let error = Diagnostic::error(format!("`!{}` does not belong here", node.kind())).at(node.location());
        error.hint("an `!osc` holds `!send` and `!receive`, and those hold `!method`")
    })
}

fn read_link(cx: &mut Context<'_>) -> Result<Link> {
    let (sends, mut methods) = (cx.kind.name == "send", Vec::new());
    for node in cx.node.children() {
        methods.extend(cx.within(node, kind_of(node, &PARTS[2..])?, |cx| {
            let Some(address) = cx.text(&ADDRESS).filter(|address| address.starts_with('/')) else {
                return Err(cx.fault(&ADDRESS, "a `!method` needs an `address` that starts with `/`"));
            };
            let value = cx.value(if sends { &ARGUMENTS } else { &STATE }).cloned();
            Ok(value.map(|value| Method { address, value, repeat: cx.number(&REPEAT) }))
        })?);
    }
    let host = cx.text(&HOST).unwrap_or("localhost".to_owned());
    Ok(Link { sends, host, port: cx.number(&PORT) as u16, methods, location: cx.node.location() })
}
