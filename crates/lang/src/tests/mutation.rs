//! Damaged scenes give a tree or an error, and what is kept between frames never changes the tree.
//!
//! To use these as fuzzers, set `PROPTEST_CASES` and `PROPTEST_RNG_SEED`.

use fragloom_base::Result;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::generate::{config, scene};
use super::{Run, show};
use crate::budget::Budget;
use crate::{Node, builtin_names};

const PRAGMA: &str = "%pragma tempo 90";
const SEEDS: [&str; 4] = [
    "%pragma tempo 90\nimport twice;K from 'm.fl'\nlet a;b=1:02.5;2k c='x\\u00e9'\n    d=..4|2\n!a #t x=twice(beat) y=K\n    %include 'i.fl'\n    for i;j in d, k in ..3\n        let stable s=beat//2\n        if i > s\n            !b v=(i;j;k;s)[k] w=$:knob\n        elif not k\n            !c << !d n=uniform(:u;k)[..3]\n        else\n            (!e;!f) x=beat\n",
    "func tree(n, t=1)\n    !leaf t=t\n    if n > 0\n        for s in -1;1\n            !turn by=s*t\n                tree(n-1, t/2)\nfunc wrap(nodes, by)\n    !group by=by\n        nodes\n@wrap by=beat\n    tree(2, beat)\n    tree(beat)\n",
    "let add=func(x) func(y) x+y\n    xs=\n        for i in ..5\n            add(i)(beat) if i%2 else null\n!a v=xs[-1;0] w=(x*y where x=2 y=sum(xs, 2)) z=noise(1, xs, 2, 3) c=hsv(beat;1;1)\n(sin;cos)(beat) and !b t=concat('n';beat) s=split('a,b', ',')\n",
    "for i in ..3\n    let r=csv('t.csv', i) q=quaternion(1;2;3, i)\n    !row r=r q=q m=max(r, beat) z=zip(r, ..beat) s=srt('s.srt', beat)\n        for j in ..beat\n            !cell j=j*i p=sample(:picture, j/4;0) d=debug(i in r xor j)\n",
];
const FILES: [(&str, &str); 4] = [
    ("m.fl", "let K=3\nfunc twice(x)\n    x*2+$:knob\n"),
    ("i.fl", "!included a=a\n"),
    ("t.csv", "a,1\n\n2,\"b\"\n"),
    ("s.srt", "1\n00:00:01,000 --> 00:00:03,000\nHello\n"),
];
const FRAGMENTS: &str = "( ) [ ] ; , .. | << $ @ ** // % - = == ' \"\"\" \\ # ! : \n \t \r \u{a0} é \0 \n\x20 -- let stable func for in if \
    else elif where import not and beat x i 0 1 -1 1e9 1e308 0.5 'm.fl' 'i.fl' !n #t :s";

#[derive(Clone, Debug)]
enum Edit {
    Insert(&'static str),
    Replace(&'static str),
    Delete(usize),
    Repeat(Index, usize),
}

fn edit() -> impl Strategy<Value = Edit> {
    let operands =
        || select(builtin_names().chain(["beat", "i", "n", "x", "xs", "0", "1e9", "'a'", "!n"]).collect::<Vec<_>>());
    prop_oneof![
        select(FRAGMENTS.split(' ').chain([" "]).collect::<Vec<_>>()).prop_map(Edit::Insert),
        operands().prop_map(Edit::Replace),
        select(vec!["beat", "i", "(..beat)", "(beat;1)", "2", "(..7)", "(-1)"]).prop_map(Edit::Replace),
        (1..6usize).prop_map(Edit::Delete),
        (any::<Index>(), 1..12usize).prop_map(|(from, count)| Edit::Repeat(from, count)),
    ]
}

fn mutate(seed: &str, edits: &[(Index, Edit)]) -> String {
    let mut pieces: Vec<_> =
        seed.as_bytes().chunk_by(|a, b| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric()).collect();
    for (place, edit) in edits {
        let length = pieces.len();
        if length == 0 {
            break;
        }
        let at = place.index(length);
        match edit {
            Edit::Insert(text) => pieces.insert(at, text.as_bytes()),
            Edit::Replace(text) => {
                let word = pieces[at..].iter_mut().find(|piece| piece.first().is_some_and(u8::is_ascii_alphanumeric));
                word.into_iter().for_each(|word| *word = text.as_bytes());
            }
            Edit::Delete(count) => drop(pieces.drain(at..length.min(at + count))),
            Edit::Repeat(from, count) => {
                let copy: Vec<_> = pieces.iter().skip(from.index(length)).take(*count).copied().collect();
                pieces.splice(at..at, copy);
            }
        }
    }
    String::from_utf8_lossy(&pieces.concat()).into_owned()
}

fn load(text: &str, files: &[(&str, &str)]) -> Result<Run> {
    Run::load(text, files, Budget::new(200_000, 64 << 20))
}

/// Reaches one frame after others, on its own, and with `beat` a constant, so that all that would be kept in cells or
/// written over is folded instead.
fn check_routes(text: &str, files: &[(&str, &str)]) -> Result<(), TestCaseError> {
    let text_of = |nodes: Result<Vec<Node>>| nodes.map(|nodes| show(&nodes));
    let mut held = Vec::new();
    let late = load(text, files).and_then(|mut run| {
        // Some frames are let go, to be written over, and some may fail.
        for (beat, holds) in [(0.0, false), (3.0, true), (1.0, false), (2.0, false), (0.5, false)] {
            held.extend(run.nodes(beat).ok().filter(|_| holds).map(|nodes| (show(&nodes), nodes)));
        }
        run.host.warnings.iter().for_each(|warning| drop(warning.to_string()));
        text_of(run.nodes(2.0))
    });
    prop_assert!(held.iter().all(|(before, nodes)| *before == show(nodes)), "a frame that is held changed:\n{text}");

    let first = |text: &str| text_of(load(text, files).and_then(|mut run| run.nodes(2.0)));
    let (fresh, folded) =
        (first(text), first(&format!("let beat=2\n{}", text.trim_start_matches(PRAGMA).trim_start())));
    for error in [&late, &fresh, &folded].into_iter().filter_map(|outcome| outcome.as_ref().err()) {
        prop_assert!(error.location().is_some() && !error.to_string().is_empty(), "{text}\n{error}");
    }
    // The routes cost different amounts, and folding can pass over code that does not load.
    let is_too_costly = |outcome: &Result<_>| outcome.as_ref().is_err_and(|error| error.message.contains("the limit"));
    prop_assert!(late == fresh || is_too_costly(&late) || is_too_costly(&fresh), "{text}\n{late:?}\n{fresh:?}");
    prop_assert!(fresh == folded || fresh.is_err() || folded.is_err(), "{text}\n{fresh:?}\n{folded:?}");
    Ok(())
}

fn edits(most: usize) -> impl Strategy<Value = Vec<(Index, Edit)>> {
    prop::collection::vec((any::<Index>(), edit()), 0..=most)
}

#[test]
fn the_seeds_are_sound() {
    for seed in SEEDS {
        assert!(!load(seed, &FILES).unwrap().tree(2.0).is_empty());
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_damaged_scene_gives_the_same_frame_by_any_route(seed in select(&SEEDS[..]), edits in edits(3)) {
        check_routes(&mutate(seed, &edits), &FILES)?;
    }

    #[test]
    fn a_damaged_random_scene_gives_the_same_frame_by_any_route(scene in scene(), edits in edits(1)) {
        check_routes(&mutate(&scene, &edits), &FILES)?;
    }

    #[test]
    fn a_damaged_file_gives_the_same_frame_by_any_route(which in 0..FILES.len(), edits in edits(4)) {
        let damaged = mutate(FILES[which].1, &edits);
        let mut files = FILES;
        files[which].1 = &damaged;
        check_routes(if files[which].0.ends_with(".fl") { SEEDS[0] } else { SEEDS[3] }, &files)?;
    }
}
