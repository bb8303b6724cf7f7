name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        run: grep -Fx "  VERSION ${GITHUB_REF_NAME#v}" CMakeLists.txt
      - name: Build the packages and the image
        run: |
          docker build -f packaging/Dockerfile --target packages --output dist .
          docker build -f packaging/Dockerfile -t assertcat .
          image=assertcat-${GITHUB_REF_NAME#v}-image.tar
          docker save -o "dist/$image" assertcat
          cd dist
          gzip "$image"
          sha256sum "$image.gz" >> SHA256SUMS
      - name: Try the packages
        uses: ./
        with:
          release: dist
          path: examples/shop
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes
