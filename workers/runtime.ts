import { once } from 'node:events';
import { getSystemErrorMessage } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { NativeConnection, Runtime } from '@temporalio/worker';
import { PawlError } from '../domain/reasons.ts';
import { authority, isLoopback, targetOf } from '../platform/confinement/addresses.ts';
import { createGuard, HOST, hiddenPlace } from './guard.ts';
import { jsonLogger, logLevel, quietLogger } from './logs.ts';
import type { Temporal } from './temporal.ts';

/**
 * V8 sizes its heap by the machine's memory, and on a large one lets a worker's garbage pile up to hundreds of
 * megabytes. Each child process is forked from all of that. Both flags are read anew at each collection.
 */
const SMALL_HEAP = ['--semi-space-growth-factor=1', '--heap-growing-percent=30'];

/** An address, or a name such as `localhost` or that of a service in a compose file. No web page has such a name. */
const LOCAL_NAME = /^([\w-]+|[\d.]+|\[.*\])$/;

/** Serves the SDK's metrics at an IP address and a port. Resolves to where the SDK is to listen. */
async function guardMetrics(address: string): Promise<string> {
  const hidden = await hiddenPlace();
  // A scraper on another machine may know this one by any name.
  const guard = createGuard(
    () => hidden,
    (name, { socket }) => LOCAL_NAME.test(name) || !isLoopback(socket.localAddress ?? HOST),
  );
  guard.unref().on('connection', (socket) => socket.unref());
  await once(guard.listen(targetOf(`http://${address}`)), 'listening').catch(({ errno }) => {
    const cause = getSystemErrorMessage(errno);
    throw new PawlError('bad-input', `Metrics cannot be served at ${address}: ${cause}. Choose another --metrics.`);
  });
  return authority(hidden);
}

/**
 * Sets up the SDK's logs, and with `metrics` its Prometheus endpoint. Call it once in a process, before the first
 * worker. The command line handles signals itself.
 */
export async function installRuntime(standing: boolean, metrics?: string) {
  for (const flag of SMALL_HEAP) setFlagsFromString(flag);
  const { env, stderr } = process;
  const level = standing ? logLevel(env, stderr.isTTY) : 'ERROR';
  Runtime.install({
    logger: standing ? jsonLogger(level, env, stderr) : quietLogger(env),
    shutdownSignals: [],
    telemetryOptions: {
      // What the SDK's core logs below INFO is for its own developers.
      logging: { filter: { core: level === 'DEBUG' ? 'INFO' : level, other: 'ERROR' }, forward: {} },
      ...(metrics && { metrics: { prometheus: { bindAddress: await guardMetrics(metrics) } } }),
    },
  });
}

/** The workers' own connection. It has another TLS library than the client's, and trusts the system's authorities. */
export const connectNative = ({ connectionOptions }: Temporal) =>
  NativeConnection.connect(connectionOptions).catch((error) => {
    throw new PawlError(
      'missing-tool',
      `The worker cannot connect to Temporal at ${connectionOptions.address}, although the client could (${error.message}). With TLS, install the system's CA certificates, or set TEMPORAL_TLS_SERVER_CA_CERT_PATH.`,
    );
  });
