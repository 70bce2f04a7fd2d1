// Draws each deformed vertex as a point on a pixel of its own, whose value is the vertex's position.
#include material

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat, either) position: vec3u,
}

@vertex
fn vertex(vertex: Vertex, instance: Instance, @builtin(vertex_index) index: u32) -> Point {
    let number = instance.member.x * frame.readback.x + material.first_vertex + index - frame.readback.y;
    let width = u32(frame.viewport.x);
    let pixel = (vec2f(vec2u(number % width, number / width)) + 0.5) / frame.viewport;
    return Point(vec4f(2.0 * pixel.x - 1.0, 1.0 - 2.0 * pixel.y, 0, 1), bitcast<vec3u>(deform(vertex, instance).position));
}

@fragment
fn fragment(in: Point) -> @location(0) vec4u {
    return vec4u(in.position, 1u);
}
