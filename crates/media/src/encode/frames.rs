//! The bytes that carry a frame to the encoder.

use std::borrow::Cow;

use yuv::{BufferStoreMut, YuvConversionMode, YuvPlanarImageMut, YuvRange, YuvStandardMatrix};

use super::settings::Settings;
use crate::{Picture, Pixels};

#[derive(Clone, Copy)]
enum Form {
    Yuv420,
    Rgba8,
    Rgba16,
}

pub(super) struct Packer {
    form: Form,
    alpha: bool,
    /// The encoded size, which can be a pixel more than that of the pictures.
    pub width: u32,
    pub height: u32,
}

impl Packer {
    pub fn new(settings: &Settings, alpha: bool, width: u32, height: u32) -> Self {
        let form = match (settings.takes_yuv420(), settings.is_deep()) {
            (true, _) => Form::Yuv420,
            (_, true) => Form::Rgba16,
            _ => Form::Rgba8,
        };
        let block = settings.block();
        Self { form, alpha, width: width.next_multiple_of(block.0), height: height.next_multiple_of(block.1) }
    }

    pub fn pixel_format(&self) -> &'static str {
        match (self.form, self.alpha) {
            (Form::Yuv420, _) => "yuv420p",
            (Form::Rgba8, true) => "rgba",
            (Form::Rgba8, false) => "rgb0",
            (Form::Rgba16, _) => "rgba64le",
        }
    }

    /// Replaces the contents of `bytes`.
    pub fn pack(&self, picture: &Picture, bytes: &mut Vec<u8>) {
        let values = match (self.form, &picture.pixels) {
            (Form::Rgba16, _) => picture.to_u16().into_iter().flat_map(u16::to_le_bytes).collect(),
            (_, Pixels::U8(values)) => Cow::Borrowed(values.as_slice()),
            _ => picture.to_u8().into(),
        };
        let values = self.padded(values, picture);
        let Form::Yuv420 = self.form else {
            *bytes = values.into_owned();
            return;
        };
        let Self { width, height, .. } = *self;
        let luma = width as usize * height as usize;
        bytes.resize(luma * 3 / 2, 0);
        let (y_plane, chroma) = bytes.split_at_mut(luma);
        let (u_plane, v_plane) = chroma.split_at_mut(luma / 4);
        let [y_plane, u_plane, v_plane] = [y_plane, u_plane, v_plane].map(BufferStoreMut::Borrowed);
        let (y_stride, u_stride, v_stride) = (width, width / 2, width / 2);
        let mut planes = YuvPlanarImageMut { y_plane, y_stride, u_plane, u_stride, v_plane, v_stride, width, height };
        let (range, matrix) = (YuvRange::Limited, YuvStandardMatrix::Bt709);
        yuv::rgba_to_yuv420(&mut planes, &values, width * 4, range, matrix, YuvConversionMode::Balanced)
            .expect("the sizes agree");
    }

    /// Repeats the last column and row, so that no dark line shows.
    fn padded<'a>(&self, values: Cow<'a, [u8]>, picture: &Picture) -> Cow<'a, [u8]> {
        if (picture.width, picture.height) == (self.width, self.height) {
            return values;
        }
        let row = values.len() / picture.height as usize;
        let extra = row / picture.width as usize * (self.width - picture.width) as usize;
        let rows = values.chunks(row).chain(values.rchunks(row)).take(self.height as usize);
        rows.flat_map(|line| [line, &line[row - extra..]]).collect::<Vec<_>>().concat().into()
    }
}
