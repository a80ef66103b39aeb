//! NumPy's arrays as pictures, and back. Each way takes one pass over the pixels at most.

use bytemuck::Pod;
use fragloom::{Depth, Picture, Pixels, Texels};
use numpy::ndarray::{ArrayView3, Axis};
use numpy::prelude::*;
use numpy::{Element, PyArray1, PyArrayDescr, PyArrayDyn, PyUntypedArray};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

pub struct Given {
    pub texels: Texels,
    pub has_alpha: bool,
}

impl Given {
    pub fn of(array: &Bound<'_, PyAny>) -> PyResult<Self> {
        let dtype = array.cast::<PyUntypedArray>()?.dtype();
        match depth_of(&dtype)? {
            Depth::U8 => Self::read(array.cast()?, Depth::U8, u8::MAX, |value: u8| value),
            Depth::U16 => Self::read(array.cast()?, Depth::U16, u16::MAX, |value: u16| value),
            Depth::F32 if dtype.itemsize() == 4 => Self::read(array.cast()?, Depth::F32, 1.0, |value: f32| value),
            Depth::F32 => Self::read(array.cast()?, Depth::F32, 1.0, |value: f64| value as f32),
        }
    }

    fn read<From: Element + Copy, To: Pod + Send>(
        array: &Bound<'_, PyArrayDyn<From>>,
        depth: Depth,
        full: To,
        convert: impl Fn(From) -> To + Send,
    ) -> PyResult<Self> {
        let (&[height, width] | &[height, width, 1 | 3 | 4]) = array.shape() else {
            let shape = array.getattr("shape")?;
            return Err(PyValueError::new_err(format!(
                "a picture is (height, width) or (height, width, 3 or 4), not {shape}"
            )));
        };
        let size = [width, height].map(|side| u32::try_from(side).unwrap_or(u32::MAX));
        Picture::check_size(size[0], size[1])
            .map_err(|cause| PyValueError::new_err(format!("this array is no picture: {cause}")))?;
        let borrowed = array.try_readonly()?;
        let view = if array.ndim() == 2 { borrowed.as_array().insert_axis(Axis(2)) } else { borrowed.as_array() };
        let view: ArrayView3<'_, From> = view.into_dimensionality().expect("it has three axes");
        let has_alpha = view.dim().2 == 4;
        let bytes = array.py().detach(move || bottom_up_rgba(view, full, convert));
        Ok(Self { texels: Texels { size, depth, is_opaque: !has_alpha, bytes }, has_alpha })
    }
}

fn bottom_up_rgba<From: Copy, To: Pod>(view: ArrayView3<'_, From>, full: To, convert: impl Fn(From) -> To) -> Vec<u8> {
    let ((height, width, channels), texel_bytes) = (view.dim(), size_of::<[To; 4]>());
    let mut bytes = vec![0; height * width * texel_bytes];
    for (row, target) in view.outer_iter().zip(bytes.rchunks_exact_mut(width * texel_bytes)) {
        let texels = target.chunks_exact_mut(texel_bytes);
        let put = |texel: &mut [u8], rgba: [To; 4]| texel.copy_from_slice(bytemuck::cast_slice(&rgba));
        match (row.as_slice(), channels) {
            (Some(values), 4) => {
                texels.zip(values.as_chunks().0).for_each(|(texel, &rgba)| put(texel, rgba.map(&convert)))
            }
            (Some(values), 3) => texels.zip(values.as_chunks().0).for_each(|(texel, &[red, green, blue])| {
                put(texel, [convert(red), convert(green), convert(blue), full]);
            }),
            _ => texels.enumerate().for_each(|(x, texel)| {
                let value = |channel: usize| convert(row[[x, channel.min(channels - 1)]]);
                put(texel, [value(0), value(1), value(2), if channels == 4 { value(3) } else { full }]);
            }),
        }
    }
    bytes
}

pub fn depth_of(dtype: &Bound<'_, PyAny>) -> PyResult<Depth> {
    let dtype = PyArrayDescr::new(dtype.py(), dtype)?;
    match (dtype.kind(), dtype.itemsize(), dtype.is_native_byteorder().unwrap_or(true)) {
        (b'u', 1, true) => Ok(Depth::U8),
        (b'u', 2, true) => Ok(Depth::U16),
        (b'f', 4 | 8, true) => Ok(Depth::F32),
        _ => Err(PyTypeError::new_err(format!("a picture is of uint8, uint16, float32 or float64, not {dtype}"))),
    }
}

/// Its pixels then have three values each. They are closed up where they lie.
pub fn without_alpha(mut picture: Picture) -> Picture {
    fn close_up<T: Copy>(values: &mut Vec<T>) {
        let count = values.len() / 4;
        (1..count).for_each(|pixel| values.copy_within(4 * pixel..4 * pixel + 4, 3 * pixel));
        values.truncate(3 * count);
    }
    match &mut picture.pixels {
        Pixels::U8(values) => close_up(values),
        Pixels::U16(values) => close_up(values),
        Pixels::F32(values) => close_up(values),
    }
    picture
}

/// The array takes over the picture's memory.
pub fn array_of(py: Python<'_>, Picture { width, height, pixels }: Picture) -> PyResult<Bound<'_, PyAny>> {
    let flat = match pixels {
        Pixels::U8(values) => PyArray1::from_vec(py, values).into_any(),
        Pixels::U16(values) => PyArray1::from_vec(py, values).into_any(),
        Pixels::F32(values) => PyArray1::from_vec(py, values).into_any(),
    };
    flat.call_method1("reshape", (height, width, -1))
}
