//! Cutting polygons into triangles.

use glam::Vec3;

/// Triangles over the polygon's own corner numbers, wound as it is.
pub(super) fn triangulate(polygon: &[Vec3]) -> Vec<[usize; 3]> {
    let fan = || (2..polygon.len()).map(|last| [0, last - 1, last]);
    let area = |[a, b, c]: [usize; 3]| (polygon[b] - polygon[a]).cross(polygon[c] - polygon[a]);
    let Some(normal) = fan().map(area).sum::<Vec3>().try_normalize() else {
        return fan().collect();
    };
    let (across, along) = normal.any_orthonormal_pair();
    let flat = polygon.iter().map(|&p| [across, along].map(|axis| f64::from((p - polygon[0]).dot(axis))));
    let mut corners: Vec<usize> = Vec::new();
    earcut::Earcut::new().earcut(flat, &[], &mut corners);
    let wound =
        |&[a, b, c]: &[usize; 3]| if area([a, b, c]).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] };
    corners.as_chunks().0.iter().map(wound).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::vec3;

    #[test]
    fn a_concave_polygon_keeps_its_area_and_winding() {
        let arrow = [(0.0, 0.0), (2.0, 1.0), (4.0, 0.0), (2.0, 3.0)].map(|(x, y)| vec3(x, y, 0.0));
        let areas: Vec<f32> = triangulate(&arrow)
            .into_iter()
            .map(|[a, b, c]| (arrow[b] - arrow[a]).cross(arrow[c] - arrow[a]).z / 2.0)
            .collect();
        assert_eq!(areas, [2.0, 2.0]);
    }
}
