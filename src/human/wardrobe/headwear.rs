//! Hats and a headscarf.

use super::fabric::{Fabric, from_multiple};
use super::tailoring::{Maker, Stuff, hem, molded};
use crate::Result;
use crate::base::math::{curve, smoothstep};
use crate::human::anatomy::{HEAD_CENTER, azimuth, heading};
use crate::human::body::Body;
use crate::human::features::dome;
use crate::human::modelling::{Attachment, Finish, Layer, Part, Piece, Point, ridge};
use glam::{FloatExt, Vec2, Vec3, vec3};

pub(super) const ALL: [Maker; 4] = [cap, beanie, hard_hat, headscarf];

const COLUMNS: usize = 28;
/// The heights of a hat's edge by the angle from the nose.
const CAP_EDGE: [(f32, f32); 3] = [(0.0, 1.602), (90.0, 1.575), (180.0, 1.556)];
const BEANIE_EDGE: [(f32, f32); 3] = [(0.0, 1.598), (90.0, 1.556), (180.0, 1.525)];
const BRIM_PANEL: u8 = 1;

/// `lift` gives its distance from the skull by the height above its edge.
fn crown(body: &Body, edge: &'static [(f32, f32)], lift: &[(f32, f32)]) -> Vec<Vec<Point>> {
    let mut rows = dome(body, [10, COLUMNS], |degrees| curve(edge, degrees));
    rows.iter_mut().flatten().for_each(|point| {
        *point = point.lifted(curve(lift, above(edge, point.site)) + room_for_hair(point.site))
    });
    rows
}

/// Long hair leaves a hat at its sides and its back.
fn room_for_hair(site: Vec3) -> f32 {
    0.007 * smoothstep(30.0, 90.0, azimuth(site)) * smoothstep(1.64, 1.59, site.y)
}

fn above(edge: &[(f32, f32)], site: Vec3) -> f32 {
    site.y - curve(edge, azimuth(site))
}

/// A brim around the crown's edge, whose width goes by the angle from the nose.
fn brim(edge: &[Point], width: &[(f32, f32)], droop: f32) -> Piece {
    let row = |(fraction, rise, shade): (f32, f32, f32)| {
        let point = |base: &Point| {
            let reach = fraction * curve(width, azimuth(base.site));
            let outward =
                ((base.position - HEAD_CENTER).with_y(0.0).normalize() + 12.0 * reach * Vec3::Z).normalize();
            let position = base.position
                + reach * outward
                + (rise - droop * reach * (1.0 + 180.0 * base.position.x.powi(2))) * Vec3::Y;
            Point { position, site: position, ..base.clone().shaded(shade) }
        };
        edge.iter().map(point).collect()
    };
    let mut upper = Piece::grid(
        [(-0.02, 0.004, 1.0), (0.55, 0.004, 1.0), (1.0, 0.003, 1.0), (1.0, 0.0, 0.6)].map(row).into(),
        true,
    )
    .in_panel(BRIM_PANEL);
    upper.append(
        Piece::grid([(1.0, 0.0, 0.6), (0.55, 0.0, 0.5), (-0.02, 0.0, 0.4)].map(row).into(), true)
            .in_panel(BRIM_PANEL + 1),
    );
    upper.with_faces(|face| upper.sites_of(face).any(|site| curve(width, azimuth(site)) > 0.0))
}

fn hat(name: &'static str, edge: &'static [(f32, f32)], piece: (Piece, Finish)) -> Part {
    // Hair is hidden from the very edge of a hat, since what stands over it would come through.
    Part::new(name, Layer::Outermost, Attachment::Head, vec![piece])
        .covering(move |site| above(edge, site) + 0.02)
}

fn hemmed(rows: &[Vec<Point>]) -> Piece {
    let mut piece = Piece::grid(rows.into(), true);
    hem(&mut piece);
    piece
}

fn by_side(site: Vec3) -> u8 {
    (site.x > 0.0).into()
}

fn cap(body: &Body) -> Result<Part> {
    let rows = crown(body, &CAP_EDGE, &[(0.0, 0.013), (0.03, 0.018), (0.09, 0.015)]);
    let mut piece = hemmed(&rows);
    piece.append(brim(&rows[rows.len() - 1], &[(0.0, 0.066), (35.0, 0.056), (68.0, 0.0)], 0.17));
    let stuff = Stuff { name: "cap", color: 0x2c3850, fabric: Fabric::Twill };
    let painted = molded(piece, stuff, by_side, |cloth| {
        if cloth.panel == 0 {
            cloth.seam(
                from_multiple(azimuth(cloth.site), 60.0).to_radians()
                    * (cloth.site - HEAD_CENTER).with_y(0.0).length(),
            );
        }
    })?;
    Ok(hat("cap", &CAP_EDGE, painted))
}

fn beanie(body: &Body) -> Result<Part> {
    let rows = crown(body, &BEANIE_EDGE, &[(0.0, 0.015), (0.03, 0.018), (0.042, 0.015), (0.1, 0.024)]);
    let stuff = Stuff { name: "beanie", color: 0x8a5a2c, fabric: Fabric::Wool };
    let painted = molded(hemmed(&rows), stuff, by_side, |cloth| {
        let rib = (1.2 * azimuth(cloth.site)).sin();
        cloth.paint.height += 0.0007 * rib;
        cloth.paint.color *= 1.0 + 0.12 * rib;
        cloth.patch(above(&BEANIE_EDGE, cloth.site) - 0.036);
    })?;
    Ok(hat("beanie", &BEANIE_EDGE, painted))
}

fn hard_hat(body: &Body) -> Result<Part> {
    let mut rows = crown(body, &CAP_EDGE, &[(0.0, 0.019), (0.08, 0.03)]);
    rows.iter_mut()
        .flatten()
        .for_each(|point| *point = point.lifted(0.006 * smoothstep(0.022, 0.012, point.site.x.abs())));
    let mut piece = hemmed(&rows);
    piece.append(brim(&rows[rows.len() - 1], &[(0.0, 0.036), (35.0, 0.028), (70.0, 0.009)], 0.12));
    Ok(hat("hard_hat", &CAP_EDGE, (piece, Finish::plain("hard_hat", 0xe8e6e0, 0.35))))
}

/// The distance outside the oval that a headscarf leaves open.
fn outside_face(site: Vec3) -> f32 {
    (0.065 * ((Vec2::new(site.x, site.y - 1.53) / Vec2::new(0.058, 0.082)).length() - 1.0))
        .max(0.075 - site.z)
}

fn headscarf(body: &Body) -> Result<Part> {
    const DRAPED_ROWS: usize = 14;
    let lowest = |degrees: f32| {
        curve(&[(0.0, 1.29), (60.0, 1.345), (90.0, 1.375), (125.0, 1.35), (180.0, 1.31)], degrees)
    };
    let mut rows = dome(body, [7, COLUMNS], |_| HEAD_CENTER.y);
    rows.iter_mut().flatten().for_each(|point| {
        *point = point.lifted(0.004 + 0.011 * smoothstep(0.0, 0.04, outside_face(point.site)))
    });
    let draped = |column: usize| {
        let degrees = 360.0 * column as f32 / COLUMNS as f32;
        let axis = |y: f32| vec3(0.0, y, HEAD_CENTER.z - 0.02 * smoothstep(1.5, 1.4, y));
        let on_body = |row: usize| {
            let y = HEAD_CENTER.y.lerp(lowest(degrees.min(360.0 - degrees)), row as f32 / DRAPED_ROWS as f32);
            let point = if y > 1.42 { &body.skull } else { &body.hung }.exit(axis(y), heading(degrees), 0.2);
            let ears = 0.006 * smoothstep(0.04, 0.0, (y - 1.535).abs());
            point.lifted(
                0.004
                    + (0.011 + ears + 0.008 * smoothstep(1.45, 1.4, y))
                        * smoothstep(0.0, 0.035, outside_face(point.site)),
            )
        };
        let mut points: Vec<Point> = (0..=DRAPED_ROWS).map(on_body).collect();
        // The cloth spans the hollow of the neck, and follows the head less and less toward the shoulders.
        for row in (0..12).flat_map(|_| 1..DRAPED_ROWS) {
            let middle = points[row - 1].lerp(&points[row + 1], 0.5);
            if (middle.position - points[row].position).dot(heading(degrees)) > 0.0
                && outside_face(points[row].site) > 0.012
            {
                points[row] = Point { site: points[row].site, ..middle };
            }
        }
        points
    };
    let columns: Vec<Vec<Point>> = (0..COLUMNS).map(draped).collect();
    rows.extend((1..=DRAPED_ROWS).map(|row| columns.iter().map(|column| column[row].clone()).collect()));
    let mut piece = Piece::grid(rows, true).cut(outside_face);
    hem(&mut piece);
    let stuff = Stuff { name: "headscarf", color: 0x8b6f73, fabric: Fabric::Jersey };
    let painted = molded(piece, stuff, by_side, |cloth| {
        let from_face = (cloth.site - vec3(0.012, 1.56, 0.14)).length();
        let fold = ridge(vec3(10.0 * cloth.site.x, 42.0 * from_face, 10.0 * cloth.site.y))
            * (0.25 + 0.75 * smoothstep(1.56, 1.45, cloth.site.y));
        cloth.paint.height += 0.005 * fold;
        cloth.paint.color *= 0.9 + 0.2 * fold;
    })?;
    let cover = move |site: Vec3| outside_face(site).min(site.y - lowest(azimuth(site)) - 0.02);
    Ok(Part::new("headscarf", Layer::Outermost, Attachment::Head, vec![painted]).covering(cover))
}
