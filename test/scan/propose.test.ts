import { hash } from 'node:crypto';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isGone, Proposal, ProposalType } from '../../domain/proposals/proposal.ts';
import { maskSecrets } from '../../domain/secrets.ts';
import { propose } from '../../scan/propose.ts';

const digest = (text) => hash('sha256', text);
const evidence = { lineAt: ({ line }) => (line > 0 && line < 500 ? `this is line ${line}.` : undefined), digest };
const at = (line, quote = `line ${line}.`) => ({ path: 'a.md', line, quote });
const finding = (subject, more = {}) => ({
  type: 'documentation',
  subject,
  title: subject,
  task: 'Do it.',
  importance: 50,
  source: 'test',
  citations: [at(1)],
  ...more,
});
const cause = (subject) => ({ subject, title: subject, task: 'Mend the cause.' });

describe('cited or dropped', () => {
  test.each([
    ['no citation', { citations: [] }],
    ['an empty quote', { citations: [at(1, ' ')] }],
    ['a quote from another line', { citations: [at(1, 'line 2.')] }],
    ['a line past the end', { citations: [at(900)] }],
    ['one false quote beside a true one', { citations: [at(1), at(2, 'invented')] }],
    ['one side of a contradiction', { type: 'fact-reconciliation', citations: [at(1), at(1, 'this is')] }],
  ])('%s is blocked', (_, more) => {
    expect(propose([finding('x', more)], evidence)).toMatchObject({ proposals: [], current: [], blocked: [{}] });
  });
});

test('the 25 most important are proposed, and all are current', () => {
  const result = propose(
    Array.from({ length: 40 }, (_, n) => finding(`s${n}`, { importance: n })),
    evidence,
  );
  expect(result.proposals.map(({ importance }) => importance)).toEqual(Array.from({ length: 25 }, (_, n) => 39 - n));
  expect([result.overLimit, result.current.length]).toEqual([15, 40]);
});

test('a large group is one proposal, cut between findings, and its hidden evidence still counts', () => {
  const group = (last) =>
    Array.from({ length: 100 }, (_, n) =>
      finding(`s${100 + n}`, {
        type: 'fact-reconciliation',
        cause: cause('c'),
        citations: [at(n + 1), at(n === 99 ? last : n + 201)],
      }),
    );
  const [proposal, ...others] = propose(group(300), evidence).proposals;
  expect([proposal.subject, proposal.findings, proposal.citations.length, others]).toEqual(['c', 100, 60, []]);
  expect(propose(group(400), evidence).proposals[0].fingerprint).not.toBe(proposal.fingerprint);
});

test('a rejection holds while the quote only moves, and ends when it changes', () => {
  const scan = (line, text, rejected) =>
    propose([finding('x', { citations: [at(line, text)] })], { lineAt: () => text, digest }, { decided: rejected });
  const { proposals } = scan(1, '| a | 16 |');
  expect(scan(9, '| a    | 16 |', proposals)).toMatchObject({ proposals: [], leftOut: 1, current: [proposals[0].id] });
  expect(scan(1, '| a | 17 |', proposals).proposals[0].id).toBe(proposals[0].id);
});

test('two projects share no id', () => {
  const idIn = (project) => propose([finding('x')], { ...evidence, project }).proposals[0].id;
  expect(idIn('/a')).not.toBe(idIn('/b'));
});

test('a proposal is gone only if the scan could have found it', () => {
  const [proposal] = propose([finding('x')], evidence).proposals;
  const scan = { current: [], sources: ['test'], unreadable: [] };
  expect(isGone(proposal, scan)).toBe(true);
  expect(isGone(proposal, { ...scan, current: [proposal.id] })).toBe(false);
  expect(isGone(proposal, { ...scan, sources: [] })).toBe(false);
  expect(isGone(proposal, { ...scan, unreadable: [{ path: 'a.md' }] })).toBe(false);
});

test('whatever the findings and their order: verified, one a subject and type, and every one accounted for', () => {
  const name = fc.constantFrom(...'abcdefghijkAB');
  const any = fc
    .record({
      subject: name,
      type: fc.constantFrom(...ProposalType.options),
      importance: fc.integer({ min: 0, max: 100 }),
      cause: fc.option(name.map(cause), { nil: undefined }),
      citations: fc.array(
        fc.integer({ min: -50, max: 550 }).map((line) => at(line)),
        { maxLength: 3 },
      ),
    })
    .map(({ subject, ...more }) => finding(subject, more));
  fc.assert(
    fc.property(fc.array(any, { maxLength: 80, size: 'max' }), (findings) => {
      const { proposals, blocked, overLimit, current } = propose(findings, evidence);
      expect(propose(findings.toReversed(), evidence).proposals).toEqual(proposals);
      expect(new Set(proposals.map(({ type, subject }) => type + subject.toLowerCase())).size).toBe(proposals.length);
      expect(new Set(current).size).toBe(proposals.length + overLimit);
      for (const { citations } of Proposal.array().max(25).parse(proposals)) {
        expect(citations.length > 0 && citations.every((each) => evidence.lineAt(each).includes(each.quote))).toBe(
          true,
        );
      }
      if (overLimit === 0)
        expect(proposals.reduce((sum, each) => sum + each.findings, blocked.length)).toBe(findings.length);
    }),
    { seed: 6, numRuns: 150 },
  );
});

describe('secrets', () => {
  const secret = 'hunter2hunter2hunter2';
  test.each([
    `- DB_PASSWORD=${secret}`,
    `password: "two ${secret}"`,
    `{"apiKey": "${secret}"}`,
    `| **Password** | \`${secret}\` |`,
    `**Token:** ${secret}`,
    `SECRET_KEY_BASE=\${BASE:-${secret}}`,
    `postgres://app:p@${secret}@db:5432/app`,
    `redis://:${secret}@cache`,
    `redis-server --requirepass ${secret}`,
    `Authorization: Bearer ${secret}`,
    `The admin password is ${secret}.`,
    `log in with password \`${secret}\``,
    `see ghp_${secret}`,
    `postgres://app:a/${secret}@db/app`,
    `curl -s -u admin:${secret} localhost`,
    `mysql -u root -p${secret}`,
    `      DB_PASSWORD: two ${secret}`,
    `DB_PW=a|${secret}`,
    `The password is: ${secret}`,
    `log in with password "${secret}"`,
  ])('%s is masked', (line) => expect(maskSecrets(line)).not.toContain(secret));

  test.each([
    'image: postgres:16-alpine',
    'image: passbolt/passbolt:4.1',
    'image: onetimesecret:0.17',
    '  vault-secret:',
    'http://localhost:8080/a',
  ])('%s stays', (line) => expect(maskSecrets(line)).toBe(line));

  test('a quote of the secret alone, and the words of a finding, are masked too', () => {
    const found = finding('x', { title: `TOKEN=${secret}`, citations: [at(1, secret)] });
    const { proposals } = propose([found], { lineAt: () => `TOKEN=${secret}`, digest });
    expect(proposals[0]).toMatchObject({ title: 'TOKEN=***', citations: [{ quote: 'TOKEN=***' }] });
  });
});

test('the id and the fingerprint of a proposal are those that earlier releases gave it', () => {
  const [proposal] = propose([finding('X', { citations: [at(2), at(1)] })], { ...evidence, project: '/lab' }).proposals;
  expect(proposal).toMatchObject({
    id: `p-${digest('/lab\ndocumentation x').slice(0, 10)}`,
    fingerprint: digest('a.md line 1.\na.md line 2.').slice(0, 16),
  });
});

describe('what was asked before', () => {
  const chores = (amount, more) =>
    Array.from({ length: amount }, (_, n) =>
      finding(`s${n}`, { citations: [at(n + 1)], batch: cause('all'), ...more }),
    );
  const subjectsOf = (findings, earlier) =>
    propose(findings, evidence, earlier).proposals.map(({ subject }) => subject);

  test('a decision holds while its evidence only shrinks', () => {
    const group = (amount) => chores(amount, { cause: cause('c'), batch: undefined });
    const decided = propose(group(3), evidence).proposals;
    expect([subjectsOf(group(2), { decided }), subjectsOf(group(4), { decided })]).toEqual([[], ['c']]);
  });

  test('more than five chores are one, without those that were decided by themselves', () => {
    const apart = propose(chores(5), evidence).proposals;
    expect(apart).toHaveLength(5);
    expect(propose(chores(8), evidence, { decided: apart.slice(0, 2) }).proposals).toMatchObject([
      { subject: 'all', findings: 6 },
    ]);
  });

  test('a batch stays one while it waits, is not done while a part is left, and does not cover what is new', () => {
    const [batch] = propose(chores(6), evidence).proposals;
    expect(subjectsOf(chores(2), { undecided: [batch.id] })).toEqual(['all']);
    expect(propose(chores(2), evidence, { decided: [batch], approved: [batch] })).toMatchObject({
      proposals: [],
      current: expect.arrayContaining([batch.id]),
    });
    expect(subjectsOf(chores(7), { decided: [batch] })).toEqual(['s6']);
  });

  test('a mute takes out its own subjects, and not their neighbours', () => {
    const muted = [{ type: 'documentation', subject: 'S0' }];
    expect(propose(chores(2, { cause: cause('c') }), evidence, { muted })).toMatchObject({
      proposals: [{ subject: 's1' }],
      muted: 1,
    });
  });
});
