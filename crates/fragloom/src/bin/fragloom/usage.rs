//! Any first word but a command's is a file to play, so the parser cannot tell when a command is mistyped or left out.

use std::ffi::OsString;
use std::path::Path;

use clap::Command;
use fragloom::Diagnostic;

/// The parser's own status for wrong usage.
pub const STATUS: u8 = 2;

pub fn mistake(program: &Command, words: &[OsString]) -> Option<Diagnostic> {
    let first = words.first()?.to_str()?;
    let commands = || program.get_subcommands().map(Command::get_name).chain(["help"]);
    if first.starts_with('-') || commands().any(|command| command == first) {
        return None;
    }
    if first.chars().all(char::is_alphabetic) && !Path::new(first).exists() {
        return Some(Diagnostic::error(format!("there is no command or file `{first}`")).suggest(first, commands()));
    }
    let error = Diagnostic::error("only `render` writes a file").hint(format!("start with `fragloom render {first}`"));
    words.iter().any(|word| word == "-o" || word == "--output").then_some(error)
}
