//! Drawing labels, and going between their pixels and the world.

use super::GPU;
use shapewright::glam::{Vec2, Vec3};
use shapewright::{Camera, Labels, Scene, Shot, ShotRenderer};

/// The labels at a time under the default settings, with flow to a thirtieth of a second later.
pub fn labeled(shot: &mut Shot, time: f32, size: [u32; 2]) -> Labels {
    let (now, next) = (shot.scene_at(time), shot.scene_at(time + 1.0 / 30.0));
    ShotRenderer::new(&GPU, shot).unwrap().labeled_picture(shot, &now, &next, size).unwrap().1
}

/// The labels of a moment in which nothing moves, through this camera.
pub fn through(renderer: &mut ShotRenderer, shot: &mut Shot, camera: Camera) -> Labels {
    let mut scene: Scene = shot.scene();
    scene.camera = camera;
    renderer.labeled_picture(shot, &scene, &scene, [256, 256]).unwrap().1
}

/// The point in the world that a pixel shows.
pub fn world_point(labels: &Labels, pixel: usize) -> Vec3 {
    let place =
        Vec3::new((pixel % labels.width as usize) as f32, (pixel / labels.width as usize) as f32, 1.0);
    labels
        .camera_from_world
        .inverse()
        .transform_point3(labels.intrinsics.inverse() * place * labels.depth[pixel])
}

/// A point's place in the picture, and its depth.
pub fn project(labels: &Labels, point: Vec3) -> (Vec2, f32) {
    let seen = labels.intrinsics * labels.camera_from_world.transform_point3(point);
    (seen.truncate() / seen.z, seen.z)
}
