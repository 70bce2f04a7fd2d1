// Reading a bone's matrix from `palettes`. `animate/skinning.wgsl` describes the layout.
#include common/data_texture

#if LABELS
// Optical flow needs each vertex in the next frame's pose too.
var<private> reads_next_palettes: bool;
#endif

fn palette_row(row: u32) -> vec4f {
#if LABELS
    if reads_next_palettes {
        return load_floats(next_palettes, row);
    }
#endif
    return load_floats(palettes, row);
}

fn bone_row(palette: u32, bone: u32) -> u32 {
    return palette + FIRST_BONE_ROW + BONE_ROWS * bone;
}

fn bone_rows(palette: u32, bone: u32) -> mat3x4f {
    let first = bone_row(palette, bone);
    return mat3x4f(palette_row(first), palette_row(first + 1u), palette_row(first + 2u));
}
