//! `docs/nodes.md` and its pictures come from the nodes' declarations. `UPDATE_DOCS=1 cargo test reference` renews them.

use fragloom_nodes::{Attribute, Kind, NodeKind, common, controller, osc, physics, shader};

use super::repository;
use crate::support::{Folder, decibels};

const INTRODUCTION: &str = "# Nodes

This page is generated from the nodes' declarations. Where an attribute takes several numbers, one stands for them all.
A colour is linear light with premultiplied alpha. The nodes under a canvas are in [canvas.md](canvas.md) and
[canvas3d.md](canvas3d.md). [performing.md](performing.md) explains `!listen`, `!controller`, `!osc` and `!warp`,
and [physics.md](physics.md) explains `!physics` and the nodes in it.

Each filter is shown on this picture:

![A lake at night](images/nodes/source.jpg)
";

/// The attributes that each filter is shown with.
const SHOWN: [(&str, &str); 13] = [
    ("source", ""),
    ("adjust", "hue=0.45 exposure=1 tonemap=:aces"),
    ("bloom", "radius=24 exposure=0.5"),
    ("blur", "radius=10"),
    ("chromakey", "hue=0.39 range=0.2 saturation=0.5 brightness=0.05 radius=4"),
    ("edges", "radius=6"),
    ("feedback", "mixer=0.7 glow=0.5 scale=1.3 rotate=0.04"),
    ("flare", "threshold=0.3 attenuation=0"),
    ("kaleid", "segments=10 rotation=0.7"),
    ("noise", "scale=0.01 components=3 tscale=200"),
    ("transform", "rotate=0.03 scale=0.7 keystone=0.5;0"),
    ("vignette", "inset=0.4 fade=:quad"),
    ("warp", "corners=0.1;0.15;0.95;0.02;0.9;0.95;0.05;0.8 edges=0;0;0.3;0"),
];

const GROUPS: [(&str, &[Attribute]); 3] =
    [("Picture", common::PICTURE), ("Compositing", common::COMPOSITING), ("Program", shader::PROGRAM)];

fn is_renewing() -> bool {
    std::env::var_os("UPDATE_DOCS").is_some()
}

fn table<'a>(attributes: impl IntoIterator<Item = &'a Attribute>) -> String {
    let row = |attribute: &Attribute| {
        let numbers: Vec<_> =
            attribute.default.iter().map(|&number| ((number * 1e4).round() / 1e4).to_string()).collect();
        let default = match (attribute.kind, &numbers[..]) {
            (Kind::Choice(options), _) => format!("`:{}`", options[0]),
            (_, []) => String::new(),
            (Kind::Flags(_), _) => format!("`{}`", attribute.default[0] != 0.0),
            (_, [first, rest @ ..]) if rest.iter().all(|other| other == first) => format!("`{first}`"),
            _ => format!("`{}`", numbers.join(";")),
        };
        format!("| `{}` | {} | {default} | {} |\n", attribute.name, attribute.kind.describe(), attribute.meaning)
    };
    let rows: String = attributes.into_iter().map(row).collect();
    if rows.is_empty() {
        rows
    } else {
        format!("\n| Attribute | Takes | Default | Meaning |\n|---|---|---|---|\n{rows}")
    }
}

fn section(kind: &NodeKind) -> String {
    let title_of = |group: &[Attribute]| {
        let is_same =
            |shared: &[Attribute]| shared.iter().map(|one| one.meaning).eq(group.iter().map(|one| one.meaning));
        GROUPS.iter().find(|(_, shared)| is_same(shared)).map(|(title, _)| *title)
    };
    let mut text = format!("\n## `!{}`\n\n{}\n", kind.name, kind.summary);
    if let Some((name, attributes)) = SHOWN.iter().find(|(name, _)| *name == kind.name) {
        text += &format!("\n![The picture through {name}](images/nodes/{name}.jpg)\n\n`!{name} {attributes}`\n");
    }
    text += &table(kind.groups.iter().filter(|group| title_of(group).is_none()).copied().flatten());
    let links: Vec<_> = kind
        .groups
        .iter()
        .filter_map(|group| title_of(group))
        .map(str::to_lowercase)
        .map(|title| format!("[{title}](#{title}-attributes)"))
        .collect();
    if !links.is_empty() {
        text += &format!("\nShared attributes: {}.\n", links.join(", "));
    }
    text
}

#[test]
fn the_page_is_what_the_declarations_give() {
    let shared = GROUPS.iter().map(|(title, group)| format!("\n## {title} attributes\n{}", table(*group)));
    let page: String = [INTRODUCTION.to_owned()]
        .into_iter()
        .chain(fragloom_nodes::ALL.iter().map(|kind| section(kind)))
        .chain(controller::PARTS.iter().chain(&osc::PARTS).chain(&physics::PARTS).map(section))
        .chain(shared)
        .collect();
    let path = repository().join("docs/nodes.md");
    if is_renewing() {
        std::fs::write(&path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == page, "run `UPDATE_DOCS=1 cargo test reference`");
}

#[test]
fn each_picture_is_what_its_filter_gives() {
    let folder = Folder::with(&[]);
    std::fs::copy(repository().join("docs/images/aurora.jpg"), folder.path("aurora.jpg")).unwrap();
    for (name, attributes) in SHOWN {
        let kind = if name == "source" { "shader" } else { name };
        folder.write(
            "shown.fl",
            format!(
                "!window size=384;216\n    !{kind} {attributes}\n        !image filename='aurora.jpg' size=384;216\n"
            ),
        );
        folder.run("render shown.fl --fps 8 --frame 12 -o shown.jpg");
        let path = repository().join(format!("docs/images/nodes/{name}.jpg"));
        if is_renewing() {
            std::fs::copy(folder.path("shown.jpg"), &path).unwrap();
        }
        assert!(decibels(&folder.picture("shown.jpg"), &image::open(path).unwrap().to_rgba8()) > 35.0, "{name}");
    }
}
