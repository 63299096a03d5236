import { Client, Connection } from '@temporalio/client';
import { expect, test } from 'vitest';
import { createLine } from '../../workers/line.ts';
import { sparePort } from '../support/ports.ts';

test('a call that is being retried when its connection closes is cancelled, and throws nowhere else', async () => {
  const { interceptors, close } = createLine();
  const connection = Connection.lazy({ address: `127.0.0.1:${await sparePort()}`, interceptors });
  const failure = new Client({ connection }).workflowService.getSystemInfo({}).catch((error) => error);
  await new Promise((resolve) => setTimeout(resolve, 500));
  close();
  await connection.close();
  expect(await failure).toMatchObject({ code: 1 });
});
