import { QUEUES, type Queue } from '../domain/queues.ts';
import type { Listening } from '../web/server.ts';
import { openSession, type Service, type Session } from './session.ts';
import { print, printRow } from './terminal.ts';

async function openInbox({ home, store, client, temporal: { ui, namespace } }: Session, listening: Listening) {
  const { serveInbox } = await import('../web/server.ts');
  const histories = ui && `${ui.replace(/\/+$/, '')}/namespaces/${encodeURIComponent(namespace)}/workflows/`;
  return serveInbox({ home, store, client, histories }, listening);
}

type ServeOptions = Service & { queues?: Queue[]; inbox?: Listening };

/** Runs a standing worker, and with `inbox` that page too, until it is told to stop. */
export async function serve({ queues = Object.values(QUEUES), inbox, ...service }: ServeOptions) {
  await using session = await openSession();
  await using page = inbox && (await openInbox(session, inbox));
  await session.serve(queues, service);
  const { connectionOptions, ui, isExposed } = session.temporal;
  // A container's output is its log, and the address holds the token.
  if (page) printRow('inbox', inbox?.listenAll ? '`pawl inbox` prints its address' : page.address, 'cyan');
  printRow('temporal', connectionOptions.address);
  if (ui) printRow('temporal ui', ui);
  if (isExposed) printRow('warning', 'Without bubblewrap, every user of this machine can reach Temporal.', 'yellow');
  if (service.metrics) printRow('metrics', `http://${service.metrics}/metrics`);
  printRow('queues', queues.join(', '));
  printRow('store', session.store.locate(''));
  printRow('state', session.home);
  print('pawl is ready. Ctrl-C stops it; runs go on where they were at the next start.');
  await session.stopRequested.finally(session.interrupt);
}
