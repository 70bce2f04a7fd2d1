// An endless floor that shows nothing but the shadows on it.
#include screen
#include shadow

const SHADOW_COLOR = vec3f(0.012, 0.014, 0.03);
const SHADOW_OPACITY = 0.55;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let ray = frame.ray_from_pixel * vec3f(pixel.xy, 1);
    if ray.y >= 0.0 {
        return vec4f();
    }
    let position = frame.eye + ray * ((frame.ground - frame.eye.y) / ray.y);
    return vec4f(SHADOW_COLOR, 1) * SHADOW_OPACITY * (1.0 - lit_share(position, vec3f(0, 1, 0), pixel.xy));
}
