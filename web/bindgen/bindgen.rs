//! `bindgen MODULE FOLDER` writes the JavaScript side of the engine. It lives in the engine's
//! workspace so that one lock file keeps the two halves of wasm-bindgen at the same version.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, module, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: bindgen MODULE FOLDER".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.remove_name_section(true).remove_producers_section(true);
    Ok(bindgen
        .input_path(module)
        .web(true)?
        .typescript(true)
        .out_name("engine")
        .generate(folder)?)
}
