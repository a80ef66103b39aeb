//! A save of any number of files, which happens wholly or not at all.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use fragloom::{Diagnostic, Overwrite, Result, write_together};
use serde::{Deserialize, Serialize};

use super::built_in;
use super::folder::{Folder, text_of};

const BOM: &[u8] = "\u{feff}".as_bytes();

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Save {
    edits: Vec<Edit>,
    /// For each name, the picture or other file that it is to be a copy of.
    copies: BTreeMap<String, String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Edit {
    name: String,
    /// None removes the file.
    text: Option<String>,
    /// What the file held when the edit began; none, for a new file.
    base: Option<String>,
}

/// Gives each edit whose base is not what the disk holds, with that as its base. If there is any, nothing is changed.
pub fn save(folder: &Folder, Save { edits, copies }: Save) -> Result<Vec<Edit>> {
    let _writing = folder.hold();
    let (mut contents, mut removed, mut clashes) = (BTreeMap::new(), Vec::new(), Vec::new());
    for Edit { name, text, base } in edits {
        let (path, earlier) = (place_for(folder, &name)?, folder.bytes(&name)?);
        let disk = earlier.as_deref().map(text_of);
        match text {
            _ if disk == text => {}
            _ if disk.is_some() && disk != base => clashes.push(Edit { name, text, base: disk }),
            Some(text) => drop(contents.insert(path, in_style_of(&earlier.unwrap_or_default(), &text))),
            None => removed.push(name),
        }
    }
    if !clashes.is_empty() {
        return Ok(clashes);
    }
    let files = folder.files()?.with_stand_ins(built_in::contents);
    for (name, original) in copies {
        let path = place_for(folder, &name)?;
        let (whole, original) = (folder.root().join(&path), folder.resolve(&original)?);
        if !whole.exists() {
            contents.insert(path, files.bytes(&original)?);
        } else if whole != original && files.bytes(&whole)? != files.bytes(&original)? {
            return Err(Diagnostic::error(format!("nothing was saved, as {name} exists already, with other contents")));
        }
    }
    write_together(folder.root(), &contents, Overwrite::Allow)?;
    for name in removed {
        let gone = std::fs::remove_file(folder.root().join(&name));
        gone.map_err(|cause| Diagnostic::error(format!("the rest is saved, but {name} cannot be removed: {cause}")))?;
    }
    Ok(Vec::new())
}

/// The real path that a name is saved to, from the folder's root.
fn place_for(folder: &Folder, name: &str) -> Result<PathBuf> {
    let path = folder.resolve(name)?;
    if name.split(['/', '\\']).any(|part| part.starts_with('.')) {
        return Err(Diagnostic::error(format!("cannot save {name}: no part of a name may start with a dot")));
    }
    Ok(path.strip_prefix(folder.root()).map(Path::to_owned).expect("it is beneath the root"))
}

/// Text with the byte order mark and line endings of an earlier version. Lines that were not edited keep their bytes,
/// so a comment in another encoding is not lost.
fn in_style_of(earlier: &[u8], text: &str) -> Vec<u8> {
    let (mark, earlier) = earlier.split_at(if earlier.starts_with(BOM) { BOM.len() } else { 0 });
    let ending = if earlier.windows(2).any(|pair| pair == b"\r\n") { "\r\n" } else { "\n" };
    let lines = earlier.split(|byte| b"\r\n".contains(byte));
    let originals: HashMap<_, _> = lines.map(|line| (String::from_utf8_lossy(line), line)).collect();
    let lines: Vec<_> = text.split('\n').map(|line| originals.get(line).copied().unwrap_or(line.as_bytes())).collect();
    [mark, &lines.join(ending.as_bytes())].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(name: &str, base: Option<&str>, text: Option<&str>) -> Edit {
        Edit { name: name.into(), base: base.map(Into::into), text: text.map(Into::into) }
    }

    #[test]
    fn a_save_keeps_the_mark_the_endings_and_a_comment_in_another_encoding() {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("a.glsl");
        std::fs::write(&path, b"\xef\xbb\xbf// caf\xe9\r\none\r\n").unwrap();
        let (folder, _) = Folder::around(&path).unwrap();
        let text = folder.read("a.glsl").unwrap().unwrap();
        let edits = vec![edit("a.glsl", Some(&text), Some(&text.replace("one", "two\n3")))];
        assert_eq!(save(&folder, Save { edits, copies: BTreeMap::new() }).unwrap(), []);
        assert_eq!(std::fs::read(&path).unwrap(), b"\xef\xbb\xbf// caf\xe9\r\ntwo\r\n3\r\n");
    }

    #[test]
    fn one_file_that_clashes_or_cannot_be_written_stops_them_all() {
        let scratch = tempfile::tempdir().unwrap();
        ["a", "b", "c"].into_iter().for_each(|name| std::fs::write(scratch.path().join(name), "old").unwrap());
        let (folder, _) = Folder::around(scratch.path()).unwrap();
        let with = |last| {
            let edits = vec![edit("a", Some("old"), Some("new")), edit("b", Some("old"), None), last];
            let outcome = save(&folder, Save { edits, copies: BTreeMap::new() }).ok();
            (outcome, ["a", "b"].map(|name| folder.read(name).unwrap().unwrap_or_default()).join(","))
        };
        let clash = edit("c", Some("old"), Some("new"));
        assert_eq!(with(edit("c", None, Some("new"))), (Some(vec![clash]), "old,old".into()));
        assert_eq!(with(edit("c/d", None, Some("new"))), (None, "old,old".into()));
        assert_eq!(with(edit("d", None, Some("new"))), (Some(vec![]), "new,".into()));
    }
}
