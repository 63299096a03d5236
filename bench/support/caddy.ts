import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import getPort from 'get-port';
import { findTool } from '../../platform/tools.ts';
import { ownCertificate, trustInNode } from '../../targets/site/host/certificate.ts';
import { until } from '../../test/support/pawl.ts';

/** A folder on a server that is not pawl's: Caddy, with HTTP/2 and its usual compression, and no pacing. */
export async function serveWithCaddy(dir: string) {
  const caddy = findTool('caddy');
  if (!caddy) throw new Error('This benchmark needs `caddy` on PATH. Debian, Homebrew and conda-forge have it.');
  const [home, port] = [await mkdtemp(join(tmpdir(), 'caddy-')), await getPort()];
  const { key, cert } = await ownCertificate();
  const origin = `https://localhost:${port}`;
  const config = `{
    admin off
    auto_https off
    servers {
      protocols h1 h2
    }
  }
  ${origin} {
    bind 127.0.0.1
    tls cert.pem key.pem
    root * "${dir}"
    encode zstd gzip
    file_server
  }`;
  for (const [name, text] of Object.entries({ Caddyfile: config, 'cert.pem': cert, 'key.pem': key }))
    await writeFile(join(home, name), text);
  const server = execa(caddy, ['run'], { cwd: home, env: { HOME: home }, extendEnv: false, reject: false });
  trustInNode(cert);
  await until(() => fetch(origin, { method: 'HEAD' }));
  return {
    origin,
    async [Symbol.asyncDispose]() {
      server.kill('SIGKILL');
      await server;
      await rm(home, { recursive: true });
    },
  };
}
