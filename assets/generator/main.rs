//! Writes the built-in character to `assets/figure.glb`, or to the path given, and `gestures.glb` beside it.

mod figure;

use std::path::PathBuf;

fn main() -> std::io::Result<()> {
    let default = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/figure.glb");
    let path = PathBuf::from(std::env::args().nth(1).unwrap_or_else(|| default.into()));
    for (path, glb) in
        [(path.with_file_name("gestures.glb"), figure::generate_gestures()), (path, figure::generate())]
    {
        std::fs::write(&path, &glb)?;
        println!("Wrote {} ({} kB)", path.display(), glb.len() / 1000);
    }
    Ok(())
}
