//! Gives the module the stack that the engine's guard counts on.

fn main() {
    println!("cargo::rustc-link-arg=-zstack-size={}", 16 << 20);
}
