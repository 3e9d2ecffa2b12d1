#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| toadscript::fuzzing::import(bytes));
