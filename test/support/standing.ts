import { afterAll, beforeAll, expect } from 'vitest';
import { connect } from '../../client/index.ts';
import { pawlAt } from './pawl.ts';

/** One `pawl up` for all the tests of a file, and `api`, a client of it in this process. */
export function standingPawl(env = {}) {
  const pawl = pawlAt(env);
  const api = {};
  let service;
  beforeAll(async () => {
    service = await pawl.up();
    Object.assign(api, await connect({ home: pawl.home }));
  });
  afterAll(async () => {
    await api.close?.();
    await service?.stop();
  });
  return {
    ...pawl,
    api,
    output: () => service.output(),
    /**
     * Resolves to the record of a run for which its command would exit with 0. Where the command line is not what is
     * tested, this saves a second.
     */
    async succeed(type, input, id?) {
      const record = await api.result(await api.start(type, input, { id }));
      expect(['failed', 'cancelled', 'running'], record.failure?.message).not.toContain(record.outcome);
      return record;
    },
    /** Kills the worker and starts another. */
    async crash() {
      await service.stop('SIGKILL');
      service = await pawl.up();
    },
  };
}
