//! The items of a HEIF file, with their properties and the references between them (ISO/IEC 23008-12).

use crate::boxes::Bytes;

/// An item is known by a number.
pub struct Items<'a> {
    file: &'a [u8],
    meta: Bytes<'a>,
}

/// A box's version and flags, and what follows them.
fn versioned(mut contents: Bytes<'_>) -> Option<(usize, usize, Bytes<'_>)> {
    Some((contents.number(1)?, contents.number(3)?, contents))
}

/// The bytes of a number that grew in some version of its box.
fn width(version: usize, wide_from: usize) -> usize {
    if version < wide_from { 2 } else { 4 }
}

impl<'a> Items<'a> {
    pub fn of(file: &'a [u8]) -> Option<Self> {
        Some(Self { file, meta: Bytes(file).find(&["meta"])?.after(4)? })
    }

    pub fn primary(&self) -> Option<usize> {
        let (version, _, mut rest) = versioned(self.meta.find(&["pitm"])?)?;
        rest.number(width(version, 1))
    }

    pub fn kind(&self, item: usize) -> Option<&'a [u8]> {
        let (version, _, list) = versioned(self.meta.find(&["iinf"])?)?;
        list.after(width(version, 1))?.boxes().find_map(|(_, entry)| {
            let (version, _, mut rest) = versioned(entry)?;
            (rest.number(width(version, 3))? == item).then(|| rest.after(2)?.take(4))?
        })
    }

    /// Each reference of a kind: the item that it is from, and those that it is to.
    pub fn references(&self, kind: &'a str) -> impl Iterator<Item = (usize, Vec<usize>)> {
        self.meta.find(&["iref"]).and_then(versioned).into_iter().flat_map(move |(version, _, list)| {
            list.boxes().filter(move |(own, _)| *own == kind.as_bytes()).filter_map(move |(_, mut rest)| {
                let from = rest.number(width(version, 1))?;
                Some((from, (0..rest.number(2)?).map(|_| rest.number(width(version, 1))).collect::<Option<_>>()?))
            })
        })
    }

    /// The type and the contents of each, in the order in which they apply.
    pub fn properties(&self, item: usize) -> Vec<(&'a [u8], Bytes<'a>)> {
        let own = || {
            let all = Vec::from_iter(self.meta.find(&["iprp", "ipco"])?.boxes());
            let (version, flags, mut rest) = versioned(self.meta.find(&["iprp", "ipma"])?)?;
            // The top bit of an index says whether the property is essential.
            let (bytes, mask) = if flags & 1 == 0 { (1, 0x7f) } else { (2, 0x7fff) };
            for _ in 0..rest.number(4)? {
                let owner = rest.number(width(version, 1))?;
                let indices: Vec<_> = (0..rest.number(1)?).map(|_| rest.number(bytes)).collect::<Option<_>>()?;
                if owner == item {
                    return Some(
                        indices.iter().filter_map(|index| all.get((index & mask).checked_sub(1)?)).copied().collect(),
                    );
                }
            }
            None
        };
        own().unwrap_or_default()
    }

    pub fn property(&self, item: usize, kind: &str) -> Option<Bytes<'a>> {
        self.properties(item).into_iter().find(|(own, _)| *own == kind.as_bytes()).map(|(_, contents)| contents)
    }

    pub fn data(&self, item: usize) -> Option<Vec<u8>> {
        let (version, _, mut rest) = versioned(self.meta.find(&["iloc"])?)?;
        let sizes = rest.number(2)?;
        let [offset_bytes, length_bytes, base_bytes, index_bytes] = [12, 8, 4, 0].map(|shift| sizes >> shift & 15);
        let index_bytes = if version > 0 { index_bytes } else { 0 };
        for _ in 0..rest.number(width(version, 2))? {
            let owner = rest.number(width(version, 2))?;
            let is_in_meta = version > 0 && rest.number(2)? & 15 == 1;
            let (_, base, count) = (rest.take(2)?, rest.number(base_bytes)?, rest.number(2)?);
            let mut extents = Bytes(rest.take(count * (index_bytes + offset_bytes + length_bytes))?);
            if owner != item {
                continue;
            }
            let (source, mut data) = (if is_in_meta { self.meta.find(&["idat"])?.0 } else { self.file }, Vec::new());
            for _ in 0..count {
                let (_, offset) = (extents.take(index_bytes)?, extents.number(offset_bytes)?);
                let (from, length) = (source.get(base.checked_add(offset)?..)?, extents.number(length_bytes)?);
                data.extend_from_slice(if length == 0 { from } else { from.get(..length)? });
                (data.len() <= self.file.len()).then_some(())?;
            }
            return Some(data);
        }
        None
    }
}
