#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    toadscript::with_deep_stack(|| toadscript::fuzzing::import(bytes)).expect("a thread starts");
});
