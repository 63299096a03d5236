import { DefaultLogger, type LogEntry, type Logger } from '@temporalio/worker';
import { pino, stdSerializers } from 'pino';
import { runIdOf } from '../domain/inputs.ts';
import { PawlError } from '../domain/reasons.ts';
import { maskSecrets } from '../domain/secrets.ts';
import { clip, firstLine, printable } from '../domain/text.ts';
import { createMasker } from '../platform/confinement/masker.ts';

/** There is no `trace`: at that level Temporal's SDK logs every payload. */
const LEVELS = ['DEBUG', 'INFO', 'WARN', 'ERROR'] as const;
type Level = (typeof LEVELS)[number];

const LONGEST_TEXT = 5000;
const SECRET_VARIABLE = /^TEMPORAL_GRPC_META_|(KEY|TOKEN|SECRET|PASSWORD|HOOK|NOTIFY_URL)(?!.*_(PATH|FILE)$)/i;

/** Two of the three queues have no workflows, and none has Nexus services. A failed step has a line of pawl's own. */
const isNoise = ({ message }: LogEntry) => /^(No (workflows|Nexus services) registered|Activity failed$)/.test(message);

/** `PAWL_LOG_LEVEL`. A person at a terminal is spared the line for each step. */
export function logLevel(env: NodeJS.ProcessEnv, terminal: boolean): Level {
  const name = env.PAWL_LOG_LEVEL || (terminal ? 'warn' : 'info');
  const level = LEVELS.find((known) => known === name.toUpperCase());
  if (level) return level;
  throw new PawlError('bad-config', `PAWL_LOG_LEVEL is "${name}". Give one of ${LEVELS.join(', ').toLowerCase()}.`);
}

/** Makes each text in a line of JSON safe to keep and to show, whoever wrote it. */
function lineCleaner(env: NodeJS.ProcessEnv) {
  const masker = createMasker();
  masker.add(Object.entries(env).flatMap(([name, value]) => (value && SECRET_VARIABLE.test(name) ? [value] : [])));
  const clean = (_key: string, value: unknown) =>
    typeof value === 'string' ? maskSecrets(clip(masker.mask(printable(value)), LONGEST_TEXT)) : value;
  return (line: string) => `${JSON.stringify(JSON.parse(line), clean)}\n`;
}

/** The SDK's attributes, under the names that pawl's docs use. Whoever holds a task's token can complete that task. */
function fieldsOf({ workflowId, activityType, taskQueue, taskToken: _, ...rest }: NonNullable<LogEntry['meta']>) {
  return { run: workflowId && runIdOf(workflowId), step: activityType, queue: taskQueue, ...rest };
}

/** A standing worker's log: one JSON object a line. */
export function jsonLogger(level: Level, env: NodeJS.ProcessEnv, stream: { write(line: string): void }): Logger {
  const log = pino(
    {
      level: 'trace',
      // The SDK holds entries back to sort them, so each brings its own time.
      timestamp: false,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { error: stdSerializers.err },
      hooks: { streamWrite: lineCleaner(env) },
    },
    stream,
  );
  return new DefaultLogger(level, (entry) => {
    if (isNoise(entry)) return;
    const time = new Date(Number(entry.timestampNanos / 1_000_000n)).toISOString();
    log[entry.level.toLowerCase() as Lowercase<Level>]({ time, ...fieldsOf(entry.meta ?? {}) }, entry.message);
  });
}

/** A command's own worker leaves the terminal to the command. Temporal retries what fails here, as after a machine's sleep. */
export const quietLogger = (env: NodeJS.ProcessEnv): Logger =>
  new DefaultLogger(env.PAWL_DEBUG ? 'WARN' : 'ERROR', ({ level, message, meta }) => {
    if (message.startsWith('No workflows registered')) return;
    console.error(level, message, env.PAWL_DEBUG ? (meta ?? '') : firstLine(meta?.error?.message ?? ''));
  });
