import { setTimeout as sleep } from 'node:timers/promises';
import { Connection, type ConnectionOptions } from '@temporalio/client';
import { PawlError } from '../domain/reasons.ts';
import { firstLine } from '../domain/text.ts';

const PATIENCE_MS = 10_000;
const GRPC = { notFound: 5, permissionDenied: 7, unauthenticated: 16 };

interface GrpcFailure {
  code?: number;
  details?: string;
  message: string;
}

function explain({ code, details, message }: GrpcFailure, namespace: string, { address, tls }: ConnectionOptions) {
  const why = firstLine(details || message, 400);
  const server = `Temporal at ${address}`;
  if (code === GRPC.notFound) {
    const remedy = 'Check TEMPORAL_NAMESPACE, or make it with `temporal operator namespace create`.';
    return new PawlError('bad-config', `${server} has no namespace "${namespace}". ${remedy}`);
  }
  if (code === GRPC.unauthenticated || code === GRPC.permissionDenied) {
    const remedy = `Check TEMPORAL_API_KEY or the client certificate, and that it may use the namespace "${namespace}".`;
    return new PawlError('refused', `${server} refuses pawl's credentials (${why}). ${remedy}`);
  }
  const remedy = tls ? 'TEMPORAL_ADDRESS and the TEMPORAL_TLS variables' : 'TEMPORAL_ADDRESS, and whether it needs TLS';
  return new PawlError('missing-tool', `Temporal does not answer at ${address} (${why}). Check ${remedy}.`);
}

/**
 * Throws why a namespace cannot be used, if so. The SDK's `connect` says only that its time ran out, whatever the
 * cause, and asks for no namespace. A server that is not listening yet gets some seconds.
 */
export async function probeServer(namespace: string, options: ConnectionOptions) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const connection = Connection.lazy({ ...options, interceptors: [] });
    const failure: GrpcFailure | undefined = await connection
      .withDeadline(Date.now() + PATIENCE_MS, () => connection.workflowService.describeNamespace({ namespace }))
      .then(
        () => undefined,
        (error) => error,
      );
    await connection.close();
    if (!failure) return;
    if (!failure.message.includes('ECONNREFUSED') || Date.now() > deadline) throw explain(failure, namespace, options);
    await sleep(250);
  }
}
