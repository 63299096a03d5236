import type { Cited } from '../compose/service.ts';
import type { Detected, Detector, Knowledge } from '../detector.ts';
import { agree, type Claim, isComparable } from './claim.ts';
import { declarations } from './declared.ts';
import { claimsIn } from './docs.ts';
import { statedFacts } from './file.ts';

/** Known by name even where no compose file or table has them. */
const PRODUCTS =
  'postgres mysql mariadb mongo redis valkey elasticsearch rabbitmq kafka nginx traefik grafana prometheus'.split(' ');

const topic = ({ key, attribute }: Claim) => `${key} ${attribute}`;
const cited = ({ value, citation }: Claim): Cited<string> => ({ value, citations: [citation] });

function contradiction(
  { key, attribute }: Claim,
  doubtful: Cited<string>,
  against: Cited<string>,
  importance: number,
): Detected {
  const [path, other] = [doubtful, against].map(({ citations }) => citations[0]?.path);
  const fact = `${key} ${attribute}`;
  return {
    type: 'fact-reconciliation',
    subject: `${fact} in ${path}`,
    importance,
    citations: [...doubtful.citations, ...against.citations],
    title: `${path} gives the ${attribute} of ${key} as ${doubtful.value}, but ${other} has ${against.value}`,
    task: `Settle the ${attribute} of ${key}: correct ${path} (${doubtful.value}) or ${other} (${against.value}).`,
    cause: {
      subject: fact,
      title: `Several files give a ${attribute} of ${key} that another contradicts`,
      task: `Settle the ${attribute} of ${key}: in each cited pair, correct the side that is wrong.`,
    },
  };
}

/** Docs disagree if they have no value in common. A doc that itself gives several is about several things. */
function betweenDocs(claims: Claim[]): Detected[] {
  const single = [...Map.groupBy(claims, ({ citation }) => citation.path).values()].flatMap(([first, ...rest]) =>
    first && rest.every(({ value }) => value === first.value) ? [first] : [],
  );
  const [[common] = []] = [...Map.groupBy(single, ({ value }) => value).values()].sort((a, b) => b.length - a.length);
  const odd = single.filter(({ attribute, value }) => common && !agree(attribute, value, common.value));
  return common ? odd.map((claim) => contradiction(claim, cited(claim), cited(common), 45)) : [];
}

function detect(knowledge: Knowledge): Detected[] {
  const compose = declarations(knowledge);
  const facts = statedFacts(knowledge);
  const stated = Map.groupBy(facts, topic);
  // A record tells what was true when it was written.
  const records = new Set(knowledge.records.map(({ doc }) => doc));
  const docs = knowledge.docs.filter((doc) => !records.has(doc));
  const claims = claimsIn(docs, [...PRODUCTS, ...compose.names, ...facts.map(({ key }) => key)]);
  // "Runs on Linux" names no host.
  const hosts = new Set([
    ...compose.hosts,
    ...Object.keys(knowledge.config.hosts).map((name) => name.toLowerCase()),
    ...[...facts, ...claims].flatMap((claim) => (claim.attribute === 'address' ? [claim.subject.toLowerCase()] : [])),
    ...[...facts, ...claims.filter(({ citation }) => citation.quote.includes('|'))].flatMap((claim) =>
      claim.attribute === 'host' ? [claim.value] : [],
    ),
  ]);

  const findings = [...stated.values()].flatMap((values) =>
    values.slice(0, 1).flatMap((fact) =>
      compose.candidates(fact, '.').flatMap((service) => {
        const answers = values.map((each) => compose.answer(each, service));
        return answers[0] && !answers.some((answer) => answer?.agrees)
          ? [contradiction(fact, answers[0], cited(fact), 65)]
          : [];
      }),
    ),
  );
  const unsettled: Claim[] = [];
  for (const claim of claims.filter(({ attribute, value }) => attribute !== 'host' || hosts.has(value))) {
    const known = stated.get(topic(claim)) ?? [];
    const answers = [
      ...known.map((fact) =>
        isComparable(claim, fact.value)
          ? { ...cited(fact), agrees: agree(claim.attribute, claim.value, fact.value) }
          : undefined,
      ),
      ...(known.length > 0 ? [] : compose.candidates(claim, compose.scopeOf(claim.citation.path))).map((service) =>
        compose.answer(claim, service),
      ),
    ];
    const [first] = answers;
    // With several services of that name, the doc is wrong only if it fits none.
    if (first && answers.every((answer) => answer?.agrees === false))
      findings.push(contradiction(claim, cited(claim), first, 55));
    else if (answers.length <= 1 && !first && claim.form === 'statement') unsettled.push(claim);
  }
  const topics = Map.groupBy(unsettled, (claim) => `${topic(claim)} ${compose.scopeOf(claim.citation.path)}`);
  return [...findings, ...[...topics.values()].flatMap(betweenDocs)];
}

/** Facts on which docs, compose files and the facts file disagree. */
export const facts: Detector = { name: 'facts', detect };
