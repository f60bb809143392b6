# shellcheck shell=bash disable=SC2034
# What the release scripts share. PROFILE is cargo's, and ARCHES lists the architectures to pack.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
version=$(sed -n 's/^version = "\(.*\)".*/\1/p' "$root/Cargo.toml")
read -ra arches <<<"${ARCHES:-amd64 arm64}"
# What `make tools` has installed comes before the machine's own.
PATH=$root/target/tools/bin:$PATH
tar=$(command -v gtar || echo tar)

fail() { echo "${0##*/}: $*" >&2; exit 1; }

need() { # PROGRAM ADVICE
  command -v "$1" >/dev/null || fail "it needs $1 on PATH. $2"
}

target_of() { # ARCH
  case $1 in
    amd64) echo x86_64-unknown-linux-musl ;;
    arm64) echo aarch64-unknown-linux-musl ;;
    *) fail "\"$1\" is no architecture that it knows. Use amd64 or arm64." ;;
  esac
}

programs_of() { # ARCH: the folder in which cargo leaves them
  local target profile=${PROFILE:-release}
  target=$(target_of "$1") || exit
  echo "${CARGO_TARGET_DIR:-$root/target}/$target/${profile/#dev/debug}"
}
