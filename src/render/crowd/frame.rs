//! The compute half of a crowd's frame: moving its walkers, culling, posing, and filling the lists that views draw.

use super::buffers::PoseBindings;
use super::draw_lists::PoseDispatch;
use super::gpu_crowd::GpuCrowd;
use super::next_pose::NextPose;
use crate::render::cull::Occluders;
use crate::render::device::{NamedResource, Recorder};
use crate::render::model::{GpuDispatch, Kernels, occlusion_key};
use crate::render::stats::FrameStats;
use crate::{Crowd, Result};
use std::ops::Range;

/// The uniforms of dispatches are for the walkers, for selecting impostors, for selecting each batch, and for each group.
const WALKERS: usize = 0;
const IMPOSTORS: usize = 1;
const FIRST_BATCH: usize = 2;

/// This is what the device counted in one view.
pub(crate) struct DeviceCounts {
    pub drawn: usize,
    pub occluded: usize,
    /// These are all the indirect arguments.
    pub arguments: Vec<u32>,
}

fn offset(dispatch: usize) -> [u32; 1] {
    [dispatch as u32 * GpuDispatch::BYTES]
}

fn walking_dispatch(crowd: &Crowd) -> GpuDispatch {
    let everyone = GpuDispatch::over(0, crowd.slot_count());
    crowd.walkers.as_ref().map_or(everyone, |own| GpuDispatch {
        clock: own.clock,
        fraction: own.fraction,
        ..everyone
    })
}

impl GpuCrowd {
    /// Moves the walkers, and selects the impostors of every view.
    pub(in crate::render) fn begin_frame(&mut self, recorder: &mut Recorder, crowd: &Crowd, clock: f32) {
        self.write_dispatches(crowd, clock);
        self.posed_batch = None;
        self.next.iter_mut().for_each(|next| next.posing = None);
        self.is_listed.clear();
        self.is_listed.resize(self.reservation.lists.groups.len(), false);
        let (Some(kernels), context) = (&self.kernels, &self.model.shared.context) else { return };
        let slots = crowd.slot_count() as u32;
        if let Some(walk) = kernels.walk.as_ref().filter(|_| self.walked != crowd.generation) {
            let bindings = walk.group.bind(context, self.resources());
            walk.run(&mut recorder.begin_compute("walkers"), &bindings, &offset(WALKERS), slots);
        }
        if let Some(gather) = kernels.gather.as_ref().filter(|_| !self.buffers.sorted_items.is_empty()) {
            let (sorted, items) = (&self.buffers.sorted, &self.buffers.sorted_items[..]);
            let own = [
                ("items", sorted.items.window(0, size_of_val(items) as u64)),
                ("instances", sorted.instances.whole()),
            ];
            let bindings = gather.group.bind(context, own.into_iter().chain(self.resources()));
            gather.run(&mut recorder.begin_compute("cull"), &bindings, &[], items.len() as u32);
        }
        if self.survey.views.iter().any(|view| view.impostors != [0; 2]) {
            self.select_into(recorder, self.reservation.lists.impostor_sets.clone(), IMPOSTORS, slots);
        }
        self.walked = crowd.generation;
    }

    /// Returns the index of the first group's uniforms. The groups' come last.
    pub(super) fn first_group_dispatch(&self) -> usize {
        FIRST_BATCH + self.reservation.batch_count()
    }

    fn write_dispatches(&self, crowd: &Crowd, clock: f32) {
        let (model, lists) = (&*self.model.shared, &self.reservation.lists);
        let everyone = GpuDispatch::over(0, crowd.slot_count());
        let mut all = vec![
            walking_dispatch(crowd),
            GpuDispatch { first_set: lists.impostor_sets.start, of_impostors: 1, ..everyone },
        ];
        let batches =
            self.reservation.batches.iter().map(|(own, _)| GpuDispatch::over(own.start as u32, own.len()));
        all.extend(batches.map(|own| GpuDispatch { first_set: lists.mesh_sets.start, ..own }));
        all.extend(lists.groups.iter().map(|group| GpuDispatch { clock, ..group.dispatch }));
        self.buffers.dispatches.write(&model.context, 0, &all);

        let occluded = vec![0u32; self.survey.views.len()];
        self.buffers.arguments.write(
            &model.context,
            0,
            &[bytemuck::cast_slice(&self.pose_dispatches(clock)), &occluded[..]].concat(),
        );
    }

    fn pose_dispatches(&self, clock: f32) -> Vec<GpuDispatch> {
        let live_channels = self.reservation.key.as_ref().map_or(0, |key| key.live_channels);
        let dispatch = |pose: &PoseDispatch| {
            let (lod, own) = (self.model.shared.rig.lod(pose.lod), GpuDispatch::over(pose.items.start, 0));
            GpuDispatch {
                nodes: lod.nodes,
                bones: lod.bones,
                live_channels,
                clock,
                workgroups: [[0, 1, 1]; 3],
                ..own
            }
        };
        self.reservation.lists.poses.iter().map(dispatch).collect()
    }

    /// For the rest of this frame, poses everyone who is posed a second time, as `crowd` has them at `clock`.
    pub(in crate::render) fn begin_next_frame(
        &mut self,
        recorder: &mut Recorder,
        crowd: &Crowd,
        clock: f32,
    ) -> Result<()> {
        let (model, Some(kernels)) = (&*self.model.shared, &self.kernels) else { return Ok(()) };
        let mut dispatches = self.pose_dispatches(clock);
        dispatches.push(walking_dispatch(crowd));
        let next = match &mut self.next {
            Some(next) => next,
            none => none.insert(NextPose::new(&model.context)?),
        };
        next.begin(
            recorder,
            (model, &self.buffers, self.survey.views.len()),
            crowd,
            kernels.flags,
            &dispatches,
        )?;
        self.pose_next_frame(recorder);
        Ok(())
    }

    /// A crowd that has not begun a next frame stays as it is.
    pub(in crate::render) fn next_frame_resources(&self) -> [NamedResource<'_>; 2] {
        let (palettes, records) = (self.buffers.palettes.whole(), self.buffers.characters.records.whole());
        let next = self.next.as_ref().filter(|next| next.posing.is_some());
        next.map_or([("next_palettes", palettes), ("next_records", records)], NextPose::resources)
    }

    fn select_into(&self, recorder: &mut Recorder, sets: Range<u32>, dispatch: usize, count: u32) {
        let Some(kernels) = &self.kernels else { return };
        recorder.encoder.clear_buffer(
            &self.buffers.sets.raw,
            4 * u64::from(sets.start),
            Some(4 * sets.len() as u64),
        );
        kernels.select.run(
            &mut recorder.begin_compute("cull"),
            &self.bindings.select,
            &offset(dispatch),
            count,
        );
        recorder.spend(count.into());
    }

    /// Selects a batch's meshes in every view, and poses those who are in any, unless the scratch memory holds them.
    pub(in crate::render) fn pose(&mut self, recorder: &mut Recorder, batch: usize, stats: &mut FrameStats) {
        let Some((candidates, shaping)) = self.reservation.batches.get(batch) else { return };
        if self.posed_batch.replace(batch) == Some(batch) {
            return;
        }
        shaping.iter().for_each(|jobs| self.shape(recorder, jobs, stats));
        let lists = &self.reservation.lists;
        self.select_into(recorder, lists.mesh_sets.clone(), FIRST_BATCH + batch, candidates.len() as u32);
        let groups = lists.groups_in(Some(batch));
        self.is_listed[groups.clone()].fill(false);
        // The last group of a batch has those who are posed.
        self.fill_lists(recorder, [groups.end - 1]);
        self.kernels
            .iter()
            .for_each(|kernels| self.run_pose_kernels(recorder, kernels, &self.bindings.posing));
        self.pose_next_frame(recorder);
    }

    fn pose_next_frame(&self, recorder: &mut Recorder) {
        let Some(next @ NextPose { posing: Some((kernels, bindings)), .. }) = &self.next else { return };
        self.poses_of_batch()
            .for_each(|(index, _)| next.copy_count(recorder.encoder, &self.buffers.arguments, index));
        self.run_pose_kernels(recorder, kernels, bindings);
    }

    /// Returns the posed batch's dispatches that may have someone in them, each with its index.
    fn poses_of_batch(&self) -> impl Iterator<Item = (usize, &PoseDispatch)> {
        let lods = self.survey.views.iter().fold(0, |any, view| any | view.lods);
        let poses = &self.reservation.lists.poses;
        let first = poses.partition_point(|pose| Some(pose.batch) < self.posed_batch);
        let own = (first..).zip(&poses[first..]).take_while(|(_, pose)| Some(pose.batch) == self.posed_batch);
        own.filter(move |(_, pose)| lods >> pose.lod & 1 == 1)
    }

    fn run_pose_kernels(&self, recorder: &mut Recorder, kernels: &Kernels, bindings: &PoseBindings) {
        let (model, arguments) = (&*self.model.shared, &self.buffers.arguments);
        let mut pass = recorder.begin_compute("pose");
        let mut work = 0;
        for (index, pose) in self.poses_of_batch() {
            let (lod, [nodes, people, bones]) = (model.rig.lod(pose.lod), pose.arguments);
            let steps = [
                (
                    Some(&kernels.pose).filter(|_| lod.nodes > 0 || kernels.flags.is_live),
                    &bindings.pose,
                    nodes,
                ),
                (
                    kernels.lock_feet.as_ref().filter(|_| lod.nodes >= model.rig.foot_locking_nodes),
                    &bindings.lock_feet,
                    people,
                ),
                (kernels.constrain.as_ref(), &bindings.constrain, people),
                (Some(&kernels.palette).filter(|_| lod.bones > 0), &bindings.palette, bones),
            ];
            for (kernel, bindings, word) in steps {
                kernel.inspect(|kernel| {
                    kernel.run_indirect(&mut pass, bindings, &offset(index), (arguments, word))
                });
            }
            work += pose.items.len() as u64 * u64::from(lod.nodes + lod.bones);
        }
        drop(pass);
        recorder.spend(work);
    }

    /// Returns the groups of bins that a view may have someone in, among those of the posed batch and the impostors.
    pub(in crate::render) fn groups_of(&self, view: usize) -> Vec<usize> {
        let (lists, lods) = (&self.reservation.lists, self.survey.views[view].lods);
        let meshes = self.posed_batch.into_iter().flat_map(|batch| lists.groups_in(Some(batch)));
        let is_needed =
            |&group: &usize| lists.groups[group].view == view && lists.groups[group].lods & lods != 0;
        meshes.chain(lists.groups_in(None)).filter(is_needed).collect()
    }

    /// Counts the lists of these groups and copies their members into them, unless that has been done.
    pub(in crate::render) fn fill_lists(
        &mut self,
        recorder: &mut Recorder,
        groups: impl IntoIterator<Item = usize>,
    ) {
        let groups: Vec<usize> = groups
            .into_iter()
            .filter(|&group| !std::mem::replace(&mut self.is_listed[group], true))
            .collect();
        let Some(kernels) = self.kernels.as_ref().filter(|_| !groups.is_empty()) else { return };
        let (all, first) = (&self.reservation.lists.groups, self.first_group_dispatch());
        let mut pass = recorder.begin_compute("cull");
        for &group in &groups {
            kernels.scan.run_workgroups(
                &mut pass,
                &self.bindings.scan,
                &offset(first + group),
                all[group].dispatch.list_count,
            );
        }
        for group in groups {
            let (kernel, bindings) = match (all[group].batch, &kernels.scatter_impostors) {
                (Some(_), _) => (&kernels.scatter, &self.bindings.scatter),
                (None, Some(kernel)) => (kernel, &self.bindings.scatter_impostors),
                (None, None) => continue,
            };
            kernel.run(
                &mut pass,
                &bindings[all[group].view],
                &offset(first + group),
                all[group].dispatch.count,
            );
        }
    }

    /// Takes those who are behind the occluders out of these groups' bins, whose lists must then be filled again.
    /// Unless it `waits`, it leaves everyone in while its kernels are being compiled.
    pub(in crate::render) fn cull_occluded(
        &mut self,
        recorder: &mut Recorder,
        groups: &[usize],
        occluders: Occluders,
        waits: bool,
    ) -> Result<()> {
        let (model, all) = (&*self.model.shared, &self.reservation.lists.groups);
        let (Some(kernels), first) = (&self.kernels, self.first_group_dispatch()) else {
            return Ok(());
        };
        for alike in groups.chunk_by(|&a, &b| all[a].batch == all[b].batch) {
            let key =
                occlusion_key(&model.rig, kernels.flags, all[alike[0]].batch.is_none(), occluders.samples());
            let Some([kernel]) = model.compile([key], waits)? else { continue };
            let bindings =
                kernel.group.bind(&model.context, occluders.resources().chain(self.buffers.resources(model)));
            let mut pass = recorder.begin_compute("occlusion culling");
            for &group in alike {
                kernel.run(&mut pass, &bindings, &offset(first + group), all[group].dispatch.count);
                self.is_listed[group] = false;
            }
        }
        Ok(())
    }

    /// Reads back what the last frame drew in a view. It waits for the device.
    pub(in crate::render) fn counts(&self, view: usize) -> Result<DeviceCounts> {
        let (lists, lods) = (&self.reservation.lists, self.survey.views[view].lods);
        let arguments = self.model.shared.context.download_words(&self.buffers.arguments.raw)?;
        let counts = lists.views[view].counts.iter().filter(|(lod, _)| lods >> lod & 1 == 1);
        Ok(DeviceCounts {
            drawn: counts.map(|&(_, word)| arguments[word as usize] as usize).sum(),
            occluded: arguments[lists.occluded_word(view) as usize] as usize,
            arguments,
        })
    }
}
