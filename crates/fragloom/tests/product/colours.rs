//! Colour tags are followed, from a clip's planes to the picture.

use crate::footage::{COPY, assert_close};
use crate::support::Folder;

/// One frame of one colour, with these codes and tags.
fn tagged(folder: &Folder, form: &str, [y, u, v]: [u32; 3], [matrix, primaries, transfer]: [&str; 3]) {
    let source = format!("color=s=16x16:r=10:d=0.1,format={form},geq={y}:{u}:{v}");
    let tags = format!("setparams=colorspace={matrix}:color_primaries={primaries}:color_trc={transfer}:range=tv");
    let stream = format!("-colorspace {matrix} -color_primaries {primaries} -color_trc {transfer}");
    folder.ffmpeg(&format!("-f lavfi -i {source} -vf {tags} {stream} -c:v ffv1 in.mkv"));
}

#[test]
fn planes_of_each_shape_and_depth_give_ffmpegs_picture() {
    let folder = Folder::with(&[("copy.glsl", COPY)]);
    for form in ["yuv420p", "yuv422p10le", "yuv444p12le", "yuva420p", "yuva444p10le", "yuv411p", "gbrp", "gray"] {
        folder.ffmpeg(&format!("-f lavfi -i color=s=8x4:d=0.04,format=gbrap,geq=r=99+Y*30:g=99+Y*30:b=60+Y*30:a=200,format={form} -c:v ffv1 in.mkv"));
        let wanted = folder.ffmpeg("-i in.mkv -sws_flags accurate_rnd+full_chroma_int -pix_fmt rgba -f rawvideo -");
        for plain in ["", "--plain"] {
            assert_close(&folder.render(&format!("copy.glsl -i in.mkv --alpha {plain}")), &wanted, 3);
        }
    }
}

#[test]
fn blocks_of_chroma_start_at_the_top_of_an_odd_height() {
    let folder = Folder::with(&[("copy.glsl", COPY)]);
    folder.write(
        "in.y4m",
        [&b"YUV4MPEG2 W1 H3 F1:1 C420jpeg\nFRAME\n"[..], &[126; 3], &[240, 128], &[128, 240]].concat(),
    );
    let picture = folder.render("copy.glsl -i in.y4m");
    assert_eq!(
        Vec::from_iter(picture.pixels().map(|pixel| [pixel[0], pixel[2]])),
        [[128, 255], [128, 255], [255, 128]]
    );
}

#[test]
fn curves_and_primaries_are_converted() {
    let folder = Folder::with(&[]);
    let cases = [
        // 41 nits are a fifth of reference white, which itself is shown at 0.8.
        ([432, 512, 512], ["bt2020nc", "bt2020", "smpte2084"], [123; 3]),
        ([721, 512, 512], ["bt2020nc", "bt2020", "arib-std-b67"], [231; 3]),
        ([502, 512, 512], ["bt709", "bt709", "linear"], [188; 3]),
        ([502, 512, 512], ["bt709", "bt709", "log100"], [89; 3]),
        // Display P3's 0.7, 0.3, 0.3.
        ([401, 471, 691], ["bt709", "smpte432", "iec61966-2-1"], [193, 67, 73]),
    ];
    for (codes, tags, colour) in cases {
        tagged(&folder, "yuv444p10le", codes, tags);
        assert_close(&folder.colour_of("in.mkv")[..3], &colour, 2);
    }
}

#[test]
fn hdr_stays_hdr_with_either_curve() {
    let folder = Folder::with(&[("copy.glsl", COPY)]);
    // About 600 nits, in a green that sRGB does not have.
    tagged(&folder, "yuv420p10le", [640, 440, 450], ["bt2020nc", "bt2020", "smpte2084"]);
    assert!(folder.exits(0, "render copy.glsl -i in.mkv -o flat.mp4").1.contains("does not keep the input's HDR"));
    folder.run("render copy.glsl -i in.mkv --hdr hlg -o hlg.mp4");
    folder.run("render copy.glsl -i hlg.mp4 --hdr pq -o pq.mp4");
    assert_eq!(folder.streams("hlg.mp4", "color_transfer"), ["arib-std-b67"]);
    let tags = folder.streams("pq.mp4", "pix_fmt,color_space,color_transfer,color_primaries");
    assert_eq!(tags, ["yuv420p10le,bt2020nc,smpte2084,bt2020"]);
    let planes = folder.ffmpeg("-i pq.mp4 -f rawvideo -");
    let codes = [0, 256, 320].map(|index| u16::from_le_bytes(planes.as_chunks().0[index]));
    assert!(codes.iter().zip([640, 440, 450]).all(|(code, own)| code.abs_diff(own) <= 4), "{codes:?}");
    assert!(folder.error("render copy.glsl -i in.mkv --hdr pq -o a.png").contains("only a video"));
}

#[test]
fn untagged_video_is_read_as_players_read_it() {
    let folder = Folder::with(&[]);
    for (size, codes) in [("16x16", "81:90:240"), ("1280x16", "63:102:240")] {
        folder.ffmpeg(&format!("-f lavfi -i color=s={size}:d=0.04,geq={codes} in.y4m"));
        assert_close(&folder.colour_of("in.y4m"), &[255, 0, 0, 255], 2);
    }
}
