//! Changes one value of a project's manifest, and leaves its comments and its layout alone.

use fragloom::{Diagnostic, Result};
use serde::{Deserialize, Serialize};
use toml_edit::ser::ValueSerializer;
use toml_edit::{DocumentMut, Item, Table};

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ManifestChange {
    text: String,
    pass: String,
    /// With none, the pass is removed.
    key: Option<String>,
    /// Null removes the key.
    #[cfg_attr(test, ts(type = "unknown"))]
    value: serde_json::Value,
}

pub fn change(ManifestChange { text, pass, key, value }: ManifestChange) -> Result<String> {
    let fault = |cause: &str| Diagnostic::error(format!("the manifest cannot be changed: {cause}"));
    let mut manifest: DocumentMut = text.parse().map_err(|cause: toml_edit::TomlError| fault(cause.message()))?;
    let Some(key) = key else {
        manifest.remove(&pass);
        return Ok(manifest.to_string());
    };
    if !manifest.contains_key(&pass) {
        add_pass(&mut manifest, &pass);
    }
    let table = manifest[&pass].as_table_like_mut().ok_or_else(|| fault(&format!("`{pass}` is not a table")))?;
    if value.is_null() {
        table.remove(&key);
        return Ok(manifest.to_string());
    }
    let mut value = value.serialize(ValueSerializer::new()).map_err(|cause| fault(&cause.to_string()))?;
    if let Some(channel) = value.as_inline_table_mut() {
        channel.sort_values_by(|one, _, other, _| (one.get() != "type").cmp(&(other.get() != "type")));
    }
    let entry = table.entry(&key).or_insert(Item::None);
    if let Some(old) = entry.as_value() {
        *value.decor_mut() = old.decor().clone();
    }
    *entry = Item::Value(value);
    Ok(manifest.to_string())
}

/// Buffers are drawn in the order that they are listed. By name, a new pass goes where the site would have it.
fn add_pass(manifest: &mut DocumentMut, pass: &str) {
    let later = manifest.iter().filter(|(name, _)| *name > pass).filter_map(|(_, item)| item.as_table()?.position());
    let (position, mut table) = (later.min().unwrap_or(isize::MAX), Table::new());
    for other in manifest.iter_mut().filter_map(|(_, item)| item.as_table_mut()) {
        if let Some(own) = other.position().filter(|own| *own >= position) {
            other.set_position(Some(own + 1));
            let comments = other.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default();
            let spaced = format!("\n{}", comments.trim_start_matches('\n'));
            other.decor_mut().set_prefix(spaced);
        }
    }
    table.set_position(Some(position));
    manifest.insert(pass, Item::Table(table));
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_pass_goes_in_its_place_and_comments_stay() {
        let set = |text: &str, pass: &str, key: &str, value| {
            change(ManifestChange { text: text.into(), pass: pass.into(), key: Some(key.into()), value }).unwrap()
        };
        let text = "# Shown\n[image]\nfile = 'a.glsl'\niChannel0 = { type = 'keyboard' } # keys\n";
        let text = set(&set(text, "buffer_b", "file", json!("b.glsl")), "buffer_a", "file", json!("\"a\".glsl"));
        assert_eq!(
            set(&text, "image", "iChannel0", json!({ "filter": "nearest", "type": "buffer_b" })),
            "[buffer_a]\nfile = '\"a\".glsl'\n\n[buffer_b]\nfile = \"b.glsl\"\n\n# Shown\n[image]\nfile = 'a.glsl'\n\
             iChannel0 = { type = \"buffer_b\", filter = \"nearest\" } # keys\n"
        );
    }
}
