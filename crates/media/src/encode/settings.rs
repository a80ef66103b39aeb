//! From a container and a user's wishes to the encoder's arguments.

use std::path::Path;

use fragloom_base::Result;
use fragloom_base::output::unwritable;

use super::deep::DeepYuv;
use crate::colour::is_high_definition;
use crate::{Container, Hdr, OutputOptions};

pub(crate) struct Settings {
    encoder: String,
    /// Where this is unknown, ffmpeg picks the encoder's best.
    pub pixel_format: Option<String>,
    defaults: &'static [&'static str],
    pub hdr: Option<Hdr>,
    pub is_bt601: bool,
}

impl Settings {
    pub fn new(path: &Path, container: Container, options: &OutputOptions, size: [u32; 2]) -> Result<Self> {
        let codec = options.codec.as_deref().unwrap_or(container.usual_codec(options.alpha)).to_lowercase();
        let is_of = |family: &[&str]| family.iter().any(|name| codec.contains(name)) && !codec.ends_with("rgb");
        let (encoder, defaults): (&str, &[&str]) = match codec.as_str() {
            // A GIF's frames are kept without loss until its palette is known.
            _ if container == Container::Gif => ("ffv1", &[]),
            "h264" | "libx264" => (&codec, &[]),
            "hevc" | "h265" | "libx265" => ("libx265", &["-x265-params", "log-level=error"]),
            "vp9" | "libvpx-vp9" => ("libvpx-vp9", &["-row-mt", "1", "-cpu-used", "4"]),
            "vp8" | "libvpx" => ("libvpx", &["-auto-alt-ref", "0"]),
            "prores" => ("prores_ks", &["-vendor", "apl0"]),
            "webp" => ("libwebp_anim", &["-quality", "90"]),
            "theora" => ("libtheora", &["-q:v", "8"]),
            other => (other, &[]),
        };
        let (opaque, with_alpha) = match () {
            () if matches!(container, Container::Gif | Container::WebP) => (Some("bgra"), Some("bgra")),
            () if is_of(&["prores"]) => (Some("yuv422p10le"), Some("yuva444p10le")),
            () if is_of(&["vp8", "vp9", "vpx"]) && container != Container::Mp4 => (Some("yuv420p"), Some("yuva420p")),
            () if is_of(&["hevc_videotoolbox"]) => (Some("yuv420p"), Some("bgra")),
            () if is_of(&["264", "265", "hevc", "av1", "vp9", "theora", "mpeg", "avframe"]) => (Some("yuv420p"), None),
            () => (None, None),
        };
        if options.alpha && opaque.is_some() && with_alpha.is_none() {
            return Err(unwritable(path, format!("{codec} video has no alpha here"))
                .hint("alpha is kept by .mov (ProRes), .webm (VP9), .webp, .gif and picture sequences"));
        }
        let usual = if options.alpha { with_alpha } else { opaque };
        let chosen = options.pixel_format.as_deref().filter(|_| container != Container::Gif);
        let pixel_format = chosen.or(usual).map(str::to_owned);
        // These formats have no way to name another matrix, and Y4M names none.
        let is_bt601 = is_of(&["theora", "jpeg"]) || container == Container::Y4m && !is_high_definition(size);
        let settings = Self { encoder: encoder.to_owned(), pixel_format, defaults, hdr: options.hdr, is_bt601 };
        if options.hdr.is_some() && (!settings.is_deep() || container == Container::Y4m) {
            return Err(unwritable(path, "HDR needs 10 bits or more, and a format that can be tagged")
                .hint("it is kept by .mp4, .mov, .mkv and .webm, with their usual codecs and pixel formats"));
        }
        Ok(settings)
    }

    /// What the width and the height must be multiples of.
    pub fn block(&self) -> (u32, u32) {
        let is_like = |names: &[&str]| self.pixel_format.iter().any(|own| names.iter().any(|name| own.contains(name)));
        match (is_like(&["420", "nv12", "nv21", "p010"]), is_like(&["422"])) {
            (true, _) => (2, 2),
            (_, true) => (2, 1),
            _ => (1, 1),
        }
    }

    /// Whether the encoder keeps more than 8 bits.
    pub fn is_deep(&self) -> bool {
        self.pixel_format.as_ref().is_some_and(|name| name.ends_with("le") || name.ends_with("be"))
    }

    /// Whether frames are converted before the pipe, which is much faster than ffmpeg's own conversion.
    pub fn takes_yuv420(&self) -> bool {
        self.pixel_format.as_deref() == Some("yuv420p")
    }

    pub fn arguments(&self, container: Container, options: &OutputOptions) -> Vec<String> {
        let [matrix, primaries, transfer] = self.hdr.map_or(["bt709"; 3], |hdr| ["bt2020nc", "bt2020", hdr.name()]);
        // Some encoders take their tags from the frames, and some from the stream.
        let tag = format!("setparams=colorspace={matrix}:color_primaries={primaries}:color_trc={transfer}:range=tv");
        let tags = ["-colorspace", matrix, "-color_primaries", primaries, "-color_trc", transfer, "-color_range", "tv"];
        let scale =
            format!("scale=out_color_matrix={primaries}:out_range=tv:flags=bicubic+accurate_rnd+full_chroma_inp");
        let convert = format!("{scale},{tag}");
        let mut arguments = vec!["-c:v", &self.encoder];
        arguments.extend(self.pixel_format.iter().flat_map(|name| ["-pix_fmt", name]));
        arguments.extend(self.defaults);
        let is_rgb = self.pixel_format.iter().any(|name| ["rgb", "bgr", "gbr"].iter().any(|part| name.contains(part)));
        if (self.takes_yuv420() || DeepYuv::of(self).is_some()) && !self.is_bt601 {
            arguments.extend(["-vf", &tag, "-chroma_sample_location", "center"].iter().chain(&tags));
        } else if !is_rgb && !self.is_bt601 {
            arguments.extend(["-vf", &convert].iter().chain(&tags));
        }
        let has = |wanted: &str| options.encoder.iter().any(|(name, _)| name == wanted);
        if self.encoder.starts_with("libvpx") && !has("b") {
            arguments.extend(["-crf", "24", "-b:v", if self.encoder == "libvpx" { "50M" } else { "0" }]);
        }
        // QuickTime plays HEVC only under this tag.
        if ["265", "hevc"].iter().any(|name| self.encoder.contains(name))
            && matches!(container, Container::Mp4 | Container::Mov)
        {
            arguments.extend(["-tag:v", "hvc1"]);
        }
        arguments.into_iter().map(str::to_owned).collect()
    }
}
