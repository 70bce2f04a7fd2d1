//! A node's local transform: translation, rotation and scale (TRS).

use glam::{Affine3A, Mat3, Mat3A, Quat, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Transform {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }
}

impl Transform {
    pub fn affine(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// Decomposes a matrix, dropping any shear. Unlike glam's decomposition, it stays finite for a flattened axis.
    pub fn nearest_to(matrix: Affine3A) -> Self {
        let axes = Mat3::from(matrix.matrix3);
        let cross_or = |a: Vec3, b: Vec3, other| a.cross(b).normalize_or(other);
        let longest = [axes.y_axis, axes.z_axis].into_iter().find_map(Vec3::try_normalize);
        let spare = longest.map_or(Vec3::X, |axis| axis.any_orthonormal_vector());
        let x = axes.x_axis.normalize_or(cross_or(axes.y_axis, axes.z_axis, spare));
        let spare = cross_or(axes.z_axis, x, x.any_orthonormal_vector());
        let y = axes.y_axis.reject_from_normalized(x).normalize_or(spare);
        let z = x.cross(y);
        Self {
            translation: matrix.translation.into(),
            rotation: Quat::from_mat3(&Mat3::from_cols(x, y, z)).normalize(),
            scale: Vec3::new(axes.x_axis.dot(x), axes.y_axis.dot(y), axes.z_axis.dot(z)),
        }
    }

    /// The same place and rotation, with no scale.
    pub fn rigid(self) -> Self {
        Self { scale: Vec3::ONE, ..self }
    }

    /// Rotates it about its own origin. `rotation` is in the space that `parent_axes` takes its parent's space to.
    pub fn rotate(&mut self, parent_axes: Mat3A, rotation: Quat) {
        let axis = (parent_axes.determinant().signum() * (parent_axes.inverse() * rotation.xyz()))
            .normalize_or_zero();
        let local = (rotation.xyz().length() * axis).extend(rotation.w).normalize_or(glam::Vec4::W);
        self.rotation = (Quat::from_vec4(local) * self.rotation).normalize();
    }

    pub fn blend(&self, other: &Self, fraction: f32) -> Self {
        Self {
            translation: self.translation.lerp(other.translation, fraction),
            rotation: self.rotation.slerp(other.rotation, fraction),
            scale: self.scale.lerp(other.scale, fraction),
        }
    }
}

/// No vector grows by more than this under the matrix. It is exact when there is no shear.
pub(crate) fn largest_stretch(matrix: Mat3A) -> f32 {
    let gram = matrix.transpose() * matrix;
    (gram.x_axis.abs() + gram.y_axis.abs() + gram.z_axis.abs()).max_element().sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mirrored_and_flattened_matrices_decompose_exactly() {
        let rotation = Quat::from_euler(glam::EulerRot::XYZ, 0.3, 1.1, -0.7);
        for scale in
            [[2.0, 3.0, 4.0], [-1.0, 2.0, 1.0], [0.0, 2.0, 1.0], [0.0, 0.0, 3.0], [1.0, 0.0, 0.0], [0.0; 3]]
        {
            let matrix = Transform { translation: Vec3::X, rotation, scale: scale.into() }.affine();
            assert!(Transform::nearest_to(matrix).affine().abs_diff_eq(matrix, 1e-5), "{scale:?}");
        }
    }
}
