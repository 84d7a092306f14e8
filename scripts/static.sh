# shellcheck shell=bash
# Sourced after setup.sh.

# Builds a release binary that needs no shared library, and sets $static_binary to its path.
build_static() {
    local host flags='-C target-feature=+crt-static -C relocation-model=static'
    # By default getrandom finds its system call with dlsym, which fails in a static binary, and
    # then needs /dev/urandom.
    flags+=' --cfg getrandom_backend="linux_getrandom"'
    host=$(rustc -vV | sed -n 's/^host: //p')
    # The flags must reach the library, which under crt-static keeps glibc from loading name service
    # modules. With --target they spare procedural macros, which cannot be static.
    RUSTFLAGS="${RUSTFLAGS:-} $flags" \
        cargo build --release --locked --bin redflock --target "$host" --target-dir "${target:?}" || return
    # shellcheck disable=SC2034
    static_binary=$target/$host/release/redflock
}
