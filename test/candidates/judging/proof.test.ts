import { expect, test } from 'vitest';
import { changedProofFiles } from '../../../candidates/judging/proof.ts';
import { ConfigFile } from '../../../config/schema.ts';

test("a test's own files are known, also where they are protected for another cause", async () => {
  const config = { ...ConfigFile.parse({}), judges: { scripts: ['bench/check.js', 'verify.sh'] } };
  const proof = ['bench/check.js', 'verify.sh', 'test/a.js'];
  const run = { config, changedPaths: async () => [...proof, 'src/a.js', 'bench/other.js'] };
  expect(await changedProofFiles(run, 'winner', 'test')).toEqual(proof);
});
