//! Running `ffmpeg` and `ffprobe`.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::thread::{self, JoinHandle};

use fragloom_base::{Diagnostic, Result};

/// Formats that hold their own data. Playlists, which name other files and addresses, are left out.
const INPUT_FORMATS: &str = "aac,ac3,aiff,amr,ape,apng,asf,au,avi,caf,dv,eac3,flac,flv,gif,h264,hevc,ivf,m4v,matroska,\
                             mov,mp3,mpeg,mpegts,mpegvideo,mxf,nut,ogg,w64,wav,wv,yuv4mpegpipe";
/// A pipe may also hold a picture, or many in a row.
const PICTURE_FORMATS: &str = "bmp_pipe,dpx_pipe,exr_pipe,gif_pipe,jpeg_pipe,mjpeg,mpjpeg,obu,pam_pipe,pgm_pipe,png_pipe,\
                               ppm_pipe,tiff_pipe,webp_pipe";
/// What to do without each encoder that some builds leave out.
const INSTEAD: [(&str, &str); 6] = [
    ("libtheora", "write a .webm or an .mp4"),
    ("libvorbis", "write a .webm or an .mp4"),
    ("libwebp_anim", "write a .gif, a .webm, or a sequence of .webp pictures"),
    ("libx265", "use `--codec h264`, or write a .webm"),
    ("libvpx-vp9", "write an .mp4, or for alpha a .mov"),
    ("libopus", "write an .mp4, or add `--no-sound`"),
];
/// When the disk fills at the end of a file, ffmpeg 5 says one of these and still exits with 0.
const UNWRITTEN: [&str; 2] = ["Error writing trailer", "Error closing file"];
const KEPT_LINES: usize = 12;
const MAX_LINE_BYTES: u64 = 400;

/// A command line in the making.
pub(crate) struct Call {
    command: Command,
    /// How its errors begin.
    context: String,
}

impl Call {
    pub fn ffmpeg(context: String) -> Self {
        Self::new("ffmpeg", context).args(["-nostdin", "-y"])
    }

    pub fn ffprobe(context: String) -> Self {
        Self::new("ffprobe", context)
    }

    pub fn ffplay(context: String) -> Self {
        Self::new("ffplay", context)
    }

    fn new(program: &str, context: String) -> Self {
        let mut command = Command::new(program);
        command.args(["-hide_banner", "-v", "error"]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        // Ctrl-C is for fragloom alone, which then lets the encoder finish its file.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        {
            const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
            std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NEW_PROCESS_GROUP);
        }
        Self { command, context }
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn input(self, path: &Path) -> Self {
        self.args(["-protocol_whitelist", "file", "-format_whitelist", INPUT_FORMATS, "-i"]).file(path)
    }

    pub fn piped_input(self) -> Self {
        let formats = format!("{INPUT_FORMATS},{PICTURE_FORMATS}");
        self.args(["-protocol_whitelist", "pipe", "-format_whitelist", &formats, "-i", "pipe:0"])
    }

    pub fn onto_standard_output(mut self) -> Self {
        self.command.stdout(Stdio::inherit());
        self.args(["pipe:1"])
    }

    /// A name that can be taken for neither an option nor a protocol.
    pub fn file(self, path: &Path) -> Self {
        let mut name = OsString::from("file:");
        name.push(path);
        self.args([name])
    }

    pub fn run(self) -> Result<()> {
        self.sheltered().spawn(|_| false)?.finish().map(drop)
    }

    pub fn feed(mut self) -> Result<(Process, ChildStdin)> {
        self.command.stdin(Stdio::piped());
        let mut process = self.spawn(|_| false)?;
        let pipe = process.child.stdin.take().expect("it is piped");
        widen(&pipe);
        Ok((process, pipe))
    }

    /// `claim` sees each line of the log first, and says whether it is data rather than a complaint.
    pub fn read(mut self, claim: impl FnMut(&str) -> bool + Send + 'static) -> Result<(Process, ChildStdout)> {
        self.command.stdout(Stdio::piped());
        let mut process = self.spawn(claim)?;
        let pipe = process.child.stdout.take().expect("it is piped");
        widen(&pipe);
        Ok((process, pipe))
    }

    /// As [`Self::read`], with a pipe to the program too.
    pub fn converse(
        mut self,
        claim: impl FnMut(&str) -> bool + Send + 'static,
    ) -> Result<(Process, ChildStdin, ChildStdout)> {
        self.command.stdin(Stdio::piped());
        let (mut process, output) = self.read(claim)?;
        let input = process.child.stdin.take().expect("it is piped");
        widen(&input);
        Ok((process, input, output))
    }

    /// All that the program writes.
    pub fn output(self) -> Result<Vec<u8>> {
        let ((mut process, mut pipe), mut bytes) = (self.read(|_| false)?, Vec::new());
        // A failure shows in the program's status, or as too few bytes.
        pipe.read_to_end(&mut bytes).ok();
        process.finish().map(|_| bytes)
    }

    /// Farms and service managers signal every process of a job. One that writes a file ends when its input does.
    #[cfg(unix)]
    #[allow(unsafe_code)]
    pub fn sheltered(mut self) -> Self {
        use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
        // They are blocked, as ffmpeg would set its own handlers for ones that were only ignored.
        // SAFETY: these calls are async-signal-safe, and touch only the set on the stack.
        let block = || unsafe {
            let mut signals = std::mem::zeroed();
            libc::sigemptyset(&mut signals);
            for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU] {
                libc::sigaddset(&mut signals, signal);
            }
            libc::sigprocmask(libc::SIG_BLOCK, &signals, std::ptr::null_mut());
            Ok(())
        };
        unsafe { std::os::unix::process::CommandExt::pre_exec(&mut self.command, block) };
        self
    }

    #[cfg(not(unix))]
    pub fn sheltered(self) -> Self {
        self
    }

    fn spawn(mut self, claim: impl FnMut(&str) -> bool + Send + 'static) -> Result<Process> {
        let program = self.command.get_program().display().to_string();
        let mut child = self.command.spawn().map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => Diagnostic::error(format!("{}: the {program} program was not found", self.context))
                .hint("video and sound need ffmpeg 5.1 or later on the PATH"),
            _ => Diagnostic::error(format!("{}: cannot start {program}: {cause}", self.context)),
        })?;
        let log = child.stderr.take().expect("it is piped");
        let log = Some(thread::spawn(|| last_lines(log, claim)));
        Ok(Process { child, log, context: format!("{}: {program}", self.context) })
    }
}

/// A running program, which ends when this is dropped.
pub(crate) struct Process {
    child: Child,
    log: Option<JoinHandle<Vec<String>>>,
    context: String,
}

impl Process {
    pub fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    /// Waits for a good end, and gives the last lines of the log.
    pub fn finish(&mut self) -> Result<Vec<String>> {
        let status = self.child.wait();
        let lines = self.log.take().and_then(|log| log.join().ok()).unwrap_or_default();
        match status {
            Ok(status)
                if status.success() && lines.iter().any(|line| UNWRITTEN.iter().any(|sign| line.contains(sign))) =>
            {
                Err(self.error("could not finish the file", &lines))
            }
            Ok(status) if status.success() => Ok(lines),
            Ok(status) => Err(self.error(&format!("failed ({status})"), &lines)),
            Err(cause) => Err(self.error(&format!("was lost ({cause})"), &lines)),
        }
    }

    pub fn error(&self, what: &str, lines: &[String]) -> Diagnostic {
        if let Some(encoder) = lines.iter().find_map(|line| line.split_once("Unknown encoder '")?.1.split('\'').next())
        {
            let instead = INSTEAD.iter().find(|(name, _)| *name == encoder).map(|(_, instead)| instead);
            let error = Diagnostic::error(format!("{} was built without the encoder `{encoder}`", self.context));
            return error.hint(match instead {
                Some(instead) => format!("{instead}, or install an ffmpeg that has it"),
                None => "`ffmpeg -encoders` lists those that it has".to_owned(),
            });
        }
        Diagnostic::error(lines.iter().fold(format!("{} {what}", self.context), |text, line| text + "\n" + line))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

/// Reads the whole log, so that the program never waits on it.
fn last_lines(log: impl Read, mut claim: impl FnMut(&str) -> bool) -> Vec<String> {
    let (mut log, mut bytes, mut lines) = (BufReader::new(log), Vec::new(), VecDeque::new());
    while log.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).is_ok_and(|count| count > 0) {
        let line = String::from_utf8_lossy(&bytes).trim().to_owned();
        if !line.is_empty() && !claim(&line) && lines.back() != Some(&line) {
            if lines.len() == KEPT_LINES {
                lines.pop_front();
            }
            lines.push_back(line);
        }
        bytes.clear();
    }
    lines.into()
}

/// A frame is many times the usual 64 KiB, and each refill costs two task switches.
#[cfg(target_os = "linux")]
pub fn widen(pipe: impl std::os::fd::AsFd) {
    rustix::pipe::fcntl_setpipe_size(pipe, 1 << 20).ok();
}

#[cfg(not(target_os = "linux"))]
pub fn widen<T>(_pipe: T) {}
