//! Files as people save them give the same picture as clean ones.

use crate::support::Folder;

/// A file in which `~` stands for a comment's text, and the arguments that draw it, in which `{}` is its name.
struct Sample {
    extension: &'static str,
    text: &'static str,
    arguments: &'static str,
}

const READERS: [(&str, &str); 2] = [
    ("table.fl", "!window << !noise components=0 default=csv(NAME, 0)*csv(NAME, 1);1"),
    ("model.fl", "!window << !canvas3d viewpoint=0;0;2 near=1 far=3 << !model filename=NAME emissive=1;0.5;0"),
];

/// Each way of saving `text`, by name.
fn savings(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let clean = text.replace('~', "plain");
    let commented = |comment: &[u8]| Vec::from_iter(text.split('~').map(str::as_bytes)).join(comment);
    vec![
        ("bom-and-crlf", format!("\u{feff}{}", clean.replace('\n', "\r\n")).into()),
        ("tabs-and-no-final-newline", clean.replace("    ", "\t").trim_end().into()),
        ("non-breaking-spaces", clean.replace(' ', "\u{a0}").into()),
        ("latin-1", commented(b"caf\xe9")),
        // The second byte of the first and the last character is a backslash.
        ("shift-jis", commented(b"\x95\x5c\x8e\xa6\x94\x5c")),
    ]
}

fn assert_is_read_alike(Sample { extension, text, arguments }: Sample) {
    let folder = Folder::with(&READERS);
    let render = |name: String, contents: &[u8]| {
        folder.write(&name, contents);
        folder.render(&format!("{} --size 8x8", arguments.replace("{}", &name)))
    };
    let clean = text.replace('~', "plain");
    let expected = render(format!("clean.{extension}"), clean.as_bytes());
    assert!(expected[(4, 4)][0] > 200 && expected[(4, 4)][2] == 0, "{:?}", expected[(4, 4)]);
    assert!(render(format!("été-光.{}", extension.to_uppercase()), clean.as_bytes()) == expected);
    for (way, contents) in savings(text) {
        assert!(render(format!("{way}.{extension}"), &contents) == expected, "{way}");
    }
}

macro_rules! samples {
    ($($name:ident: $extension:literal, $arguments:literal, $text:literal;)*) => {$(
        #[test]
        fn $name() {
            assert_is_read_alike(Sample { extension: $extension, text: $text, arguments: $arguments });
        }
    )*};
}

samples! {
    scene: "fl", "{}", "-- ~\n!window\n    !noise components=0 \\\n        default=1;0.5;0;1 -- ~\n";
    csv: "csv", "table.fl -D NAME={}", "1, 0.5, 0\n1, 1, 1\n";
    obj: "obj", "model.fl -D NAME={}", "v -1 -1 0\n# ~\nv 1 -1 0\nv 0    1 0\nf 1 2 3\n";
    shadertoy: "glsl", "{}",
        "// ~\n#define C \\\n    vec4(1, .5, 0, 1)\nvoid mainImage(out vec4 o, vec2 p) { o = C; }\n";
    flitter: "frag", "{}",
        "${HEADER}\n## ~\nout vec4 color; // ~\nvoid main() {\n    % if 1 > 0:\n    color = vec4(1, ${1 / 2}, 0, 1);\n    % endif\n}\n";
    love: "glsl", "{}",
        "extern number g = .5; // ~\nvec4 effect(vec4 c, Image t, vec2 uv, vec2 p) {\n    return vec4(1, g, 0, 1);\n}\n";
    webgl: "frag", "{}", "precision mediump float; // ~\nvoid main() {\n    gl_FragColor = vec4(1, .5, 0, 1);\n}\n";
    trial: "glsl", "{}",
        "out vec4 color; // ~\nvoid main() { color = vec4(1); }\nvoid main@after() {\n    color.gb = vec2(.5, 0);\n}\n";
    lua: "lua", "{}",
        "-- ~\nlocal s = love.graphics.newShader [[\n    vec4 effect(vec4 c, Image t, vec2 uv, vec2 p) { return vec4(1, .5, 0, 1); }\n]]\n";
    lisp: "lisp", "{}",
        "; ~\n(define-shader-pass a (simple-post-effect-pass) ())\n(define-class-shader (a :fragment-shader)\n    \"out vec4 color; // ~\nvoid main() { color = vec4(1, .5, 0, 1); }\")\n";
    project: "json", "{}",
        "{\"info\": {\"name\": \"A\"},\n    \"renderpass\": [{\"type\": \"image\", \"inputs\": [], \"outputs\": [],\n\"code\": \"void mainImage(out vec4 o, vec2 p) { o = vec4(1, .5, 0, 1); }\"}]}\n";
}

#[test]
fn what_cannot_be_read_alike_is_told_why() {
    let folder = Folder::with(&READERS);
    folder.write("a.json", b"{\"info\": {\"name\": \"\x95\x5c\x8e\xa6\"}}");
    assert!(folder.error("check a.json").contains("save the file as UTF-8"));
    folder.write("a.csv", "1;0;0\n1,000;1;1\n");
    assert!(folder.exits(0, "check table.fl -D NAME=a.csv").1.contains("--> a.csv:2:1"));
}
