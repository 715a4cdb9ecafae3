#!/bin/sh
# Runs real programs in the current folder, and prints a digest of each output.
set -eu
python=$1 root=$2

# Python's own allocator would keep most of the work from malloc.
PYTHONMALLOC=malloc "$python" "$(dirname "$0")/python_work.py" lines.txt

clang++ -O2 -std=c++17 -S -o out.s "$root/examples/malloc/page_heap.cpp"
echo "clang++: $(cksum <out.s)"

LC_ALL=C sort --parallel=4 --buffer-size=64M -o sorted.txt lines.txt
echo "sort: $(cksum <sorted.txt)"

export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
rm -rf repository
git init --quiet repository
cd repository
for round in 1 2 3; do
  head -n "${round}0000" ../sorted.txt | split --number=r/20
  git add .
  git -c user.name=test -c user.email=test@example.org commit --quiet -m "$round"
done
git repack --quiet -adf --threads=4
git fsck --no-progress
git log --patch --format=%T >../log.txt
echo "git: $(cksum <../log.txt)"
