const SERVICES_A_STACK = 2;

const compose = (name: string, port: number, withDatabase: boolean) => `x-limits: &limits
  restart: unless-stopped
  cpus: 1.5
  mem_limit: 2g
services:
  ${name}:
    <<: *limits
    image: ghcr.io/acme/${name}:\${TAG:-1.4.2}
    ports: ["${port}:3000"]
    environment:
${Array.from({ length: 12 }, (_, n) => `      - SETTING_${n}=\${SETTING_${n}:-value}`).join('\n')}
    volumes: [data:/data]
    healthcheck: { test: [CMD, curl, -f, "http://localhost:3000/health"], interval: 30s }
${withDatabase ? '    depends_on: [postgres]\n  postgres:\n    <<: *limits\n    image: postgres:18-alpine\n' : ''}volumes: { data: }
`;

const section = (name: string, n: number) => `## Step ${n}

Copy \`stack.env.example\` to \`stack.env\`, and set **each** value. See [the guide](../../README.md) for ${name}.

1. Start it, and wait until it is healthy.
   - Point the database to \`postgres:5432\`.
   - Put it behind the proxy, as \`${name}:3000\`.
2. Read its log:

   \`\`\`sh
   docker compose logs ${name}
   \`\`\`
`;

const readme = (name: string, port: number, postgres: number) => `# ${name}

${name} listens on port ${port}.

| Item | Details |
|---|---|
| **Images** | \`ghcr.io/acme/${name}:1.4.2\`, \`postgres:${postgres}-alpine\` |

${Array.from({ length: 10 }, (_, n) => section(name, n)).join('\n')}`;

/**
 * A repository of stacks, each with a README of about 3.5 kB as real ones have, a catalogue of them all, and the
 * listing of a host that runs them. Every tenth README names an older Postgres. Runbooks bring the number of docs up to `docs`.
 */
export function homelab(services: number, docs = 0) {
  const stacks = Array.from({ length: Math.ceil(services / SERVICES_A_STACK) }, (_, n) => ({
    name: `app${n}`,
    port: 10_000 + n,
    withDatabase: (n + 1) * SERVICES_A_STACK <= services,
    postgres: n % 10 === 0 ? 16 : 18,
  }));
  const files = Object.fromEntries([
    [
      'README.md',
      `| Service | Port |\n|---|---|\n${stacks.map(({ name, port }) => `| ${name} | ${port} |\n`).join('')}`,
    ],
    ...stacks
      .slice(0, Math.max(0, docs - stacks.length - 1))
      .map(({ name, port }) => [`docs/runbooks/${name}.md`, readme(name, port, 18)]),
    ...stacks.flatMap(({ name, port, withDatabase, postgres }) => [
      [`stacks/${name}/compose.yaml`, compose(name, port, withDatabase)],
      [`stacks/${name}/README.md`, readme(name, port, postgres)],
    ]),
  ]);
  const rows = stacks.flatMap(({ name, port, withDatabase }) => [
    { Names: `${name}-${name}-1`, Image: `ghcr.io/acme/${name}:1.4.2`, Ports: `0.0.0.0:${port}->3000/tcp` },
    ...(withDatabase ? [{ Names: `${name}-postgres-1`, Image: 'postgres:18-alpine', Ports: '5432/tcp' }] : []),
  ]);
  return { files, listing: (State: string) => rows.map((row) => JSON.stringify({ ...row, State })).join('\n') };
}
