//! The work that a page keeps across a reload.

use crate::subject::Cast;
use crate::viewer::{Command, Editor, Person};
use crate::{CharacterShape, Result, platform};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Its name must be no preset's, so it goes in a folder of its own.
const FILE: &str = "/.kept/work.json";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Work {
    /// A shape or a scene, as it would be saved at `FILE`.
    text: String,
    /// All that it was made from. The page keeps their bytes.
    files: BTreeSet<PathBuf>,
    saved_at: Option<PathBuf>,
    is_unsaved: bool,
    crowd: Option<KeptCrowd>,
    inches: bool,
}

#[derive(Serialize, Deserialize)]
struct KeptCrowd {
    count: usize,
    seed: u64,
    variation: f32,
    /// Those who were edited alone, each with the words of their `ModelInstance`.
    people: Vec<(usize, CharacterShape, [u32; 12])>,
}

impl Work {
    pub fn of(editor: &Editor) -> Result<Self> {
        // Paths are made from a folder that is there.
        platform::shelve(Path::new(FILE), Vec::new());
        let files = editor.files.of_models().chain(&editor.files.shape_path);
        let stored = |(&index, person): (&usize, &Person)| {
            (index, person.shape.clone(), bytemuck::cast(person.instance))
        };
        let crowd = match &editor.document.cast {
            Cast::Varied { count, variety } => Some(KeptCrowd {
                count: *count,
                seed: variety.seed,
                variation: variety.variation,
                people: editor.document.people.iter().map(stored).collect(),
            }),
            _ => None,
        };
        Ok(Self {
            text: editor.text_for(Path::new(FILE))?,
            files: files.filter_map(|path| platform::canonical(path).ok()).collect(),
            saved_at: editor.files.shape_path.clone(),
            is_unsaved: editor.is_unsaved(),
            crowd,
            inches: editor.desk.shows_inches,
        })
    }

    pub fn reopen(self, editor: &mut Editor) {
        platform::shelve(Path::new(FILE), self.text.into_bytes());
        editor.run_regardless(Command::Open(Some(FILE.into())));
    }

    pub fn restore(self, editor: &mut Editor) {
        editor.files.shape_path = self.saved_at;
        if self.is_unsaved {
            editor.files.saved_shape = CharacterShape::default();
            editor.files.saved_scene = None;
        }
        editor.desk.recent.retain(|path| path != Path::new(FILE));
        editor.desk.shows_inches = self.inches;
        if let Some(crowd) = self.crowd {
            editor.document.variety.seed = crowd.seed;
            editor.document.variety.variation = crowd.variation;
            editor.set_crowd_size(crowd.count);
            editor.transport.clip = None;
            editor.wants_framing = true;
            for (index, shape, words) in crowd.people {
                editor.document.people.insert(index, Person { shape, instance: bytemuck::cast(words) });
            }
        }
    }
}
