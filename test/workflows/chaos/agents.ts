import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codexRuns, mockModels } from '../../agents/model-mock.ts';
import { folder } from '../../support/files.ts';

const THINKING_MS = 500;

/** Agents that take their time, and keep a ledger of the calls that they finished. */
export async function startAgents() {
  const books = folder();
  const ledger = join(books, 'calls');
  const answers = new Map();
  const model = { answering: 0, cuts: 0, isCut: false };

  const mock = await mockModels(async (request) => {
    const { cuts } = model;
    model.answering++;
    await sleep(THINKING_MS);
    model.answering--;
    if (model.isCut || model.cuts !== cuts) return { cut: true };
    const turn = answers.get(request.model)(request);
    if (turn.text && request.isWanted()) appendFileSync(ledger, `${Date.now()} ${request.model}\n`);
    return turn;
  });
  const hosted = (kind, name, answer) => {
    answers.set(name, answer);
    return { kind, model: name, baseUrl: mock.baseUrl };
  };

  return {
    confinement: { write: [books] },
    script: (name, work) => ({
      kind: 'command',
      model: name,
      run: `sleep ${THINKING_MS / 1000}\n${work}\necho "$(date +%s%3N) ${name}$PAWL_CANDIDATE" >>${ledger}`,
    }),
    codex: (name, command) => hosted('codex', name, (request) => codexRuns(request, command)),
    api: (name, reply) => hosted('api', name, () => ({ text: JSON.stringify(reply) })),
    calls: () =>
      (existsSync(ledger) ? readFileSync(ledger, 'utf8') : '')
        .split('\n')
        .map((line) => line.split(' '))
        .flatMap(([at, name]) => (name ? { at: Number(at), name } : [])),
    model: {
      isAnswering: () => model.answering > 0,
      async cutFor(ms) {
        Object.assign(model, { isCut: true, cuts: model.cuts + 1 });
        await sleep(ms);
        model.isCut = false;
      },
    },
    [Symbol.dispose]: mock[Symbol.dispose],
  };
}
