//! The state of the keys, as Shadertoy's keyboard texture holds it.

const KEYS: usize = 256;
const HELD: usize = 0;
const PRESSED: usize = 1;
const TOGGLED: usize = 2;

/// Keys go by JavaScript's `keyCode`: 32 is the space bar, 37 to 40 are the arrows, and 65 is A.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Keyboard([[u8; KEYS]; 3]);

impl Default for Keyboard {
    fn default() -> Self {
        Self([[0; KEYS]; 3])
    }
}

impl Keyboard {
    /// The texture's width and height.
    pub const SIZE: [u32; 2] = [KEYS as u32, 3];

    /// A key that is held already is repeating, which counts for nothing.
    pub fn press(&mut self, code: u8) {
        let key = usize::from(code);
        if self.0[HELD][key] == 0 {
            self.0[HELD][key] = u8::MAX;
            self.0[PRESSED][key] = u8::MAX;
            self.0[TOGGLED][key] ^= u8::MAX;
        }
    }

    pub fn release(&mut self, code: u8) {
        self.0[HELD][usize::from(code)] = 0;
    }

    /// Call after each frame, so that a press is seen once.
    pub fn end_frame(&mut self) {
        self.0[PRESSED].fill(0);
    }

    /// One byte a texel, bottom row first.
    pub fn texels(&self) -> &[u8] {
        self.0.as_flattened()
    }
}
