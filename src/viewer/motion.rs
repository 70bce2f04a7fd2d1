//! Adding clips from a file, and correcting the humanoid map.

use super::editor::Editor;
use super::jobs::{Activity, Outcome};
use super::requests::Purpose;
use super::stage::{Alterations, Stages};
use crate::files::{is_same_file, is_shape_file};
use crate::humanoid::Role;
use crate::subject::is_motion_alone;
use crate::{Animation, Model};
use std::path::{Path, PathBuf};

impl Editor {
    /// A file of motion alone is added, and any other is opened.
    pub(super) fn take_dropped(&mut self, path: PathBuf) {
        self.add_motion(path, |path| {
            !is_shape_file(path) && Model::open(path).is_ok_and(|model| is_motion_alone(&model))
        });
    }

    /// The document changes only once the clips are known to fit. A file that is not meant as motion is opened.
    pub(super) fn add_motion(&mut self, path: PathBuf, is_meant: fn(&Path) -> bool) {
        let mut document = self.document.clone();
        let listed = &mut document.shape.animations;
        let known = listed.iter().find(|known| is_same_file(&known.path(), &path)).cloned();
        let animation = known.unwrap_or_else(|| Animation::new(&path));
        if !listed.contains(&animation) {
            listed.push(animation.clone());
        }
        let plain = self.files.plain.clone();
        let gpu = self.desk.gpu.clone();
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.desk.spawn(Activity::Opening(name), move || {
            if !is_meant(&path) {
                return Ok(Outcome::Chosen(Purpose::Open, path));
            }
            let stages = Stages::new(&plain, Alterations::of(&document, plain.len()), gpu.as_ref())?;
            Ok(Outcome::Added(Box::new(stages), animation))
        });
    }

    pub(super) fn play_added(&mut self, stages: Stages, animation: Animation) {
        // Another character may have been opened meanwhile.
        if !stages.plain.is(&self.files.plain[0]) {
            return;
        }
        let file = stages.lead().file();
        let added =
            file.adaptations.animations.iter().zip(&file.added_clips).find(|(own, _)| **own == animation);
        let first = added.map(|(_, clips)| clips.first);
        if !self.document.shape.animations.contains(&animation) {
            self.document.shape.animations.push(animation);
        }
        self.restage(stages);
        self.transport.clip = first;
        self.transport.clock = 0.0;
        self.transport.playing = true;
        self.wants_framing = true;
    }

    /// The lead's joint for a role, with any correction that is not on show yet.
    pub fn joint_for(&self, role: Role) -> Option<String> {
        let model = self.stages.lead();
        let is_ours =
            |joint: &Option<String>| joint.as_ref().is_none_or(|joint| model.find_joint(joint).is_ok());
        let corrected = self.document.shape.humanoid.get(&role.to_string()).filter(|joint| is_ours(joint));
        corrected.cloned().unwrap_or_else(|| Some(model.nodes()[model.body().ok()?.get(role)?].name.clone()))
    }

    pub fn correct_role(&mut self, role: Role, joint: Option<String>) {
        let map = &mut self.document.shape.humanoid;
        map.retain(|bone, other| {
            Role::named(bone).ok() != Some(role) && (joint.is_none() || *other != joint)
        });
        map.insert(role.to_string(), joint);
    }

    /// For a body that was taken to face the other way.
    pub fn swap_sides(&mut self) {
        let sided = Role::all().filter(|role| role.opposite() != *role);
        let swapped: Vec<_> = sided
            .filter_map(|role| Some((role.to_string(), Some(self.joint_for(role.opposite())?))))
            .collect();
        self.document.shape.humanoid.extend(swapped);
    }
}
