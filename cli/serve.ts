import { QUEUES, type Queue } from '../domain/queues.ts';
import { openSession } from './session.ts';
import { print, printRow } from './terminal.ts';

/** Runs a standing worker until it is told to stop. */
export async function serve(queues: Queue[] = Object.values(QUEUES)) {
  await using session = await openSession();
  await session.serve(queues);
  const { connectionOptions, ui } = session.temporal;
  printRow('temporal', connectionOptions.address);
  if (ui) printRow('temporal ui', ui);
  printRow('queues', queues.join(', '));
  printRow('state', session.home);
  print('pawl is ready. Ctrl-C stops it; runs go on where they were at the next start.');
  await session.stopRequested.finally(session.interrupt);
}
