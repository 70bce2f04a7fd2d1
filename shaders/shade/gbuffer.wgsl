// A sample of the G-buffer, which has four 16-bit words. It describes a plain opaque surface, to be lit later.
//
// The first two words are its colour, as three 9-bit mantissas and one exponent. The others each have 11 bits of its
// normal on an octahedron, and between them 6 bits of roughness and 4 of metalness, whose last value means skin.

struct Deferred {
    color: vec3f,
    normal: vec3f,
    roughness: f32,
    metallic: f32,
    subsurface: f32,
}

const COLOR_BIAS = 112u;
const SKIN = 15u;

fn folded(point: vec2f) -> vec2f {
    return (1.0 - abs(point.yx)) * select(vec2f(1), vec2f(-1), point < vec2f());
}

fn packed_surface(surface: Deferred) -> vec4u {
    let color = clamp(surface.color, vec3f(), vec3f(60000));
    let exponent = bitcast<u32>(max(max(color.r, color.g), max(color.b, 0.0001))) >> 23u;
    let mantissas = min(vec3u(color * bitcast<f32>((262u - exponent) << 23u) + 0.5), vec3u(511u));
    let rgb = mantissas.r | (mantissas.g << 9u) | (mantissas.b << 18u) | ((exponent - COLOR_BIAS) << 27u);

    let onto = surface.normal / dot(abs(surface.normal), vec3f(1));
    // Up is the octahedron's pole, so that a floor's normal is stored exactly.
    let normal = vec2u(select(onto.xz, folded(onto.xz), onto.y < 0.0) * 1023.0 + 1023.5);
    let kind = select(u32(saturate(surface.metallic) * 14.0 + 0.5), SKIN, surface.subsurface > 0.0);
    let finish = u32(saturate(surface.roughness) * 63.0 + 0.5) | (kind << 6u);
    return vec4u(rgb & 0xffffu, rgb >> 16u, normal | (vec2u(finish & 31u, finish >> 5u) << vec2u(11u)));
}

fn unpacked_surface(words: vec4u) -> Deferred {
    let rgb = words.x | (words.y << 16u);
    let step = bitcast<f32>(((rgb >> 27u) + COLOR_BIAS - 8u) << 23u);
    let point = vec2f(words.zw & vec2u(2047u)) / 1023.0 - 1.0;
    let up = 1.0 - abs(point.x) - abs(point.y);
    let around = select(point, folded(point), up < 0.0);
    let finish = (words.z >> 11u) | ((words.w >> 11u) << 5u);
    return Deferred(
        step * vec3f(vec3u(rgb, rgb >> 9u, rgb >> 18u) & vec3u(511u)),
        normalize(vec3f(around.x, up, around.y)),
        f32(finish & 63u) / 63.0,
        select(f32(finish >> 6u) / 14.0, 0.0, finish >> 6u == SKIN),
        f32(finish >> 6u == SKIN),
    );
}
