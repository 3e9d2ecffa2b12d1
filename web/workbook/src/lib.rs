//! The reader of Excel and OpenDocument files, as a module of its own that most visits never fetch.

use serde_json::json;
use toadscript::{Diagnostic, Workbook};
use wasm_bindgen::prelude::wasm_bindgen;

/// The workbook as the JSON that the engine's `import` takes. It throws its problems as JSON.
#[wasm_bindgen]
pub fn read(bytes: &[u8]) -> Result<Vec<u8>, String> {
    let problem = |it: &Diagnostic| {
        let (code, message, help) = (it.code(), it.message(), it.help());
        json!({ "severity": "error", "code": code, "message": message, "help": help, "place": null })
    };
    match Workbook::read(bytes) {
        Ok(workbook) => Ok(json!(workbook).to_string().into_bytes()),
        Err(failure) => {
            Err(json!(Vec::from_iter(failure.diagnostics().iter().map(problem))).to_string())
        }
    }
}
