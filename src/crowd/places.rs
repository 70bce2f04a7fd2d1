//! Where everyone stands, in columns of their own, so that moving or sighting a crowd reads nothing else.

use super::bounds::Bound;
use super::instance::ModelInstance;
use crate::rig::largest_stretch;
use crate::stamp::Stamp;
use glam::{Affine3A, Vec3A};

/// Each has an entry for each slot.
#[derive(Clone, Debug, Default)]
pub(crate) struct Places {
    pub instances: Vec<ModelInstance>,
    /// In the model's space. A hole has none.
    pub bounds: Vec<Option<Bound>>,
    /// But this one for each block of slots. It is renewed when they are moved together.
    pub block_stamps: Vec<Stamp>,
}

impl Places {
    pub const BLOCK: usize = 256;

    pub(super) fn grow(&mut self) {
        self.instances.push(ModelInstance::default());
        self.bounds.push(None);
        self.block_stamps.resize(self.instances.len().div_ceil(Self::BLOCK), Stamp::NEVER);
    }

    /// There must be one for each slot that is no hole. Says whether any differed.
    pub(super) fn move_all(&mut self, mut instances: &[ModelInstance], has_holes: bool) -> bool {
        let stamp = Stamp::fresh();
        let blocks = self.instances.chunks_mut(Self::BLOCK).zip(self.bounds.chunks(Self::BLOCK));
        for ((block, bounds), block_stamp) in blocks.zip(&mut self.block_stamps) {
            let mut put = |own: &mut [ModelInstance]| {
                let (given, rest) = instances.split_at(own.len());
                instances = rest;
                // By their bytes, since an intensity of -0 is not one of 0.
                if bytemuck::cast_slice::<_, u8>(own) != bytemuck::cast_slice::<_, u8>(given) {
                    own.copy_from_slice(given);
                    *block_stamp = stamp;
                }
            };
            if has_holes {
                block
                    .chunks_mut(1)
                    .zip(bounds)
                    .filter(|(_, bound)| bound.is_some())
                    .for_each(|(own, _)| put(own));
            } else {
                put(block);
            }
        }
        self.block_stamps.contains(&stamp)
    }
}

/// Takes bounds from a model's space to the world.
#[derive(Clone, Copy)]
pub(crate) struct Placer {
    world_from_model: Affine3A,
    stretch: f32,
}

impl Placer {
    pub(super) fn new(world_from_model: Affine3A) -> Self {
        Self { world_from_model, stretch: largest_stretch(world_from_model.matrix3) }
    }

    /// It is `ModelInstance::placement` without the matrix, since this is done for everyone in every frame.
    #[inline]
    pub fn placed(&self, bound: Bound, instance: &ModelInstance) -> Bound {
        let side = Vec3A::from(instance.tangent);
        let up = Vec3A::from(instance.normal);
        let turned =
            instance.scale * (bound.center.x * side + bound.center.y * up + bound.center.z * side.cross(up));
        let position = Vec3A::from(instance.position);
        let center = if instance.intensity.is_sign_negative() {
            self.world_from_model.transform_point3a(turned + position)
        } else {
            self.world_from_model.transform_point3a(turned) + position
        };
        let squares = [instance.tangent.length_squared(), instance.normal.length_squared()];
        let shear = instance.tangent.dot(instance.normal).abs();
        let square = (squares[0].max(squares[1]) + shear).max(squares[0] * squares[1]);
        let stretch = self.stretch * instance.scale * square.sqrt();
        Bound { center: center.into(), radius: bound.radius * stretch, growth: bound.growth * stretch }
    }
}
