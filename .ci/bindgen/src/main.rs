//! Writes the JavaScript for a module. `wasm-bindgen-cli` does the same, but brings a web server and TLS to compile.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, module, folder] = &arguments[..] else { bail!("give a .wasm file and a folder") };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("editor").web(true)?.typescript(true).omit_default_module_path(true);
    bindgen.remove_name_section(true).generate(folder)
}
