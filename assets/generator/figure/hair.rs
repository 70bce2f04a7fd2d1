//! Hair as sculpted locks over a cap. Directions on the scalp are a bearing (0 at the face, 90 at the left
//! ear) and a descent from the top of the head, both in degrees.

use super::anatomy::{CRANIUM, CRANIUM_RADII};
use super::math::{bell, bezier, circle, cos, mix, pow, ramp, sin, steps};
use super::mesh::{Mesh, Section, Vertex};
use super::style::Style;
use glam::{Vec2, Vec3, vec2, vec3};
use std::f32::consts::{FRAC_PI_2, PI};

/// The descent above which a bald head is bare.
const HORSESHOE: f32 = 88.0;

struct Lock {
    /// The root, a control point and the tip, each a bearing and a descent.
    path: [[f32; 2]; 3],
    width: f32,
    /// How far the middle of the lock stands off the scalp.
    lift: f32,
}

const fn lock(path: [[f32; 2]; 3], width: f32, lift: f32) -> Lock {
    Lock { path, width, lift }
}

/// Swept to the right from a parting over the left eye.
const FRINGE: [Lock; 6] = [
    lock([[36.0, 36.0], [14.0, 52.0], [-12.0, 73.0]], 0.034, 0.017),
    lock([[40.0, 30.0], [-14.0, 42.0], [-40.0, 78.0]], 0.042, 0.023),
    lock([[48.0, 22.0], [-38.0, 34.0], [-62.0, 88.0]], 0.040, 0.023),
    lock([[75.0, 14.0], [-62.0, 28.0], [-79.0, 84.0]], 0.038, 0.023),
    lock([[26.0, 34.0], [46.0, 50.0], [50.0, 79.0]], 0.030, 0.016),
    lock([[22.0, 24.0], [66.0, 42.0], [66.0, 90.0]], 0.037, 0.022),
];

/// The sides and back: the locks that grow long.
const CROWN: [Lock; 13] = [
    lock([[50.0, 30.0], [76.0, 66.0], [75.0, 111.0]], 0.026, 0.006),
    lock([[40.0, 10.0], [92.0, 46.0], [90.0, 99.0]], 0.036, 0.016),
    lock([[180.0, 10.0], [108.0, 50.0], [110.0, 112.0]], 0.036, 0.015),
    lock([[190.0, 18.0], [130.0, 62.0], [128.0, 130.0]], 0.036, 0.014),
    lock([[180.0, 16.0], [152.0, 66.0], [150.0, 137.0]], 0.036, 0.016),
    lock([[180.0, 14.0], [176.0, 68.0], [171.0, 141.0]], 0.038, 0.018),
    lock([[180.0, 16.0], [-160.0, 68.0], [-168.0, 139.0]], 0.036, 0.015),
    lock([[170.0, 18.0], [-140.0, 64.0], [-147.0, 136.0]], 0.036, 0.017),
    lock([[160.0, 18.0], [-122.0, 58.0], [-127.0, 129.0]], 0.036, 0.014),
    lock([[140.0, 16.0], [-104.0, 46.0], [-109.0, 111.0]], 0.036, 0.017),
    lock([[110.0, 14.0], [-88.0, 36.0], [-92.0, 99.0]], 0.036, 0.016),
    lock([[-50.0, 30.0], [-76.0, 66.0], [-75.0, 111.0]], 0.026, 0.006),
    lock([[30.0, 20.0], [120.0, 14.0], [150.0, 60.0]], 0.036, 0.018),
];

/// A map of the scalp, centred on the top of the head, on which paths can cross that point.
pub fn on_map([bearing, descent]: [f32; 2]) -> Vec2 {
    vec2(sin(bearing.to_radians()), cos(bearing.to_radians())) * descent.to_radians()
}

/// The point `lift` above the scalp and the normal there. With `hang` at 1, hair falls from the widest part
/// of the head; at 0 it follows the skull in to the nape.
pub fn scalp(at: Vec2, lift: f32, hang: f32) -> (Vec3, Vec3) {
    let (descent, bearing) = (at.length(), at.normalize_or(Vec2::Y));
    let below = (descent - FRAC_PI_2).max(0.0);
    let falling = vec2(1.0 + 0.1 * below - 0.16 * below * below, -below);
    let profile = mix(vec2(sin(descent), cos(descent)), falling, if below > 0.0 { hang } else { 0.0 });
    let direction = vec3(bearing.x * profile.x, profile.y, bearing.y * profile.x);
    let up = direction.with_y(mix(direction.y, direction.y.max(0.0), hang)).normalize();
    (CRANIUM + direction * CRANIUM_RADII + up * lift, up)
}

/// A lock is fullest a little before its middle and ends in a soft point.
pub fn taper(t: f32, bluntness: f32) -> f32 {
    pow(sin(PI * pow(t, 0.95)).max(0.0), mix(0.62, 0.4, bluntness))
}

pub fn sections(count: usize, section: impl Fn(f32) -> Section) -> Vec<Section> {
    // Closer at the ends, where the outline turns.
    steps(count).map(|step| section(mix(step, ramp(0.0, 1.0, step), 0.45))).collect()
}

pub fn sheen(t: f32, seed: f32) -> Vec3 {
    Vec3::splat(mix(0.62, 0.92 + 0.08 * sin(seed), ramp(0.0, 0.5, t)))
}

/// A lock's path on a balding head, and how far it sinks. One that ends low on the head starts ever lower, and any
/// other draws back and goes under. Either keeps its round outline, which a lock that was flattened would not.
pub fn receded(path: [[f32; 2]; 3], baldness: f32) -> ([Vec2; 3], f32) {
    let [bearing, descent] = path[2];
    let usual = path.map(on_map);
    let (bald, sink) = if descent > 95.0 {
        (
            [
                on_map([bearing * 1.04, HORSESHOE - 12.0]),
                on_map([bearing * 1.02, descent.midpoint(HORSESHOE - 12.0)]),
                usual[2],
            ],
            0.0,
        )
    } else {
        ([usual[0], usual[0].midpoint(usual[1]), usual[1]], 0.11)
    };
    ([0, 1, 2].map(|point| mix(usual[point], bald[point], baldness)), sink * baldness)
}

fn grow(lock: &Lock, style: &Style, long: f32, raised: f32) -> Mesh {
    let cropped = (-style.hair_length).max(0.0);
    let [root, mut middle, mut tip] = lock.path;
    let seed = tip[0];
    tip[1] = mix(tip[1] - 9.0 * cropped, 158.0 + 4.0 * sin(seed), long) - 36.0 * raised;
    middle[1] += 12.0 * long - 4.0 * raised;
    let (path, sink) = receded([root, middle, tip], style.baldness);
    let fullness = 1.0 + 0.7 * style.hair_volume - 0.6 * cropped - 0.45 * style.baldness;
    let section = |t: f32| {
        let body = taper(t, long.max(cropped).max(style.baldness));
        let lift = lock.lift * fullness * sin(PI * pow(t, 0.7)).max(0.0)
            + (0.005 + 0.016 * style.hair_volume + 0.02 * long) * ramp(0.1, 0.8, t)
            + 0.05 * raised * t
            - sink;
        let (centre, up) = scalp(bezier(path, t), lift, long);
        let width = lock.width * body * (1.0 + 0.2 * long + 0.2 * style.hair_volume);
        let thickness = 0.52 * lock.width * body * mix(1.0, fullness, 0.7);
        Section { centre, up, width, thickness, tint: sheen(t, seed) }
    };
    shade_edges(Mesh::strand(8, &sections(16, section)))
}

/// Darkens a lock's flanks, which draws the grooves between it and its neighbours.
pub fn shade_edges(mut lock: Mesh) -> Mesh {
    for (normal, vertex) in lock.normals().into_iter().zip(&mut lock.vertices) {
        vertex.tint *= mix(0.62, 1.0, ramp(0.0, 1.0, normal.dot((vertex.position - CRANIUM).normalize())));
    }
    lock
}

/// Fills the gaps between the locks.
pub fn cap(style: &Style) -> Mesh {
    const SIDES: usize = 28;
    const DIVE: f32 = 0.11;
    let long = style.hair_length.max(0.0);
    let tint = Vec3::splat(0.55);
    let ring = |(fraction, lift): (f32, f32)| {
        let vertex = |angle: f32| {
            let from_face = 180.0 - (angle.to_degrees() - 180.0).abs();
            let hairline = 52.0 + 38.0 * ramp(42.0, 84.0, from_face) + 38.0 * ramp(95.0, 135.0, from_face);
            let descent = mix(hairline, 142.0, long * ramp(72.0, 100.0, from_face));
            // What goes bald dives steeply, since a surface that only grazed the skin would leave a ragged edge.
            let stays = ramp(0.7, 0.8, fraction) * ramp(80.0, 105.0, from_face);
            let bald = mix((HORSESHOE + 8.0).min(descent), descent, ((fraction - 0.82) / 0.18).max(0.0));
            let descent = mix(descent * fraction, bald, style.baldness * stays);
            let lift = lift - DIVE * style.baldness * (1.0 - stays);
            Vertex::tinted(scalp(on_map([angle.to_degrees(), descent]), lift, long).0, tint)
        };
        circle(SIDES).map(vertex).collect()
    };
    let rings = [(1.0, -0.008), (0.97, 0.006), (0.82, 0.008), (0.65, 0.008), (0.45, 0.008), (0.22, 0.008)];
    Mesh::loft(rings.map(ring))
        .capped(SIDES, Vertex::tinted(scalp(Vec2::ZERO, 0.008 - DIVE * style.baldness, 0.0).0, tint))
}

/// The tuft that will not lie flat.
fn cowlick(style: &Style, reach: Vec3) -> Mesh {
    let size = 1.0 - 0.6 * style.hair_length.abs().max(style.bun);
    let root = scalp(on_map([175.0, 16.0]), 0.012 * style.hair_volume - 0.19 * style.baldness, 0.0).0;
    let path = [root, root + Vec3::Y * reach.y * size, root + reach * size];
    let section = |t: f32| {
        let width = 0.013 * size * taper(t, 0.0);
        Section { centre: bezier(path, t), up: Vec3::Z, width, thickness: width, tint: sheen(t, 0.0) }
    };
    Mesh::strand(8, &sections(11, section))
}

/// A twisted knot, tucked inside the skull until it is asked for.
pub fn bun(style: &Style) -> Mesh {
    const SIDES: usize = 24;
    let radius = mix(0.03, 0.064, style.bun);
    // Baldness takes it back in, or it would float over the bare scalp.
    let lift = mix(-0.03, 0.066, style.bun) - 0.13 * style.baldness;
    let (centre, up) = scalp(on_map([180.0, 28.0]), lift, 0.0);
    let ring = |descent: f32| {
        let vertex = |angle: f32| {
            let groove = 0.5 + 0.5 * cos(6.0 * angle);
            let twisted = angle + 0.5 * descent;
            let out = Vec3::X * cos(twisted) + up.cross(Vec3::X) * sin(twisted);
            let offset = out * sin(descent) * (1.0 - 0.1 * groove * groove) + up * cos(descent) * 0.85;
            Vertex::tinted(centre + offset * radius, Vec3::splat(1.0 - 0.35 * groove * groove))
        };
        circle(SIDES).map(vertex).collect()
    };
    let top = Vertex::tinted(centre + up * radius * 0.8, Vec3::splat(0.6));
    Mesh::loft(steps(7).map(|t| ring(mix(2.6, 0.35, t)))).capped(SIDES, top)
}

/// Pigtails are tucked inside the skull, like the bun.
pub fn pigtails(style: &Style) -> Mesh {
    tied_at(style, TIE, [vec3(0.135, 0.075, -0.03), vec3(0.115, -0.15, -0.02)])
}

/// These pigtails are tied behind the ears, below the brim of any hat.
pub fn low_pigtails(style: &Style) -> Mesh {
    tied_at(style, LOW_TIE, [vec3(0.105, -0.02, -0.035), vec3(0.095, -0.17, -0.04)])
}

/// The places on the scalp's map where the pigtails and the low pigtails are tied.
pub const TIE: [f32; 2] = [112.0, 62.0];
pub const LOW_TIE: [f32; 2] = [122.0, 112.0];

pub fn tie(place: [f32; 2], lift: f32) -> Vec3 {
    scalp(on_map(place), lift, 0.0).0
}

/// Two pigtails from a place on the scalp, with their control point and tip as offsets from there.
fn tied_at(style: &Style, place: [f32; 2], [bend, tip]: [Vec3; 2]) -> Mesh {
    let size = mix(0.2, 1.0, style.pigtails);
    let lift = mix(-0.03, 0.012, style.pigtails) - 0.016 * style.baldness;
    let root = tie(place, lift);
    let path = [Vec3::ZERO, bend, tip].map(|p| root + p * size);
    let section = |t: f32| {
        let width = 0.042 * size * taper(t, 0.0) * mix(0.6, 1.0, ramp(0.1, 0.45, t));
        Section { centre: bezier(path, t), up: Vec3::Z, width, thickness: width, tint: sheen(t, 0.0) }
    };
    Mesh::strand(10, &sections(13, section)).with_mirror_image()
}

pub fn hair(style: &Style) -> Mesh {
    let fringe =
        FRINGE.iter().map(|lock| grow(lock, style, 0.0, style.quiff * bell(lock.path[2][0] / 110.0)));
    let long = |lock: &Lock| style.hair_length.max(0.0) * ramp(70.0, 90.0, lock.path[2][1]);
    let crown = CROWN.iter().map(|lock| grow(lock, style, long(lock), 0.0));
    Mesh::join(fringe.chain(crown).chain([cap(style)]))
}

pub fn tufts(style: &Style) -> Mesh {
    Mesh::join([vec3(0.045, 0.066, 0.01), vec3(-0.03, 0.052, -0.02)].map(|reach| cowlick(style, reach)))
}
