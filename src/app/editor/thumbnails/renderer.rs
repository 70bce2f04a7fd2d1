//! Drawing thumbnails, with a studio and a crowd of their own, so that the viewport's are left as they are.

use crate::animation::facing;
use crate::app::editor::state::head_nodes;
use crate::asset::mesh::BoundingBox;
use crate::crowd::find_similar_clip;
use crate::{Camera, CharacterShape, Crowd, GpuCrowd, GpuModel, Picture, Playback, Result, Scene, Studio};
use glam::{Quat, Vec3};

/// A thumbnail shows no less than this fraction of the person's height, so that small things are seen in their place.
const MIN_FRAMED: f32 = 0.18;

/// What a thumbnail shows. The shape is for the edited model.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Thumbnail {
    pub shape: CharacterShape,
    pub subject: Subject,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Subject {
    Whole,
    Face,
    /// The place where these mesh nodes are worn, whether they are or not.
    Parts(Vec<usize>),
    /// A moment of the clip with this index.
    Clip(usize),
}

pub(super) struct ThumbnailRenderer {
    studio: Studio,
    crowd: Crowd,
    on_device: GpuCrowd,
}

impl ThumbnailRenderer {
    pub fn new(gpu: &crate::Gpu, crowd: Crowd, model: &GpuModel) -> Result<Self> {
        Ok(Self { studio: Studio::new(&gpu.device, &gpu.queue)?, crowd, on_device: GpuCrowd::new(model)? })
    }

    pub async fn draw(
        &mut self,
        Thumbnail { shape, subject }: &Thumbnail,
        size: [u32; 2],
    ) -> Result<Picture> {
        let model = self.crowd.model().clone();
        let playback = match *subject {
            Subject::Clip(clip) => {
                let duration = model.clips().get(clip).map_or(0.0, crate::Clip::duration);
                Playback::clip(clip).once().with_phase(0.28 * duration)
            }
            _ => find_similar_clip(&model, "idle").map_or(Playback::default(), Playback::clip),
        };
        Vec::from_iter(self.crowd.ids()).into_iter().try_for_each(|id| self.crowd.remove(id))?;
        let slot = self.crowd.add(Default::default(), shape, playback)?.slot;
        let camera = self.camera(slot, subject, size[0] as f32 / size[1] as f32);
        // Shadows stay on, since without them every material would need a shader that the viewport has not compiled.
        let scene = Scene { camera, ground: None, detail_tolerance: 0.0, ..Scene::default() };
        let picture = self.studio.picture_async(&mut [(&mut self.on_device, &self.crowd)], &scene, size)?;
        picture.await
    }

    fn camera(&self, slot: u32, subject: &Subject, aspect: f32) -> Camera {
        let (model, pose) = (self.crowd.model(), self.crowd.pose(slot, 0.0));
        let (outfit, front) = (self.crowd.character(slot).look.outfit, facing(model));
        let joints =
            BoundingBox::of(model.joint_nodes().map(|node| pose.model_from_node[node].translation.into()));
        let (mut points, mut yaw) = (Vec::new(), 25.0);
        match subject {
            Subject::Whole | Subject::Clip(_) => {}
            Subject::Face => {
                let is_head = head_nodes(model);
                (points, yaw) =
                    (pose.vertices_carried_by(model, &model.default_outfit(), |node| is_head[node]), 15.0);
            }
            Subject::Parts(nodes) => {
                for part in model.parts_of(model.available_nodes().filter(|(node, _)| nodes.contains(node))) {
                    let palette = pose.palette(model, &part);
                    points.extend(
                        part.group
                            .meshes
                            .iter()
                            .flat_map(|mesh| pose.positions(model, &part, &palette, mesh)),
                    );
                }
                // What is worn on the back is seen from behind.
                let ahead = Quat::from_rotation_y(front.to_radians()) * Vec3::Z;
                let mean = points.iter().sum::<Vec3>() / points.len() as f32;
                let is_behind = (mean - joints.center()).dot(ahead) < -0.08 * joints.size().y;
                yaw = if is_behind { 130.0 } else { 40.0 };
                let (middle, least) =
                    (BoundingBox::of(points.iter().copied()).center(), MIN_FRAMED * joints.size().y);
                points.extend(
                    [Vec3::Y, Vec3::NEG_Y]
                        .map(|way| middle + least / 2.0 * way)
                        .into_iter()
                        .filter(|_| !nodes.is_empty()),
                );
            }
        }
        if points.is_empty() {
            points = pose.vertices(model, &outfit);
        }
        Camera::framing(&points, front + yaw, 6.0, aspect)
    }
}
