import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
// The package's front door is one manager for the whole process, with its own proxy. These take a policy for each step.
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import { generateProxyEnvVars } from '@anthropic-ai/sandbox-runtime/dist/sandbox/sandbox-utils.js';
import { quote } from '@anthropic-ai/sandbox-runtime/dist/utils/shell-quote.js';
import { execa } from 'execa';
import { PawlError } from '../../domain/reasons.ts';
import { isLoopback } from './addresses.ts';
import { onHost } from './host.ts';
import { routeTo } from './network.ts';
import { realPaths, within } from './paths.ts';
import { OPT_OUT, type Plan, type Sandbox } from './sandbox.ts';

/** Where a Mac keeps what belongs to users. The rest is the system's, and programs need much of it. */
const PERSONAL = [
  '/Users',
  '/Volumes',
  '/private/tmp',
  '/private/var/tmp',
  '/private/var/folders',
  '/private/var/root',
];
const DEVICES = ['/dev/null', '/dev/stdout', '/dev/stderr', '/dev/fd', '/dev/dtracehelper'];

/** The command that runs a plan under macOS's sandbox. */
export async function seatbeltCommand(plan: Plan, env: Record<string, string>, proxyPort?: number) {
  const { access = { outside: false, endpoints: [] }, port, temp } = plan;
  const denied = [...PERSONAL, ...realPaths([homedir(), tmpdir()]), ...plan.hidden];
  const allowed = [...plan.read, ...plan.write]
    .flatMap(({ real, links }) => [real, ...links.map(([link]) => link)])
    .filter((path) => denied.some((dir) => within(path, dir)) && !plan.hidden.includes(path));

  const localPorts = proxyPort ? [proxyPort] : [];
  for (const target of access.endpoints.filter(({ host }) => isLoopback(host))) {
    // These connections pass no proxy, so its rules are applied now.
    await routeTo(target, 'http', access);
    localPorts.push(target.port);
  }

  // The library sets TMPDIR and proxy variables for its own proxy. None of the values put back is a secret.
  const theirs = generateProxyEnvVars(undefined, port).map((setting) => setting.replace(/=.*/s, ''));
  const ours = theirs.filter((name) => name in env && /^(TMPDIR|(https?|no)_proxy)$/i.test(name));
  const restore = [...theirs.flatMap((name) => ['-u', name]), ...ours.map((name) => `${name}=${env[name]}`)];

  const wrapped = wrapCommandWithSandboxMacOS({
    command: quote(['/usr/bin/env', ...restore, ...plan.argv]),
    binShell: '/bin/sh',
    needsNetworkRestriction: true,
    allowLocalPorts: localPorts,
    // The only way to let a step listen on one port: `allowLocalBinding` would open all of loopback, Temporal included.
    socksProxyPort: port,
    allowUnixSockets: [join(temp, 'tmp')],
    readConfig: { denyOnly: [], literalDenyOnly: denied, literalAllowWithinDeny: [...allowed, temp] },
    writeConfig: {
      allowOnly: DEVICES,
      literalAllowOnly: [...plan.write.map(({ real }) => real), temp],
      denyWithinAllow: [],
    },
  });
  return ['/bin/sh', '-c', wrapped];
}

export async function openSeatbelt(): Promise<Sandbox> {
  const trial = await execa('/usr/bin/sandbox-exec', ['-p', '(version 1)(allow default)', '/usr/bin/true'], {
    reject: false,
  });
  if (!trial.failed) return onHost(seatbeltCommand);
  throw new PawlError(
    'missing-tool',
    `macOS cannot make a sandbox here: ${trial.stderr || trial.shortMessage}\nSandboxes do not nest, so start pawl from an ordinary terminal. ${OPT_OUT}`,
  );
}
