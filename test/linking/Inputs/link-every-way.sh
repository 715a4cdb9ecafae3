#!/bin/sh
# Usage: link-every-way.sh FOLDER LINKER LIBRARY_FOLDER COMPILER...
# Links inline_main.cpp and inline_other.cpp as every kind of ELF file, and runs
# each. The objects stay in FOLDER, and `collected` is the --gc-sections build.
set -eux
inputs=$(dirname "$0")
linker=$2
libraries=$3
rm -rf "$1" && mkdir -p "$1" && cd "$1"
shift 3

for file in main other; do
  "$@" -O2 -ffunction-sections -fPIC -c "$inputs/inline_$file.cpp" -o "$file.o"
done
"$@" -O2 -fno-pic -c "$inputs/inline_other.cpp" -o other-fixed.o

flags="-fuse-ld=$linker -pthread -Wl,-z,text,--fatal-warnings"
try() {
  executable=$PWD/$1
  shift
  # shellcheck disable=SC2086 # These are several words.
  sh "$inputs/try.sh" "$executable" clang++ $flags "$@"
}
archive=$libraries/librseqcc.a
shared=$libraries/librseqcc.so

try pie -pie main.o other.o "$archive"
try no-pie -no-pie other-fixed.o main.o "$archive"
try no-pie-shared-runtime -no-pie other-fixed.o main.o "$shared" -Wl,-rpath,"$libraries"
try static -static other-fixed.o main.o "$archive"
try collected -Wl,--gc-sections main.o other.o "$archive"
[ "$linker" = gold ] || try static-pie -static-pie main.o other.o "$archive"
[ "$linker" = bfd ] || try folded -Wl,--icf=all,--gc-sections main.o other.o "$archive"

# shellcheck disable=SC2086
clang++ $flags -shared -Wl,-z,defs other.o "$shared" -o libother.so
rseqcc verify libother.so
try with-library main.o "$PWD/libother.so" "$shared" -Wl,-rpath,"$libraries"

clang++ -fuse-ld="$linker" -r main.o other.o -o merged.o
try merged merged.o "$archive"
