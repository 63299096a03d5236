import type { Client } from '@temporalio/client';
import type { NativeConnectionOptions } from '@temporalio/worker';
import { PawlError } from '../domain/reasons.ts';
import { useEmbeddedServer } from './embedded.ts';
import { connectionSettings } from './settings.ts';

const RETENTION_SECONDS = 90 * 24 * 3600;

export interface Temporal extends AsyncDisposable {
  client: Client;
  namespace: string;
  connectionOptions: NativeConnectionOptions & { address: string };
  /** The address of its UI, where that is known. */
  ui?: string;
  /** It is the embedded server, on a machine that cannot keep its other users out. */
  isExposed: boolean;
  /** Gives up the client's calls that are under way, so that a server which hangs cannot keep a command from ending. */
  hangUp(): void;
}

/** The server that `TEMPORAL_ADDRESS` and the other standard settings name; without one, the embedded server. */
export async function connectTemporal(home: string, onStart?: () => void): Promise<Temporal> {
  await using stack = new AsyncDisposableStack();
  // The client loads while the server starts.
  const [embedded, { Client, Connection }, { createLine }] = await Promise.all([
    process.env.TEMPORAL_ADDRESS ? undefined : useEmbeddedServer(home, onStart),
    import('@temporalio/client'),
    import('./line.ts'),
  ]);
  stack.use(embedded);
  const { namespace, options: connectionOptions } = connectionSettings(
    embedded ? { TEMPORAL_ADDRESS: embedded.address } : process.env,
  );
  const { address } = connectionOptions;
  // The workers' connection takes no proxy from the environment, and the embedded server is behind none.
  const clientOptions = { ...connectionOptions, channelArgs: { 'grpc.enable_http_proxy': 0 } };
  if (!embedded) await (await import('./probe.ts')).probeServer(namespace, clientOptions);
  const { interceptors, ...line } = createLine();
  const connection = await Connection.connect({ ...clientOptions, interceptors }).catch((error) => {
    throw new PawlError(
      'missing-tool',
      `Temporal does not answer at ${address} (${error.message}). Check TEMPORAL_ADDRESS.`,
    );
  });
  stack.defer(() => connection.close());
  stack.defer(line.close);
  if (embedded?.started) {
    const config = { workflowExecutionRetentionTtl: { seconds: RETENTION_SECONDS as never } };
    await connection.workflowService.updateNamespace({ namespace, config });
  }
  const resources = stack.move();
  return {
    client: new Client({ connection, namespace }),
    namespace,
    connectionOptions,
    ui: embedded?.ui ?? process.env.TEMPORAL_UI_URL,
    isExposed: embedded !== undefined && !embedded.isPrivate,
    hangUp: line.hangUp,
    [Symbol.asyncDispose]: () => resources.disposeAsync(),
  };
}
