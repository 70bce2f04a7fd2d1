// Posts a troop of stand-ins: finds each one's frame, and lists those who are not hidden for drawing.
#include clock
#include dispatch
#include film
#include instance

// `GpuLookout`
struct Lookout {
    clip_from_world: mat4x4f,
    near: f32,
    tier: u32,
    // Where the troop's count is among the arguments.
    tally: u32,
    tracks_a_clip: u32,
    // Where the troop's blocks start among the marks.
    first_mark: u32,
    // Behind occluders there are two rounds: 0 marks those who show, and 1 lists them.
    round: u32,
}

@group(0) @binding(1) var<uniform> lookout: Lookout;
@group(0) @binding(2) var<uniform> placement: Placement;
@group(0) @binding(3) var<storage> slots: array<u32>;
@group(0) @binding(4) var<storage> records: array<array<vec4u, 3>>;
@group(0) @binding(5) var<storage> characters: array<Character>;
@group(0) @binding(6) var film: texture_2d<u32>;
@group(0) @binding(7) var likenesses: texture_2d<u32>;
@group(0) @binding(8) var<storage, read_write> instances: array<array<vec4u, 3>>;
@group(0) @binding(9) var<storage, read_write> postings: array<vec4u>;
@group(0) @binding(10) var<storage, read_write> arguments: array<atomic<u32>>;
@group(0) @binding(11) var<storage, read_write> marks: array<atomic<u32>>;

// A cross-fade is a cut at its middle.
fn frame_of(character: u32) -> u32 {
    var playhead = characters[character].current;
#if FADING
    let fade = characters[character].latest_fade;
    if fade_share(fade) < 0.5 {
        playhead = fade.previous;
    }
#endif
    let clip = textureLoad(film, row_texel(TIERS + first_track(playhead) / lookout.tracks_a_clip), 0);
    let share = saturate(clip_time(playhead) / max(playhead.duration, 1e-30));
    return clip.x + FRAME_ROWS * min(u32(round(share * f32(clip.y))), clip.y);
}

#if OCCLUSION
#if MSAA
@group(0) @binding(12) var depths: texture_multisampled_2d<f32>;
#else
@group(0) @binding(12) var depths: texture_2d<f32>;
#endif

// Looking at more samples than this would take longer than drawing it.
const MOST_SAMPLES = 2048;

// Whether every sample that any of its quads could cover already holds something nearer. Depth is reversed.
fn is_hidden(record: array<vec4u, 3>, posting: Posting) -> bool {
    let words = array(bitcast<vec4f>(record[0]), bitcast<vec4f>(record[1]), bitcast<vec4f>(record[2]));
    let instance = Instance(words[0].xyz, vec3f(words[0].w, words[1].xy), vec3f(words[1].zw, words[2].x), vec4f(), words[2].zw, vec4u());
    let middle = numbers_at(film, posting.frame);
    let half = numbers_at(film, posting.frame + 1u);
    let turn = instance_turn(instance);
    let gram = transpose(turn) * turn;
    let stretch = sqrt(greatest(abs(gram[0]) + abs(gram[1]) + abs(gram[2]))) * greatest(posting.scale);
    let widest = WIDEST * greatest(numbers_at(film, lookout.tier).xyz);
    let blob_reach = stretch * select(middle.w, half.w, lookout.tier == 1u) * length(vec2f(1, widest));

    let rows = transpose(lookout.clip_from_world);
    let seen = mat3x3f(rows[0].xyz, rows[1].xyz, rows[3].xyz);
    let axes = transpose(seen) * turn;
    let reach = mat3x3f(abs(axes[0]), abs(axes[1]), abs(axes[2])) * (half.xyz * posting.scale)
        + blob_reach * vec3f(length(seen[0]), length(seen[1]), length(seen[2]));
    let center = (lookout.clip_from_world * vec4f(place(instance, built(posting, middle.xyz)), 1)).xyw;
    let nearest = center.z - reach.z;
    let farthest = center.z + reach.z;
    let low = center.xy - reach.xy;
    let high = center.xy + reach.xy;
    let size = vec2f(textureDimensions(depths));
    let one = (min(low / nearest, low / farthest) * vec2f(0.5, -0.5) + 0.5) * size;
    let other = (max(high / nearest, high / farthest) * vec2f(0.5, -0.5) + 0.5) * size;
    let first = vec2i(max(min(one, other), vec2f()));
    let last = vec2i(floor(min(max(one, other), size - 1.0)));
    let span = max(last - first + 1, vec2i());
    if !(nearest > lookout.near) || span.x * span.y > MOST_SAMPLES / i32(SAMPLES) {
        return false;
    }
    let depth = lookout.near / nearest;
    for (var y = first.y; y <= last.y; y++) {
        for (var x = first.x; x <= last.x; x++) {
            for (var sample_or_level = 0; sample_or_level < i32(SAMPLES); sample_or_level++) {
                if textureLoad(depths, vec2i(x, y), sample_or_level).x <= depth {
                    return false;
                }
            }
        }
    }
    return true;
}

// A block of marks is a count, and then a bit for each of its stand-ins. Listing them by these keeps their order,
// which a shared counter would not, and with it the picture where depths tie.
const BLOCK = 1024u;
const BLOCK_WORDS = 33u;

fn count_of(block: u32) -> u32 {
    return lookout.first_mark + BLOCK_WORDS * block;
}

fn word_of(index: u32) -> u32 {
    return count_of(index / BLOCK) + 1u + index % BLOCK / 32u;
}

fn marked_before(index: u32) -> u32 {
    var count = countOneBits(atomicLoad(&marks[word_of(index)]) & ((1u << (index % 32u)) - 1u));
    for (var block = 0u; block < index / BLOCK; block++) {
        count += atomicLoad(&marks[count_of(block)]);
    }
    for (var word = count_of(index / BLOCK) + 1u; word < word_of(index); word++) {
        count += countOneBits(atomicLoad(&marks[word]));
    }
    return count;
}

fn greatest(numbers: vec3f) -> f32 {
    return max(numbers.x, max(numbers.y, numbers.z));
}
#endif

@compute @workgroup_size(WORKGROUP)
fn muster(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    var index = invocation(id, groups);
    if index >= run.count {
        return;
    }
#if OCCLUSION
    let bit = 1u << (index % 32u);
    if lookout.round == 1u && (atomicLoad(&marks[word_of(index)]) & bit) == 0u {
        return;
    }
#endif
    let character = slots[run.first + index];
    let build = textureLoad(likenesses, row_texel(LIKENESS_ROWS * (character + 1u) - 1u), 0).zw;
    let words = vec4u(character, frame_of(character), build);
    let record = records[character];
#if OCCLUSION
    if lookout.round == 0u {
        if !is_hidden(record, posting_of(words)) {
            atomicOr(&marks[word_of(index)], bit);
            atomicAdd(&marks[count_of(index / BLOCK)], 1u);
            atomicAdd(&arguments[lookout.tally], 1u);
        }
        return;
    }
    index = marked_before(index);
#endif
    instances[run.first + index] = record;
    postings[run.first + index] = words;
}
