// The skeleton.
#include affine

// `GpuNode`
struct Node {
    rotation: vec4f,
    translation: vec3f,
    parent: u32,
    scale: vec3f,
    // Those of its descendants follow on from it.
    rank: u32,
}

// `GpuBone`
struct Bone {
    node_from_mesh: mat3x4f,
    // Along which its flesh stretches.
    axis: vec3f,
    node: u32,
    link: u32,
}

const NO_PARENT = 0xffffffffu;
