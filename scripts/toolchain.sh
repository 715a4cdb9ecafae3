# shellcheck shell=bash
# Sourced by the run scripts. Chooses an LLVM, installs what building with it
# needs, and sets:
#   root        the source tree
#   llvm_major  $RSEQCC_LLVM, else the newest installed, else the newest offered
#   llvm        that LLVM's prefix; its tools are in $llvm/bin
#   build       $RSEQCC_BUILD, else build (build-N if RSEQCC_LLVM is set)

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

install_packages() { "$root/scripts/install-packages" "$@"; }

# Installs the packages of a list in which MAJOR stands for LLVM's version.
# Usage: install_list FILE [--optional]
install_list() {
  sed -e '/^#/d' -e "s/MAJOR/$llvm_major/" "$1" | xargs "$root/scripts/install-packages" "${@:2}"
}

# Configures the project, and builds the named targets or else the default ones.
# Arguments that start with -D go to the configuration step.
build_project() {
  local argument options=() targets=() log=$build/configure.log
  for argument; do
    case $argument in
    -D*) options+=("$argument") ;;
    *) targets+=("$argument") ;;
    esac
  done
  if [[ ! -f $build/CMakeCache.txt ]] && command -v ninja >/dev/null; then
    options+=(-G Ninja)
  fi
  mkdir -p "$build"
  # Only the plugin's own Clang can build the examples, whatever CC says.
  if ! CC=$llvm/bin/clang CXX=$llvm/bin/clang++ cmake -S "$root" -B "$build" \
    -DLLVM_DIR="$("$llvm/bin/llvm-config" --cmakedir)" "${options[@]}" >"$log"; then
    cat "$log" >&2
    return 1
  fi
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
    --target "${targets[@]:-all}"
}

# Prints the prefix of the newest installed LLVM that would do.
installed_llvm() {
  cmake -DRSEQCC_LLVM_MAJOR="${RSEQCC_LLVM:-}" -P "$root/cmake/LocateLLVM.cmake"
}

# Prints the newest supported major version that apt can install.
offered_llvm_major() {
  local major packages=() package
  while read -r major; do
    packages+=("libclang-$major-dev")
  done <"$root/cmake/llvm-majors.txt"
  package=$(install_packages --first-offered "${packages[@]}") || return
  echo "${package//[^0-9]/}"
}

install_packages cmake ninja-build
llvm=$(installed_llvm)
if [[ -n $llvm ]]; then
  llvm_major=$("$llvm/bin/llvm-config" --version | cut -d. -f1)
else
  llvm_major=${RSEQCC_LLVM:-$(offered_llvm_major || true)}
fi
# An LLVM that came from elsewhere needs none of Debian's.
if [[ -n $llvm_major && (-z $llvm || $llvm == /usr/lib/llvm-*) ]]; then
  install_packages "clang-$llvm_major" "libclang-$llvm_major-dev" \
    "libclang-cpp$llvm_major-dev" "llvm-$llvm_major-dev"
  llvm=$(installed_llvm)
fi
if [[ -z $llvm ]]; then
  echo "rseqcc needs Clang and the development files of Clang and LLVM, in one" \
    "of these versions: ${RSEQCC_LLVM:-$(xargs <"$root/cmake/llvm-majors.txt")}." \
    "See docs/install.md." >&2
  exit 1
fi
build=$(realpath -m "${RSEQCC_BUILD:-$root/build${RSEQCC_LLVM:+-$RSEQCC_LLVM}}")
