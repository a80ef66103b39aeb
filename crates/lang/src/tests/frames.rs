//! What is kept from frame to frame, and what is not.

use super::{Run, show};
use crate::Vector;

#[test]
fn unchanging_subtrees_are_shared_even_inside_loops_and_functions() {
    let scene = "
func shape(i, t)
    !path t=t
        !fill color=hsv(uniform(:hue)[i];1;1)
func tree(depth, t)
    shape(depth, t)
    if depth
        tree(depth-1, t)
for i in ..2
    shape(i, beat)
tree(1, beat)";
    let mut run = Run::new(scene);
    let (first, second) = (run.nodes(0.0).unwrap(), run.nodes(1.0).unwrap());
    assert_eq!(first.len(), 4);
    for (before, after) in first.iter().zip(&second) {
        assert!(before != after && before.children()[0].ptr_eq(&after.children()[0]));
    }
}

#[test]
fn a_frame_that_is_held_is_never_written_over() {
    let mut run = Run::new("!a\n    for i in ..beat%3\n        !b i=i b=(beat if beat%2)\n            !c b=beat");
    let mut held = Vec::new();
    for beat in 0..12 {
        let nodes = run.nodes(beat.into()).unwrap();
        let part = if beat % 4 == 0 { nodes } else { nodes[0].children().iter().skip(1).cloned().collect() };
        held.push((show(&part), part));
    }
    assert!(held.iter().all(|(text, nodes)| *text == show(nodes)));
    assert_eq!(run.tree(14.0), "!a\n !b i=0\n  !c b=14\n !b i=1\n  !c b=14");
}

#[test]
fn a_constant_attribute_keeps_its_value_as_those_before_it_come_and_go() {
    let mut run = Run::new("!a x=(1 if beat%2) y=2 z=(beat if beat%3) w='w'");
    for beat in 0..7 {
        let (x, z) =
            (if beat % 2 > 0 { " x=1" } else { "" }, if beat % 3 > 0 { format!(" z={beat}") } else { String::new() });
        assert_eq!(run.tree(beat.into()), format!("!a{x} y=2{z} w='w'"));
    }
}

#[test]
fn what_is_hoisted_out_of_a_loop_follows_the_loops_round_it() {
    let mut run = Run::new("!a v=((beat+i)*10+j+(beat*k where k=j) for j in ..2 for i in ..2)");
    assert_eq!([1.0, 2.0].map(|beat| run.tree(beat)), ["!a v=10;12;20;22", "!a v=20;23;30;33"]);
    let mut run = Run::new("func f(n)\n    ((f(n-1);n*beat+i) for i in ..2*(n>0))\nfor j in ..2\n    !a v=f(beat+j)");
    assert_eq!(run.tree(1.0), "!a v=1;2\n!a v=1;2;2;1;2;3");
}

#[test]
fn decorating_one_use_of_a_node_leaves_the_others_alone() {
    let mut run = Run::new("let T=!t N=(!n a=1)\n((N;T) for i in ..beat) b=beat\n    N c=beat\nN\nT d=beat");
    let trees = [1.0, 2.0, 0.0, 1.0, 1.0].map(|beat| run.tree(beat));
    assert_eq!(trees[0], "!n a=1 b=1\n !n a=1 c=1\n!t b=1\n !n a=1 c=1\n!n a=1\n!t d=1");
    assert_eq!(trees[2..], ["!n a=1\n!t d=0", &trees[0], &trees[0]]);
    assert_eq!(Run::new("(!a i=i) for i in ..beat\n    !b;!c").tree(2.0), "!a i=0\n !b\n !c\n!a i=1\n !b\n !c");
}

#[test]
fn a_stable_value_keeps_what_depends_on_it_until_it_changes() {
    let mut run = Run::new("let stable n=beat//2\nfor i in ..n+1\n    !a b=beat\n        !b v=n*10+i");
    let [first, second] = [0.0, 1.0].map(|beat| run.nodes(beat).unwrap());
    assert!(first[0].children()[0].ptr_eq(&second[0].children()[0]));
    assert_eq!(run.tree(2.0), "!a b=2\n !b v=10\n!a b=2\n !b v=11");
}

#[test]
fn a_stable_function_still_follows_the_clock() {
    let mut run = Run::new("let stable f=func() beat\n!a v=f()");
    assert_eq!([1.0, 2.0].map(|beat| run.tree(beat)), ["!a v=1", "!a v=2"]);
}

#[test]
fn a_line_is_printed_unless_it_was_on_the_frame_before() {
    let mut run = Run::new("debug(1);debug(1)\nif beat != 2\n    debug('on')");
    (0..4).for_each(|beat| drop(run.tree(beat.into())));
    assert_eq!(run.host.lines, ["1", "'on'", "'on'"]);
}

#[test]
fn state_is_read_on_every_frame_and_text_is_measured_once() {
    let mut run = Run::new("!a k=$:knob w=measure_text('hi', size=9)");
    assert_eq!(run.tree(0.0), "!a k=0 w='hi [(\"size\", 9)]'");
    run.turn_knob(2.0);
    assert!(run.tree(0.0).starts_with("!a k=2"));
    assert_eq!(run.host.measurements, 1);
}

#[test]
fn a_scene_knows_what_it_depends_on() {
    let traits = |text| {
        let scene = Run::new(text).scene;
        [scene.is_static(), scene.samples()]
    };
    assert_eq!(traits("!a x=read('f') y=(beat if false)"), [true, false]);
    assert_eq!(traits("!a x=time"), [false, false]);
    assert_eq!(traits("func f()\n    $:k\n!a x=f()"), [false, false]);
    assert_eq!(traits("let s=sample\n!a x=s(:id, 0;0)"), [false, true]);
}

#[test]
fn constant_code_fails_only_when_it_is_reached() {
    let mut run = Run::new("if beat > 1\n    chr(-1)\n!a");
    assert_eq!(run.tree(0.0), "!a");
    assert_eq!(run.nodes(2.0).unwrap_err().message, "`chr` knows no character -1");
    assert_eq!(run.tree(0.0), "!a");
}

#[test]
fn a_loop_over_state_follows_each_change_of_its_values_and_its_keys() {
    let mut run = Run::new("!a v=(($(:p;i);i*2;9) for i in ..4) w=($(:p;3-i+0*beat) for i in ..4) x=$(:p;2)[1]");
    let key = |index: u8| Vector::symbol("p").concat(&f64::from(index).into());
    (0..2).for_each(|_| assert_eq!(run.tree(0.0), "!a v=0;9;2;9;4;9;6;9"));
    run.host.state.extend((0..4).map(|index| (key(index), Vector::from([1.0, index.into()]))));
    (0..3).for_each(|_| assert_eq!(run.tree(0.0), "!a v=1;0;0;9;1;1;2;9;1;2;4;9;1;3;6;9 w=1;3;1;2;1;1;1;0 x=2"));
    run.host.state.swap_remove(&key(0));
    run.host.state.extend([(key(1), "text".into()), (key(2), [5.0; 5].into())]);
    assert_eq!(run.tree(0.0), "!a v=0;9;'text';2;9;5;5;5;5;5;4;9;1;3;6;9 w=1;3;5;5;5;5;5;'text' x=5");
}
