#!/usr/bin/env node
// Plain JavaScript, because it also runs on a host with Node 20: there it hands over to the Node 24 installed with pawl.
import { existsSync } from 'node:fs';
import module from 'node:module';
import { fileURLToPath } from 'node:url';

const HANDED_OVER = 'PAWL_HANDED_OVER';

async function handOver() {
  const { spawn } = await import('node:child_process');
  let node;
  try {
    node = module.createRequire(import.meta.url).resolve('node/bin/node');
  } catch {
    console.error(
      `pawl needs Node 24, and this is ${process.version}. Install it, or run \`npm run setup\` in a checkout.`,
    );
    process.exit(1);
  }
  const child = spawn(node, [fileURLToPath(import.meta.url), ...process.argv.slice(2)], {
    stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
    env: { ...process.env, [HANDED_OVER]: '1' },
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
  child.on('exit', (code) => process.exit(code ?? 1));
}

if (Number.parseInt(process.versions.node, 10) < 24) {
  await handOver();
} else {
  if (process.env[HANDED_OVER]) {
    delete process.env[HANDED_OVER];
    // Whoever kills the launcher means this process.
    process.on('disconnect', () => process.kill(process.pid, 'SIGKILL')).channel?.unref();
  }
  module.enableCompileCache();
  const source = new URL('main.ts', import.meta.url);
  await import(existsSync(source) ? source.href : '../dist/cli/main.js');
}
