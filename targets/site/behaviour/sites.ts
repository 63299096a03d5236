import type { SiteConfig } from '../../../config/lighthouse.ts';
import type { BehaviourFinding, BehaviourResult } from '../../../domain/behaviour.ts';
import { PawlError } from '../../../domain/reasons.ts';
import { printable } from '../../../domain/text.ts';
import type { Builds, Compared } from '../../../platform/plugins/target.ts';
import type { Run } from '../../../platform/runs/run.ts';
import { readScript, type Script } from '../journey.ts';
import { runOnSite, siteConfig } from '../tab.ts';
import type { Device } from './devices.ts';
import { type Evidence, type Inspection, inspectPage } from './inspect.ts';
import { canonical, linkedPages, pagesSharingChanges, rankPages } from './neighbours.ts';
import { conclude } from './rules/compare.ts';
import { affordableControls } from './rules/controls.ts';
import { compareRules, ruleName } from './rules/deletions.ts';
import type { Look, Use } from './rules/observation.ts';
import { listed } from './rules/wording.ts';
import { createScriptComparer, spellRule } from './sources.ts';
import { openStage, type Side, type Stage, VisitError } from './stage.ts';

const DESKTOP: Device = { name: 'desktop', form: 'desktop', obeysViewport: false };
const CONTROLS_ON_OTHER_PAGES = 2;

const isBroken = ({ evidence }: Inspection) => evidence.some(({ severity }) => severity === 'broken');

async function compareMeasuredPage(page: Inspection, form: SiteConfig['device'], controls: number) {
  const desktop = await page.compareLook(DESKTOP);
  // The other screens would mostly say the same again.
  if (isBroken(page)) return void (await page.compareControls(desktop, controls));
  // A viewport tag that is new lays the whole page out anew, so both sides are then laid out as if they had one.
  const obeysViewport = desktop.original.fitsDevice === desktop.candidate.fitsDevice;
  const [tried, phone, measured] = await Promise.all([
    page.compareControls(desktop, controls),
    page.compareLook({ name: 'phone', form: 'mobile', obeysViewport }),
    page.compareLook({ name: 'lighthouse', form, obeysViewport }),
  ]);
  await Promise.all([
    page.compareControls(phone, affordableControls(phone.original, controls), tried),
    page.compareConditions(form === 'mobile' ? phone : desktop, measured),
  ]);
}

const compareOtherPage = async (page: Inspection, controls: number) =>
  page.compareControls(await page.compareLook(DESKTOP), Math.min(controls, CONTROLS_ON_OTHER_PAGES));

/** A page that fails only in the candidate is broken. One that fails in the original cannot be judged. */
const recordFailure = (page: Inspection, ifOriginal: Evidence['severity']) => (error: unknown) => {
  if (!(error instanceof VisitError)) throw error;
  const severity = error.side === 'candidate' ? 'broken' : ifOriginal;
  const message = `The ${error.side}'s page cannot be used: ${error.message}`;
  page.evidence.push({ severity, kind: 'unusable', message });
};

/** Looks for deletions. Code and rules that the original exercised on any page count as exercised on all. */
async function compareCode(stage: Stage, pages: Inspection[]) {
  const compareScripts = createScriptComparer(stage.source);
  const scriptsOf = (visits: (Look | Use)[]) => visits.flatMap(({ scripts }) => scripts);
  const rulesOf = (visits: (Look | Use)[]) => visits.flatMap(({ rules }) => rules);
  const everywhere = pages.flatMap(({ visits, explored }) => [...visits.original, ...explored]);
  const used = new Set(rulesOf(everywhere).flatMap((rule) => (rule.used ? ruleName(rule) : [])));
  for (const { visits, evidence } of pages) {
    if (evidence.some(({ kind }) => kind === 'unusable')) continue;
    const rules = rulesOf(visits.original).map((rule) => ({ ...rule, used: used.has(ruleName(rule)) }));
    evidence.push(
      ...(await compareScripts(scriptsOf(visits.original), scriptsOf(visits.candidate), scriptsOf(everywhere))),
      ...compareRules(rules, rulesOf(visits.candidate), spellRule),
    );
  }
}

async function followJourney(stage: Stage, journey: Script): Promise<BehaviourFinding[]> {
  const follow = (side: Side) =>
    stage
      .inTab(side, (tab) => runOnSite(journey, tab.page, tab))
      .then(() => 'passed' as const)
      .catch((error) => (error instanceof VisitError ? error : Promise.reject(error)));
  if ((await follow('candidate')) === 'passed') return [];
  const before = await follow('original');
  if (before !== 'passed') {
    throw new PawlError(
      'bad-config',
      `The journey ${journey.path} fails on the starting commit too: ${before.message}. Mend it, or take it out of behaviour.journeys.`,
    );
  }
  // Only now may the candidate reach the hosts that the original uses on this journey alone.
  const after = await follow('candidate');
  if (after === 'passed') return [];
  return [{ severity: 'broken', kind: 'journey', page: journey.path, message: `The journey fails: ${after.message}` }];
}

/** Compares a built candidate with the built original. Pictures go below the store key `folder`. */
export async function compareSites(run: Run, builds: Builds, folder: string, signal: AbortSignal): Promise<Compared> {
  const { behaviour } = run.config;
  const site = siteConfig(run);
  const journeys = await Promise.all(behaviour.journeys.map((path) => readScript(run, path, 'behaviour.journeys')));
  await using stage = await openStage(run, builds, signal);

  const pages = site.pages.map((path) => inspectPage(stage, path));
  const findings: BehaviourFinding[] = [];
  const note = (message: string) =>
    findings.push({ severity: 'noted', kind: 'bounds', page: site.pages[0] ?? '/', message });
  await Promise.all(
    pages.map((page) =>
      compareMeasuredPage(page, site.device, behaviour.controls).catch(recordFailure(page, 'unverified')),
    ),
  );

  if (pages.some(isBroken)) note('Other pages and journeys were not visited, because a measured page is broken');
  else {
    const looks = pages.flatMap(({ looks }) => looks.map(({ original }) => original));
    const loaded = looks.flatMap(({ requests }) => requests.map(({ url }) => url));
    const sharers = site.serve ? await pagesSharingChanges(site.serve, builds.original, builds.candidate) : [];
    const ranked = rankPages(site.pages.map(canonical), loaded, linkedPages(looks), sharers, behaviour.otherPages);
    const others = ranked.splice(0, behaviour.otherPages).map((path) => inspectPage(stage, path));
    if (ranked.length > 0)
      note(`Pages that are linked or share a changed file were not visited (behaviour.otherPages): ${listed(ranked)}`);
    await Promise.all(
      others.map((page) => compareOtherPage(page, behaviour.controls).catch(recordFailure(page, 'noted'))),
    );
    pages.push(...others);
    for (const journey of journeys) findings.push(...(await followJourney(stage, journey)));
  }
  await compareCode(stage, pages);
  for (const page of pages) page.compareCuts();

  let saved = 0;
  async function save(png: Buffer) {
    const key = `${folder}/${++saved}.png`;
    await run.store.put(key, png);
    return key;
  }
  for (const { path, evidence } of pages) {
    for (const { severity, kind, message, png } of evidence) {
      // Pages that share a file would each say the same of it.
      if (findings.some((finding) => finding.message === message)) continue;
      findings.push({ severity, kind, page: path, message, picture: png && (await save(png)) });
    }
  }
  const screenshots: BehaviourResult['screenshots'] = [];
  for (const { path, looks } of pages.slice(0, site.pages.length)) {
    for (const { device, original, candidate } of looks) {
      if (device.name === 'lighthouse' || !candidate.png) continue;
      const after = await save(candidate.png);
      screenshots.push({ page: path, viewport: device.name, before: original.screenshot, after });
    }
  }
  const safe = findings.map((finding) => ({ ...finding, message: printable(run.confinement.mask(finding.message)) }));
  return { ...conclude(safe), screenshots };
}
