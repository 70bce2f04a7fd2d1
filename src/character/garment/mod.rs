//! Garment fitting: adding another file's parts to a model, as a prop on a joint or as a garment on the body.
//!
//! `placement` has the steps for a garment in their order, and the other files have one step each.

mod add_parts;
mod body;
mod fit_check;
mod hidden_faces;
mod joint_map;
mod penetration;
mod placement;
mod repose;
mod skin_binding;
mod tailored;
mod winding;
mod wrap;

use crate::asset::humanoid::Role;
use crate::asset::rig::Transform;
use crate::base::error::require;
use crate::{Model, Result, Wear};
use glam::{Affine3A, EulerRot, Quat, Vec3};

/// Adds `other`'s parts to the model. They are off by default, so only a character whose shape wears them shows them.
pub(crate) fn with_worn_file(model: &Model, other: &Model, wear: &Wear) -> Result<Model> {
    let [x, y, z] = wear.rotation.map(f32::to_radians);
    let rotation = Quat::from_euler(EulerRot::ZYX, z, y, x);
    let adjustment =
        Affine3A::from_scale_rotation_translation(Vec3::splat(wear.scale), rotation, wear.position.into());
    let Some(name) = &wear.joint else {
        return match other.file().fit.as_deref().filter(|_| tailored::is_made_for(model, other)) {
            Some(fit) => tailored::with_tailored(model, (other, fit), wear, adjustment),
            None => placement::fit_garment(model, other, wear, adjustment),
        };
    };
    let joint = attachment_node(model, name)?;
    // A skeleton may be in centimetres, and the prop is still its own size.
    let frame = Transform::nearest_to(model.at_rest()[joint]).rigid();
    let joint_from_file = model.at_rest()[joint].inverse() * frame.affine() * adjustment;
    require!(joint_from_file.is_finite(), "joint {name:?} has no size, so it can carry nothing");
    let (contents, _) = add_parts::add_parts(model, other, wear, |_, _| joint_from_file, Some(joint))?;
    Model::rebuilt(contents)
}

/// Finds the node that holds a prop: a joint by its name, or else a humanoid bone, or else any node.
fn attachment_node(model: &Model, name: &str) -> Result<usize> {
    let of_humanoid = || model.body().ok()?.get(Role::named(name).ok()?);
    let of_any = || model.nodes().iter().position(|node| node.name == name);
    model.find_joint(name).or_else(|error| of_humanoid().or_else(of_any).ok_or(error))
}
