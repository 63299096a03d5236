import { json } from 'node:stream/consumers';
import { applyNextRecipe } from './choose.ts';
import type { Job } from './job.ts';

console.log(JSON.stringify(await applyNextRecipe(process.cwd(), (await json(process.stdin)) as Job)));
