//! `fragloom render`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::Args;
use fragloom::{
    Diagnostic, Difference, Document, Encoding, Engine, Exported, Files, Look, Picture, PictureOptions, Result,
    Severity, read_picture, write_picture,
};

use crate::progress::Meter;
use crate::rendering::Rendering;
use crate::report;

#[derive(Args)]
pub struct Render {
    /// The file to write. Its extension picks the format; frame%04d.png is a sequence, and - is raw RGBA on standard output
    #[arg(short, long, allow_hyphen_values = true, required_unless_present_any = ["expect", "probe"])]
    output: Option<PathBuf>,
    /// Fail if the picture differs from this one, and write a picture of the difference
    #[arg(long, value_name = "FILE", conflicts_with = "length")]
    expect: Option<PathBuf>,
    /// How many steps of 255 a pixel may differ by
    #[arg(long, value_name = "N", default_value_t = 1, requires = "expect")]
    tolerance: u8,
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

    fn write(&self, (mut document, mut engine): (Document, Engine), output: &Path) -> Result<()> {
        if output == Path::new("-") {
            if !self.probe.is_empty() {
                return Err(Diagnostic::error("raw frames and `--probe` cannot share standard output"));
            }
            if std::io::stdout().is_terminal() {
                return Err(Diagnostic::error("raw frames are not for a terminal").hint("pipe them into a program"));
            }
        }
        let (export, mut meter) = (self.rendering.export(output.to_owned()), Meter::new(self.quiet));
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
        let take = self.rendering.take();
        let look = take.look(Encoding { alpha: take.alpha, ..Encoding::default() });
        let Some(actual) = self.still(opened, look)? else { return Ok(()) };
        let (name, [size, expected_size]) =
            (path.display(), [&actual, expected].map(|it| format!("{}x{}", it.width, it.height)));
        if size != expected_size {
            let error = Diagnostic::error(format!("the picture is {size}, and {name} is {expected_size}"));
            return Err(error.hint(format!("add `--size {expected_size}`")));
        }
        let Some(Difference { pixels, largest, at: [x, y], picture }) =
            Difference::between(&actual, expected, self.tolerance)
        else {
            if !self.quiet {
                report::note(format_args!("the picture matches {name}"));
            }
            return Ok(());
        };
        let shown = self.output.as_deref().unwrap_or(path).with_extension("diff.png");
        write_picture(&shown, &picture, &PictureOptions::default())?;
        let message = format!(
            "the picture differs from {name} in {pixels} of its pixels, most of all at {x},{y}, by {largest} of 255"
        );
        Err(Diagnostic::error(message).hint(format!("{} shows where", shown.display())))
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
