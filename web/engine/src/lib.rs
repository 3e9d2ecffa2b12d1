//! The engine behind one function that takes and gives JSON. `src/protocol.ts` has the shapes.

mod host;

use std::sync::Arc;

use serde_json::{Value as Json, json};
use toadscript::{Answer, Diagnostic, Engine, Failure, Question, Script, Settings};
use wasm_bindgen::prelude::wasm_bindgen;

use host::Page;

/// How long the editor's own questions may run a script's fields, in milliseconds.
const EDITOR_PATIENCE: f64 = 1500.0;
const TRIALS: u64 = 100_000;
const ONE_FILE: &str = "The workbench runs one script at a time. Paste that file's text in here.";

/// Answers one request with `{"ok": …}` or `{"problems": […]}`.
#[wasm_bindgen]
pub fn ask(request: &str) -> String {
    let request = Request(serde_json::from_str(request).unwrap_or_default());
    match request.answer() {
        Ok(answer) => json!({ "ok": answer }),
        Err(failure) => json!({ "problems": request.problems(failure.diagnostics()) }),
    }
    .to_string()
}

struct Request(Json);

impl Request {
    fn word(&self, key: &str) -> &str {
        self.0[key].as_str().unwrap_or_default()
    }

    fn bytes(&self) -> Vec<u8> {
        let bytes = self.0["bytes"].as_array().into_iter().flatten();
        bytes.filter_map(|byte| u8::try_from(byte.as_u64()?).ok()).collect()
    }

    fn script(&self) -> Script {
        Script::unsaved(self.word("name"), self.word("text"))
    }

    fn engine(&self, page: Arc<Page>) -> Engine {
        let chosen = |key| Some(self.word(key)).filter(|it| !it.is_empty()).map(String::from);
        let mut settings = Settings::default();
        settings.uses = chosen("library").into_iter().collect();
        settings.world = chosen("world");
        settings.seed = self.word("seed").parse().unwrap_or_default();
        settings.width = self.0["width"].as_u64().map_or(settings.width, |width| width as usize);
        Engine::new(page, settings)
    }

    /// An engine that knows the script's names, and prints from here on.
    fn entered(&self) -> Result<Engine, Failure> {
        let page = Page::quiet(f64::INFINITY);
        let mut engine = self.engine(page.clone());
        engine.enter(&self.script())?;
        page.start_printing();
        Ok(engine)
    }

    fn answer(&self) -> Result<Json, Failure> {
        let quiet = || self.engine(Page::quiet(f64::INFINITY));
        let editor = || self.engine(Page::quiet(EDITOR_PATIENCE));
        Ok(match self.word("action") {
            "decode" => Engine::decode(&self.bytes())?.into(),
            "highlight" => self.highlight(),
            "check" => self.problems(&editor().check(&self.script())),
            "complete" => self.complete(editor()),
            "roll" => rolled(&self.engine(Page::printing()).roll(&self.script())?),
            "explain" => quiet().explain(&self.script())?.text().into(),
            "odds" => self.odds()?,
            "whatIf" => self.entered()?.enter(&Script::code(self.word("code")))?.text().into(),
            "worlds" => parsed(&self.entered()?.list(Some("world"))?),
            "catalog" => catalog(&mut self.entered()?)?,
            "sheet" => self.entered()?.show(self.word("kind"), self.word("entry"))?.text().into(),
            "book" => self.entered()?.book(self.word("title"))?.into(),
            _ => Json::Null,
        })
    }

    fn highlight(&self) -> Json {
        let text = self.word("text");
        let (mut bytes, mut units) = (0, 0);
        let mut advance = |to: usize| {
            units += utf16_length(text.get(bytes..to).unwrap_or_default());
            bytes = to;
            units
        };
        let tokens = Engine::highlight(text).into_iter();
        tokens
            .map(|(range, kind)| json!([advance(range.start), advance(range.end), kind]))
            .collect()
    }

    fn complete(&self, mut engine: Engine) -> Json {
        let before = self.word("before");
        let (start, found) = engine.completions(&self.script(), before);
        let options: Json = (found.iter())
            .map(|it| json!({ "text": it.text(), "what": it.what(), "signature": it.signature(), "doc": it.doc() }))
            .collect();
        json!({ "from": utf16_length(before.get(..start).unwrap_or(before)), "options": options })
    }

    fn odds(&self) -> Result<Json, Failure> {
        let others = self.0["compare"].as_array().into_iter().flatten().filter_map(Json::as_str);
        let others: Vec<&str> = others.collect();
        let mut engine = self.engine(Page::quiet(f64::INFINITY));
        if !others.is_empty() {
            engine.enter(&self.script())?;
        }
        let question = Question::new(self.word("name"), self.script());
        let question =
            others.iter().fold(question, |all, code| all.beside(code, Script::code(*code)));
        let question = match self.word("measure") {
            "atLeast" => question.at_least(),
            "atMost" => question.at_most(),
            _ => question,
        };
        let answer = match self.0["sample"].as_bool() {
            Some(true) => engine.simulate(&question, TRIALS)?,
            _ => engine.odds(&question)?,
        };
        let series = match parsed(&answer) {
            several @ Json::Array(_) => several,
            one => json!([one]),
        };
        let pixels = self.0["pixels"].as_u64().and_then(|it| u32::try_from(it).ok());
        let shown = answer.svg_within(pixels.unwrap_or(u32::MAX));
        let chart = shown.ok().zip(answer.svg().ok());
        let chart = chart.map(|(shown, saved)| json!({ "shown": shown, "saved": saved }));
        Ok(json!({ "series": series, "chart": chart }))
    }

    /// A problem in the script itself has `from` and `to`, counted as JavaScript counts.
    fn problems(&self, diagnostics: &[Diagnostic]) -> Json {
        let text = self.word("text");
        let offset = |byte: usize| utf16_length(text.get(..byte).unwrap_or(text));
        let problem = |found: &Diagnostic| {
            let range = found.range().filter(|_| found.file() == Some(self.word("name")));
            json!({
                "severity": if found.is_error() { "error" } else { "warning" },
                "code": found.code(),
                "message": found.message(),
                "help": if found.code() == "unreadable-file" { Some(ONE_FILE) } else { found.help() },
                "line": range.as_ref().and(found.line()),
                "from": range.as_ref().map(|range| offset(range.start)),
                "to": range.as_ref().map(|range| offset(range.end)),
            })
        };
        diagnostics.iter().take(100).map(problem).collect()
    }
}

fn utf16_length(text: &str) -> usize {
    text.encode_utf16().count()
}

fn parsed(answer: &Answer) -> Json {
    serde_json::from_str(&answer.json()).unwrap_or_default()
}

fn rolled(answer: &Answer) -> Json {
    let all = parsed(answer);
    let has = |key| all["value"].get(key).is_some();
    let is_odds = has("outcomes") && has("lost") && !has("trials");
    json!({ "dice": all["dice"], "value": answer.value_text(), "isOdds": is_odds })
}

/// Every entry on offer, under each kind that it has.
fn catalog(engine: &mut Engine) -> Result<Json, Failure> {
    let mut all = Vec::new();
    for kind in parsed(&engine.list(None)?).as_array().into_iter().flatten() {
        let entries = parsed(&engine.list(kind["name"].as_str())?);
        let brief = |entry: &Json| json!({ "name": entry["name"], "doc": entry["doc"] });
        let entries: Json = entries.as_array().into_iter().flatten().map(brief).collect();
        all.push(json!({ "kind": kind["name"], "entries": entries }));
    }
    Ok(all.into())
}
