# A tag such as v0.1.0 builds the program and the VS Code extension for each platform, and drafts a release with them.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
defaults:
  run:
    shell: bash
env:
  RUSTUP_TOOLCHAIN: "1.95"
jobs:
  install:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0}
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: tests/install
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {runner: ubuntu-22.04, platform: linux-x64, program: ambit}
          - {runner: ubuntu-22.04-arm, platform: linux-arm64, program: ambit}
          - {runner: macos-latest, platform: darwin-arm64, program: ambit}
          - {runner: windows-latest, platform: win32-x64, program: ambit.exe}
    runs-on: ${{ matrix.runner }}
    env:
      NAME: ambit-${{ github.ref_name }}-${{ matrix.platform }}
      PROGRAM: target/release/${{ matrix.program }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: {node-version: 22}
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Build the program and the extension
        working-directory: editors/vscode
        run: npm ci && npm run package
      - name: See that the tag is its version, and that the demo plays
        run: test "$("$PROGRAM" --version)" = "ambit ${GITHUB_REF_NAME#v}" && "$PROGRAM" demo
      - name: Pack
        run: |
          mkdir -p dist "$NAME/completions"
          cp "$PROGRAM" README.md LICENSE-* "$NAME"
          for shell in bash zsh fish powershell; do "$PROGRAM" completions "$shell" > "$NAME/completions/ambit.$shell"; done
          tar -czf "dist/$NAME.tar.gz" "$NAME"
          cp editors/vscode/ambit.vsix "dist/$NAME.vsix"
      - uses: actions/upload-artifact@v4
        with: {name: "${{ matrix.platform }}", path: dist}
  release:
    needs: [install, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: {merge-multiple: true}
      - run: sha256sum ambit-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ambit-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
