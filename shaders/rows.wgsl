// `Rows`: a list of 16-byte rows, folded into a texture.

fn row_texel(row: u32) -> vec2u {
    return vec2u(row % ROWS_ACROSS, row / ROWS_ACROSS);
}
