#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    toadscript::with_deep_stack(|| toadscript::fuzzing::parse(bytes)).expect("a thread starts");
});
