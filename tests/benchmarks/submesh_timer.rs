//! Times `Mesh::get_submesh` for `submesh_cost.py`. For each line that it reads, it prints one call's seconds.

use shapewright::{Model, SubmeshOptions};
use std::error::Error;
use std::time::Instant;

fn main() -> Result<(), Box<dyn Error>> {
    let mesh = Model::open(std::env::args().nth(1).ok_or("give a model")?)?.mesh(&Default::default())?;
    for line in std::io::stdin().lines() {
        let mut options = SubmeshOptions::default();
        if line? == "all" {
            options.uv_sets = mesh.uv_sets().map(|(name, _)| name.to_owned()).collect();
            (options.normals, options.tangents, options.vertex_groups) = (true, true, true);
        }
        let begun = Instant::now();
        drop(std::hint::black_box(mesh.get_submesh(0, &options)?));
        println!("{}", begun.elapsed().as_secs_f64());
    }
    Ok(())
}
