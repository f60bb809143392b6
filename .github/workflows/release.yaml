# Needs the variable IMAGE_REPOSITORY, such as REGISTRY/OWNER/kubectl-solr. The secrets REGISTRY_USER and
# REGISTRY_PASSWORD log in to its registry.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
env:
  IMAGE: ${{ vars.IMAGE_REPOSITORY }}
  TAG: ${{ github.ref_name }}
  RUSTUP_TOOLCHAIN: "1.95"
defaults:
  run:
    shell: bash

jobs:
  archive:
    strategy:
      matrix:
        include:
          - {runner: macos-latest, target: x86_64-apple-darwin, platform: darwin amd64}
          - {runner: macos-latest, target: aarch64-apple-darwin, platform: darwin arm64}
          - {runner: windows-latest, target: x86_64-pc-windows-msvc, platform: windows amd64}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN"
      - run: make archive TARGET=${{ matrix.target }} PLATFORM="${{ matrix.platform }}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*.tar.gz

  release:
    needs: archive
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN"
      # The build runs other people's code, so it gets no secret. The next step finds the programs built.
      - run: make tools programs CONTROLLER_IMAGE="$IMAGE:$TAG"
      - run: make release
        env:
          REGISTRY_USER: ${{ secrets.REGISTRY_USER }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
          SOURCE_URL: ${{ github.server_url }}/${{ github.repository }}
          RELEASE_URL: ${{ github.server_url }}/${{ github.repository }}/releases/download/${{ github.ref_name }}
      - run: gh release create "$TAG" dist/* --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
