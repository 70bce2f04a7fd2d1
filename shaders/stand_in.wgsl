// A stand-in's blobs, each as a quad that faces the view and has the blob's spread there.
// The film is bound in the place of the palettes, and the likenesses in that of the cache.
#include film
#include frame
#include material

// How far the normal turns toward a quad's sides and toward its ends, so that it is shaded as something round.
const ROUNDNESS = vec2f(1.5, 0.7);

struct Corner {
    position: vec3f,
    normal: vec3f,
    color: vec3f,
    // To a place behind all of the blob.
    retreat: vec3f,
}

fn corner_at(index: u32, instance: Instance) -> Corner {
    let blob = index / 4u;
    let posting = posting_of(instance.member);
    let row = posting.frame + FRAME_HEAD + 2u * blob;
    let middle_and_size = numbers_at(palettes, row);
    let packed = textureLoad(palettes, row_texel(row + 1u), 0);
    let likeness = unpack4x8unorm(textureLoad(cache, row_texel(LIKENESS_ROWS * posting.character + blob / 4u), 0)[blob % 4u]);

    let middle = place(instance, built(posting, middle_and_size.xyz));
    let turn = instance_turn(instance);
    let halves = array(unpack2x16float(packed.x), unpack2x16float(packed.y), unpack2x16float(packed.z));
    let scale = middle_and_size.w * posting.scale;
    let axes = turn * mat3x3f(scale * vec3f(halves[0], halves[1].x), scale * vec3f(0, halves[1].y, halves[2].x), scale * vec3f(0, 0, halves[2].y));

    let to_eye = toward_eye(middle - frame.eye);
    let up = unit_or(cross(to_eye, transpose(frame.clip_from_world)[0].xyz), vec3f());
    let right = cross(up, to_eye);
    let seen_along = unit_or(to_eye * turn, vec3f());
    let gain = dot(seen_along * seen_along, numbers_at(palettes, u32(blob >= NEAR_BLOBS)).xyz);

    // `Blob::triangles` is the twin of this.
    let across = right * axes;
    let upward = up * axes;
    let lean = dot(across, unit_or(upward, vec3f()));
    let side = right * (gain * WIDEST * likeness.a * sqrt(max(dot(across, across) - lean * lean, 0.0)));
    let along = right * lean + up * length(upward);
    let sides = 2.0 * vec2f(vec2u(index & 1u, (index >> 1u) & 1u)) - 1.0;

    // What shows of an ellipsoid faces this way on average.
    let spread = length(axes[0]) + length(axes[1]) + length(axes[2]);
    let faces = cofactor_of(axes * (1.0 / spread));
    let facing = unit_or(faces * (to_eye * faces), to_eye);
    let rounding = ROUNDNESS * sides;
    return Corner(middle + sides.x * side + sides.y * along, facing + rounding.x * right + rounding.y * up, likeness.rgb * likeness.rgb, -spread * to_eye);
}

#if STAND_IN
@vertex
fn vertex(@builtin(vertex_index) index: u32, instance: Instance) -> Varying {
    let corner = corner_at(index, instance);
    var out: Varying;
    out.clip = frame.clip_from_world * vec4f(corner.position, 1);
    out.color = vec4f(corner.color, 1) * instance_tint(instance);
    out.normal = corner.normal;
#if CARRIES_POSITION
    out.position = corner.position;
#endif
    return out;
}
#else
// A quad that faced the light would cut through the one that faces the eye, and shade half of it.
@vertex
fn vertex(@builtin(vertex_index) index: u32, instance: Instance) -> @builtin(position) vec4f {
    let corner = corner_at(index, instance);
    return frame.clip_from_world * vec4f(corner.position + corner.retreat, 1);
}
#endif
