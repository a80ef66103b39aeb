//! Pictures that wait in a temporary file, so that their number costs no memory.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use fragloom_base::{Diagnostic, Result};

use crate::{Picture, Pixels};

/// Gives them back in the order that they came.
pub struct Spool {
    file: File,
    /// The width, the height and the bits of each.
    waiting: VecDeque<[u32; 3]>,
    bytes_taken: u64,
}

impl Spool {
    pub fn new() -> Result<Self> {
        Ok(Self { file: tempfile::tempfile().map_err(refusal)?, waiting: VecDeque::new(), bytes_taken: 0 })
    }

    pub fn add(&mut self, Picture { width, height, pixels }: &Picture) -> Result<()> {
        self.waiting.push_back([*width, *height, pixels.bits()]);
        self.file.seek(SeekFrom::End(0)).and_then(|_| self.file.write_all(pixels.bytes())).map_err(refusal)
    }

    pub fn take(&mut self) -> Result<Option<Picture>> {
        let Some([width, height, bits]) = self.waiting.pop_front() else { return Ok(None) };
        let count = 4 * width as usize * height as usize;
        let pixels = match bits {
            8 => self.read(count).map(Pixels::U8),
            16 => self.read(count).map(Pixels::U16),
            _ => self.read(count).map(Pixels::F32),
        };
        Ok(Some(Picture { width, height, pixels: pixels.map_err(refusal)? }))
    }

    fn read<T: bytemuck::Pod>(&mut self, count: usize) -> io::Result<Vec<T>> {
        let mut values = vec![T::zeroed(); count];
        self.file.seek(SeekFrom::Start(self.bytes_taken))?;
        self.bytes_taken += size_of_val(&values[..]) as u64;
        self.file.read_exact(bytemuck::cast_slice_mut(&mut values)).map(|()| values)
    }
}

fn refusal(cause: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot keep frames in {}: {cause}", std::env::temp_dir().display()))
}
