# A worker of pawl's, with Chromium, Codex and Claude Code. Temporal's SDK needs glibc, so this is not Alpine.
FROM node:24.22.3-bookworm-slim AS base

FROM base AS build
WORKDIR /src
COPY package.json package-lock.json ./
COPY scripts/prepare.js scripts/
RUN npm ci --no-audit --no-fund
COPY . .
RUN node scripts/build.ts
# The agents' programs stay, in the locked versions that pawl is tested with. The image has a Node of its own.
RUN npm pkg set 'dependencies.@openai/codex=*' 'dependencies.@anthropic-ai/claude-code=*' \
  && npm pkg delete devDependencies optionalDependencies \
  && npm prune --ignore-scripts --no-audit --no-fund
RUN mkdir /opt/pawl \
  && cp -R --parents cli/pawl.js dist docs examples LICENSE package.json /opt/pawl \
  && chmod -R a+rX /opt/pawl

FROM base
RUN apt-get update \
  && apt-get install -y --no-install-recommends \
    bubblewrap ca-certificates chromium fonts-liberation git openssh-client procps \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /src/node_modules /opt/pawl/node_modules
COPY --from=build /opt/pawl /opt/pawl
RUN ln -s /opt/pawl/cli/pawl.js /usr/local/bin/pawl \
  && ln -s /opt/pawl/node_modules/.bin/codex /opt/pawl/node_modules/.bin/claude /usr/local/bin/

# git trusts only a repository that its user owns, and a branch that pawl writes must be yours. So `node` takes your ids.
ARG PAWL_UID=1000
ARG PAWL_GID=1000
RUN if [ "$PAWL_UID" = 0 ]; then echo 'PAWL_UID is 0. Give the id of an ordinary user who owns the repositories.' >&2; exit 1; fi \
  && groupmod --non-unique --gid "$PAWL_GID" node \
  && usermod --non-unique --uid "$PAWL_UID" node \
  && install -d -o node -g node -m 700 /var/lib/pawl/state /var/lib/pawl/locks
ENV PAWL_HOME=/var/lib/pawl/state PAWL_LOCKS=/var/lib/pawl/locks
USER node
ENTRYPOINT ["pawl"]
CMD ["worker"]
