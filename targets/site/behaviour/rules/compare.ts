import type { BehaviourFinding, BehaviourResult } from '../../../../domain/behaviour.ts';
import { compareAccess } from './access.ts';
import { compareContent, compareHidden, type Match, matchBy } from './content.ts';
import { compareEffects } from './controls.ts';
import { compareFailures, compareLargestPaint, compareTiming, compareUnseen } from './loading.ts';
import type { Control, Difference, Look, Originals, Use } from './observation.ts';

const MOST_FINDINGS = 20;
const LONGEST_MESSAGE = 600;
const SEVERITIES = ['broken', 'unverified', 'noted'];

const UNFIT: Difference = {
  severity: 'broken',
  kind: 'layout',
  message: 'The viewport tag no longer fits the page to the device',
};

export const matchVisits = (originals: Originals<Look | Use>, candidate: Look | Use) =>
  matchBy(originals, candidate, ({ items }) => items);

/** Everything but the pixels. */
export function compareLooks(originals: Originals<Look>, candidate: Look, match: Match): Difference[] {
  const varying = [...match.restless, ...match.lost].map(({ name }) => name);
  return [
    ...compareFailures(originals, candidate),
    ...compareTiming(originals, candidate),
    ...compareLargestPaint(originals, candidate),
    ...compareContent(match),
    ...compareAccess(originals, candidate, varying),
    ...compareHidden(originals, candidate),
    ...compareUnseen(originals, candidate),
    ...(originals[0].fitsDevice && !candidate.fitsDevice ? [UNFIT] : []),
  ];
}

export function compareUses(control: Control, originals: Originals<Use>, candidate: Use): Difference[] {
  const effects = compareEffects(control, originals, candidate);
  // The effects say what is missing. What is new may be a label, which moves the rest.
  const revealed = { ...matchVisits(originals, candidate), lost: [] };
  const looks =
    effects.length > 0 ? [] : compareContent(revealed).filter(({ kind }) => kind === 'image' || kind === 'legibility');
  return [...effects, ...compareFailures(originals, candidate), ...looks];
}

export const isSerious = ({ severity }: Pick<Difference, 'severity'>) => severity !== 'noted';

/** The differences of a second visit that the first one showed too. */
export const confirmed = (first: Difference[], second: Difference[]) =>
  second.filter(({ kind, severity }) => first.some((other) => other.kind === kind && other.severity === severity));

/** The worst findings first, bounded so that they fit in a workflow's history and a prompt. */
export function conclude(all: BehaviourFinding[]): Pick<BehaviourResult, 'verdict' | 'findings'> {
  const sorted = all.toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  const findings = sorted
    .slice(0, MOST_FINDINGS)
    .map((finding) => ({ ...finding, message: finding.message.slice(0, LONGEST_MESSAGE) }));
  const omitted = sorted[MOST_FINDINGS];
  if (omitted) {
    const message = `${sorted.length - MOST_FINDINGS} more findings are not listed`;
    findings.push({ severity: omitted.severity, kind: 'bounds', page: omitted.page, message });
  }
  const worst = sorted[0]?.severity ?? 'noted';
  return { verdict: worst === 'noted' ? 'passed' : worst, findings };
}
