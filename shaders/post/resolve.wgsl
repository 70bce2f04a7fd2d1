// The resolve pass, from linear light to the caller's target: exposure, tone mapping, MSAA, ground and background.
#include post/backdrop
#include post/tone_mapping
#include common/attachment
#include common/math
#include post/fullscreen
#if DEFERRED
#include post/deferred_lighting
#endif

@group(2) @binding(0) var scene: Attachment;
@group(2) @binding(1) var ground: texture_2d<f32>;
@group(2) @binding(2) var ground_sampler: sampler;
@group(1) @binding(1) var panorama: texture_2d<f32>;

const SHADOW_COLOR = vec3f(0.012, 0.014, 0.03);

fn exposed(texel: vec4f) -> vec4f {
    var color = texel.rgb * (backdrop.exposure / max(texel.a, 1e-6));
#if TONE_MAPPING
    color = tone_map(color);
#endif
#if !HDR_TARGET
    color = saturate(color);
#endif
    return vec4f(color * texel.a, texel.a);
}

fn ground_shadow(pixel: vec2f) -> vec4f {
    let size = 2.0 * vec2f(textureDimensions(ground));
    var darkness = 0.0;
    for (var corner = 0u; corner < 4u; corner++) {
        let offset = 2.4 * (vec2f(vec2u(corner & 1u, corner >> 1u)) - 0.5);
        darkness += textureSampleLevel(ground, ground_sampler, (pixel + offset) / size, 0.0).x;
    }
    return vec4f(SHADOW_COLOR, 1) * darkness / 4.0;
}

// The studio's backdrop is a paper sweep with a pool of light behind the subject.
fn studio_backdrop(pixel: vec2f) -> vec3f {
    let uv = pixel / backdrop.viewport;
    let offset = (uv - vec2f(0.5, 0.58)) * vec2f(1.25, 1.1);
    let paper = mix(vec3f(0.42, 0.48, 0.58), vec3f(0.66, 0.62, 0.60), smoothstep(0.05, 0.95, uv.y));
    let noise = gradient_noise(pixel) - 0.5;
    // The noise is half a step of 8 bits, and hides banding.
    return paper * (0.72 + 0.5 * exp(-3.2 * dot(offset, offset))) + 0.005 * noise;
}

// `Panorama::at` is the CPU twin.
fn panorama_at(pixel: vec2f) -> vec4f {
    let ray = normalize(backdrop.ray_from_pixel * vec3f(pixel, 1));
    let uv = vec2f(0.5 + atan2(ray.x, -ray.z) / 6.2831853, acos(clamp(ray.y, -1.0, 1.0)) / 3.14159265);
    let light = textureSampleLevel(panorama, ground_sampler, uv, 0.0).rgb;
    return exposed(vec4f(light * (0.995 + 0.01 * gradient_noise(pixel)), 1));
}

// The scene's alpha channel holds transmittance, which is one minus opacity.
fn scene_texel(pixel: vec2i, sample_or_level: i32) -> vec4f {
    let texel = textureLoad(scene, pixel, sample_or_level);
    return vec4f(texel.rgb, 1.0 - texel.a);
}

// Much of a picture is often empty, and is spared the tone mapping.
fn resolved(pixel: vec2i) -> vec4f {
#if MSAA
    var texels = mat4x4f(scene_texel(pixel, 0), scene_texel(pixel, 1), scene_texel(pixel, 2), scene_texel(pixel, 3));
#if DEFERRED
    texels = over_deferred(pixel, texels);
#endif
    if texels[0].a + texels[1].a + texels[2].a + texels[3].a == 0.0 {
        return vec4f();
    }
    // Each sample is tone-mapped before they are averaged, or bright edges would stay jagged.
    return (exposed(texels[0]) + exposed(texels[1]) + exposed(texels[2]) + exposed(texels[3])) / 4.0;
#else
    let first = scene_texel(pixel, 0);
    if first.a == 0.0 {
        return vec4f();
    }
    return exposed(first);
#endif
}

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    var color = resolved(vec2i(position.xy));
#if GROUND
    color += (1.0 - color.a) * ground_shadow(position.xy);
#endif
#if CONTACT
    color = vec4f(color.rgb * (1.0 - ground_shadow(position.xy).a), color.a);
#endif
#if PANORAMA
    if color.a < 1.0 {
        color += (1.0 - color.a) * panorama_at(position.xy);
    }
#endif
#if BACKDROP
    color += (1.0 - color.a) * vec4f(studio_backdrop(position.xy), 1);
#else
    if color.a == 0.0 {
        return backdrop.stored_background;
    }
    color += (1.0 - color.a) * backdrop.background;
#endif
    var straight = color.rgb / max(color.a, 1e-6);
#if ENCODE_SRGB
    straight = srgb_from_linear(straight);
#endif
    return vec4f(straight, color.a);
}
