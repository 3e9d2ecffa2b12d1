use std::sync::Arc;

use crate::program::Builtin;
use crate::{Engine, Host, Script, Settings, with_deep_stack};

struct Silent;
impl Host for Silent {}

fn engine() -> Engine {
    Engine::new(Arc::new(Silent), Settings::default())
}

#[test]
fn every_documented_example_gives_what_it_says() {
    let check = |builtin: &Builtin| {
        let example = builtin.example();
        let code = match builtin.example_result() {
            Some(result) => format!("assert {example} == {result}"),
            None => example.into(),
        };
        let result = engine().run(&Script::code(&code));
        assert_eq!(result.is_err(), *builtin == Builtin::Fail, "{code}: {:?}", result.err());
    };
    with_deep_stack(|| Builtin::ALL.iter().for_each(check)).unwrap();
}
