//! `fragloom test`.

use crate::support::Folder;

const DOTS: &str = "uniform float dots; void mainImage(out vec4 o, vec2 p) { o = vec4(p.y < 1. && p.x < dots); }";
const SUITE: &str = "# Two cases.\ndots.glsl --size 8x4 -D dots=0 --expect gold/none.png\n\n\
                     dots.glsl --size 8x4 -D dots=1 --expect 'gold/<one>.png' --allow 1  # It may flicker.\n";

#[test]
fn a_suite_is_written_passes_and_shows_what_has_changed() {
    let folder = Folder::with(&[("tests/dots.glsl", DOTS), ("tests/looks.txt", SUITE)]);
    assert!(folder.error("test tests/looks.txt").contains("`--update` writes it"));
    assert!(folder.exits(0, "test tests/looks.txt --update").1.ends_with("0 passed, 2 updated\n"));
    assert_eq!(folder.exits(0, "test tests/looks.txt").1, "2 passed, 0 updated\n");
    let page = || String::from_utf8(folder.bytes("tests/looks.report.html")).unwrap();
    assert!(page().contains("0 of 2 cases failed"));

    let change_by = |dots: u32| folder.write("tests/dots.glsl", DOTS.replace("< dots", &format!("< dots + {dots}.")));
    change_by(1);
    let said = folder.error("test tests/looks.txt");
    assert!(
        said.contains("looks.txt:2") && said.contains("in 1 of its pixels") && said.contains("1 of 2 cases failed"),
        "{said}"
    );
    folder.run("test tests/looks.txt --allow 1");
    change_by(2);
    folder.error("test tests/looks.txt");
    assert!(page().matches("<img").count() == 6 && page().contains("&lt;one&gt;") && !page().contains("<one>"));
}

#[test]
fn mistakes_name_their_lines_and_a_broken_case_stops_no_other() {
    let folder = Folder::with(&[
        ("dots.glsl", DOTS),
        ("bad.txt", "dots.glsl\ndots.glsl --expect 'a.png\ndots.glsl --expect a.png --colour 1\n"),
    ]);
    let said = folder.error("test bad.txt");
    assert!(
        ["bad.txt:1", "--expect", "bad.txt:2", "not closed", "bad.txt:3", "--colour"]
            .iter()
            .all(|it| said.contains(it)),
        "{said}"
    );

    let cases = ["gone.glsl --expect a.png", "../dots.glsl --expect ../outside.png", "../dots.glsl --expect b.png"];
    folder.write("in/suite.txt", cases.map(|case| format!("{case} --size 2x2 -D dots=1\n")).concat());
    let said = folder.error("test in/suite.txt --update");
    assert!(said.contains("cannot read gone.glsl") && said.contains("outside the suite's folder"), "{said}");
    assert_eq!(["outside.png", "in/b.png"].map(|name| folder.path(name).exists()), [false, true]);
}
