//! Video files: a GIF by ourselves, and the rest through the user's ffmpeg.

use crate::Picture;
use crate::files::{write_file, write_through};
use crate::formats::has_extension;
use anyhow::{Context, Result, anyhow, ensure};
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

const NO_FFMPEG: &str = "it takes ffmpeg, which is not on the PATH. Install it (on Debian or Ubuntu: apt-get install ffmpeg), \
    or write a .gif or numbered .png files";
/// Browsers slow down a GIF that is any quicker.
const QUICKEST_GIF: u32 = 50;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum VideoFormat {
    Mp4,
    Webm,
    Gif,
}

impl VideoFormat {
    pub fn of(path: &Path) -> Option<Self> {
        [Self::Mp4, Self::Webm, Self::Gif].into_iter().find(|format| has_extension(path, format.extension()))
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Mp4 => "mp4",
            Self::Webm => "webm",
            Self::Gif => "gif",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Film {
    pub format: VideoFormat,
    pub size: [u32; 2],
    pub fps: u32,
    pub is_transparent: bool,
}

impl Film {
    /// For before any slow work.
    pub fn check(&self) -> Result<()> {
        ensure!(
            self.format != VideoFormat::Mp4 || !self.is_transparent,
            "an .mp4 cannot be transparent, but a .webm can"
        );
        if self.format == VideoFormat::Gif {
            ensure!(self.fps <= QUICKEST_GIF, "a .gif has at most {QUICKEST_GIF} frames a second");
            return Ok(());
        }
        let answer = Command::new("ffmpeg").arg("-version").stdin(Stdio::null()).output();
        answer.map(drop).map_err(|_| anyhow!("cannot write .{}: {NO_FFMPEG}", self.format.extension()))
    }

    pub fn write(&self, path: &Path, pictures: impl Iterator<Item = Result<Picture>>) -> Result<()> {
        match self.format {
            VideoFormat::Gif => write_file(path, |out| {
                super::gif::write(out, self.size, self.fps, self.is_transparent, pictures)
            }),
            _ => write_through(path, |_, partial| self.encode(partial, pictures)),
        }
    }

    fn encode(&self, path: &Path, mut pictures: impl Iterator<Item = Result<Picture>>) -> Result<()> {
        let ([width, height], fps) = (self.size, self.fps);
        let pixels = if self.is_transparent { "yuva420p" } else { "yuv420p" };
        let quality = match self.format {
            VideoFormat::Mp4 => "-crf 18 -movflags +faststart",
            _ => "-crf 28 -b:v 0 -cpu-used 3 -row-mt 1",
        };
        // Players need even sides, and guess at colours that are not labelled.
        let arguments = format!(
            "-v error -y -f rawvideo -pix_fmt rgba -s {width}x{height} -r {fps} -i - \
             -vf scale=ceil(iw/2)*2:ceil(ih/2)*2:out_color_matrix=bt709 -pix_fmt {pixels} \
             -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 {quality} -f {}",
            self.format.extension()
        );
        let mut complaints = tempfile::tempfile()?;
        let mut command = Command::new("ffmpeg");
        // A relative path with a colon in it would be taken for a protocol.
        command.args(arguments.split(' ')).arg(std::path::absolute(path)?);
        let mut ffmpeg = command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(complaints.try_clone()?)
            .spawn()
            .context(NO_FFMPEG)?;
        let feed = ffmpeg.stdin.as_mut().context("ffmpeg takes no input")?;
        let mut was_read = true;
        let drawn = pictures.try_for_each(|picture| {
            was_read = feed.write_all(&picture?.rgba).is_ok();
            ensure!(was_read, "ffmpeg stopped reading");
            Ok(())
        });
        // Waiting closes its input.
        let status = ffmpeg.wait()?;
        if was_read && (drawn.is_err() || status.success()) {
            return drawn;
        }
        let mut said = Vec::new();
        std::io::Seek::rewind(&mut complaints)?;
        complaints.read_to_end(&mut said)?;
        Err(anyhow!("ffmpeg failed ({status}): {}", String::from_utf8_lossy(&said).trim()))
    }
}
