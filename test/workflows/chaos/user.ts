import { setTimeout as sleep } from 'node:timers/promises';
import { pawlAt } from '../../support/pawl.ts';

const MOST_TRIES = 12;

/**
 * A person at the terminal, who does what pawl's messages say. With `standing` there is a `pawl up`, which a service
 * manager would start again; otherwise each command runs its own worker.
 */
export function userOf(env, { standing, log }) {
  const pawl = pawlAt(env);
  const commands = new Set();
  let service;
  let leaving = false;
  let failures = 0;

  async function command(...args) {
    const child = pawl.run([...args, '--json']);
    commands.add(child);
    // For a trial that stalls, this tells a command that waits for its result from one that cannot end.
    child.stdout.once('data', () => log(`pawl ${args[0]} has printed its result`));
    const result = await child;
    commands.delete(child);
    if (result.exitCode) failures++;
    log(`pawl ${args.join(' ')}: ${result.signal ?? result.exitCode}\n${result.stderr}`);
    if (/^\s+at .*:\d+/m.test(result.stderr)) throw new Error(`pawl ${args[0]} printed a stack:\n${result.stderr}`);
    return result;
  }

  const serving = (async () => {
    while (standing && !leaving) {
      service = pawl.run(['up', '--port', '0'], { env: { ...pawl.env, PAWL_LOG_LEVEL: 'warn' } });
      const { stderr, signal, exitCode } = await service;
      log(`pawl up: ${signal ?? exitCode}\n${stderr}`);
      if (!leaving) await sleep(300);
    }
  })();

  async function persist(what, attempt) {
    for (let tries = 0; tries < MOST_TRIES; tries++, await sleep(2000)) {
      const result = await attempt();
      if (result) return result;
    }
    throw new Error(`${what} did not succeed in ${MOST_TRIES} tries.`);
  }

  const read = (...args) =>
    persist(`pawl ${args[0]}`, async () => {
      const { failed, stdout } = await pawl.run([...args, '--json']);
      return !failed && JSON.parse(stdout);
    });

  /** Resolves to the record of a run that was started, once it has its result. */
  const resume = (id) =>
    persist(`pawl resume ${id}`, async () => {
      const { exitCode, stdout } = await command('resume', id);
      return exitCode === 0 && JSON.parse(stdout);
    });

  /** Sends until Temporal says that it has it. */
  const temporal = (...args) =>
    persist(`temporal ${args.join(' ')}`, () =>
      Promise.try(pawl.temporal, ...args).catch((error) => /already/.test(error.stderr)),
    );

  return {
    home: pawl.home,
    server: pawl.server,
    standing,
    failures: () => failures,
    read,
    resume,
    temporal,
    workers: () => (standing ? [service] : [...commands]),

    /** Starts a run, and resolves to its record. It is started again only if pawl says that it never began. */
    run: (...args) =>
      persist(`pawl ${args[0]}`, async () => {
        const { exitCode, stdout, stderr } = await command(...args);
        if (exitCode === 0) return JSON.parse(stdout);
        const [, id] = /^Started (\S+)\.$|already a run "(\S+)"/m.exec(stderr)?.filter(Boolean) ?? [];
        return id && resume(id);
      }),

    /** Decides, and again if there was no answer, or if Temporal has yet to hear of it. */
    decide: (action, id, ...flags) =>
      persist(`pawl ${action} ${id}`, async () => {
        const { exitCode, stderr } = await command(action, id, ...flags);
        return exitCode === 0 ? !stderr.includes('The run stays open') : /has ended|is already/.test(stderr);
      }),

    /** Approves once, by signal, and never again: from then on only Temporal knows of it. */
    async signalApproval(id) {
      await temporal('workflow', 'signal', '--workflow-id', id, '--name', 'approve', '--input', '{"apply":true}');
      await resume(id);
    },

    /** Lets each run that was cut short come to its end or its gate. */
    async settle() {
      for (const { id } of (await read('status')).filter(({ outcome }) => outcome === 'running')) await resume(id);
    },

    async [Symbol.asyncDispose]() {
      leaving = true;
      service?.kill('SIGTERM');
      await serving;
    },
  };
}
