//! Imports, includes and the file functions.

use std::path::Path;

use fragloom_base::{Diagnostic, Files};

use super::{Run, failure};
use crate::{Scene, Vector};

#[test]
fn a_module_sees_neither_the_clock_nor_state_until_it_is_called() {
    let module = "!ignored\nimport K from 'k.fl'\nfunc f()\n    $:knob;read('t')\nlet early=f();beat";
    let files = [("lib/m.fl", module), ("lib/k.fl", "let K=7"), ("lib/t", "module"), ("t", "main")];
    let mut run = Run::with_files("import f;early;K;gone from 'lib/m.fl'\n!a late=f() early=early K=K g=gone", &files);
    run.turn_knob(1.0);
    assert_eq!(run.tree(5.0), "!a late=1;'main' early='module' K=7");
    let warnings: Vec<_> = run.host.warnings.iter().map(|warning| warning.message.as_str()).collect();
    assert_eq!(warnings, ["`beat` is not bound, so it is null", "lib/m.fl does not define `gone`, so it is null"]);
}

#[test]
fn an_include_sees_names_but_adds_none() {
    let files = [("0.fl", "%pragma fps 1\nlet x=x+1\n!zero x=x"), ("1.fl", "!one x=x")];
    let scene = "let x=beat\n!a\n    for i in ..2\n        %include i;'.fl'\n    %include null\n    !b x=x";
    assert_eq!(Run::with_files(scene, &files).tree(1.0), "!a\n !zero x=2\n !one x=1\n !b x=1");
}

#[test]
fn code_is_loaded_once_and_before_the_first_frame() {
    let files = [("a.fl", "import x from 'scene.fl'"), ("b.fl", "")];
    let message = |text| failure(text, &files, Default::default()).message;
    assert_eq!(message("import x from 'a.fl'"), "scene.fl loads itself");
    assert_eq!(message("%include 'b.fl'\n%include 'b.fl'"), "b.fl is included more than once");
    assert_eq!(message("%include beat;'.fl'"), "the name of this file must be known when the scene is loaded");
}

#[test]
fn csv_is_read_as_spreadsheets_save_it() {
    let table = "\u{feff}1,\"a, \"\"b\"\"\",,\r\n\r\n 2.5 ,\"two\r\nlines\",,-3e2\r\né";
    for table in [table.to_owned(), table.replace("\r\n", "\n")] {
        let tree = Run::with_files("for i in -1..5\n    !r v=csv('t.CSV', i)", &[("t.CSV", &table)]).tree(0.0);
        assert_eq!(tree, "!r\n!r v=1;'a, \"b\"'\n!r\n!r v=2.5;'two\\nlines';'';-300\n!r v='é'\n!r");
    }
}

/// The first three rows, and each warning with its place.
fn table(contents: impl Into<Vec<u8>>) -> (String, Vec<String>) {
    let files = Files::default().with_file("t", contents).with_file("s.fl", "for i in ..3\n    !r v=csv('t', i)");
    let mut run = Run { scene: Scene::load(Path::new("s.fl"), &files, &[]).unwrap(), host: Default::default() };
    let rows = run.tree(0.0).replace("!r", "").replace(" v=", "");
    let told = |warning: &Diagnostic| format!("{}: {}", warning.location().unwrap(), warning.message);
    (rows, run.host.warnings.iter().map(told).collect())
}

#[test]
fn the_same_table_is_read_alike_however_it_is_saved() {
    let clean = ("'a';'b c'\n0.5;-1.25\n2;3".to_owned(), Vec::new());
    for text in [
        "a,b c\n0.5,-1.25\n2,3\n\n,\n \n",
        "a;b c\n0.5;-1.25\n2;3",
        "a\tb c\n0.5\t-1.25\n2\t3",
        "a;b c;\n0,5;-1,25;\n2;3;\n;;",
        "a\tb c\n0,5\t-125,0e-2\n2\t3",
        "sep=|\r\na|b c\r\n0,5|-1,25\r\n2|3",
        "\"sep=,\"\na,b c\n0.5,-1.25\n2,3",
        " a , b c\n0.5,\u{a0}-1.25 \n2, 3",
        "a,\tb c\n0.5,\t-1.25\n2,\t3",
        "\"a\";\"b c\"\n\"0,5\";\"-1,25\"\n\"2\";\"3\"",
        "\"a\", \"b c\"\n\"0.5\", \"-1.25\"\n\"2\", \"3\"",
    ] {
        assert_eq!(table(text), clean, "{text}");
        for unit in [u16::to_le_bytes, u16::to_be_bytes] {
            assert_eq!(table(Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(unit))), clean);
        }
    }
}

#[test]
fn a_tables_text_and_rows_are_kept() {
    for (text, rows) in [
        ("one; two\nthree\nfour", "'one; two'\n'three'\n'four'"),
        ("1,\"a;b\"\n2,\"c;d\"", "1;'a;b'\n2;'c;d'\n"),
        ("name;n\nLee, A;1", "'name';'n'\n'Lee, A';1\n"),
        ("0,5;1,234\n1;2;3", "0.5;1.234\n1;2;3\n"),
        ("sep=,\na;b,1", "'a;b';1\n\n"),
        ("\"\"\"é\"\" \",\" b\", c", "'\"é\" ';' b';'c'\n\n"),
        ("1.234\n\"\"\n1.2.2030", "1.234\n\n'1.2.2030'"),
    ] {
        assert_eq!(table(text), (rows.to_owned(), Vec::new()));
    }
}

#[test]
fn what_is_unclear_in_a_table_is_told_with_its_line() {
    let number = "t:2:1: t has a number in a form that is unclear, so it is read as text; write it like 1234.5";
    let empty = "t:2:1: t has an empty row, which counts; remove it, or write \"\" there to keep it";
    for (text, told) in [
        ("a\tb\n1,234\t5", number),
        ("0,5;1\n1.234;5", number),
        ("sep=;\n1.234,5;5", number),
        ("a,b\n\"0,5\",1", number),
        ("a,b\n０．９,1", number),
        ("1\n\n2", empty),
        ("1\n  \n2", empty),
        ("1,2\n,\n\n3,4", empty),
        ("a;b,1\nc;d,2", "t:1:1: t has both ',' and ';' in its rows"),
        ("1, \"a, b\"", "t:1:1: t has a quote that is not closed in its field; remove any space before it"),
        ("```csv\n1\n```", "t:1:1: t has a code fence, which counts as a row; remove it"),
    ] {
        assert_eq!(table(text).1, [told], "{text}");
    }
    assert_eq!(failure("csv('t', 0)", &[("t", "1\0,\0")], Default::default()).message, "t is not UTF-8");
}

#[test]
fn subtitles_show_from_their_start_until_their_end() {
    let subtitles =
        "1\r\n00:00:01,500 --> 00:00:03,000\r\nOne \r\nTwo\r\n\r\n\r\n2\r\n00:00:03,000 --> 00:01:00,000\r\n3\r\n\r\n";
    let mut run = Run::with_files("!a v=srt('s', beat)", &[("s", subtitles)]);
    assert_eq!([1.0, 1.5, 3.0, 60.0].map(|time| run.tree(time)), ["!a", "!a v='One';'Two'", "!a v='3'", "!a"]);
}

#[test]
fn a_missing_file_is_null_with_one_warning() {
    let mut run = Run::new("!a v=read('absent.txt' if beat > -1)");
    assert_eq!([run.tree(0.0), run.tree(1.0)], ["!a", "!a"]);
    assert_eq!(run.host.warnings.len(), 1);
    assert!(run.host.warnings[0].message.starts_with("cannot read absent.txt"));
}

#[test]
fn a_pattern_is_matched_beside_the_scene() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("b.txt", "B"), ("a.txt", "A"), ("s.fl", "for f in glob(PATTERN)\n    !f v=read_bytes(f)")] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let names = [("PATTERN".to_owned(), Vector::from("*.txt"))];
    let scene = Scene::load(&folder.path().join("s.fl"), &Default::default(), &names).unwrap();
    assert_eq!(Run { scene, host: Default::default() }.tree(0.0), "!f v=65\n!f v=66");
}
