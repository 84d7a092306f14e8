//! The entry point. Rust's usual one ignores SIGPIPE and opens `/dev/null` on closed standard
//! descriptors, and the command would inherit both.
#![no_main]

// SAFETY: with `no_main`, nothing else defines this symbol.
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
extern "C" fn main() -> std::ffi::c_int {
    redflock::main().into()
}
