//! Syntax and operators.

use super::{Run, check_values};
use crate::{Item, Pragmas, Vector, parse_time};

#[test]
fn literals_and_operators() {
    check_values(
        r#"
        1_000.5;.5;1e-3;2k;3µ;90°;1:02.5;01:00:00 => 1000.5;0.5;0.001;2000;3e-06;0.25;62.5;3600
        123456789;1234567890;0.0001;1/3;-0;0/0;-1/0 => 123456789;1.23456789e+09;0.0001;0.333333333;0;nan;-inf
        "it's";'\x41\101\q';'''a"'b''';"\t\u00a0é" => "it's";'AA\\q';'a"\'b';'\t\xa0é'
        -2**2;2**3**2;2**-1;-7//2;-7%3 => -4;64;0.5;-4;2
        (1;2)+(10;20;30)+(0;0;0;100) => 11;22;31;111
        (1;2)*(..6) => 0;2;2;6;4;10
        1+null;'a'*2;-'a' => null
        1..0|-0.25 => 1;0.75;0.5;0.25
        ..3|0 => null
        (uniform(1);null)[0]==uniform(1)[0];(uniform(1);(beat..beat))[0]==uniform(1)[0] => 1;1
        ('a';2;:c)[-1;4;0.9] => :c;2;'a'
        (1;2)<(1;3);(1;2)<1;'b'>'a';1<'a';null==null => 1;0;1;1
        (2;3) in (1;2;3);(3;2) in (1;2;3);null in null;1 in ('a';1) => 1;0;1;1
        0 or 5;0 and 5;1 xor 1;0 xor 2;not '';not 1==2 => 5;0;0;2;1;1
        (x;y) for x in ..2 for y in ..2 => 0;0;1;0;0;1;1;1
        x if x%2 for x in ..7 => 1;3;5
        (x;y) for x;y in 1..4 => 1;2;3
        ((a;b;c) where a;b;c=1;2) => 1;1;1;2
        (sin;cos)(0.25);null(1) => 1;0
        (func(x) func(y) x-y)(5)(3) => 2
        concat(!a;sin;:b;1.5) => 'asinb1.5'
        (!a x=1 y=2) #z #b x=null z=3 y=4 => (!a #b #z y=4 z=3)
        (!a x=1 y=2)==(!a y=2 x=1) => 1
        "#,
    );
}

#[test]
fn children_are_appended_inline_and_by_indentation() {
    let scene = "!a << !b x=1\n    (!c;!d) y=beat\n        !e\n    'not a node'\n(!f << !g) << !h";
    assert_eq!(Run::new(scene).tree(2.0), "!a\n !b x=1\n  !c y=2\n   !e\n  !d y=2\n   !e\n!f\n !g\n !h");
}

#[test]
fn names_are_scoped_and_captured_where_they_are_bound() {
    let scene = "
let x=beat y=x+1
    z;w=y;7
func add(a, b=x)
    a+b+z
let x=100
if x > 5
    let x=x*2
    !inner x=x
let made=
    !made
    !too
!outer x=x sum=add(1) named=add(b=0, a=w) n=len(made)";
    assert_eq!(Run::new(scene).tree(10.0), "!inner x=200\n!outer x=100 sum=22 named=18 n=2");
}

#[test]
fn an_argument_is_not_captured_by_the_names_of_the_function() {
    let scene = "func f(a, b)\n    a-b+sin(0)\nlet a=beat b=1 sin=5\n!n v=f(b, a)";
    assert_eq!(Run::new(scene).tree(10.0), "!n v=-9");
}

#[test]
fn a_template_call_passes_its_block_first() {
    let scene = "func wrap(nodes, n=1)\n    !wrap n=n\n        nodes\n@wrap n=beat\n    @wrap\n    !leaf";
    assert_eq!(Run::new(scene).tree(3.0), "!wrap n=3\n !wrap n=1\n !leaf");
}

#[test]
fn no_word_is_reserved() {
    let scene = "let let=..2 stable=1 from=2\nfor in in let\n    !let let=in from=from if=stable";
    assert_eq!(Run::new(scene).tree(0.0), "!let let=0 from=2 if=1\n!let let=1 from=2 if=1");
}

#[test]
fn a_scene_means_the_same_however_it_was_saved() {
    let clean = "let é'=1 -- note\n!a x=(é';\n  2)\n    !b y=2 \\\n z=3\n\n  -- note\n    !c\n";
    let expected = "!a x=1;2\n !b y=2 z=3\n !c";
    for text in [
        clean.to_owned(),
        format!("\u{feff}#!/usr/bin/env fragloom\n{}", clean.replace('\n', "\r\n")),
        clean.replace("    ", "\t"),
        clean.replace(' ', "\u{a0}"),
        clean.replace('\n', " \n").replace("\\ ", "\\"),
        clean.trim_end().to_owned(),
    ] {
        assert_eq!(Run::new(&text).tree(0.0), expected, "{text:?}");
    }
    let latin = Run::load(b"!a -- caf\xe9\n", &[], Default::default());
    assert_eq!(latin.unwrap().tree(0.0), "!a");
}

#[test]
fn pragmas_are_read() {
    let pragmas = Run::new("-- note\n%pragma tempo 90\n%pragma fps 30\n!a").scene.pragmas();
    assert_eq!(pragmas, Pragmas { tempo: Some(90.0), quantum: None, fps: Some(30.0) });
}

#[test]
fn defines_and_times_are_parsed() {
    assert_eq!(Vector::from_define("1.5k;-2;:add;a b;1:30").to_string(), "1500;-2;:add;'a b';90");
    assert_eq!(Vector::from_define(":a;1").items().collect::<Vec<_>>(), [Item::Symbol("a"), Item::Number(1.0)]);
    assert_eq!(["2.5", "1:00:01.5", "1:2:3:4", "x"].map(parse_time), [Some(2.5), Some(3601.5), None, None]);
}

#[test]
fn nodes_attributes_and_strings_know_their_places() {
    let nodes = Run::with_files("\n!a x='one' y=read('b.glsl') z='\\n'", &[("b.glsl", "two")]).nodes(0.0).unwrap();
    let text_place = |name| nodes[0].get(name).unwrap().text_location().map(|place| place.to_string());
    assert_eq!(nodes[0].location().unwrap().text(), "!a");
    assert_eq!(nodes[0].attribute("y").unwrap().location().unwrap().to_string(), "scene.fl:2:12");
    assert_eq!(["x", "y", "z"].map(text_place), [Some("scene.fl:2:7".into()), Some("b.glsl:1:1".into()), None]);
}
