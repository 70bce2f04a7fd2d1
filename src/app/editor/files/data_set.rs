//! Writing shuffled pictures of the scene, with labels.

use crate::app::editor::state::{Activity, DataSetRequest, Editor, ExportReport, Outcome};
use crate::app::pictures::{PictureOptions, Shard, ShuffledRun};
use crate::{Error, Shot, Shuffle};
use anyhow::{Context, Result};
use std::path::PathBuf;

impl Editor {
    /// It runs in the background, and goes on from where an earlier run with this name stopped.
    pub fn write_data_set(&mut self, request: DataSetRequest, path: PathBuf) -> Result<()> {
        let gpu = self.app.gpu.clone().context("there is no picture yet")?;
        let (staging, inputs, progress) =
            (self.staging(), self.files_in_use(), self.app.write_progress.restarted());
        (self.app.data_set, self.transport.playing) = (request, false);
        self.app.spawn(Activity::WritingDataSet(request.count), move || {
            let (mut shuffle, options) = (Shuffle::new(staging()?)?, PictureOptions::new(request.size, true));
            let stem = path.with_extension("");
            let run =
                ShuffledRun::new(&shuffle, stem.clone(), request.count, Shard::WHOLE, options, &inputs)?;
            let mut renderer = options.renderer(&gpu, shuffle.shot())?;
            let draw = |shot: &mut Shot| Ok(options.draw_now(&mut renderer, shot)?);
            let finished = run.finish(&mut shuffle, draw, |done| progress.report((run.kept + done) as u32));
            if let Some(Error::Cancelled) = finished.as_ref().err().and_then(anyhow::Error::downcast_ref) {
                return Ok(Outcome::Done(Some("Stopped; the same name goes on from there".to_owned())));
            }
            let notice = format!("Wrote {} pictures; see {}.sheet.png", request.count, stem.display());
            let warnings = finished?.iter().map(ToString::to_string).collect();
            Ok(Outcome::Exported(notice, ExportReport { warnings, contents: Vec::new() }))
        });
        Ok(())
    }
}
