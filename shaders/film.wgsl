// What stand-ins are made from: the model's film, and each character's likeness.
//
// The film has a row for each tier, with its quads' gain when seen along each axis. Then it has one for the rest pose
// and for each clip, with its first frame's row and how many follow that. A frame starts with the middle and the half
// size of a box around its blobs' middles, beside each tier's largest blob. Each blob then has two rows.
//
// A likeness has a word for each blob: the square roots of its colour, and its width. Two words of build end it.
#include rows

const FRAME_HEAD = 2u;
const FRAME_ROWS = FRAME_HEAD + 2u * BLOBS;
const LIKENESS_ROWS = 4u;
// `Likenesses::WIDEST`
const WIDEST = 1.5;

fn numbers_at(list: texture_2d<u32>, row: u32) -> vec4f {
    return bitcast<vec4f>(textureLoad(list, row_texel(row), 0));
}

// What is beside a stand-in's `ModelInstance`, in the place of a `Member`.
struct Posting {
    character: u32,
    frame: u32,
    scale: vec3f,
    lift: f32,
}

fn posting_of(words: vec4u) -> Posting {
    return Posting(words.x, words.y, unpack2x16float(words.z).yxy, bitcast<f32>(words.w));
}

fn built(posting: Posting, point: vec3f) -> vec3f {
    return posting.scale * point + vec3f(0, posting.lift, 0);
}
