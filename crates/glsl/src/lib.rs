//! The GLSL front end of fragloom: preprocessor, parser, type checker, rewrites and printer.
//!
//! ```
//! use fragloom_base::{Files, Source};
//! use fragloom_glsl::{Options, preprocess, print};
//!
//! let source = Source::new("half.glsl", "#define HALF(x) (x) * .5\nfloat a = HALF(1. + 2.);");
//! let unit = preprocess(&[source.whole()], &Options::new(&Files::default()))?.parse()?;
//! assert_eq!(print(&unit.items).text, "float a = (1. + 2.) * .5;\n");
//! # Ok::<(), fragloom_base::Diagnostic>(())
//! ```

pub mod ast;
pub mod builtins;
mod check;
mod cost;
mod escape;
mod lex;
mod linked;
mod loop_cap;
mod names;
mod outline;
mod parse;
mod preprocess;
mod print;
mod token;
pub mod types;
pub mod visit;
pub mod words;
mod writes;

pub use check::{CheckOptions, Checked, Constants, check};
pub use cost::{Prices, cost, cost_of_users_code};
pub use escape::{authors_words, escape, escaped};
pub use linked::{Embedded, Linked, OwnPixel, Stage};
pub use loop_cap::{CUT_LOOP_BLOCK, report_cut_loops};
pub use names::{NameKind, Occurrence, Scope, rename_globals, visit_names};
pub use outline::Outline;
pub use parse::{generated_expression, generated_items, generated_statements};
pub use preprocess::{Options, Resolver, SECTIONS, preprocess};
pub use print::{Printed, print, print_stage, type_text};
pub use token::Tokens;
pub use writes::Outputs;
