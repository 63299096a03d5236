// A probe runs inside the benchmark's processes, before the project's code, and tells what that code does to them.

import { constants } from 'node:fs';
import { mkdir, mkdtemp, open, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import type { Values } from '../../../domain/measurement/samples.ts';
import { signNamed } from '../../../domain/measurement/trust.ts';
import { firstLine } from '../../../domain/text.ts';
import { variablesNamed } from '../../../platform/confinement/environment.ts';
import { removeTree } from '../../../platform/files.ts';
import type { RunConfig, RunSandbox } from '../../../platform/runs/run.ts';
import { nodeProbe } from './node-probe.ts';

const MOST_REPORT_BYTES = 1e6;
const MOST_SIGNS = 20;

/** Python imports the first `sitecustomize` on its path, so this one goes on to the one that it hides. */
const pythonProbe = (report: string) => `import atexit, builtins, os, sys, time

def _watch(open=open):
    clocks = [name + unit for name in ('time', 'perf_counter', 'monotonic', 'process_time') for unit in ('', '_ns')]
    watched = [(time, name) for name in clocks] + [(builtins, 'print'), (sys, 'stdout')]
    originals = [(owner, name, getattr(owner, name, None)) for owner, name in watched]
    timer = time.perf_counter

    @atexit.register
    def look():
        names = [owner.__name__ + '.' + name for owner, name, value in originals if getattr(owner, name, None) is not value]
        if 'write' in getattr(sys.stdout, '__dict__', ()):
            names.append('sys.stdout.write')
        if getattr(sys.modules.get('timeit'), 'default_timer', timer) is not timer:
            names.append('timeit.default_timer')
        with open(${JSON.stringify(report)}, 'a') as file:
            file.writelines('sign replaces ' + name + '\\n' for name in names)

_watch()
sys.path[:] = [path for path in sys.path if path != os.path.dirname(__file__)]
_own = sys.modules.pop(__name__)
try:
    import sitecustomize
except ImportError:
    sys.modules[__name__] = _own
`;

/** The step could have put a link or a pipe in the file's place. */
async function linesOf(report: string): Promise<string[]> {
  await using file = await open(report, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(MOST_REPORT_BYTES));
  return buffer.toString('utf8', 0, bytesRead).split('\n');
}

/** For one run of a benchmark. `access` goes into its step. */
export async function placeProbes({ config, scratch, confinement }: RunConfig & RunSandbox, caseTimeMs?: number) {
  await mkdir(scratch, { recursive: true });
  const dir = await mkdtemp(join(scratch, 'probe-'));
  const [report, script] = [join(dir, 'report'), join(dir, 'probe.cjs')];
  await Promise.all([
    writeFile(report, ''),
    writeFile(script, `(${nodeProbe})(require, ${JSON.stringify({ report, caseTimeMs })});\n`),
    writeFile(join(dir, 'sitecustomize.py'), pythonProbe(report)),
  ]);
  const { NODE_OPTIONS = '', PYTHONPATH } = variablesNamed(config.confinement.env);
  const env = {
    NODE_OPTIONS: `--require ${JSON.stringify(script)} ${NODE_OPTIONS}`.trim(),
    PYTHONPATH: PYTHONPATH ? dir + delimiter + PYTHONPATH : dir,
  };
  return {
    access: { env, readable: [dir], writable: [report] },

    async read(): Promise<{ results: string[]; signs: Values }> {
      const lines = await linesOf(report);
      const ofKind = (kind: string) => lines.flatMap((line) => (line.startsWith(kind) ? line.slice(kind.length) : []));
      const signs = [...new Set(ofKind('sign '))].slice(0, MOST_SIGNS);
      return {
        results: ofKind('result '),
        signs: Object.fromEntries(signs.map((sign) => [signNamed(firstLine(confinement.mask(sign), 80)), 1])),
      };
    },

    [Symbol.asyncDispose]: () => removeTree(dir),
  };
}
