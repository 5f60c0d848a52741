# Attaches an archive for each platform to a tag. `swap.py --prebuilt` takes them, unpacked.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  archive:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: ubuntu-22.04, target: aarch64-linux-android, abi: arm64-v8a }
          - { os: ubuntu-22.04, target: armv7-linux-androideabi, abi: armeabi-v7a }
          - { os: ubuntu-22.04, target: i686-linux-android, abi: x86 }
          - { os: ubuntu-22.04, target: x86_64-linux-android, abi: x86_64 }
          - { os: windows-latest, target: i686-pc-windows-msvc, cmake: -A Win32 }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, cmake: -A x64 }
          - os: macos-latest
            target: aarch64-apple-darwin
            cmake: -DCMAKE_OSX_ARCHITECTURES=arm64 -DCMAKE_OSX_DEPLOYMENT_TARGET=11.0
          - os: macos-latest
            target: x86_64-apple-darwin
            cmake: -DCMAKE_OSX_ARCHITECTURES=x86_64 -DCMAKE_OSX_DEPLOYMENT_TARGET=10.12
          - os: macos-latest
            target: aarch64-apple-ios
            cmake: >-
              -DCMAKE_SYSTEM_NAME=iOS -DCMAKE_OSX_SYSROOT=iphoneos
              -DCMAKE_OSX_ARCHITECTURES=arm64 -DCMAKE_OSX_DEPLOYMENT_TARGET=10.0
          - os: macos-latest
            target: aarch64-apple-ios-sim
            cmake: >-
              -DCMAKE_SYSTEM_NAME=iOS -DCMAKE_OSX_SYSROOT=iphonesimulator
              -DCMAKE_OSX_ARCHITECTURES=arm64 -DCMAKE_OSX_DEPLOYMENT_TARGET=14.0
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup target add ${{ matrix.target }}
      - name: Configure
        env:
          ABI: ${{ matrix.abi }}
        run: |
          cmake -S . -B build -DCMAKE_INSTALL_LIBDIR=lib ${{ matrix.cmake }} \
            ${ABI:+"-DCMAKE_TOOLCHAIN_FILE=$ANDROID_NDK_HOME/build/cmake/android.toolchain.cmake"} \
            ${ABI:+"-DANDROID_ABI=$ABI" -DANDROID_PLATFORM=android-21}
      - run: cmake --build build --config Release
      - name: Pack
        run: |
          name=$(tr -d '\r' <build/package/name)
          [[ $name == *-${{ matrix.target }} ]]
          cmake --install build --config Release --prefix "$name"
          tar -czf "$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: ccsched-*.tar.gz

  attach:
    needs: archive
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --notes ""
          gh release upload --clobber "$GITHUB_REF_NAME" ccsched-*.tar.gz
