#!/usr/bin/env bash
# Builds the package's two modules: with relaxed SIMD, and without for engines that lack it.
# With the argument `clippy`, it lints them too.
set -euo pipefail
cd "$(dirname "$0")/../.."

target=wasm32-unknown-unknown
flags=
if ! [ -d "$(rustc --print target-libdir --target $target)" ]; then
  if ! command -v micromamba >/dev/null; then
    echo "It needs \`rustup target add $target\`, or micromamba." >&2
    exit 1
  fi
  # conda-forge has no later standard library for WebAssembly. That compiler is given the features that it lacks.
  toolchain=$PWD/target/wasm-toolchain
  [ -x "$toolchain/bin/cargo" ] || micromamba create -q -y -p "$toolchain" -c conda-forge rust=1.96 rust-std-$target=1.96
  export PATH=$toolchain/bin:$PATH CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc RUSTC_BOOTSTRAP=1
  flags='-Zcrate-attr=feature(float_algebraic,never_type) -Aunused-features'
fi
# Cargo adds these to the flags in .cargo/config.toml.
export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS=$flags CARGO_TARGET_DIR=target/wasm
options=(--locked --ignore-rust-version -p scenetext-js --target "$target")
[ "${1:-}" != clippy ] || cargo clippy "${options[@]}" -- -D warnings

for feature in simd128 relaxed-simd; do
  CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="$flags -Ctarget-feature=+$feature" \
    cargo build --release --config profile.release.strip=true "${options[@]}"
  cp $CARGO_TARGET_DIR/$target/release/scenetext_js.wasm bindings/js/$feature.wasm
done
