// `Rows`: a list of 16-byte rows, folded into a texture.

const ROWS_ACROSS = 2048u;

fn row_texel(row: u32) -> vec2u {
    return vec2u(row % ROWS_ACROSS, row / ROWS_ACROSS);
}
