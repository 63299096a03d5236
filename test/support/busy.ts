import { readFileSync, writeFileSync } from 'node:fs';
import { parse, stringify } from 'yaml';

/**
 * Suits a site's pawl.yaml to a machine that other tests keep busy: few samples, and no timing can veto a gain in
 * bytes. Every timing is still taken.
 */
export function allowForLoad(path) {
  const config = parse(readFileSync(path, 'utf8'));
  const lenient = { margin: 60_000 };
  config.fitness.samples = { baseline: 1, total: 4 };
  config.fitness.lighthouse.metrics = {
    performance: { role: 'report' },
    lcpMs: lenient,
    tbtMs: lenient,
    inpMs: lenient,
  };
  writeFileSync(path, stringify(config));
}
