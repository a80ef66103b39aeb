//! The textures that shaders use as tables of numbers.

use super::grid;

/// The side of the tile that blue noise repeats.
const BLUE_TILE: usize = 256;
const BLUE_ROUNDS: usize = 4;

/// The finaliser of SplitMix64. Pictures must not change with the version of a random-number crate.
pub(super) fn hash(seed: u32, index: u32) -> u32 {
    let bits = ((u64::from(seed) << 32) | u64::from(index)).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    ((bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb) >> 32) as u32
}

/// From 0 to 1.
pub(super) fn random(seed: u32, index: u32) -> f32 {
    hash(seed, index) as f32 / u32::MAX as f32
}

pub(super) fn uniform(count: usize) -> Vec<u8> {
    (0..count as u32).map(|index| hash(count as u32, index) as u8).collect()
}

/// Green and alpha are red and blue moved by (37, 17), so that one fetch reads two slices of 3D noise.
pub(super) fn shifted(size: usize) -> Vec<u8> {
    let values = uniform(size * size * 2);
    let at = |x: usize, y: usize, channel: usize| values[(y % size * size + x % size) * 2 + channel];
    let texel = |x, y| {
        let (from_x, from_y) = (x + size - 37, y + size - 17);
        [at(x, y, 0), at(from_x, from_y, 0), at(x, y, 1), at(from_x, from_y, 1)]
    };
    grid(size, size, texel).into_flattened()
}

/// Alpha is the next texel's blue.
pub(super) fn small(size: usize) -> Vec<u8> {
    let values = uniform(size * size * 3);
    let at = |x: usize, y: usize, channel: usize| values[(y * size + x % size) * 3 + channel];
    grid(size, size, |x, y| [at(x, y, 0), at(x, y, 1), at(x, y, 2), at(x + 1, y, 2)]).into_flattened()
}

pub(super) fn bayer(size: usize) -> Vec<u8> {
    let rank = |x: usize, y: usize| {
        (0..size.ilog2()).fold(0, |rank, bit| rank * 4 + (((x ^ y) >> bit) & 1) * 2 + ((y >> bit) & 1))
    };
    grid(size, size, |x, y| (rank(x, y) * 255 / (size * size - 1)) as u8)
}

pub(super) fn blue(size: usize) -> Vec<u8> {
    let tiles = [0, 1, 2, 3].map(blue_tile);
    grid(size, size, |x, y| tiles.each_ref().map(|tile| tile[y % BLUE_TILE * BLUE_TILE + x % BLUE_TILE]))
        .into_flattened()
}

/// Takes the low frequencies out of white noise and spreads the levels evenly again, a few times over.
fn blue_tile(seed: u32) -> Vec<u8> {
    let mut ranks: Vec<i32> = (0..BLUE_TILE.pow(2) as u32).map(|index| (hash(seed, index) >> 16) as i32).collect();
    for _ in 0..BLUE_ROUNDS {
        let at = |x: usize, y: usize| ranks[y % BLUE_TILE * BLUE_TILE + x % BLUE_TILE];
        let row = |x, y| at(x + BLUE_TILE - 1, y) + 2 * at(x, y) + at(x + 1, y);
        let detail = |x, y| 16 * at(x, y) - row(x, y + BLUE_TILE - 1) - 2 * row(x, y) - row(x, y + 1);
        let mut order = grid(BLUE_TILE, BLUE_TILE, |x, y| (i64::from(detail(x, y)) << 16) | (y * BLUE_TILE + x) as i64);
        order.sort_unstable();
        for (key, rank) in order.into_iter().zip(0..) {
            ranks[usize::from(key as u16)] = rank;
        }
    }
    ranks.into_iter().map(|rank| (rank >> 8) as u8).collect()
}
