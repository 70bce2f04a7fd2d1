//! The humanoid map: finds which joint has which role, such as the left knee, and how the body stands.

mod activity;
mod body_part;
mod eyes;
mod fingers;
mod joint_tree;
mod limb_search;
mod name_hints;
mod posture;
mod role;
mod role_assignment;
mod role_frames;
mod search_input;
mod up_axis;

use crate::asset::rig::{Hierarchy, Transform, rest_pose};
pub(crate) use activity::Activity;
pub(crate) use body_part::BodyPart;
pub(crate) use eyes::{EyeRange, Eyes};
use glam::{Affine3A, Quat, Vec3};
use joint_tree::{JointFilter, JointTree};
pub(crate) use posture::{Posture, nearest_axis, origins};
pub(crate) use role::{Digit, PHALANGES, Role, Roles, Side};
pub(crate) use role_assignment::Corrections;
pub(crate) use role_frames::{RoleFrames, aimed};
pub(crate) use search_input::{SearchInput, SkinStats};

#[derive(Clone, Debug)]
pub(crate) struct Humanoid {
    pub roles: Roles,
    /// The model's hierarchy, with any detached limbs reparented to where they belong.
    pub hierarchy: Hierarchy,
    /// The top joints of those limbs.
    pub reparented: Vec<usize>,
    /// The local transforms of the reference stance, which is the file's most neutral. It may face in any direction.
    pub reference: Vec<Transform>,
    /// The reference stance in model space.
    pub model_from_reference: Vec<Affine3A>,
    /// Each role's anatomical axes in the reference stance.
    pub frames: RoleFrames,
    /// For each node, the frame of the part of the trunk that it hangs from.
    pub trunk_frames: Vec<Quat>,
    pub posture: Posture,
    /// The rotation from upright space, where the body stands with Y up and faces +Z, to model space.
    pub model_from_upright: Quat,
}

/// Why a rig is no humanoid.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum NotHumanoid {
    #[error("no joint was found for {}", .0.iter().map(Role::to_string).collect::<Vec<_>>().join(", "))]
    MissingRoles(Vec<Role>),
    #[error("it stands on all fours")]
    Quadruped,
    #[error("its {0} ({1:?}) is not below its {2} ({3:?})")]
    WrongParent(Role, String, Role, String),
    #[error("its {0} and its {1} are in one place")]
    ZeroLength(Role, Role),
}

impl Humanoid {
    /// `table` is the file's own map, which is used instead of a search unless it is empty.
    pub fn find(rig: &SearchInput, table: &Roles, corrections: &Corrections) -> Result<Self, NotHumanoid> {
        let has_weights = rig.has_weights();
        let with_weights = [JointFilter::Weighted, JointFilter::Reparented, JointFilter::All];
        let filters: &[JointFilter] = if has_weights { &with_weights } else { &[JointFilter::All] };
        let saved = rig.bind_pose().into_iter().chain([rest_pose(rig.nodes)]);
        // A mesh was modelled in a proper stance, but a bare skeleton may rest in any pose, so its clips are tried too.
        let clip_poses = rig.clip_poses().take_while(|_| !has_weights);
        let mut best =
            Err(NotHumanoid::MissingRoles(Role::all().filter(|role| role.is_required()).collect()));
        let is_as_neutral = |a: &Self, b: &Self| a.posture.deviation <= b.posture.deviation;
        for (index, locals) in saved.chain(clip_poses).enumerate() {
            let mut found = None;
            for tree in filters.iter().filter_map(|&filter| JointTree::new(rig, &locals, filter)) {
                let attempt = Self::in_tree(&tree, &locals, table, corrections);
                if attempt.is_ok() || found.is_none() {
                    found = Some(attempt);
                }
                if matches!(found, Some(Ok(_) | Err(NotHumanoid::Quadruped))) {
                    break;
                }
            }
            match found {
                Some(Ok(found)) if found.posture.is_neutral() => return Ok(found),
                Some(Ok(found)) if !best.as_ref().is_ok_and(|best| is_as_neutral(best, &found)) => {
                    best = Ok(found)
                }
                Some(Err(NotHumanoid::Quadruped)) if index == 0 => return Err(NotHumanoid::Quadruped),
                Some(Err(reason)) if index == 0 => best = Err(reason),
                _ => {}
            }
        }
        best
    }

    fn in_tree(
        tree: &JointTree,
        locals: &[Transform],
        table: &Roles,
        corrections: &Corrections,
    ) -> Result<Self, NotHumanoid> {
        let rig = tree.rig;
        let mut roles =
            if table.is_empty() { role_assignment::guess(tree, corrections) } else { table.clone() };
        role_assignment::apply_corrections(&mut roles, corrections);
        let mut parents = rig.hierarchy.parents.clone();
        let mut reference = locals.to_vec();
        for &top in &tree.reparented {
            parents[top] = tree.hierarchy.parents[top];
            let above = parents[top].map_or(Affine3A::IDENTITY, |parent| tree.posed[parent]);
            reference[top] = Transform::nearest_to(above.inverse() * tree.posed[top]);
        }
        let hierarchy = Hierarchy::of_parents(parents);
        check(tree, &roles, &hierarchy)?;

        let is_given = !table.is_empty() || corrections.contains_key(&Role::Hips);
        let posture = Posture::of(&roles, &tree.positions);
        if posture.is_on_all_fours && !is_given {
            return Err(NotHumanoid::Quadruped);
        }
        // A control rig's limbs hang from a spine of controls, while its skin is bound to another.
        let spine = hierarchy.path(roles[&Role::Hips], roles[&Role::Head]);
        let is_weighted = rig.weighted_joints();
        if rig.has_weights() && !is_given && !spine.iter().any(|&joint| is_weighted[joint]) {
            return Err(NotHumanoid::MissingRoles(vec![Role::Spine, Role::Head]));
        }
        let trunk = [&[roles[&Role::Hips]][..], &spine].concat();
        let trunk_frames = role_frames::trunk_frames(&hierarchy, &trunk, &tree.posed, posture);
        let stance = role_frames::ReferenceStance {
            trunk_frames: &trunk_frames,
            roles: &roles,
            starts: &tree.positions,
            ends: &(0..locals.len()).map(|node| tree.end_of(node)).collect::<Vec<_>>(),
            body: posture.orientation(),
            stands_flat: rig.has_weights() && posture.is_neutral(),
        };
        Ok(Self {
            frames: stance.frames(),
            trunk_frames,
            model_from_reference: tree.posed.clone(),
            reparented: tree.reparented.clone(),
            model_from_upright: up_axis::model_from_upright(rig, &roles),
            roles,
            hierarchy,
            reference,
            posture,
        })
    }

    pub fn get(&self, role: Role) -> Option<usize> {
        self.roles.get(&role).copied()
    }

    /// The joint of a role, which must be a required one.
    pub fn node(&self, role: Role) -> usize {
        self.roles[&role]
    }

    pub fn nodes<const N: usize>(&self, roles: [Role; N]) -> [usize; N] {
        roles.map(|role| self.node(role))
    }

    /// The left and the right joint of a required role.
    pub fn pair(&self, role: fn(Side) -> Role) -> [usize; 2] {
        self.nodes(Side::BOTH.map(role))
    }

    /// For each node, whether it is at or below the hips or a reparented limb.
    pub fn is_in_body(&self) -> Vec<bool> {
        self.hierarchy.at_or_below(|node| node == self.node(Role::Hips) || self.reparented.contains(&node))
    }

    pub fn role_of(&self, node: usize) -> Option<Role> {
        self.roles.iter().find(|(_, own)| **own == node).map(|(&role, _)| role)
    }

    /// The joint that plays the same part on the other side.
    pub fn opposite(&self, node: usize) -> Option<usize> {
        self.get(self.role_of(node)?.opposite())
    }

    /// A node's position in the reference stance.
    pub fn place(&self, node: usize) -> Vec3 {
        self.model_from_reference[node].translation.into()
    }

    /// How far some points, each in the space of a node, reach from a joint in the reference stance.
    pub fn radius_of(&self, points: &[(usize, Vec3)], joint: usize) -> f32 {
        let points =
            points.iter().map(|&(node, point)| self.model_from_reference[node].transform_point3(point));
        points.map(|point| point.distance(self.place(joint))).fold(0.0, f32::max)
    }

    /// The length from hip to knee to ankle, as the mean of both legs.
    pub fn leg_length(&self) -> f32 {
        let length = |side: Side| {
            let [hip, knee, ankle] = side.leg().map(|role| self.place(self.node(role)));
            hip.distance(knee) + knee.distance(ankle)
        };
        length(Side::Left).midpoint(length(Side::Right))
    }

    /// The joints from above the hips to where the arms leave the trunk, less any that the legs hang from.
    pub fn spine(&self) -> Vec<usize> {
        let [left, right] = self.pair(Role::UpperArm);
        let hips = self.node(Role::Hips);
        let mut spine =
            self.hierarchy.path(hips, self.hierarchy.common_ancestor(left, right).unwrap_or(hips));
        let thighs = self.pair(Role::UpperLeg);
        let holds_a_leg =
            |joint: usize| thighs.iter().any(|&thigh| self.hierarchy.is_at_or_above(joint, thigh));
        spine.retain(|&joint| Some(joint) != self.get(Role::Neck) && !holds_a_leg(joint));
        spine
    }
}

fn check(tree: &JointTree, roles: &Roles, hierarchy: &Hierarchy) -> Result<(), NotHumanoid> {
    let missing: Vec<Role> =
        Role::all().filter(|role| role.is_required() && !roles.contains_key(role)).collect();
    if !missing.is_empty() {
        return Err(NotHumanoid::MissingRoles(missing));
    }
    for (&role, &node) in roles {
        let mut above = std::iter::successors(role.parent(), |role| role.parent());
        if let Some((parent, top)) = above.find_map(|parent| Some((parent, *roles.get(&parent)?)))
            && (top == node || !hierarchy.is_at_or_above(top, node))
        {
            let name = |node: usize| tree.rig.nodes[node].name.clone();
            return Err(NotHumanoid::WrongParent(role, name(node), parent, name(top)));
        }
    }
    for [from, to] in Role::limbs().flat_map(|[top, middle, end]| [[top, middle], [middle, end]]) {
        if !tree.distance(roles[&from], roles[&to]).is_normal() {
            return Err(NotHumanoid::ZeroLength(from, to));
        }
    }
    Ok(())
}
