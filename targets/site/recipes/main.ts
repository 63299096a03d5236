import { json } from 'node:stream/consumers';
import { applyNextRecipe } from './choose.ts';
import type { Job } from './job.ts';

try {
  console.log(JSON.stringify(await applyNextRecipe(process.cwd(), (await json(process.stdin)) as Job)));
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
