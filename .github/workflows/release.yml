name: Release
on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  release:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      contents: write
      packages: write
      id-token: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: lts/*
          package-manager-cache: false
      - run: npm ci --ignore-scripts --no-audit --no-fund
      - name: Make the package and the chart
        id: pack
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}
          node scripts/prepare-release.js "$GITHUB_REF_NAME" "$image" "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          mkdir "$RUNNER_TEMP/release"
          npm pack --silent --pack-destination "$RUNNER_TEMP/release"
          cp dist/sbom.cdx.json dist/THIRD_PARTY_NOTICES.txt "$RUNNER_TEMP/release"
          helm package charts/nigari --destination "$RUNNER_TEMP/chart"
          version=${GITHUB_REF_NAME#v}
          cp "$RUNNER_TEMP/chart/nigari-$version.tgz" "$RUNNER_TEMP/release/nigari-chart-$version.tgz"
          (cd "$RUNNER_TEMP/release" && sha256sum -- * > ../SHA256SUMS && mv ../SHA256SUMS .)
          printf 'image=%s\nversion=%s\n' "$image" "$version" >> "$GITHUB_OUTPUT"

      - uses: docker/setup-qemu-action@v4
      - uses: docker/setup-buildx-action@v4
      - uses: docker/login-action@v4
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - name: Build and push the image
        uses: docker/build-push-action@v7
        with:
          context: .
          platforms: linux/amd64,linux/arm64
          push: true
          sbom: true
          tags: ${{ steps.pack.outputs.image }}:${{ steps.pack.outputs.version }}
          labels: |
            org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
            org.opencontainers.image.version=${{ steps.pack.outputs.version }}
            org.opencontainers.image.revision=${{ github.sha }}

      - name: Push the chart
        env:
          TOKEN: ${{ github.token }}
        run: |
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          helm push "$RUNNER_TEMP"/chart/*.tgz "oci://ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/charts"
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          flags=(--repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes)
          if [[ $GITHUB_REF_NAME == *-* ]]; then flags+=(--prerelease); fi
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" "$RUNNER_TEMP"/release/*
      - name: Publish to npm
        if: vars.PUBLISH_TO_NPM == 'true'
        run: |
          if [[ $GITHUB_REF_NAME == *-* ]]; then tag=next; else tag=latest; fi
          npm publish "$RUNNER_TEMP/release/nigari-${GITHUB_REF_NAME#v}.tgz" --tag "$tag" --access public
