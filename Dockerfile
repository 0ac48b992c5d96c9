ARG NODE_IMAGE=node:22-bookworm-slim
ARG MICROMAMBA_IMAGE=mambaorg/micromamba:2

FROM ${MICROMAMBA_IMAGE} AS engine
ARG OPENTOFU_VERSION
# By default the engine is no older than tofu-controller's. A mirror of conda-forge may not have that one yet.
RUN get() { micromamba create -q -y -p /tmp/engine --override-channels -c conda-forge "opentofu$1"; } \
 && if [ -n "${OPENTOFU_VERSION}" ]; then get "=${OPENTOFU_VERSION}"; \
    elif ! get ">=1.12.1,<1.13"; then echo "Warning: OpenTofu 1.12 is not available. Installing 1.11." && get "=1.11"; fi
# Terragrunt's package would bring Terraform along.
RUN micromamba create -q -y -p /tmp/tools --override-channels -c conda-forge --no-deps terragrunt=1.0 go-sops
# The licences are in the downloaded packages, and are not installed with the programs.
RUN mkdir /tmp/licenses \
 && for record in /tmp/engine/conda-meta/opentofu-*.json /tmp/tools/conda-meta/*.json; do \
      package=$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$record") \
      && cp -rL "$package/info/licenses" "/tmp/licenses/$(basename "$record" .json)" || exit 1; \
    done \
 && chmod -R a+rX /tmp/licenses

FROM ${NODE_IMAGE} AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY tsconfig.json ./
COPY scripts scripts
COPY src src
COPY web web
RUN node scripts/build.js && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM ${NODE_IMAGE}
# ssh refuses to run for a user who has no passwd entry.
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates git git-lfs gpg openssh-client tini \
 && rm -rf /var/lib/apt/lists/* \
 && groupadd --gid 65532 runner \
 && useradd --uid 65532 --gid 65532 --create-home --no-log-init runner \
 && ln -s /opt/nigari/dist/nigari.js /usr/local/bin/nigari
COPY --from=engine --chown=0:0 /tmp/engine/bin/tofu /usr/local/bin/tofu
COPY --from=engine --chown=0:0 /tmp/tools/bin/terragrunt /tmp/tools/bin/sops /usr/local/bin/
COPY --from=engine --chown=0:0 /tmp/licenses /opt/nigari/licenses
COPY --from=build /src/node_modules /opt/nigari/node_modules
COPY --from=build /src/dist /opt/nigari/dist
COPY charts /opt/nigari/charts
COPY LICENSE /opt/nigari/
LABEL org.opencontainers.image.title=nigari org.opencontainers.image.licenses=Apache-2.0
ENV HOME=/home/runner
USER 65532:65532
WORKDIR /home/runner
# Without -g, tini signals nigari alone. An engine that is interrupted twice exits without saving its state.
ENTRYPOINT ["/usr/bin/tini", "--", "nigari"]
