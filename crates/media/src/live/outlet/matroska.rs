//! Raw frames and samples in one stream, each with its time. The ids are those of RFC 9559.

use crate::{Rate, SAMPLE_RATE};

const PICTURE: u8 = 1;
const SOUND: u8 = 2;
/// Times are in microseconds.
const TICK_NANOSECONDS: u64 = 1000;

/// The start of an element whose contents have this length.
fn head(id: u32, length: usize) -> Vec<u8> {
    let id = id.to_be_bytes().into_iter().skip_while(|&byte| byte == 0);
    id.chain((1 << 56 | length as u64).to_be_bytes()).collect()
}

fn element(id: u32, contents: &[u8]) -> Vec<u8> {
    [&head(id, contents.len()), contents].concat()
}

fn number(id: u32, value: impl Into<u64>) -> Vec<u8> {
    element(id, &value.into().to_be_bytes())
}

fn group(id: u32, parts: &[Vec<u8>]) -> Vec<u8> {
    element(id, &parts.concat())
}

/// For frames of 8-bit YUV 4:2:0 in BT.709, and big-endian stereo of 16 bits.
pub fn header([width, height]: [u32; 2], rate: Rate) -> Vec<u8> {
    let track = |index: u8, codec: &str, rest: &[Vec<u8>]| {
        // Its number, its id, and its type, which for these two is the same again.
        let own = [0xd7, 0x73c5, 0x83].map(|id| number(id, index));
        group(0xae, &[&own[..], &[element(0x86, codec.as_bytes())], rest].concat())
    };
    // The matrix, the range, the transfer and the primaries.
    let colour = group(0x55b0, &[0x55b1, 0x55b9, 0x55ba, 0x55bb].map(|id| number(id, 1_u8)));
    let video = group(0xe0, &[number(0xb0, width), number(0xba, height), element(0x2e_b524, b"I420"), colour]);
    let frame_length = number(0x23_e383, (rate.time_of(1) * 1e9).round() as u64);
    let audio =
        group(0xe1, &[element(0xb5, &f64::from(SAMPLE_RATE).to_be_bytes()), number(0x9f, 2_u8), number(0x6264, 16_u8)]);
    let tracks = [track(PICTURE, "V_UNCOMPRESSED", &[frame_length, video]), track(SOUND, "A_PCM/INT/BIG", &[audio])];
    let endless_segment = vec![0x18, 0x53, 0x80, 0x67, 0xff];
    [
        group(0x1a45_dfa3, &[element(0x4282, b"matroska"), number(0x4287, 4_u8), number(0x4285, 2_u8)]),
        endless_segment,
        group(
            0x1549_a966,
            &[number(0x2a_d7b1, TICK_NANOSECONDS), element(0x4d80, b"fragloom"), element(0x5741, b"fragloom")],
        ),
        group(0x1654_ae6b, &tracks),
    ]
    .concat()
}

/// What goes before a frame of this many bytes, which is shown when `sample` is heard.
pub fn before_picture(sample: u64, length: usize) -> Vec<u8> {
    cluster(PICTURE, sample, length)
}

pub fn before_sound(sample: u64, length: usize) -> Vec<u8> {
    cluster(SOUND, sample, length)
}

fn cluster(track: u8, sample: u64, length: usize) -> Vec<u8> {
    let time = number(0xe7, sample * (1_000_000_000 / TICK_NANOSECONDS) / u64::from(SAMPLE_RATE));
    let is_key_frame = 0x80;
    let inside = [time, head(0xa3, 4 + length), vec![0x80 | track, 0, 0, is_key_frame]].concat();
    [head(0x1f43_b675, inside.len() + length), inside].concat()
}
