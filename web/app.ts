import { timingSafeEqual } from 'node:crypto';
import { extname } from 'node:path';
import { Readable } from 'node:stream';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import { z } from 'zod';
import type { Connected } from '../client/connected.ts';
import { steer } from '../client/control.ts';
import { sendDecision } from '../client/decisions.ts';
import { undoDecision } from '../client/undo.ts';
import { type Action, DecisionInput } from '../domain/approval.ts';
import { parseInput, runIdOf } from '../domain/inputs.ts';
import { PawlError } from '../domain/reasons.ts';
import type { RunRecord, RunStatus } from '../domain/record.ts';
import { count } from '../domain/text.ts';
import {
  dailyRound,
  inboxOf,
  listRuns,
  noSuchRun,
  readAll,
  readRecord,
  requireRecord,
} from '../platform/runs/records.ts';
import { readEvidence } from '../records/evidence.ts';
import { isOffered, type View } from '../report/html/evidence.ts';
import { inboxPage, liveRuns, type Places, refusalPage, runPage } from './pages.ts';
import { readPassages } from './passages.ts';
import { standingOf } from './proposals.ts';

export interface Inbox extends Connected {
  home: string;
  token: string;
  port: number;
  histories?: string;
}

const SHOWN_WAITING = 30;
const MOST_FORM_BYTES = 64_000;

/** No store has a key with a NUL, or with a longer name or path. */
const STORE_KEY = /^(?=.{1,1000}$)(?:[^/\0]{1,255}(?:\/|$))+$/;

const TEXT = 'text/plain; charset=utf-8';
/** What a report links to. */
const FILE_TYPES = new Map([
  ['.patch', TEXT],
  ['.txt', TEXT],
  ['.json', TEXT],
  ['.png', 'image/png'],
  ['.html', 'text/html; charset=utf-8'],
]);
/** Lighthouse's report runs scripts of its own, so it gets an origin of its own, and no network. */
const FILE_POLICY =
  "sandbox allow-scripts; default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

const Decision = z.object({
  subject: DecisionInput.shape.subject.unwrap(),
  apply: z.literal('yes').optional(),
  mute: z.literal('yes').optional(),
  reason: DecisionInput.shape.reason,
});

const Several = z.object({
  action: z.enum(['apply', 'reject', 'mute']),
  /** Each is an id and what its reader saw. */
  chosen: z.preprocess(
    (value) => [value ?? []].flat(),
    z.array(z.string().regex(/^\S+ \S+$/)).min(1, 'select at least one proposal'),
  ),
});

const SENT = new Map([
  ['pause', 'finishes the steps under way, then pauses'],
  ['resume', 'goes on'],
  ['undo', 'waits again'],
  ['hint', 'gives your hint to its next candidates'],
]);

/** From the record, so that an address cannot put words on the page. */
function describeAnswer(run: RunStatus | undefined, sent = ''): string | undefined {
  if (!run) return undefined;
  const { id, approval } = run;
  if (SENT.has(sent)) return `${id} ${SENT.get(sent)}.`;
  return (
    approval && `${id} is ${standingOf(approval)}${approval.branch ? `, and on the branch ${approval.branch}` : ''}.`
  );
}

function statusOf(error: Error) {
  if (!(error instanceof PawlError)) return 500;
  return error.code === 'bad-input' ? 400 : 409;
}

function idOf(id: string): string {
  if (runIdOf(id) === id) return id;
  throw noSuchRun(id);
}

function routes(inbox: Inbox, places: Places) {
  const { store, home } = inbox;
  // The worker is in this very process.
  const sender = { ...inbox, ensureWorker() {} };
  const link = (key: string) => `${places.base}files/${encodeURI(key)}`;
  const viewOf = async (record: RunRecord, shown = record): Promise<View> => {
    const [evidence, passages] = await Promise.all([readEvidence(store, shown), readPassages(home, store, record)]);
    return { ...evidence, passages, record, link };
  };
  const done = (c: Context, id: string, sent: string) => c.redirect(`${places.base}?run=${id}&sent=${sent}`, 303);

  return new Hono()
    .get('/', async (c) => {
      const damages = new Set<string>();
      const onDamage = ({ message }: Error) => void damages.add(message);
      const runs = await listRuns(store, onDamage);
      const views = await readAll(dailyRound(inboxOf(runs).waiting).first.slice(0, SHOWN_WAITING), async ({ id }) => {
        const record = await readRecord(store, id, undefined, onDamage);
        if (record?.approval?.state !== 'waiting') return undefined;
        return viewOf(record, { ...record, candidates: record.candidates.filter(isOffered) });
      });
      const { run = '', sent } = c.req.query();
      return c.html(
        inboxPage(
          places,
          runs,
          views,
          [...damages],
          run
            .split(',')
            .flatMap(
              (answered) =>
                describeAnswer(
                  runs.find(({ id }) => id === answered),
                  sent,
                ) ?? [],
            )
            .join(' '),
        ),
      );
    })
    .get('/live', async (c) => c.html(liveRuns(places, await listRuns(store))))
    .get('/runs/:id/', async (c) =>
      c.html(runPage(places, await viewOf(await requireRecord(store, idOf(c.req.param('id')))))),
    )
    .get('/files/:key{runs/.+}', async (c) => {
      const key = c.req.param('key');
      const type = FILE_TYPES.get(extname(key));
      const file = type && STORE_KEY.test(key) && (await store.open(key));
      if (!file) return c.notFound();
      return c.body(Readable.toWeb(file) as ReadableStream, 200, {
        'content-type': type,
        'content-security-policy': FILE_POLICY,
      });
    })
    .post('/runs/:id/:action{approve|reject}', async (c) => {
      const [id, action] = [idOf(c.req.param('id')), c.req.param('action') as Action];
      const { subject, apply, mute, reason } = parseInput(Decision, await c.req.parseBody());
      const input = { subject, apply: Boolean(apply), mute: mute && true, reason: reason?.trim() || undefined };
      await sendDecision(sender, action, id, input);
      return done(c, id, action);
    })
    .post('/decisions', async (c) => {
      const { action, chosen } = parseInput(Several, await c.req.parseBody({ all: true }));
      const decisions = chosen.map((each) => each.split(' ')).map(([id = '', subject]) => ({ id: idOf(id), subject }));
      const refusals: string[] = [];
      for (const { id, subject } of decisions) {
        const input = { subject, apply: action === 'apply', mute: action === 'mute' || undefined };
        await sendDecision(sender, input.apply ? 'approve' : 'reject', id, input).catch((error) =>
          error instanceof PawlError ? refusals.push(error.message) : Promise.reject(error),
        );
      }
      const others = decisions.length - refusals.length;
      if (refusals.length > 0)
        throw new PawlError('refused', `${refusals.join(' ')} ${count(others, 'other is', 'others are')} decided.`);
      return done(c, decisions.map(({ id }) => id).join(), action);
    })
    .post('/runs/:id/undo', async (c) => {
      const id = idOf(c.req.param('id'));
      await undoDecision(sender, id);
      return done(c, id, 'undo');
    })
    .post('/runs/:id/:signal{pause|resume|hint}', async (c) => {
      const [id, signal] = [idOf(c.req.param('id')), c.req.param('signal') as 'pause' | 'resume' | 'hint'];
      const { text } = await c.req.parseBody();
      await steer(inbox, id, signal, text as string);
      return done(c, id, signal);
    });
}

/**
 * The token is the first part of every path. A cookie would not do: browsers send one to every port of a host, and so
 * to any site that is served on this machine.
 */
export function createApp(inbox: Inbox) {
  const places: Places = { base: `/${inbox.token}/`, histories: inbox.histories };
  const base = Buffer.from(places.base);
  const hosts = ['127.0.0.1', 'localhost'].map((name) => `${name}:${inbox.port}`);
  const refuse = (c: Context, why: string) => c.html(refusalPage('This is not open to you', why), 403);

  return new Hono()
    .use(
      secureHeaders({
        referrerPolicy: 'same-origin',
        xFrameOptions: 'DENY',
        strictTransportSecurity: false,
        originAgentCluster: false,
      }),
    )
    .use(async (c, next) => {
      const [host = '', origin] = [c.req.header('host'), c.req.header('origin')];
      const given = Buffer.from(c.req.path).subarray(0, base.length);
      c.header('cache-control', 'no-store');
      if (!hosts.includes(host)) return refuse(c, `The inbox answers only as ${hosts.join(' or ')}.`);
      if (given.length !== base.length || !timingSafeEqual(given, base))
        return refuse(c, 'Open the address that `pawl up` or `pawl inbox` prints. It is new at each start.');
      const isReading = c.req.method === 'GET' || c.req.method === 'HEAD';
      if (origin !== `http://${host}` && (origin || !isReading))
        return refuse(c, "The request did not come from the inbox's own page.");
      return next();
    })
    .use(
      bodyLimit({
        maxSize: MOST_FORM_BYTES,
        onError: (c) => c.html(refusalPage('That is too long', 'A form holds up to 64 kB.', places), 413),
      }),
    )
    .route(places.base, routes(inbox, places))
    .notFound((c) => c.html(refusalPage('There is nothing here', '`pawl gc` may have removed it.', places), 404))
    .onError((error, c) => {
      return c.html(refusalPage('That did not work', error.message, places), statusOf(error));
    });
}
