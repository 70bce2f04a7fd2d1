// Foot locking: fits each posed character's legs and arms to its shape, so that planted feet do not slide, and then
// places its feet on uneven ground. The CPU twins are in `src/animation/ik`.
#include common/invocation
#include common/dispatch
#include animate/playback
#include common/draw_item
#include animate/shape_header
#include animate/skeleton
#include common/math
#include animate/two_bone_ik

// This is `GpuArm` in Rust.
struct Arm {
    along: vec3f,
    node: u32,
    down: vec3f,
    clearance: f32,
    outward: vec4f,
}

// This is `GpuLeg` in Rust.
struct Leg {
    // Each point of the sole has its node in `w`.
    sole: array<vec4f, 3>,
    joints: vec3u,
    hips: u32,
    hinge: vec3f,
    length: f32,
    across: vec3f,
    floor: f32,
    arm: Arm,
}

// This is Rust's `Stance` without its spread. The stride is 0 for a shape that does not lock its feet.
struct Stance {
    origin: vec3f,
    stride: f32,
    depth: f32,
    splay: f32,
}

// These are a node's transforms to the model's space, with the shape and without it.
struct PosedNode {
    shaped: mat3x4f,
    unshaped: mat3x4f,
}

// A foot is released between these heights, in lengths of its leg.
const LOCK_HEIGHTS = vec2f(0.03, 0.25);
// Points of the sole within about this height of the lowest, in lengths of the leg, share in holding it.
const SOLE_TOLERANCE = 0.004;
// An arm's swing fades out as its clearance grows to this many times the splay.
const SWING_FADE = 1.6;
// A foot is lifted by at most this many lengths of its leg, and pitched by at most this many radians.
const MAX_OFFSETS = vec2f(0.6, 0.8);

@group(0) @binding(1) var<storage> nodes: array<Node>;
@group(0) @binding(2) var<storage> legs: array<Leg>;
@group(0) @binding(3) var<storage> playbacks: array<Playback>;
@group(0) @binding(4) var<storage> items: array<DrawItem>;
@group(0) @binding(5) var cache: texture_2d<u32>;
@group(0) @binding(6) var<storage, read_write> locals: array<mat3x4f>;

var<private> entry: u32;
var<private> first_local: u32;

fn with_origin(rows: mat3x4f, origin: vec3f) -> mat3x4f {
    return mat3x4f(vec4f(rows[0].xyz, origin.x), vec4f(rows[1].xyz, origin.y), vec4f(rows[2].xyz, origin.z));
}

// Undoes what `animate/pose.wgsl` did for the shape.
fn unshaped_local(node: u32, local: mat3x4f) -> mat3x4f {
    let proportion = node_pair(cache, entry, node, PROPORTION_PAIR);
    let offset_and_gain = node_quad(cache, entry, node, OFFSET_PAIR);
    let moved = origin_of(local) - offset_and_gain.xyz + (offset_and_gain.w - proportion.y) * nodes[node].translation;
    return with_origin(local * (1.0 / proportion.x), moved / (1.0 + offset_and_gain.w));
}

fn posed_node(start: u32) -> PosedNode {
    var both = PosedNode(IDENTITY_ROWS, IDENTITY_ROWS);
    for (var node = start; node != NO_PARENT; node = nodes[node].parent) {
        let local = locals[first_local + node];
        both = PosedNode(compose(local, both.shaped), compose(unshaped_local(node, local), both.unshaped));
    }
    return both;
}

// Returns the matrix that takes directions from the model's space to that of a node's parent.
fn parent_from_model(node: u32) -> mat3x3f {
    let rows = posed_node(nodes[node].parent).shaped;
    let adjugate = cofactor_of(linear_rows(rows));
    return adjugate * (1.0 / dot(rows[0].xyz, adjugate[0]));
}

// Rotates a node about its origin, by a quaternion in the model's space.
fn rotate_node(node: u32, by: vec4f) {
    let into = parent_from_model(node);
    let axis = normalize_or(sign(determinant(into)) * (into * by.xyz), vec3f());
    let rotation = affine_rows(vec3f(), vec4f(length(by.xyz) * axis, by.w), vec3f(1));
    let local = locals[first_local + node];
    locals[first_local + node] = with_origin(compose(rotation, local), origin_of(local));
}

fn bend_leg(joints: vec3u, limb: Limb, offset: vec3f) {
    var rotations = two_bone_ik(limb, offset);
    // This goes from the foot upward, since each rotation was found in the pose as it was.
    for (var joint = 3u; joint > 0u; joint--) {
        rotate_node(joints[joint - 1u], rotations[joint - 1u]);
    }
}

// Returns how far a foot must move, and how firmly it is locked.
fn correction(side: u32, stance: Stance, carried: vec3f) -> vec4f {
    let leg = legs[side];
    var unshaped: array<vec3f, 3>;
    var own: array<vec3f, 3>;
    for (var point = 0u; point < 3u; point++) {
        let sole = legs[side].sole[point];
        let node = posed_node(u32(sole.w));
        unshaped[point] = vec4f(sole.xyz, 1) * node.unshaped;
        own[point] = vec4f(sole.xyz, 1) * node.shaped + carried;
    }
    let lowest = min(unshaped[0].y, min(unshaped[1].y, unshaped[2].y));
    let left = vec4f(leg.across, 0) * posed_node(leg.joints.z).unshaped;
    let heading = normalize_or(vec3f(left.x, 0, left.z), vec3f(1, 0, 0)).xz;
    var slide = vec3f();
    for (var point = 0u; point < 3u; point++) {
        let spread = body_pair(cache, entry, SPREAD_PAIR + 3u * side + point);
        let wanted = (stance.stride * unshaped[point] + stance.origin).xz + mat2x2f(heading, vec2f(-heading.y, heading.x)) * spread;
        let above = SOLE_TOLERANCE + (unshaped[point].y - lowest) / leg.length;
        slide += vec3f(wanted - own[point].xz, 1) / (above * above);
    }
    let height = lowest - leg.floor;
    let lift = leg.floor + stance.stride * height + stance.depth - min(own[0].y, min(own[1].y, own[2].y));
    let holds = 1.0 - smoothstep(LOCK_HEIGHTS.x, LOCK_HEIGHTS.y, height / leg.length);
    return holds * vec4f(slide.x / slide.z, lift, slide.y / slide.z, 1);
}

// Swings a hanging arm outward, clear of the shaped trunk.
fn swing_out(arm: Arm, splay: f32) {
    let local = locals[first_local + arm.node];
    let direction = normalize_or(vec4f(arm.along, 0) * local, vec3f());
    let down = dot(direction, arm.down);
    let room = atan2(dot(direction, arm.outward.xyz), max(down, 1e-6)) - arm.clearance;
    let angle = splay * smoothstep(0.0, 0.5, down) * (1.0 - smoothstep(0.0, SWING_FADE, room / splay));
    let axis = normalize_or(cross(arm.down, arm.outward.xyz), vec3f(0, 0, 1));
    let rotation = affine_rows(vec3f(), vec4f(sin(angle / 2.0) * axis, cos(angle / 2.0)), vec3f(1));
    locals[first_local + arm.node] = with_origin(compose(rotation, local), origin_of(local));
}

fn limb_of(side: u32) -> Limb {
    let joints = legs[side].joints;
    let thigh = posed_node(joints.x).shaped;
    let hinge = normalize_or(vec4f(legs[side].hinge, 0) * thigh, vec3f(1, 0, 0));
    return Limb(origin_of(thigh), origin_of(posed_node(joints.y).shaped), origin_of(posed_node(joints.z).shaped), hinge);
}

// This is how one pass moves the legs. Each foot has its move, and how firmly that pulls the hips after it.
struct Moves {
    feet: array<vec4f, 2>,
    // The whole body is carried by this, and the hips then start from this shift.
    carried: vec3f,
    shift: vec3f,
}

fn locking_moves(stance: Stance) -> Moves {
    var moves: Moves;
    moves.carried = stance.origin;
    for (var side = 0u; side < 2u; side++) {
        if stance.splay > 0.0 && legs[side].arm.node < dispatch.nodes {
            swing_out(legs[side].arm, stance.splay);
        }
        let thigh = posed_node(legs[side].joints.x);
        moves.carried += (stance.stride * origin_of(thigh.unshaped) - origin_of(thigh.shaped)) / 2.0;
    }
    for (var side = 0u; side < 2u; side++) {
        moves.feet[side] = correction(side, stance, moves.carried);
    }
    let both = moves.feet[0] + moves.feet[1];
    moves.shift = vec3f(0, both.y / max(both.w, 1.0), 0);
    return moves;
}

// Pitches the feet, and returns their lifts.
fn placing_moves(feet: vec4f) -> Moves {
    var moves: Moves;
    for (var side = 0u; side < 2u; side++) {
        let offsets = MAX_OFFSETS * select(feet.xy, feet.zw, side == 1u);
        let foot = legs[side].joints.z;
        let left = vec4f(legs[side].across, 0) * posed_node(foot).shaped;
        rotate_node(foot, vec4f(-sin(offsets.y / 2.0) * normalize_or(vec3f(left.x, 0, left.z), vec3f(1, 0, 0)), cos(offsets.y / 2.0)));
        moves.feet[side] = vec4f(0, offsets.x * legs[side].length, 0, 1);
    }
    return moves;
}

// The hips shift until each foot that pulls them is within its leg's reach.
fn move_legs(given: Moves) {
    var moves = given;
    var limbs: array<Limb, 2>;
    for (var side = 0u; side < 2u; side++) {
        limbs[side] = limb_of(side);
    }
    for (var step = 0u; step < 4u; step++) {
        let limb = limbs[step % 2u];
        let offset = limb.end + moves.feet[step % 2u].xyz - limb.top - moves.shift;
        moves.shift += moves.feet[step % 2u].w * max(length(offset) - max_reach(limb), 0.0) * normalize_or(offset, vec3f());
    }
    for (var side = 0u; side < 2u; side++) {
        bend_leg(legs[side].joints, limbs[side], limbs[side].end + moves.feet[side].xyz - limbs[side].top - moves.shift);
    }
    let hips = legs[0].hips;
    let local = locals[first_local + hips];
    locals[first_local + hips] = with_origin(local, origin_of(local) + parent_from_model(hips) * (moves.carried + moves.shift));
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let ordinal = invocation(id, groups);
    if ordinal >= dispatch.count {
        return;
    }
    let item = items[dispatch.first + ordinal];
    entry = item.entry;
    first_local = ordinal * dispatch.nodes;
    let start = vec4f(body_pair(cache, entry, 0u), body_pair(cache, entry, 1u));
    let rest = body_pair(cache, entry, 2u);
    let stance = Stance(start.xyz, start.w, rest.x, rest.y);
    let is_at_rest = first_track(playbacks[item.character].current) == 0u && playbacks[item.character].fade_count == 0u;
    let feet = playbacks[item.character].feet;
    // The first round locks the feet, and the second places them. A loop keeps one copy of the IK in the shader.
    for (var round = u32(stance.stride == 0.0 || is_at_rest); round < 1u + u32(feet != 0u); round++) {
        var moves: Moves;
        if round == 0u {
            moves = locking_moves(stance);
        } else {
            moves = placing_moves(unpack4x8snorm(feet));
        }
        move_legs(moves);
    }
}
