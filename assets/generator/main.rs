//! Writes the built-in character to `assets/figure.glb`, or to the path given.

mod figure;

fn main() -> std::io::Result<()> {
    let default = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/figure.glb");
    let path = std::env::args().nth(1).unwrap_or_else(|| default.into());
    let glb = figure::generate();
    std::fs::write(&path, &glb)?;
    println!("Wrote {path} ({} kB)", glb.len() / 1000);
    Ok(())
}
