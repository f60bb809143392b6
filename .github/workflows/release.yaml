# Needs the variable IMAGE_REPOSITORY, such as REGISTRY/OWNER/solrcloud-controller. The secrets REGISTRY_USER and
# REGISTRY_PASSWORD log in to its registry; without them the workflow's own token is used.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
env:
  CONTROLLER_IMAGE: ${{ vars.IMAGE_REPOSITORY }}:${{ github.ref_name }}
defaults:
  run:
    shell: bash

jobs:
  plugin:
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, target: x86_64-unknown-linux-musl, os: linux, arch: amd64}
          - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, os: linux, arch: arm64}
          - {runner: macos-latest, target: x86_64-apple-darwin, os: darwin, arch: amd64}
          - {runner: macos-latest, target: aarch64-apple-darwin, os: darwin, arch: arm64}
          - {runner: windows-latest, target: x86_64-pc-windows-msvc, os: windows, arch: amd64, suffix: .exe}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - if: matrix.os == 'linux'
        run: |
          sudo apt-get update && sudo apt-get install -y musl-tools
          echo CC=musl-gcc >>"$GITHUB_ENV"
      - run: rustup default 1.95 && rustup target add ${{ matrix.target }}
      - run: cargo build --locked --release --package kubectl-solr --target ${{ matrix.target }}
      - run: krew/package archive target/${{ matrix.target }}/release/kubectl-solr${{ matrix.suffix }} ${{ matrix.os }} ${{ matrix.arch }}
      - uses: actions/upload-artifact@v4
        with:
          name: plugin-${{ matrix.target }}
          path: dist/*.tar.gz

  image:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v5
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - run: docker login "${CONTROLLER_IMAGE%%/*}" --username "$REGISTRY_USER" --password-stdin <<<"$REGISTRY_PASSWORD"
        env:
          REGISTRY_USER: ${{ secrets.REGISTRY_USER || github.actor }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
      - run: docker buildx build --file controller/Dockerfile --platform linux/amd64,linux/arm64 --tag "$CONTROLLER_IMAGE" --push .

  publish:
    needs: [plugin, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      RELEASE_URL: ${{ github.server_url }}/${{ github.repository }}/releases/download/${{ github.ref_name }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          pattern: plugin-*
          path: dist
          merge-multiple: true
      - run: krew/package manifest && grep -x "  version:.$GITHUB_REF_NAME" dist/solr.yaml
      - name: Install it with krew
        run: |
          gh release download --repo kubernetes-sigs/krew --pattern krew-linux_amd64.tar.gz --output - | tar -xzf - -C "$RUNNER_TEMP"
          "$RUNNER_TEMP/krew-linux_amd64" install krew
          export PATH=$HOME/.krew/bin:$PATH
          kubectl krew install --manifest dist/solr.yaml --archive dist/*_linux_amd64.tar.gz
          kubectl solr install --dry-run >dist/controller.yaml
      - run: gh release create "$GITHUB_REF_NAME" dist/* --generate-notes
