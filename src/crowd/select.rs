//! Who is drawn, in which passes, at what level of detail and in what order.

use super::bounds::Bound;
use super::{Camera, Crowd};
use crate::mesh::{Extent, Lists};
use glam::{Affine3A, Mat3, Mat4, Vec2, Vec3, Vec4};

/// Shadows reach this many times the distance of the nearest caster, or of so many of its radii.
const SHADOW_REACH: f32 = 4.0;
const SHADOW_REACH_IN_RADII: f32 = 16.0;
/// Room around the casters for penumbras, and for shadows to fade where the map ends.
const SHADOW_MARGIN: f32 = 1.12;

/// All that a selection depends on, besides the crowd.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct View {
    pub camera: Camera,
    pub size: Vec2,
    /// `None` when there are no shadows.
    pub to_light: Option<Vec3>,
    pub ground: Option<f32>,
    /// The error allowed, in pixels.
    pub tolerance: f32,
    pub culling: bool,
    pub far_to_near: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Seen,
    SeenAndCasting,
    Casting,
}

impl Role {
    pub fn is_seen(self) -> bool {
        self != Self::Casting
    }

    pub fn casts(self) -> bool {
        self != Self::Seen
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Choice {
    pub slot: u32,
    pub shape: u32,
    pub level: u8,
    pub role: Role,
    distance: f32,
}

#[derive(Default)]
pub(crate) struct Selection {
    /// In drawing order, with equal levels and roles side by side.
    pub choices: Vec<Choice>,
    pub shadow: Option<ShadowVolume>,
}

/// The box that the shadow map covers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ShadowVolume {
    /// Its Z points at the light.
    light_from_world: Mat3,
    center: Vec3,
    pub size: Vec3,
    /// The near casters' mean radius, which sets how soft shadows get.
    pub caster_radius: f32,
}

impl ShadowVolume {
    /// Depth is 1 nearest the light, as it is nearest the camera.
    pub fn clip_from_world(&self) -> Mat4 {
        let fit = Affine3A::from_translation(0.5 * Vec3::Z)
            * Affine3A::from_scale(Vec3::new(2.0, 2.0, 1.0) / self.size)
            * Affine3A::from_translation(-self.center);
        (fit * Affine3A::from_mat3(self.light_from_world)).into()
    }

    fn is_over(&self, bound: &Bound) -> bool {
        let offset = self.light_from_world * bound.center - self.center;
        offset.truncate().abs().max_element() <= self.size.x / 2.0 + bound.radius
    }
}

impl Selection {
    /// `errors` has each level's error, in the model's units.
    pub fn new(crowd: &Crowd, view: &View, errors: &[f32]) -> Self {
        let frustum = Frustum::new(view);
        let shadow =
            view.to_light.and_then(|to_light| Caster::new(crowd, view, &frustum, to_light).fitted(crowd));
        let units_a_pixel = 2.0 * view.camera.slopes(1.0).y / view.size.y;
        let mut choices = Vec::with_capacity(crowd.len());
        for (slot, character) in crowd.characters() {
            let bound = &character.bound;
            let seen = !view.culling || frustum.touches([bound.center], bound.radius);
            let casts =
                shadow.as_ref().is_some_and(|(caster, volume)| caster.enters(volume, bound) || !view.culling);
            let role = match (seen, casts) {
                (true, true) => Role::SeenAndCasting,
                (true, false) => Role::Seen,
                (false, true) => Role::Casting,
                (false, false) => continue,
            };
            let distance = bound.center.distance(view.camera.eye);
            let allowed = view.tolerance * units_a_pixel * (distance - bound.radius) / bound.growth;
            let level = errors[1..].partition_point(|&error| error < allowed) as u8;
            choices.push(Choice { slot, shape: character.shape, level, role, distance });
        }
        let choices =
            if view.far_to_near { far_to_near(choices) } else { fine_to_coarse(&choices, errors.len()) };
        Self { choices, shadow: shadow.map(|(_, volume)| volume) }
    }
}

/// Near characters come first, and hide the pixels of far ones before those are shaded.
fn fine_to_coarse(choices: &[Choice], levels: usize) -> Vec<Choice> {
    let keyed = choices.iter().map(|&choice| (3 * usize::from(choice.level) + choice.role as usize, choice));
    Lists::grouped(3 * levels, keyed).items
}

/// Nobody is coarser than someone behind them, so that the order still needs few draws.
fn far_to_near(choices: Vec<Choice>) -> Vec<Choice> {
    let (mut seen, mut unseen): (Vec<_>, Vec<_>) =
        choices.into_iter().partition(|choice| choice.role.is_seen());
    seen.sort_by(|a, b| b.distance.total_cmp(&a.distance));
    for index in 1..seen.len() {
        let (behind, choice) = (seen[index - 1], &mut seen[index]);
        choice.level = choice.level.min(behind.level);
        if behind.role.casts() {
            choice.role = behind.role;
        }
    }
    unseen.sort_by_key(|choice| choice.level);
    seen.extend(unseen);
    seen
}

/// Planes whose normals point into the view.
struct Frustum([Vec4; 5]);

impl Frustum {
    fn new(view: &View) -> Self {
        // A point or a line covers a pixel that its centre may lie just outside of.
        let Vec2 { x, y } = view.camera.slopes(view.size.x / view.size.y) * (1.0 + 2.0 / view.size);
        let normals = [[1.0, 0.0, -x], [-1.0, 0.0, -x], [0.0, 1.0, -y], [0.0, -1.0, -y], [0.0, 0.0, -1.0]];
        let normals = normals.map(|normal| view.camera.axes() * Vec3::from(normal).normalize());
        Self(normals.map(|normal| normal.extend(-normal.dot(view.camera.eye))))
    }

    /// Whether a sphere that moves between these centres may touch it.
    fn touches<const N: usize>(&self, centers: [Vec3; N], radius: f32) -> bool {
        !self.0.iter().any(|plane| centers.iter().all(|center| plane.dot(center.extend(1.0)) < -radius))
    }
}

/// Tells whose shadow can fall in view.
struct Caster<'a> {
    frustum: &'a Frustum,
    eye: Vec3,
    to_light: Vec3,
    /// Nothing that could catch a shadow is below this.
    lowest: f32,
}

impl<'a> Caster<'a> {
    fn new(crowd: &Crowd, view: &View, frustum: &'a Frustum, to_light: Vec3) -> Self {
        let bottoms =
            crowd.characters().map(|(_, character)| character.bound.center.y - character.bound.radius);
        Self {
            frustum,
            eye: view.camera.eye,
            to_light,
            lowest: bottoms.chain(view.ground).fold(f32::MAX, f32::min),
        }
    }

    fn may_show(&self, bound: &Bound) -> bool {
        let length = (bound.center.y + bound.radius - self.lowest) / self.to_light.y.max(1e-6);
        self.frustum
            .touches([bound.center, bound.center - length * self.to_light], SHADOW_MARGIN * bound.radius)
    }

    /// Fits the map to the near casters.
    fn fitted(self, crowd: &Crowd) -> Option<(Self, ShadowVolume)> {
        let bounds = crowd.characters().map(|(_, character)| &character.bound);
        let mut casters: Vec<&Bound> =
            bounds.filter(|bound| bound.radius.is_normal() && self.may_show(bound)).collect();
        let distance = |bound: &Bound| bound.center.distance(self.eye);
        let reach =
            |bound: &&Bound| (SHADOW_REACH * distance(bound)).max(SHADOW_REACH_IN_RADII * bound.radius);
        let reach = casters.iter().map(reach).reduce(f32::min)?;
        let (side, up) = self.to_light.any_orthonormal_pair();
        let light_from_world = Mat3::from_cols(side, up, self.to_light).transpose();
        casters.retain(|bound| distance(bound) <= reach);
        let caster_radius =
            casters.iter().map(|bound| crowd.bounds.rest_radius * bound.growth / casters.len() as f32).sum();
        let extent = Extent::of(casters.iter().flat_map(|bound| {
            [-bound.radius, bound.radius].map(|radius| light_from_world * bound.center + radius)
        }));
        let width = SHADOW_MARGIN * extent.size().truncate().max_element();
        // Whoever stands over the map casts into it, so it is deep enough for those beside the near casters too.
        let depth = extent.size().z + 4.0 * width;
        let volume = ShadowVolume {
            light_from_world,
            center: extent.center(),
            size: Vec3::new(width, width, depth),
            caster_radius,
        };
        depth.is_normal().then_some((self, volume))
    }

    fn enters(&self, volume: &ShadowVolume, bound: &Bound) -> bool {
        volume.is_over(bound) && self.may_show(bound)
    }
}
