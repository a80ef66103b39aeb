//! Listings, profiles, and where a NaN came from.

use std::collections::BTreeSet;

use fragloom::Form;

use crate::support::Folder;

const HEAVY: &str = "float heavy(float x) {
    for (int i = 0; i < 400; i++) x = sin(x) * cos(x + iTime);
    return x;
}
void mainImage(out vec4 o, vec2 p) {
    o = vec4(p / iResolution.xy, 0, 1);
    if (iTime < 5.) o.z = heavy(p.x * p.y);
}";

#[test]
fn each_stage_of_the_compiler_can_be_listed_without_running_the_shader() {
    let endless = "void mainImage(out vec4 o, vec2 p) { o = p.xyxy; while (iTime >= 0.) o = sin(o); }";
    let folder = Folder::with(&[("a.glsl", endless)]);
    let listings = Form::ALL.map(|form| folder.run(&format!("explain a.glsl --listing {}", form.name())));
    assert!(listings.iter().all(|listing| listing.starts_with("== draw t") && listing.lines().count() > 10));
    assert_eq!(BTreeSet::from(listings).len(), Form::ALL.len());
    assert!(folder.exits(2, "explain a.glsl --listing glsl").1.contains(Form::ALL[0].name()));
}

#[test]
fn a_profile_names_the_dearest_pass_function_and_line_of_its_frame() {
    let scene =
        "!window size=96;96\n    !blur radius=2 << !shader filename='a.glsl'\n    !canvas << !rect size=9 fill=true\n";
    let folder = Folder::with(&[("a.glsl", HEAVY), ("a.fl", scene)]);
    let profile = folder.run("explain a.fl --profile");
    let first = |title: &str| {
        let row = profile.lines().skip_while(|line| *line != title).nth(1).expect(&profile);
        let (share, name) = row.split_once("%  ").unwrap();
        assert!(share.trim().parse::<f64>().unwrap() > 50.0, "{profile}");
        name
    };
    assert!(first("== By pass").starts_with("shader"), "{profile}");
    assert_eq!(first("== By function"), "heavy");
    assert_eq!(first("== By line"), "a.glsl:2  for (int i = 0; i < 400; i++) x = sin(x) * cos(x + iTime);");
    assert!(profile.ends_with("1 pass runs on OpenGL, and is left out.\n"), "{profile}");

    let later = folder.run("explain a.glsl --size 96x96 --profile --time 6");
    assert!(later.contains("a.glsl:6") && !later.contains("a.glsl:2"), "{later}");
    assert!(folder.error("explain a.glsl --profile --device 0").contains("a profile needs the device `native`"));
}

/// What is said of the probe, which must be a NaN.
fn probe(folder: &Folder, arguments: &str) -> String {
    let (values, said) = folder.exits(0, &format!("render --size 8x8 {arguments}"));
    assert!(values.contains("NaN"), "{values}");
    said
}

#[test]
fn a_probe_names_the_line_that_made_its_nan() {
    let shader = "void mainImage(out vec4 o, vec2 p) {\n    float unused = sqrt(-p.x), zero = floor(p.x) - 5.;\n    \
                  float ratio = zero / (floor(p.y) - 3.);\n    o = vec4(ratio * 2. + 1., 0, 0, 1);\n}";
    let folder = Folder::with(&[("a.glsl", shader)]);
    let said = probe(&folder, "a.glsl --device native --probe 0,0 --probe 5,3");
    assert!(said.starts_with("warning: ") && said.contains("--> a.glsl:3:") && said.contains("NaN at 5,3"), "{said}");
    assert_eq!(folder.exits(0, "render a.glsl --size 8x8 --device native --probe 4,2").1, "");
    assert!(probe(&folder, "a.glsl --device 0 --probe 5,3").contains("help: add `--device native`"));
}

#[test]
fn a_nan_is_followed_back_through_passes_and_frames() {
    let tab = |body: &str| format!("void mainImage(out vec4 o, vec2 p) {{\n    {body}\n}}");
    let shifted = tab("o = texelFetch(iChannel0, ivec2(p) + ivec2(1, 2), 0);");
    let maker = tab(
        "o = texelFetch(iChannel0, ivec2(p), 0);\n    if (iFrame == 2 && ivec2(p) == ivec2(3, 5))\n        o.x += sqrt(-p.x);",
    );
    let manifest = "[buffer_a]\nfile = 'a.glsl'\niChannel0 = { type = 'buffer_a' }\n\
                    [buffer_b]\nfile = 'b.glsl'\niChannel0 = { type = 'buffer_a' }\n\
                    [image]\nfile = 'image.glsl'\niChannel0 = { type = 'buffer_b' }\n";
    let folder =
        Folder::with(&[("p.toml", manifest), ("a.glsl", &maker), ("b.glsl", &shifted), ("image.glsl", &shifted)]);
    let [at_once, later] =
        [2, 6].map(|frame| probe(&folder, &format!("p.toml --device native --probe 1,1 --frame {frame}")));
    assert!(at_once.contains("--> a.glsl:4:") && !at_once.contains("previous frame"), "{at_once}");
    let parts = ["--> a.glsl:4:", "this reads a NaN from the previous frame", "frame 2 is the first that keeps a NaN"];
    assert!(parts.iter().all(|part| later.contains(part)), "{later}");
}
