//! A picture's values in memory, as devices give them and files take them.

/// Four values for each pixel.
#[derive(Clone, Debug, PartialEq)]
pub enum Pixels {
    /// Encoded sRGB.
    U8(Vec<u8>),
    /// Encoded sRGB.
    U16(Vec<u16>),
    /// Linear light.
    F32(Vec<f32>),
}

impl Pixels {
    /// Of one value.
    pub fn bits(&self) -> u32 {
        match self {
            Self::U8(_) => 8,
            Self::U16(_) => 16,
            Self::F32(_) => 32,
        }
    }

    /// The values as they are in memory.
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::U8(values) => values,
            Self::U16(values) => bytemuck::cast_slice(values),
            Self::F32(values) => bytemuck::cast_slice(values),
        }
    }
}
