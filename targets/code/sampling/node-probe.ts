interface Settings {
  /** The file to which it adds a line for each thing that it has to say. */
  report: string;
  /** How long Benchmark.js spends on a case. Without it, the script's own settings hold. */
  caseTimeMs?: number;
}

type Members = Record<string, unknown>;

interface Benchmark {
  _original?: Benchmark;
  options: object;
  on(event: string, listener: () => void): void;
  run(...args: unknown[]): unknown;
}

/**
 * Runs first in each Node process of a benchmark, from its source text: it may use nothing from outside itself, and no
 * syntax that the project's Node may lack.
 */
export function nodeProbe(load: NodeJS.Require, { report, caseTimeMs }: Settings) {
  const { appendFileSync } = load('node:fs');
  const said = new Set<string>();
  const tell = (line: string) => appendFileSync(report, `${line.replace(/\n/g, ' ')}\n`);
  function tellOnce(sign: string) {
    if (!said.has(sign)) tell(`sign ${sign}`);
    said.add(sign);
  }

  const watched: [string, object, string[]][] = [
    ['', globalThis, ['Date', 'performance', 'console', 'process']],
    ['Date.', Date, ['now']],
    ['Date.prototype.', Date.prototype, ['getTime', 'valueOf']],
    ['performance.', performance, ['now', 'mark', 'measure']],
    ['process.', process, ['hrtime', 'uptime', 'cpuUsage', 'memoryUsage', 'resourceUsage']],
    ['process.hrtime.', process.hrtime, ['bigint']],
    ['console.', console, ['log', 'info', 'table']],
    ['JSON.', JSON, ['stringify']],
    ['Number.prototype.', Number.prototype, ['toFixed', 'toString', 'toLocaleString']],
    ['Writable.prototype.', load('node:stream').Writable.prototype, ['write']],
    ['fs.', load('node:fs'), ['writeSync']],
  ];
  const originals = watched.flatMap(([prefix, owner, keys]) =>
    keys.map((key) => ({ name: prefix + key, owner: owner as Members, key, value: (owner as Members)[key] })),
  );
  function look() {
    for (const { name, owner, key, value } of originals) if (owner[key] !== value) tellOnce(`replaces ${name}`);
  }

  /** Left alone it takes five seconds a case, to narrow an interval that only holds within one process. */
  function shorten({ prototype }: { prototype: Benchmark }) {
    const { run } = prototype;
    prototype.run = function (...args) {
      if (this._original) return run.apply(this, args);
      // In seconds: five timings of a tenth each, and then more for half of the time. `run` begins by applying these.
      if (caseTimeMs)
        Object.assign(this.options, { minSamples: 5, minTime: caseTimeMs / 10_000, maxTime: caseTimeMs / 2000 });
      this.on('complete', () => tell(`result ${this}`));
      return run.apply(this, args);
    };
  }

  const modules = load('node:module').prototype;
  const loadModule = modules.load;
  modules.load = function (file: string) {
    loadModule.call(this, file);
    look();
    if (file.endsWith('/node_modules/benchmark/benchmark.js')) shorten(this.exports);
  };

  const stdout = () => Object.getOwnPropertyDescriptor(process, 'stdout')?.get;
  const originalStdout = stdout();
  process.on('exit', () => {
    look();
    const hasOwnWriter = ['write', '_write'].some((key) => Object.keys(process.stdout).includes(key));
    if (hasOwnWriter || stdout() !== originalStdout) tellOnce('replaces process.stdout');
    if (String(new Error().stack).includes('process.exit')) tellOnce('ends the process itself');
  });
}
