use fragloom_base::Files;
use fragloom_glsl::print;

use crate::{parse, parse_with};

#[test]
fn mistakes_are_reported_where_they_are() {
    let reports = [
        "void f() {\n    float r = .3\n    float c = r;\n}",
        "void f() {\n    g(1, 2;\n}",
        "void f() {\n    if (true) {\n}",
        "float a = 1.2.3;",
        "float a = 1x;",
        "float a = 1 − 2;",
        "float a; /* open",
        "#defin A",
        "#ifdef A\nfloat a;",
        "#endif",
        "#if 1 / 0\n#endif",
        "#define F(a, b) a\nfloat a = F(1);",
        "#define F(a, a) a",
        "#version 331",
        "#error not for this player",
        "#include a.glsl",
        "void main@during() {}",
    ];
    insta::assert_snapshot!(reports.map(|text| parse(text).unwrap_err().to_string()).join("\n\n"));
}

#[test]
fn a_block_needs_a_storage_qualifier() {
    assert_eq!(parse("mediump Hit { float near; };").unwrap_err().message, "expected a name, found `{`");
}

#[test]
fn the_words_of_a_switch_are_not_types() {
    assert_eq!(parse("void f() { lowp case c = 1; }").unwrap_err().message, "expected a type, found `case`");
}

#[test]
fn a_mistake_in_an_included_file_names_that_file_and_its_own_line() {
    let files = Files::default().with_file("b.glsl", "// one\r\n// two\r\nfloat = 3.;");
    let error = parse_with("\n\n\n\n#include \"b.glsl\"", &files).unwrap_err();
    assert_eq!(error.location().unwrap().to_string(), "b.glsl:3:7");
}

#[test]
fn a_place_in_the_printed_text_leads_back_to_the_authors() {
    let printed = print(&parse("#define ONE 1.\n\nfloat f() { return ONE +\n  second; }").unwrap().items);
    assert_eq!(printed.text, "float f() {\n    return 1. + second;\n}\n");
    let place = |line, column| printed.locate(line, column).map(|place| format!("{place} {}", place.text()));
    assert_eq!(place(2, None).unwrap(), "a.glsl:3:13 return");
    assert_eq!(place(2, Some(12)).unwrap(), "a.glsl:3:20 ONE");
    assert_eq!(place(2, Some(17)).unwrap(), "a.glsl:4:3 second");
    assert_eq!([place(0, None), place(3, None), place(9, None)], [None, None, None]);
}
