//! `fragloom render`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::Args;
use fragloom::{
    Batch, Diagnostic, Document, Engine, Export, Exported, Files, Look, Options, Picture, PictureOptions, RawFrames,
    Result, Severity, read_picture, write_picture,
};

use crate::golden::{Leeway, Mismatch, look_of};
use crate::progress::Meter;
use crate::rendering::Rendering;
use crate::{arguments, report};

#[derive(Args)]
#[command(mut_group("Leeway", |group| group.requires("expect")))]
pub struct Render {
    /// The file to write. Its extension picks the format; frame%04d.png is a sequence, %s.png or a folder takes many pictures, and - is standard output
    #[arg(short, long, allow_hyphen_values = true, required_unless_present_any = ["expect", "probe"])]
    output: Option<PathBuf>,
    /// What standard output gets [default: rgba]
    #[arg(long, value_name = "NAME", value_parser = ["rgba", "y4m"])]
    format: Option<String>,
    /// Standard input has bare frames of this size, and of this pixel format of ffmpeg's [default: rgba]
    #[arg(long, value_name = "WxH[:FORMAT]", value_parser = raw_frames)]
    raw: Option<RawFrames>,
    /// Fail if the picture differs from this one, and write a picture of the difference
    #[arg(long, value_name = "FILE", conflicts_with = "length")]
    expect: Option<PathBuf>,
    #[command(flatten)]
    leeway: Leeway,
    /// Print a pixel's unclamped red, green, blue and alpha, and the line that made a NaN. Pixels count from the bottom left
    #[arg(long, value_name = "X,Y", value_parser = pixel, conflicts_with = "length")]
    probe: Vec<[u32; 2]>,
    /// Work as if started in this folder
    #[arg(short = 'C', long, value_name = "DIR")]
    directory: Option<PathBuf>,
    /// Print only warnings and errors
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    rendering: Rendering,
    /// The rest of a first input's pattern, once the shell has made names of it
    #[arg(hide = true, requires = "inputs")]
    more_pictures: Vec<PathBuf>,
}

impl Render {
    pub fn execute(&self) -> Result<()> {
        if let Some(folder) = &self.directory {
            std::env::set_current_dir(folder)
                .map_err(|cause| Diagnostic::error(format!("cannot work in {}: {cause}", folder.display())))?;
        }
        report::recoveries(std::slice::from_ref(&self.rendering.file));
        // The expected picture counts as an input, so that the output cannot replace it.
        let files = Files::default();
        let expected =
            self.expect.as_deref().map(|path| read_picture(&files, path).map(|picture| (path, picture))).transpose()?;
        let options = self.rendering.options(&files);
        if let Some(batch) = self.batch(&options)? {
            return self.write_batch(&options, &batch);
        }
        self.read_pipe(&options)?;
        let mut has_spoken = false;
        let mut open = || -> Result<_> {
            let (document, mut engine) = self.rendering.open(&files)?;
            // The same frame has the same warnings and `debug()` lines.
            if std::mem::replace(&mut has_spoken, true) {
                engine.on_message(|_| {});
            }
            Ok((document, engine))
        };
        if let Some(output) = &self.output {
            self.write(open()?, output)?;
        }
        if !self.probe.is_empty()
            && let Some(pixel) = self.print_probes(open()?)?
        {
            self.explain_nan(open()?, pixel);
        }
        expected.map_or(Ok(()), |(path, picture)| self.compare(open()?, path, &picture))
    }

    fn batch(&self, options: &Options) -> Result<Option<Batch>> {
        let inputs = Vec::from_iter(options.inputs.first().into_iter().chain(&self.more_pictures).cloned());
        let batch = Batch::of(&options.files, &inputs, self.output.as_deref().unwrap_or(Path::new("-")))?;
        if batch.is_some() && (self.expect.is_some() || !self.probe.is_empty()) {
            return Err(Diagnostic::error("`--expect` and `--probe` are for one picture"));
        }
        Ok(batch)
    }

    fn read_pipe(&self, options: &Options) -> Result<()> {
        match options.inputs.iter().any(|input| input == Path::new("-")) {
            false if self.raw.is_some() => {
                Err(Diagnostic::error("`--raw` describes standard input").hint("add `-i -`"))
            }
            false => Ok(()),
            true if std::io::stdin().is_terminal() => {
                Err(Diagnostic::error("`-i -` reads a clip, and standard input is a terminal").hint("pipe one in"))
            }
            true => {
                let raw = self.raw.clone().map(|raw| RawFrames { rate: self.rendering.take().rate, ..raw });
                options.read_pipe(std::io::stdin(), raw.as_ref())
            }
        }
    }

    fn export(&self) -> Export {
        let output = self.output.clone().unwrap_or_default();
        Export { y4m: self.format.as_deref() == Some("y4m"), ..self.rendering.export(output) }
    }

    fn write_batch(&self, options: &Options, batch: &Batch) -> Result<()> {
        let (mut engine, export, mut meter) = (self.rendering.start_engine()?, self.export(), Meter::new(self.quiet));
        meter.unit = "pictures";
        let exported = engine.export_batch(&self.rendering.file, options, batch, &export, &mut |it| meter.watch(it));
        drop(meter);
        let Exported { frames, stopped, .. } = exported?;
        if !self.quiet || stopped {
            let (start, plural) = (if stopped { "stopped, and " } else { "" }, if frames == 1 { "" } else { "s" });
            let (output, device) = (export.output.display(), engine.device());
            report::note(format_args!("{start}wrote {frames} picture{plural} to {output}, on {device}"));
        }
        Ok(())
    }

    fn write(&self, (mut document, mut engine): (Document, Engine), output: &Path) -> Result<()> {
        if output == Path::new("-") {
            if !self.probe.is_empty() {
                return Err(Diagnostic::error("raw frames and `--probe` cannot share standard output"));
            }
            if std::io::stdout().is_terminal() {
                return Err(Diagnostic::error("raw frames are not for a terminal").hint("pipe them into a program"));
            }
        }
        let (export, mut meter) = (self.export(), Meter::new(self.quiet));
        let exported = engine.export(&mut document, &export, &mut |progress| meter.watch(progress));
        drop(meter);
        let exported = exported?;
        if !self.quiet || exported.stopped {
            report::note(summary(&exported, &engine.device()));
        }
        Ok(())
    }

    /// None if it was interrupted.
    fn still(&self, (mut document, mut engine): (Document, Engine), look: Look) -> Result<Option<Picture>> {
        let mut meter = Meter::new(self.quiet);
        engine.still(&mut document, self.rendering.take(), look, &mut |progress| meter.watch(progress))
    }

    /// Gives the first of them that has a NaN.
    fn print_probes(&self, opened: (Document, Engine)) -> Result<Option<[u32; 2]>> {
        let Some(picture @ Picture { width, height, .. }) = self.still(opened, Look::AsWritten)? else {
            return Ok(None);
        };
        if let Some([x, y]) = self.probe.iter().find(|&&[x, y]| x >= width || y >= height) {
            return Err(Diagnostic::error(format!("there is no pixel {x},{y} in a picture of {width}x{height}")));
        }
        let values: &[[f32; 4]] = bytemuck::cast_slice(picture.pixels.bytes());
        let value_at = |&[x, y]: &[u32; 2]| values[(height - 1 - y) as usize * width as usize + x as usize];
        for [red, green, blue, alpha] in self.probe.iter().map(value_at) {
            report::output(format_args!("{red} {green} {blue} {alpha}"))?;
        }
        Ok(self.probe.iter().copied().find(|pixel| value_at(pixel).iter().any(|value| value.is_nan())))
    }

    /// The values have been printed, so a failure here is only a warning.
    fn explain_nan(&self, (mut document, mut engine): (Document, Engine), pixel @ [x, y]: [u32; 2]) {
        let mut meter = Meter::new(self.quiet);
        let found = engine.find_nan(&mut document, self.rendering.take(), pixel, &mut |progress| meter.watch(progress));
        drop(meter);
        match found {
            Ok(None) => {}
            Ok(Some(origin)) => report::diagnostic(&origin.hint(format!("this is for the NaN at {x},{y}"))),
            Err(error) => report::diagnostic(&Diagnostic { severity: Severity::Warning, ..error }),
        }
    }

    fn compare(&self, opened: (Document, Engine), path: &Path, expected: &Picture) -> Result<()> {
        let Some(actual) = self.still(opened, look_of(&self.rendering))? else { return Ok(()) };
        let Some(Mismatch { error, shown }) = self.leeway.mismatch(&actual, expected, path) else {
            if !self.quiet {
                report::note(format_args!("the picture matches {}", path.display()));
            }
            return Ok(());
        };
        let Some(picture) = shown else { return Err(error) };
        let shown = self.output.as_deref().unwrap_or(path).with_extension("diff.png");
        write_picture(&shown, &picture, &PictureOptions::default())?;
        Err(error.hint(format!("{} shows where", shown.display())))
    }
}

fn summary(&Exported { ref path, size, frames, seconds, stopped }: &Exported, device: &str) -> String {
    let Some(path) = path else {
        return if stopped { "stopped, with nothing written" } else { "every frame exists already" }.to_owned();
    };
    let contents = match (size, frames) {
        (None, _) => format!("{seconds:.2} s"),
        (Some([width, height]), 1) => format!("{width}x{height}"),
        (Some([width, height]), _) => format!("{width}x{height}, {frames} frames, {seconds:.2} s"),
    };
    format!("{}wrote {}, {contents}, on {device}", if stopped { "stopped, and " } else { "" }, path.display())
}

fn pixel(text: &str) -> Result<[u32; 2], &'static str> {
    // The centre of a pixel, as `fragCoord` has it, names that pixel too.
    let number =
        |text: &str| text.trim().parse::<f64>().ok().filter(|number| *number >= 0.0).map(|number| number as u32);
    text.split_once(',').and_then(|(x, y)| Some([number(x)?, number(y)?])).ok_or("expected X,Y in pixels")
}

fn raw_frames(text: &str) -> Result<RawFrames, &'static str> {
    let (size, pixel_format) = text.split_once(':').unwrap_or((text, "rgba"));
    let size = arguments::size(size).ok().filter(|size| !size.contains(&0));
    let raw = size.map(|size| RawFrames { size, pixel_format: pixel_format.to_owned(), rate: None });
    raw.ok_or("expected a size, and perhaps one of ffmpeg's pixel formats, such as 1920x1080:rgb24")
}
