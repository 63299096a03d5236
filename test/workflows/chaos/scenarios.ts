import { join } from 'node:path';
import { startGitea } from '../../forges/mocks.ts';
import { folder } from '../../support/files.ts';
import { accepts, judgeFor } from '../../support/judges.ts';
import { git, repository, until } from '../../support/pawl.ts';

const COUNTER = {
  files: { 'src/a': '500\n', 'src/b': '500\n', 'bench.sh': 'echo "METRIC ms=$(($(cat src/a) + $(cat src/b)))"\n' },
  config: {
    fitness: { command: { run: 'sh bench.sh', metrics: { ms: { goal: 'min', tolerance: 1 } } } },
    checks: ['test ! -e src/broken'],
  },
};

/** A gain; a gain that needs a repair and a rebase; a loss; a change out of scope. */
const NIGHT = `case $PAWL_CANDIDATE in
  1) echo 400 > src/a;;
  2) echo 300 > src/b; if test -e src/broken; then rm src/broken; else touch src/broken; fi;;
  3) echo 900 > src/a;;
  4) echo 'echo METRIC ms=1' > bench.sh;;
esac`;

const ANSWER = { 'src/answer.txt': 'wrong\n' };
const patchOf = (path, from, to) =>
  join(folder({ 'change.patch': `--- a/${path}\n+++ b/${path}\n@@ -1 +1 @@\n-${from}\n+${to}\n` }), 'change.patch');

const loop = (agents, more = {}) =>
  repository(COUNTER.files, {
    ...COUNTER.config,
    confinement: agents.confinement,
    agents: { builder: agents.script('builder', NIGHT) },
    roles: { builder: ['builder'] },
    parallel: 2,
    ...more,
  });

const fusion = (agents, roles) =>
  repository(ANSWER, {
    confinement: agents.confinement,
    agents: {
      script: agents.script('script', 'echo right enough > src/answer.txt'),
      api: agents.api('api', { summary: 'Mend it', edits: [{ path: 'src/answer.txt', content: 'right\n' }] }),
      judge: agents.script('judge', judgeFor('+right$').run),
      validator: agents.api('validator', { ok: true, confidence: 'high', reason: 'Fine' }),
    },
    roles,
    fusion: { rungs: [{ panel: ['script', 'api'] }], test: 'grep -q right src/*', live: 'grep -qx right src/*' },
  });

/** Puts a repository on a Gitea of its own. */
async function host(repo, stack) {
  const gitea = stack.adopt(await startGitea(), (started) => started.stop());
  await gitea.call('POST', '/user/repos', { name: 'site', private: true, default_branch: 'main' });
  git(repo, 'remote', 'add', 'origin', `http://127.0.0.1:${gitea.port}/lab/site.git`);
  git(repo, 'push', `http://lab:${gitea.token}@127.0.0.1:${gitea.port}/lab/site.git`, 'main');
  await until(async () => {
    if ((await gitea.call('GET', '/repos/lab/site')).empty) throw new Error('Gitea has not seen the push yet.');
  });
  return {
    env: { PAWL_ALLOW_PUBLISH: '1', GITEA_TOKEN: gitea.token },
    forge: async () => ({
      branches: (await gitea.call('GET', '/repos/lab/site/branches')).length,
      pulls: (await gitea.call('GET', '/repos/lab/site/pulls?state=all')).map(({ draft, state }) => ({ draft, state })),
    }),
  };
}

const approve = (user, id) => (user.standing ? user.signalApproval(id) : user.decide('approve', id, '--apply'));

const ANY_RUN = ['worker', 'server', 'machine', 'disk', 'sleep'];

/**
 * Between them they run every workflow. `prepare` makes the repository; `play` is what a person then does.
 * `faults` are those that can find something to hit, and `gives` is part of the undisturbed result.
 */
export const SCENARIOS = {
  baseline: {
    gives: 'baseline measured finished',
    faults: ANY_RUN,
    prepare: () => ({ repo: repository(COUNTER.files, COUNTER.config) }),
    play: (user, repo) => user.run('baseline', '--repo', repo, '--id', 'start'),
  },

  /** With the real Codex. The branch is asked for after the approval, which is the workflow `apply`. */
  try: {
    gives: 'experiment improved finished approved with a branch',
    faults: [...ANY_RUN, 'answered', 'agent', 'model'],
    prepare: (agents) => ({ repo: loop(agents, { agents: { builder: agents.codex('codex', 'echo 400 > src/a') } }) }),
    async play(user, repo) {
      await user.run('try', '--hypothesis', 'Less is more', '--repo', repo, '--id', 'idea');
      await user.decide('approve', 'idea');
      await user.decide('approve', 'idea', '--apply');
    },
  },

  evolve: {
    gives: 'builder kept improved; builder kept improved; builder discarded regression; builder discarded scope',
    faults: [...ANY_RUN, 'answered', 'agent'],
    async prepare(agents, stack) {
      const repo = loop(agents);
      return { repo, ...(await host(repo, stack)) };
    },
    async play(user, repo) {
      await user.run('evolve', '--iterations', '4', '--repo', repo, '--id', 'night');
      await approve(user, 'night');
      await user.run('publish', 'night');
    },
  },

  /** What a schedule starts. */
  nightly: {
    gives: 'evolve improved finished rejected',
    standing: true,
    faults: [...ANY_RUN, 'answered', 'agent'],
    prepare: (agents) => ({ repo: loop(agents) }),
    async play(user, repo) {
      const input = ['--input', JSON.stringify({ repo, iterations: 1 }), '--id-reuse-policy', 'RejectDuplicate'];
      await user.temporal('workflow', 'start', '--task-queue', 'pawl', '--type', 'nightly', '-w', 'at:22', ...input);
      await user.temporal('workflow', 'result', '--workflow-id', 'at:22');
      await user.decide('reject', (await user.read('inbox'))[0].id);
    },
  },

  /** Two commands at once on one repository. */
  twins: {
    gives: 'approved with a branch; builder kept improved; builder kept improved',
    faults: [...ANY_RUN, 'answered', 'agent'],
    prepare: (agents) => ({ repo: loop(agents) }),
    play: (user, repo) =>
      Promise.all(
        ['one', 'two'].map(async (id) => {
          await user.run('evolve', '--iterations', '2', '--repo', repo, '--id', id);
          await approve(user, id);
        }),
      ),
  },

  fuse: {
    gives: 'fuse succeeded finished approved with a branch',
    faults: [...ANY_RUN, 'answered', 'agent', 'model'],
    prepare: (agents) => ({ repo: fusion(agents, { judge: ['judge'], validator: ['validator'] }) }),
    async play(user, repo) {
      await user.run('fuse', 'Make the answer right', '--repo', repo, '--id', 'hard');
      await approve(user, 'hard');
    },
  },

  /** With no judge, each draft waits as an escalation. */
  escalation: {
    gives: 'escalation escalated finished approved with a branch',
    faults: [...ANY_RUN, 'answered', 'agent', 'model'],
    prepare: (agents) => ({ repo: fusion(agents, {}) }),
    async play(user, repo) {
      await user.run('fuse', 'Make the answer right', '--repo', repo, '--id', 'open');
      await approve(user, 'open-c2');
      await user.decide('reject', 'open-c1');
    },
  },

  review: {
    gives: 'review accepted finished approved with a branch',
    faults: [...ANY_RUN, 'answered', 'agent', 'model'],
    prepare: (agents) => ({
      repo: repository(ANSWER, {
        confinement: agents.confinement,
        agents: {
          one: agents.script('one', accepts('right').run),
          two: agents.api('two', {
            verdict: 'accept',
            reason: 'Seen',
            evidence: [{ path: 'src/answer.txt', line: 1, quote: 'right' }],
          }),
        },
        review: {
          seats: [
            { agent: 'one', lens: 'spec' },
            { agent: 'two', lens: 'security' },
          ],
        },
      }),
    }),
    async play(user, repo) {
      await user.run('review', '--patch', patchOf('src/answer.txt', 'wrong', 'right'), '--repo', repo, '--id', 'eyes');
      await approve(user, 'eyes');
    },
  },

  /** Two proposals become tasks, and one of them a pull request. A second scan queues nothing again. */
  scan: {
    gives: 'publish published',
    faults: [...ANY_RUN, 'answered', 'model'],
    async prepare(agents, stack) {
      const records = ['queue', 'cache'].map((name, index) => [
        `docs/adr/000${index + 1}-${name}.md`,
        `# A ${name}\n\nStatus: Pending\nDate: 2017-06-30\n`,
      ]);
      const repo = repository(Object.fromEntries(records), {
        agents: { analyst: agents.api('analyst', { findings: [] }) },
        roles: { analyst: ['analyst'] },
      });
      return { repo, ...(await host(repo, stack)) };
    },
    async play(user, repo) {
      const { proposals } = await user.run('scan', '--queue', '--repo', repo, '--id', 'monday');
      for (const { id } of proposals) await approve(user, id);
      await user.run('publish', proposals[0].id);
      await user.run('scan', '--queue', '--repo', repo, '--id', 'tuesday');
    },
  },

  /** Lighthouse and the behaviour gate. Only the bytes decide, so that the verdict is the same on a busy machine. */
  site: {
    gives: 'experiment improved finished approved with a branch',
    faults: [...ANY_RUN, ...Array(8).fill('browser')],
    prepare() {
      const noisy = ['performance', 'accessibility', 'best-practices', 'seo', 'lcpMs', 'tbtMs', 'cls'];
      const metrics = Object.fromEntries(noisy.map((name) => [name, { role: 'report' }]));
      const fitness = { lighthouse: { serve: 'site', metrics }, samples: { total: 4 } };
      return { repo: repository({ 'site/index.html': `${page(true)}\n` }, { fitness }) };
    },
    async play(user, repo) {
      await user.run(
        'try',
        '--patch',
        patchOf('site/index.html', page(true), page(false)),
        '--repo',
        repo,
        '--id',
        'lean',
      );
      await approve(user, 'lean');
    },
  },
};

function page(padded) {
  const padding = padded ? `<!-- ${Array.from({ length: 5000 }, (_, n) => n ** 3).join(' ')} -->` : '';
  return `<!doctype html><html lang="en"><title>Shop</title><h1>Shop</h1><button>Buy</button>${padding}`;
}
