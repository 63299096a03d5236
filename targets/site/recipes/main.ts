import { json } from 'node:stream/consumers';
import type { Config } from '../../../config/schema.ts';
import type { RecipeJob } from '../../../domain/recipes.ts';
import { applyNextRecipe } from './choose.ts';

try {
  console.log(JSON.stringify(await applyNextRecipe(process.cwd(), (await json(process.stdin)) as RecipeJob<Config>)));
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
