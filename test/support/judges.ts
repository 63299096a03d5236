import { repository } from './pawl.ts';

/** Scripted agents, as config. Each is one line of shell, which costs a test far less than a Node process. */
export const script = (run) => ({ kind: 'command', run });
export const prints = (reply) => script(`echo '${JSON.stringify(reply)}'`);
export const drafter = (answer) => script(`echo '${answer}' > src/answer.txt`);
export const validator = prints({ ok: true, confidence: 'high', reason: 'Fine' });
export const accepts = (quote, verdict = 'accept') =>
  prints({ verdict, reason: 'Seen', evidence: [{ path: 'src/answer.txt', line: 1, quote }] });

/** Picks the last draft with a line that matches, wherever it stands. */
export const judgeFor = (pattern) =>
  script(`label=$(grep -e '^<draft ' -e '${pattern}' | grep -B1 -e '${pattern}' | grep -o 'draft-.' | tail -1)
    echo '{"winner":"'$label'","confidence":"high","reason":"It matches"}'`);

/** A project whose answer is wrong. */
export const project = (files, config) =>
  repository(
    { 'src/answer.txt': 'wrong\n', 'test/right.sh': 'grep -q right src/answer.txt\n', ...files },
    { scope: { allow: ['src/**'] }, ...config },
  );

export const verdicts = ({ candidates }) => candidates.map(({ verdict, reason }) => `${verdict} ${reason.code}`);
export const withCode = ({ events }, wanted) =>
  events.filter(({ code }) => code === wanted).map(({ message }) => message);
