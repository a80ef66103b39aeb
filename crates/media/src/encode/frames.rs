//! The bytes that carry a frame down a pipe.

use yuv::{BufferStoreMut, YuvConversionMode, YuvPlanarImageMut, YuvRange, YuvStandardMatrix};

use super::deep::{DeepYuv, HdrEncoder};
use super::settings::Settings;
use crate::{Picture, Pixels};

enum Form {
    Yuv420(YuvStandardMatrix),
    /// 16 bits of RGBA, from linear light.
    Hdr(HdrEncoder),
    Rgba8,
    Rgba16,
}

pub(crate) struct Packer {
    form: Form,
    /// What 16 bits of RGBA then become, if anything.
    deep_yuv: Option<DeepYuv>,
    alpha: bool,
    /// The size of the pictures.
    pub size: [u32; 2],
    /// The encoded size, which can be a pixel more.
    pub padded: [u32; 2],
}

impl Packer {
    pub fn new(settings: &Settings, alpha: bool, size: [u32; 2]) -> Self {
        let (raw, block) = (Self::raw(settings.is_deep(), size), settings.block());
        let matrix = if settings.is_bt601 { YuvStandardMatrix::Bt601 } else { YuvStandardMatrix::Bt709 };
        let form = if settings.takes_yuv420() { Form::Yuv420(matrix) } else { raw.form };
        let form = settings.hdr.map(HdrEncoder::new).map_or(form, Form::Hdr);
        let padded = [size[0].next_multiple_of(block.0), size[1].next_multiple_of(block.1)];
        Self { form, deep_yuv: DeepYuv::of(settings), alpha, size, padded }
    }

    /// RGBA, with 16 bits a channel if it is `deep`.
    pub fn raw(deep: bool, size: [u32; 2]) -> Self {
        Self { form: if deep { Form::Rgba16 } else { Form::Rgba8 }, deep_yuv: None, alpha: true, size, padded: size }
    }

    pub fn yuv420(size: [u32; 2]) -> Self {
        let padded = size.map(|side| side.next_multiple_of(2));
        Self { form: Form::Yuv420(YuvStandardMatrix::Bt709), padded, ..Self::raw(false, size) }
    }

    pub fn pixel_format(&self) -> &str {
        match (&self.form, self.alpha) {
            (Form::Yuv420(_), _) => "yuv420p",
            (Form::Rgba8, true) => "rgba",
            (Form::Rgba8, false) => "rgb0",
            (Form::Rgba16 | Form::Hdr(_), _) => self.deep_yuv.as_ref().map_or("rgba64", |yuv| &yuv.pixel_format),
        }
    }

    /// Replaces the contents of `bytes`.
    pub fn pack(&self, picture: Picture, bytes: &mut Vec<u8>) {
        let values = self.pad(match (&self.form, picture) {
            (Form::Hdr(encoder), picture) => encoder.encode(&picture.to_linear()),
            (Form::Rgba16, Picture { pixels: pixels @ Pixels::U16(_), .. }) => pixels.bytes().to_vec(),
            (Form::Rgba16, picture) => bytemuck::cast_slice(&picture.encoded::<u16>()).to_vec(),
            (_, Picture { pixels: Pixels::U8(values), .. }) => values,
            (_, picture) => picture.to_u8(),
        });
        let Form::Yuv420(matrix) = self.form else {
            *bytes = self.deep_yuv.iter().fold(values, |rgba, yuv| yuv.planes(&rgba, self.padded[0] as usize));
            return;
        };
        let [width, height] = self.padded;
        let luma = width as usize * height as usize;
        bytes.resize(luma * 3 / 2, 0);
        let (y_plane, chroma) = bytes.split_at_mut(luma);
        let (u_plane, v_plane) = chroma.split_at_mut(luma / 4);
        let [y_plane, u_plane, v_plane] = [y_plane, u_plane, v_plane].map(BufferStoreMut::Borrowed);
        let (y_stride, u_stride, v_stride) = (width, width / 2, width / 2);
        let mut planes = YuvPlanarImageMut { y_plane, y_stride, u_plane, u_stride, v_plane, v_stride, width, height };
        yuv::rgba_to_yuv420(&mut planes, &values, width * 4, YuvRange::Limited, matrix, YuvConversionMode::Balanced)
            .expect("the sizes agree");
    }

    /// Repeats the last column and row, so that no dark line shows.
    fn pad(&self, values: Vec<u8>) -> Vec<u8> {
        if self.size == self.padded {
            return values;
        }
        let ([width, height], [padded_width, padded_height]) = (self.size, self.padded);
        let row = values.len() / height as usize;
        let extra = row / width as usize * (padded_width - width) as usize;
        let rows = values.chunks(row).chain(values.rchunks(row)).take(padded_height as usize);
        rows.flat_map(|line| [line, &line[row - extra..]]).collect::<Vec<_>>().concat()
    }
}
