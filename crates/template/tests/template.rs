#[path = "../../dialects/tests/dialects/mutation.rs"]
mod mutation;

use std::path::Path;

use fragloom_base::{Diagnostic, Expansion, Files, Result, Source};
use fragloom_template::{Template, Value, VectorItem};

/// Templates, each with what Mako 1.4 gave for it with Flitter's vectors.
fn recorded() -> impl Iterator<Item = (&'static str, &'static str)> {
    let cases = include_str!("template_cases.txt").strip_suffix('\n').unwrap().split("\n====\n");
    cases.map(|case| case.split_once("\n---- gives\n").unwrap())
}

fn attribute(name: &str) -> Option<Value> {
    let numbers = |numbers: &[f64]| Value::vector(numbers.iter().copied().map(VectorItem::Number).collect());
    Some(match name {
        "count" => numbers(&[3.0]),
        "offset" => numbers(&[-3.0, 4.5]),
        "third" => numbers(&[1.0 / 3.0]),
        "nothing" => numbers(&[]),
        "mode" => Value::vector(vec![VectorItem::Symbol("warm".into())]),
        "label" => Value::vector(vec![VectorItem::Text("hi".into())]),
        "passes" => Value::int(1),
        "child_textures" => Value::list(vec![Value::text("texture0"), Value::text("texture1")]),
        _ => return None,
    })
}

fn expand(text: &str) -> Result<Expansion> {
    let files = Files::default()
        .with_file("fx/a.frag", text)
        .with_file("fx/lib/b.glsl", "<%page args=\"n=1\"/>b${n}\n<%include file=\"c.glsl\"/>")
        .with_file("fx/lib/c.glsl", "c${count} oops\n");
    Template::parse(&files.source(Path::new("fx/a.frag"))?.whole(), &files)?.render(&mut attribute)
}

#[test]
fn gives_what_mako_gives() {
    let faults = recorded().filter_map(|(template, expected)| {
        let found = expand(template).map_or_else(|error| error.to_string(), |expansion| expansion.source.text.clone());
        (found != expected).then(|| format!("{template}\nexpected {expected}\n   found {found}\n"))
    });
    let faults: String = faults.collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn ordinary_glsl_is_plain() {
    let is_plain = |text: &str| Template::parse(&Source::new("a", text).whole(), &Files::default()).unwrap().is_plain();
    for glsl in ["int a = b\n  % c;", "#define J(a, b) a \\\n  ## b", "/*\n#####\n% if */", "// ${HOME} <%", ""] {
        assert!(is_plain(glsl), "{glsl}");
    }
    for mako in ["${HEADER}", "a\n  ## note", "/* */\n%if x:\n%endif", "<% x = 1 %>"] {
        assert!(!is_plain(mako), "{mako}");
    }
    assert_eq!(expand("${1}\n  % 3;").unwrap().source.text, "1\n  % 3;");
}

#[test]
fn includes_come_from_beside_the_file() {
    let expansion = expand("<%include file='lib/${\"b\"}.glsl' args='n=2'/>");
    assert_eq!(expansion.unwrap().source.text, "b2\nc3 oops\n");
}

#[test]
fn a_file_is_expanded_each_time_that_it_is_included() {
    let expansion = expand(&"<%include file='lib/c.glsl'/>".repeat(2));
    assert_eq!(expansion.unwrap().source.text, "c3 oops\nc3 oops\n");
}

#[test]
fn a_built_in_file_is_included_only_if_none_is_beside_the_template() {
    let text = Source::new("a.frag", "<%include file='a.glsl'/> <%include file='b.glsl'/>").whole();
    let template = Template::parse(&text, &Files::default().with_file("a.glsl", "beside")).unwrap();
    let template = template.with_built_ins(|name| Some(Source::new(name, "built in")));
    assert_eq!(template.render(&mut |_| None).unwrap().source.text, "beside built in");
}

#[test]
fn places_map_back_to_what_was_written() {
    let expansion = expand("% for i in range(3):\nx ${i * 111} é\n% endfor\n<%include file='lib/b.glsl'/>end").unwrap();
    let original = |word: &str| {
        let start = expansion.source.text.rfind(word).unwrap();
        let error = expansion.explain(Diagnostic::error("").at(expansion.source.at(start..start + word.len())));
        error.location().map(|place| format!("{place} {}", place.text())).unwrap()
    };
    let expected = ["fx/a.frag:2:3 ${i * 111}", "fx/a.frag:2:14 é", "fx/lib/c.glsl:1:11 oops", "fx/a.frag:4:30 end"];
    assert_eq!(["222", "é", "oops", "end"].map(original), expected);
    let elsewhere = Source::new("other", "text").whole();
    assert_eq!(expansion.original(&elsewhere), elsewhere);
}

#[test]
fn only_the_names_that_are_reached_are_looked_up() {
    let text = Source::new("a", "<% own = 1 %>${own} ${passes} ${passes if passes else beat}").whole();
    let mut asked = Vec::new();
    let mut lookup = |name: &str| attribute(name).inspect(|_| asked.push(name.to_owned()));
    Template::parse(&text, &Files::default()).unwrap().render(&mut lookup).unwrap();
    assert_eq!(asked, ["passes"]);
}

#[test]
fn errors_name_their_line() {
    let templates = [
        "a\n${speed}",
        "<%\n  import os\n%>",
        "${open('notes.txt')}",
        "${''.__class__}",
        "${range(count)}",
        "% for x in 'ab':\n% endif",
        "${1}\n% fi x:",
        "<%inherit file='b'/>",
        "${(1 +\n 2 / 0)}",
        "<%include file='a.frag'/>",
        "${count\nvoid main() {}",
    ];
    insta::assert_snapshot!(templates.map(|text| expand(text).unwrap_err().to_string()).join("\n\n"));
}

#[test]
fn runaway_templates_stop_at_a_limit() {
    let nested = |opening: &str, closing: &str| format!("${{{}1{}}}", opening.repeat(5000), closing.repeat(5000));
    let mut templates = vec![nested("(", ")"), nested("-", ""), nested("a[", "]"), nested("lambda:", "")];
    templates.extend([nested("1 or 1<1+1*f(", ")"), "% if 1:\n".repeat(5000), "<%def name='f()'>".repeat(5000)]);
    templates.extend(
        [
            "<%\nwhile True: x = 'x' * 999\n%>",
            "${'x' * 10 ** 15}",
            "${[0] * 10 ** 30}",
            "${range(10 ** 12)}",
            "<%\ntext = 'x' * 10 ** 7\nwhile True: len(text)\n%>",
            "<%\nzeros = count * ([0] * 10 ** 5)\nwhile True: x = 1 if zeros else any([zeros])\n%>",
            "% for i in range(10 ** 5):\n<% loop = kept %>\n% for j in 'a':\n<% kept = loop %>\n% endfor\n% endfor",
            "${9 ** 9 ** 9}",
            "${f'{1:99999999999999999999999}'}",
            "${'%.99999f' % 1}",
            "<%def name='f()' buffered='True'>${f()}</%def>${f()}",
            "<% f = lambda x: sorted([x], key=f) %>${f(1)}",
            "<% f = lambda x: f'{[f(y) for y in [x]]}' %>${f(1)}",
            "<%include file='a.frag' args='n=1'/>",
            "<%\na = []\na.append(a)\n%>${a}",
            "<%\na = []\nfor i in range(50000): a = [a]\n%>${a}",
            "% for i in range(99):\n${'x' * 1000000}\n% endfor",
        ]
        .map(String::from),
    );
    for text in templates {
        let error = expand(&text).unwrap_err();
        assert!(error.message.contains("limit") && error.location().is_some(), "{text:.60}: {}", error.message);
    }
    assert_eq!(expand(&format!("${{0}}{}", "\\\n".repeat(100_000))).unwrap().source.text, "0");
    assert_eq!(expand(&format!("${{0{}}}", "+1".repeat(20000))).unwrap().source.text, "20000");
}

#[test]
fn damaged_templates_never_panic() {
    let including = "<%page args='n=2'/>\n% if n:\n<%include file='a.frag' args='n=n - 1'/>\n% endif\n<%include file='lib/${\"b\"}.glsl'/>";
    let samples: Vec<&str> = recorded().map(|(template, _)| template).chain([including]).collect();
    let words = "${ } <% %> \n \n% \n## \\ ' \" f' { ( ) [ ] : , * ** - é \u{a0} 0 -1 1e308 2**126 (-2**126*2) None '' \
                 float('nan') offset nothing mode [] {} loop lambda </%def> \r \t % ! .";
    mutation::survive(&samples, &words.split(' ').collect::<Vec<_>>(), |text| {
        let place = expand(text).map(|expansion| expansion.original(&expansion.source.whole()).to_string());
        let report = place.as_ref().map_or_else(ToString::to_string, Clone::clone);
        assert!(report.contains("fx/"), "{report}");
        place.is_ok()
    });
}
