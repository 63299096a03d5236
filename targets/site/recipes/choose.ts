import type { Config } from '../../../config/schema.ts';
import type { Audit } from '../../../domain/audits.ts';
import { sum } from '../../../domain/lists.ts';
import type { Outcome, RecipeJob } from '../../../domain/recipes.ts';
import { clip } from '../../../domain/text.ts';
import { RECIPES } from './book/index.ts';
import type { Recipe } from './book/recipe.ts';
import { openSite, type Site } from './site/site.ts';

const MOST_NOTES = 200;
const LONGEST_NOTE = 300;

/** Roughly how many milliseconds of paint time cost as many points as one unit of each metric. */
const WEIGHTS: Record<string, number> = { FCP: 1, LCP: 1, TBT: 5, CLS: 10_000 };

const expectedGain = (audits: Audit[]) =>
  sum(audits.flatMap(({ savings }) => Object.entries(savings).map(([metric, by]) => by * (WEIGHTS[metric] ?? 0))));

const wasTried = ({ name }: Recipe, tried: string[]) => tried.some((summary) => summary.startsWith(`${name}:`));

/** Applies the first recipe, by expected gain, that changes something in `dir`. */
export async function applyNextRecipe(dir: string, { config, audits, tried }: RecipeJob<Config>): Promise<Outcome> {
  const queue = RECIPES.filter((recipe) => !wasTried(recipe, tried))
    .map((recipe) => ({ recipe, failing: audits.filter(({ id }) => recipe.audits.includes(id)) }))
    .filter(({ failing }) => failing.length > 0)
    .toSorted((a, b) => expectedGain(b.failing) - expectedGain(a.failing));

  const notes = new Set<string>();
  const outcome = (summary: string | null) => ({ summary, notes: [...notes].slice(0, MOST_NOTES) });
  const failures: Error[] = [];
  for (const { recipe } of queue) {
    const site = openSite(dir, config, (note) => notes.add(`${recipe.name}: ${clip(note, LONGEST_NOTE)}`));
    // A file that defeats one recipe must not keep the others from their turn.
    const changed = await changesInEveryStep(recipe, site, audits).catch((error: Error) => {
      failures.push(new Error(`The recipe ${recipe.name} failed: ${error.message}`));
      site.note(`failed: ${error.message}`);
    });
    if (changed) {
      site.save();
      return outcome([`${recipe.name}: ${recipe.title}`, recipe.upkeep].filter(Boolean).join('. '));
    }
    site.note('changed nothing');
  }
  if (failures[0]) throw failures[0];
  return outcome(null);
}

/** A recipe of several steps that has only one to take would repeat the recipe made of that step alone. */
async function changesInEveryStep({ steps }: Recipe, site: Site, audits: Audit[]) {
  for (const step of steps) {
    const before = site.writes();
    await step(site, audits);
    if (site.writes() === before) return false;
  }
  return true;
}
