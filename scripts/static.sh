# shellcheck shell=bash
# Sourced after setup.sh.

# Builds a release binary that needs no shared library, and sets $static_binary to its path.
build_static() {
    local host
    host=$(rustc -vV | sed -n 's/^host: //p')
    # The flags must reach the library, which under crt-static keeps glibc from loading name service
    # modules. With --target they spare procedural macros, which cannot be static.
    RUSTFLAGS="${RUSTFLAGS:-} -C target-feature=+crt-static -C relocation-model=static" \
        cargo build --release --locked --bin redflock --target "$host" --target-dir "${target:?}" || return
    # shellcheck disable=SC2034
    static_binary=$target/$host/release/redflock
}
