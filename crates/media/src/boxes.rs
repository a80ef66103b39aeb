//! The nested boxes of MP4, MOV and HEIF files (ISO/IEC 14496-12).

/// Big-endian numbers, one after another.
#[derive(Clone, Copy)]
pub struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    pub fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    pub fn number(&mut self, bytes: usize) -> Option<usize> {
        Some(self.take(bytes)?.iter().fold(0, |number, byte| number << 8 | usize::from(*byte)))
    }

    pub fn after(mut self, count: usize) -> Option<Self> {
        self.take(count).map(|_| self)
    }

    /// The type and the contents of each box, up to any that is cut short.
    pub fn boxes(mut self) -> impl Iterator<Item = (&'a [u8], Self)> {
        std::iter::from_fn(move || {
            let (kind, length) = self.header()?;
            Some((kind, Self(self.take(length.unwrap_or(self.0.len()))?)))
        })
    }

    /// A box's type, and the length of its contents unless they go on to the end.
    pub fn header(&mut self) -> Option<(&'a [u8], Option<usize>)> {
        let (size, kind) = (self.number(4)?, self.take(4)?);
        let length = match size {
            0 => None,
            1 => Some(self.number(8)?.checked_sub(16)?),
            _ => Some(size.checked_sub(8)?),
        };
        Some((kind, length))
    }

    pub fn find(self, path: &[&str]) -> Option<Self> {
        path.iter().try_fold(self, |outer, name| Some(outer.boxes().find(|(kind, _)| *kind == name.as_bytes())?.1))
    }

    /// The left, top, width and height that a `clap` box leaves of a picture.
    pub fn aperture(mut self, whole: [u32; 2]) -> Option<[u32; 4]> {
        let mut fraction = || Some(f64::from(self.number(4)? as i32) / self.number(4)? as f64);
        let (size, shift) = ([fraction()?, fraction()?], [fraction()?, fraction()?]);
        let [left, top] = [0, 1].map(|axis| (f64::from(whole[axis]) - size[axis]) / 2.0 + shift[axis]);
        within([left, top, size[0], size[1]].map(|length| length as u32), whole)
    }
}

/// The same left, top, width and height, if they are a part of the picture.
pub fn within(part @ [left, top, width, height]: [u32; 4], whole: [u32; 2]) -> Option<[u32; 4]> {
    let fits = left.saturating_add(width) <= whole[0] && top.saturating_add(height) <= whole[1];
    (fits && width.min(height) > 0).then_some(part)
}
