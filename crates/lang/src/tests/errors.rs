//! Messages as users see them.

use super::{Run, failure};

#[test]
fn errors() {
    let reports = [
        "!a x=1, 2",
        "!a x",
        "!a x=(1;\n!b",
        "!a x='one\n",
        "!a x=“one”",
        "!a x='\\u12'",
        "!a x=1:75",
        "!a\n    !b\n  !c",
        "if beat:\n    !a",
        "for i in ..3\n!a",
        "!a x=(1 < 2 < 3)",
        "!a\n%pragma fps 30",
        "%pragma fps 0",
        "!a x=hsv(beat, 1, 1)",
        "!a x=clamp(beat, 1)",
        "!a x=split('a', seperator=',')",
        "let size=2\n!a x=size(beat+1)",
        "func f(n)\n    f(n+1)\n!a x=f(0)",
        "for i in ..1e12\n    !a",
    ];
    let reports = reports.map(|text| failure(text, &[], Default::default()).to_string());
    insta::assert_snapshot!(reports.join("\n\n"));
}

#[test]
fn warnings_are_given_once() {
    let scene = "%pragma temp 90\nlet radius=2\nfunc f(nodes, size)\n    nodes\n@f sise=raduis\n    !a r=raduis\nif SWITCH\n    !b x=never";
    let mut run = Run::new(scene);
    assert_eq!([run.tree(0.0), run.tree(1.0)], ["!a", "!a"]);
    insta::assert_snapshot!(run.host.warnings.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n\n"));
}
