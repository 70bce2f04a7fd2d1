//! The body: MakeHuman's mesh, sliders and skeleton as a cage, with the dress forms that clothes are cut from.

mod basis;
mod details;
mod dress_forms;
mod expressions;
mod macro_shapes;
mod skeleton;

use super::anatomy::{CROTCH_HEIGHT, is_on_arm};
use super::dataset::Dataset;
use super::modelling::{Form, Piece, Point};
use crate::Result;
use crate::asset::model::{BlendSpace, EXPRESSION_GROUP};
use crate::asset::rig::Node;
use crate::base::error::require;
use crate::formats::IndexedObj;
use crate::formats::makehuman::{Cage, CageTarget, METRES_PER_UNIT, SKIN_VERTICES, TargetKind, VERTEX_COUNT};
use dress_forms::Draping;
use glam::Vec3;
use rayon::prelude::*;

/// These targets move none of the cage. The first rises from youth to old age, and the everyday clips drive the other.
pub(super) const WRINKLES: &str = "wrinkles";
pub(super) const PHONE: &str = "phone";
/// The blend space's targets give MakeHuman's bodies to within these distances.
const FACE_TOLERANCE: f32 = 0.002;
const BODY_TOLERANCE: f32 = 0.004;
/// This holds under the underclothes, and for the dress forms.
const COVERED_TOLERANCE: f32 = 0.009;
/// The face begins at this height.
const CHIN_HEIGHT: f32 = 1.44;

pub(super) struct Body {
    pub cage: Cage,
    pub blend_space: BlendSpace,
    pub slider_groups: Vec<(String, Vec<String>)>,
    /// The joints, parents first.
    pub skeleton: Vec<Node>,
    pub skin: Form,
    /// The skin above the shoulders, without the ears or the insides of the eyes and the mouth.
    pub skull: Form,
    /// Cloth that is stretched over the whole body, and so bridges its hollows.
    pub close: Form,
    /// A top that hangs from the chest to below the knees, and the same one drawn in at the waist.
    pub hung: Form,
    pub fitted: Form,
    mesh: IndexedObj,
}

impl Body {
    pub fn new(dataset: &Dataset) -> Result<Self> {
        let mut mesh = IndexedObj::read(&dataset.file("mpfb2/3dobjs/base.obj")?)?;
        require!(mesh.positions.len() == VERTEX_COUNT as usize, "its base mesh is not MakeHuman's");
        mesh.positions.iter_mut().for_each(|position| *position *= METRES_PER_UNIT);
        let ground = skeleton::marker(&mesh, "joint-ground");
        let mut bodies = macro_shapes::bodies(dataset, &mesh.positions)?;
        for body in &mut bodies {
            let floor = ground.of(body).y * Vec3::Y;
            body.iter_mut().for_each(|position| *position -= floor);
        }
        let average = macro_shapes::average(&bodies);
        let draping = Draping::new(&average, &mesh.faces_of("helper-tights"));
        let positions = draping.extended(&average);
        let offsets = |body: &[Vec3]| -> Vec<Vec3> {
            draping.extended(body).iter().zip(&positions).map(|(to, from)| to - from).collect()
        };

        let tolerance = |(&position, vertex): (&Vec3, u32)| match position.y {
            _ if vertex >= VERTEX_COUNT => COVERED_TOLERANCE,
            CHIN_HEIGHT.. => FACE_TOLERANCE,
            CROTCH_HEIGHT..1.27 if !is_on_arm(position) => COVERED_TOLERANCE,
            _ => BODY_TOLERANCE,
        };
        let tolerances: Vec<f32> = positions.iter().zip(0..).map(tolerance).collect();
        let samples = bodies.into_par_iter().map(|body| offsets(&body)).collect();
        let basis = basis::sparse_basis(samples, &tolerances, SKIN_VERTICES.len());
        let names: Vec<String> = (0..basis.shapes.len()).map(|index| format!("body_{index:02}")).collect();
        let blended = |(name, deltas): (&String, Vec<Vec3>)| CageTarget {
            name: name.clone(),
            kind: TargetKind::Blended,
            deltas,
        };
        let mut targets: Vec<CageTarget> = names.iter().zip(basis.shapes).map(blended).collect();
        let mut blend_space =
            BlendSpace { axes: macro_shapes::axes(), targets: names, weights: basis.weights };

        let detail = |(name, body): (String, Vec<Vec3>)| CageTarget {
            name,
            kind: TargetKind::Detail,
            deltas: offsets(&body),
        };
        targets.par_extend(details::bodies(dataset, &average)?.into_par_iter().map(detail));
        let expressions = expressions::targets(dataset, positions.len())?;
        let mut slider_groups = details::groups(blend_space.axes.iter().map(|axis| axis.slider.clone()));
        slider_groups.push((
            EXPRESSION_GROUP.to_owned(),
            expressions.iter().map(|target| target.name.clone()).collect(),
        ));
        targets.extend(expressions);
        let unfolding = |name: &str| CageTarget {
            name: name.to_owned(),
            kind: TargetKind::Detail,
            deltas: vec![Vec3::ZERO; positions.len()],
        };
        targets.extend([WRINKLES, PHONE].map(unfolding));
        slider_groups.push(("Props".to_owned(), vec![PHONE.to_owned()]));
        blend_space.targets.push(WRINKLES.to_owned());
        blend_space
            .weights
            .iter_mut()
            .enumerate()
            .for_each(|(body, row)| row.push(macro_shapes::is_old(body).into()));

        let (skeleton, influences) = skeleton::read(dataset, &mesh, &average)?;
        let mut cage = Cage { positions, influences, targets };
        draping.add_influences(&mut cage, &skeleton);
        let [close, hung, fitted] = draping.forms(&cage.positions).map(Form::new);
        let skin = Piece::of_cage(&cage.positions, &mesh.faces_of("body"));
        let skull = Form::new(skull_of(&skin));
        Ok(Self {
            cage,
            blend_space,
            slider_groups,
            skeleton,
            skin: Form::new(skin),
            skull,
            close,
            hung,
            fitted,
            mesh,
        })
    }

    /// One of MakeHuman's helper meshes, such as `helper-tongue`.
    pub fn helper(&self, name: &str) -> Piece {
        Piece::of_cage(&self.cage.positions, &self.mesh.faces_of(name))
    }

    /// The form of a top that hangs by some fraction, from 0 for one that is fitted at the waist.
    pub fn top_form(&self, hang: f32) -> Piece {
        let mix = |(fitted, hung): (&Point, &Point)| fitted.lerp(hung, hang);
        Piece {
            points: self.fitted.piece.points.iter().zip(&self.hung.piece.points).map(mix).collect(),
            ..self.hung.piece.clone()
        }
    }
}

/// The ears are flattened onto the head and not cut out, so that the surface has no holes.
fn skull_of(skin: &Piece) -> Piece {
    let is_outer = |uv: &glam::Vec2| uv.y < 0.86 && uv.x > 0.1;
    let mut skull = skin
        .with_faces(|face| skin.sites_of(face).all(|site| site.y > 1.37) && face.uvs.iter().all(is_outer));
    let is_ear =
        |site: Vec3| site.x.abs() > 0.05 && ((site.y - 1.531) / 0.035).hypot((site.z - 0.046) / 0.027) < 1.0;
    let ears: Vec<usize> =
        (0..skull.points.len()).filter(|&point| is_ear(skull.points[point].site)).collect();
    let neighbors = skull.neighbors();
    for _ in 0..200 {
        for &point in &ears {
            let sum: Vec3 = neighbors[point].iter().map(|&other| skull.points[other as usize].position).sum();
            skull.points[point].position = sum / neighbors[point].len() as f32;
        }
    }
    let rest = Form::new(skull.keeping(|site| !is_ear(site)));
    for &point in &ears {
        let position = skull.points[point].position;
        skull.points[point] = Point::new(position, rest.nearest(position).anchor);
    }
    skull
}
