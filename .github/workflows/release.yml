name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-22.04, name: linux-x86_64, program: fragloom }
          - { runner: macos-14, name: macos-arm64, program: fragloom }
          - { runner: windows-2022, name: windows-x86_64, program: fragloom.exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup update stable
      - run: cargo +stable build --release --locked --bin fragloom
      # The build carries on without the playground's page, which a release must have.
      - run: test -s crates/fragloom/playground/dist/app.js
      - run: |
          mkdir fragloom
          cp -r "target/release/${{ matrix.program }}" README.md LICENSE-* docs examples fragloom
          tar -czf "fragloom-${{ matrix.name }}.tar.gz" fragloom
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: fragloom-*.tar.gz

  publish:
    if: startsWith(github.ref, 'refs/tags/')
    needs: build
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft fragloom-*.tar.gz
        env:
          GH_TOKEN: ${{ github.token }}
