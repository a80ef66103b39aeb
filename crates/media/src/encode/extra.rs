//! A user's own encoder options. Only those that ffmpeg lists for encoding reach its command line.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};

use fragloom_base::{Diagnostic, Result};

use crate::ffmpeg::Call;

/// Options of the program itself that only set something in the encoder.
const SHORTHANDS: [&str; 6] = ["aspect", "b", "profile", "q", "qscale", "tag"];

/// Options that are known without asking, which saves starting ffmpeg once more.
const USUAL: [&str; 2] = ["crf", "preset"];

/// The arguments for `options`. An unknown one adds to `warnings` instead.
pub(super) fn arguments(
    context: String,
    options: &[(String, String)],
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<String>> {
    let are_usual = options.iter().all(|(name, _)| USUAL.contains(&name.as_str()));
    let known = if are_usual { USUAL.map(str::to_owned).into() } else { encoder_options(context)? };
    let mut arguments = Vec::new();
    for (name, value) in options {
        if known.contains(name) {
            let stream = if SHORTHANDS.contains(&name.as_str()) { ":v" } else { "" };
            arguments.extend([format!("-{name}{stream}"), value.clone()]);
        } else {
            let unknown = Diagnostic::warning(format!("no video encoder has an option `{name}`, so it is left out"));
            warnings.push(unknown.suggest(name, known.iter().map(String::as_str)));
        }
    }
    Ok(arguments)
}

fn encoder_options(context: String) -> Result<BTreeSet<String>> {
    let (mut process, help) = Call::ffmpeg(context).args(["-h", "full"]).read(|_| false)?;
    let (mut of_encoders, mut of_program) = (BTreeSet::new(), BTreeSet::new());
    // The program's options start a line. Those of the libraries are indented: `  -crf  <float>  E..V...`.
    for line in BufReader::new(help).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        let mut words = line.split_whitespace();
        let Some(name) = words.next().and_then(|word| word.strip_prefix('-')?.split('[').next()) else { continue };
        if line.starts_with('-') {
            of_program.insert(name.to_owned());
        } else if words.nth(1).is_some_and(|flags| flags.starts_with('E') && flags.get(3..4) == Some("V")) {
            of_encoders.insert(name.to_owned());
        }
    }
    process.finish()?;
    Ok(of_encoders.difference(&of_program).cloned().chain(SHORTHANDS.map(str::to_owned)).collect())
}
