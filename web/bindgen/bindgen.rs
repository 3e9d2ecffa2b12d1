//! `bindgen MODULE FOLDER NAME` writes the JavaScript side of a module. It lives in the modules'
//! workspace so that one lock file keeps the two halves of wasm-bindgen at the same version.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, module, folder, name] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: bindgen MODULE FOLDER NAME".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.remove_producers_section(true);
    Ok(bindgen.input_path(module).web(true)?.typescript(true).out_name(name).generate(folder)?)
}
