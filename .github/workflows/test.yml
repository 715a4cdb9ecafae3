name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: Clang ${{ matrix.clang }}
    runs-on: ubuntu-latest
    # Debian 12 offers both Clangs.
    container: debian:12
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        clang: [19, 22]
    env:
      RSEQCC_LLVM: ${{ matrix.clang }}
    steps:
      # Without git, the checkout is an archive and the linters find no files.
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: test/run --slow
      - if: matrix.clang == 22
        run: scripts/lint
