# Builds every package. A tag such as v0.2.0 also makes a draft release of them; nothing is published to a registry.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  desktop:
    strategy:
      fail-fast: false
      matrix:
        # The older Ubuntu gives packages that run on an older C library.
        system: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: python -m pip install "maturin>=1.17,<2"
      - run: .ci/package program
      - run: .ci/package wheel
      - name: Try the wheel
        run: |
          python -m pip install target/dist/*.whl
          cd "$RUNNER_TEMP"
          python -c "import shapewright as sw; sw.Model.open('builtin:figure').bake(sw.Shape(), 'figure.glb')"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: target/dist/*

  web:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: .ci/package web
      - uses: actions/upload-artifact@v4
        with:
          name: web
          path: target/dist/*

  draft:
    if: github.ref_type == 'tag'
    needs: [desktop, web]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY" --title "Shapewright $GITHUB_REF_NAME" --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
