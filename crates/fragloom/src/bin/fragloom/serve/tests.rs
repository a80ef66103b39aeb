//! Generates the page's types from the server's.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

use super::about::About;
use super::advice::{Cursor, Offer, Tip};
use super::drafts::{Latest, Listed, Write, Written};
use super::manifest::ManifestChange;
use super::messages::{Order, Report};
use super::progress::Progress;
use super::saving::Save;

const GENERATED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/playground/src/messages.ts");
const RENEW: &str = "UPDATE_DOCS=1 cargo test --bin fragloom";

/// The TypeScript of each named type that has been visited, and of those that it uses.
struct Declarations(Config, BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let Self(config, declared) = self;
        if T::output_path().is_some() && declared.insert(T::ident(config), T::decl(config)).is_none() {
            T::visit_dependencies(self);
        }
    }
}

/// The explanations are in the Rust, and without them a type is one line.
fn without_comments(declaration: &str) -> String {
    declaration.lines().filter(|line| !line.starts_with("/**") && !line.starts_with(" *")).collect()
}

#[test]
fn the_page_has_the_servers_types() {
    let mut declarations = Declarations(Config::new().with_large_int("number"), BTreeMap::new());
    <(Order, Report, About, Save, ManifestChange, Cursor, Offer, Tip)>::visit_generics(&mut declarations);
    <(Latest, Listed, Write, Written, Progress)>::visit_generics(&mut declarations);
    let mut expected = format!("// Generated from the Rust types of the same names, by `{RENEW}`.\n\n");
    expected.extend(declarations.1.values().map(|declaration| format!("export {}\n", without_comments(declaration))));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(GENERATED, &expected).unwrap();
    }
    let committed = std::fs::read_to_string(GENERATED).unwrap().replace("\r\n", "\n");
    assert!(committed == expected, "messages.ts is out of date: run `{RENEW}`");
}
