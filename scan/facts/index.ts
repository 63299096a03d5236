import type { Detected, Detector, Knowledge } from '../detector.ts';
import type { Cited } from '../readers/reader.ts';
import { agree, type Claim, isComparable, isFirm } from './claim.ts';
import { type Declarations, declarations } from './declared.ts';
import { claimsIn } from './docs.ts';
import { statedFacts } from './file.ts';

/** Known by name even where no compose file or table has them. */
const PRODUCTS = 'postgres mysql mariadb mongo redis valkey elasticsearch rabbitmq kafka nginx traefik grafana';

interface Contradiction {
  /** What it is about. */
  claim: Claim;
  doubtful: Cited<string>;
  against: Cited<string>;
  importance: number;
}

const topic = ({ key, attribute }: Claim) => `${key} ${attribute}`;
const cited = ({ value, citation }: Claim): Cited<string> => ({ value, citations: [citation] });
const pathOf = ({ citations }: Cited<string>) => citations[0]?.path;

/** A fact that is wrong in several files is one cause. Otherwise the cause is the file, which has fallen behind. */
function findingsOf(contradictions: Contradiction[]): Detected[] {
  return [...Map.groupBy(contradictions, ({ claim }) => topic(claim))].flatMap(([fact, all]) => {
    const widespread = new Set(all.map(({ doubtful }) => pathOf(doubtful))).size > 1;
    return all.map(({ claim: { subject, attribute }, doubtful, against, importance }) => {
      const [path, other] = [pathOf(doubtful), pathOf(against)];
      const what = `the ${attribute} of ${subject}`;
      return {
        type: 'fact-reconciliation',
        subject: `${fact} in ${path}`,
        importance,
        citations: [...doubtful.citations, ...against.citations],
        title: `${path} gives ${what} as ${doubtful.value}, but ${other} has ${against.value}`,
        task: `Settle ${what}: correct ${path} (${doubtful.value}) or ${other} (${against.value}).`,
        cause: {
          subject: widespread ? fact : `facts in ${path}`,
          title: widespread ? `Several files are contradicted on ${what}` : `Several facts in ${path} are contradicted`,
          task: `Settle ${widespread ? what : `the facts in ${path}`}: in each cited pair, correct the side that is wrong.`,
        },
      };
    });
  });
}

/** The facts file speaks of every service of that name. */
function composeAgainstFacts(facts: Claim[], compose: Declarations): Contradiction[] {
  const [claim] = facts;
  if (!claim) return [];
  return compose.candidates(claim, '.').flatMap((service) => {
    const answers = facts.map((fact) => compose.answer(fact, service));
    const [doubtful] = answers;
    const fits = answers.some((answer) => answer?.agrees);
    return doubtful && !fits ? [{ claim, doubtful, against: cited(claim), importance: 65 }] : [];
  });
}

/** Each doc that differs from what most docs say. One that itself gives several values is about several things. */
function betweenDocs(claims: Claim[]): Contradiction[] {
  const single = [...Map.groupBy(claims, ({ citation }) => citation.path).values()].flatMap(([first, ...rest]) =>
    first && rest.every(({ value }) => value === first.value) ? [first] : [],
  );
  const [[common] = []] = [...Map.groupBy(single, ({ value }) => value).values()].sort((a, b) => b.length - a.length);
  if (!common) return [];
  return single
    .filter(({ attribute, value }) => !agree(attribute, value, common.value))
    .map((claim) => ({ claim, doubtful: cited(claim), against: cited(common), importance: 45 }));
}

/** What the docs state today. A record tells what was true when it was written, and "runs on Linux" names no host. */
function docClaims({ docs, records, config }: Knowledge, facts: Claim[], compose: Declarations): Claim[] {
  const dated = new Set(records.map(({ doc }) => doc));
  const claims = claimsIn(
    docs.filter((doc) => !dated.has(doc)),
    [...PRODUCTS.split(' '), ...compose.names, ...facts.map(({ key }) => key)],
  );
  const named = [...facts, ...claims].flatMap(({ attribute, form, subject, value }) => {
    if (attribute === 'address') return subject;
    return attribute === 'host' && form === 'entry' ? value : [];
  });
  const hosts = new Set([...compose.hosts, ...Object.keys(config.hosts), ...named].map((name) => name.toLowerCase()));
  return claims.filter(({ attribute, value }) => attribute !== 'host' || hosts.has(value));
}

function detect(knowledge: Knowledge): Detected[] {
  const compose = declarations(knowledge);
  const facts = statedFacts(knowledge);
  const stated = Map.groupBy(facts, topic);
  const refuted: Contradiction[] = [];
  const unsettled: Claim[] = [];
  // A doc that repeats itself is judged once, since many services may have the name.
  const said = ({ key, attribute, value, form, repository, citation }: Claim) =>
    [key, attribute, value, form, repository, citation.path].join();
  for (const repeats of Map.groupBy(docClaims(knowledge, facts, compose), said).values()) {
    const [claim] = repeats as [Claim];
    const answers =
      stated.get(topic(claim))?.map((fact) => ({
        ...cited(fact),
        agrees: !isComparable(claim, fact.value) || agree(claim.attribute, claim.value, fact.value),
      })) ?? compose.candidates(claim, compose.scopeOf(claim.citation.path)).map((each) => compose.answer(claim, each));
    const [against] = answers;
    // With several services of that name, the doc is wrong only if it fits none.
    if (against && answers.every((answer) => answer?.agrees === false)) {
      for (const each of repeats) refuted.push({ claim, doubtful: cited(each), against, importance: 55 });
    } else if (answers.length <= 1 && !against && isFirm(claim)) unsettled.push(claim);
  }
  const topics = Map.groupBy(unsettled, (claim) => `${topic(claim)} ${compose.scopeOf(claim.citation.path)}`);
  return findingsOf([
    ...[...stated.values()].flatMap((values) => composeAgainstFacts(values, compose)),
    ...refuted,
    ...[...topics.values()].flatMap(betweenDocs),
  ]);
}

/** Facts on which docs, compose files and the facts file disagree. */
export const facts: Detector = { name: 'facts', detect };
