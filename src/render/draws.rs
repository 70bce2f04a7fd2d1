//! The draw calls of a plan, in order.

use super::plan::{Plan, Run};
use super::submeshes::GpuSubmesh;
use crate::Crowd;
use crate::model::Alpha;
use crate::prepare::FaceKind;
use glam::Vec3;
use std::ops::Range;

/// Up to this many blended parts are each sorted and drawn alone. Past it, only characters are sorted.
const MOST_SORTED_PARTS: usize = 2048;

pub(super) struct Draw {
    pub submesh: usize,
    pub topology: FaceKind,
    pub indices: Range<u32>,
    pub members: Range<u32>,
}

/// One round's draws.
#[derive(Default)]
pub(super) struct Draws {
    pub casting: Vec<Draw>,
    pub opaque: Vec<Draw>,
    pub blended: Vec<Draw>,
}

impl Draws {
    pub fn for_each_round(plan: &Plan, submeshes: &[GpuSubmesh], crowd: &Crowd, eye: Vec3) -> Vec<Self> {
        let blended = || submeshes.iter().enumerate().filter(|(_, submesh)| submesh.is_blended());
        let parts: usize = blended().map(|(_, submesh)| submesh.source.parts.len()).sum();
        let sorts_parts = parts > 1 && parts * plan.members.len() <= MOST_SORTED_PARTS.max(parts);
        let whole = |index: usize, run: &Run| {
            let members = run.members.clone();
            let ranges = submeshes[index].source.whole.at(run.level);
            ranges.map(move |(topology, indices)| Draw {
                submesh: index,
                topology,
                indices,
                members: members.clone(),
            })
        };
        let sorted = |member: u32, level: usize| {
            let character = crowd.slots[plan.members[member as usize].character as usize].iter();
            let placement = character
                .map(|character| character.instance.placement(crowd.world_from_model))
                .next()
                .unwrap_or_default();
            let mut parts: Vec<_> = blended()
                .flat_map(|(index, submesh)| submesh.source.parts.iter().map(move |part| (index, part)))
                .collect();
            let distance = |center: Vec3| placement.transform_point3(center).distance(eye);
            parts.sort_by(|a, b| distance(b.1.0).total_cmp(&distance(a.1.0)));
            parts.into_iter().flat_map(move |(submesh, (_, ranges))| {
                ranges.at(level).map(move |(topology, indices)| Draw {
                    submesh,
                    topology,
                    indices,
                    members: member..member + 1,
                })
            })
        };
        let round = |round: &super::plan::Round| {
            let runs = &plan.runs[round.runs.clone()];
            let seen = || runs.iter().filter(|run| run.role.is_seen());
            let mut draws = Self::default();
            for (index, submesh) in submeshes.iter().enumerate() {
                let casting = runs.iter().filter(|run| run.role.casts()).flat_map(|run| whole(index, run));
                draws.casting.extend(casting.filter(|draw| draw.topology == FaceKind::Triangles));
                if submesh.material.alpha != Alpha::Blend {
                    draws.opaque.extend(seen().flat_map(|run| whole(index, run)));
                }
            }
            for run in seen() {
                if sorts_parts {
                    draws.blended.extend(run.members.clone().flat_map(|member| sorted(member, run.level)));
                } else {
                    draws.blended.extend(blended().flat_map(|(index, _)| whole(index, run)));
                }
            }
            draws
        };
        plan.rounds.iter().map(round).collect()
    }
}

impl Draw {
    pub fn triangles(&self) -> u64 {
        let each = if self.topology == FaceKind::Triangles { self.indices.len() / 3 } else { 0 };
        each as u64 * self.members.len() as u64
    }
}
