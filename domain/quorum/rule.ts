import { z } from 'zod';
import { Ballot } from './votes.ts';

/** What can be said about the reviewers whose votes count. Whether their mistakes are alike, nothing here can tell. */
const Independence = z.object({
  voices: z.int(),
  families: z.array(z.string()),
  ofUnknownFamily: z.int(),
  citedLines: z.int(),
  /** The lines that more than one of them cites. */
  sharedLines: z.int(),
});

export const Quorum = z.object({
  outcome: z.enum(['accepted', 'rejected', 'escalated']),
  ground: z.enum([
    'agreed',
    'conflicting-votes',
    'contradiction',
    'missing-evidence',
    'duplicates',
    'too-few',
    'one-lens',
  ]),
  message: z.string(),
  independence: Independence,
});
export type Quorum = z.infer<typeof Quorum>;

/** A quorum with the votes behind it. */
export const Review = Quorum.extend({ ballots: z.array(Ballot) });
export type Review = z.infer<typeof Review>;

/** All the ballots of one reviewer, under whatever names. */
type Voice = Ballot[];

export const folded = (name: string) => name.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').trim();
const sortedSet = <Item>(items: Item[]) => [...new Set(items)].sort();
const namesOf = (voices: Voice[]) => sortedSet(voices.flat().map(({ reviewer }) => folded(reviewer))).join(', ');
const lensesOf = (voice: Voice) => voice.map(({ lens }) => folded(lens));
const verdictsOf = (ballots: Ballot[]) => sortedSet(ballots.map(({ verdict }) => verdict));
const hasEvidence = (voice: Voice) => voice.some(({ evidence }) => evidence.length > 0);

const sameReviewer = (a: Ballot, b: Ballot) =>
  folded(a.reviewer) === folded(b.reviewer) || (a.model !== undefined && a.model === b.model);

function voicesOf(ballots: Ballot[]): Voice[] {
  return ballots.reduce<Voice[]>((voices, ballot) => {
    const joined = voices.filter((voice) => voice.some((other) => sameReviewer(ballot, other)));
    return [...voices.filter((voice) => !joined.includes(voice)), [...joined.flat(), ballot]];
  }, []);
}

function independenceOf(voices: Voice[]): Quorum['independence'] {
  // Of two families claimed for one voice, only one is counted.
  const families = voices.map((voice) => sortedSet(voice.flatMap(({ family }) => (family ? folded(family) : [])))[0]);
  const cited = voices.flatMap((voice) =>
    sortedSet(voice.flatMap(({ evidence }) => evidence.map(({ path, line }) => `${path}:${line}`))),
  );
  return {
    voices: voices.length,
    families: sortedSet(families.filter((family) => family !== undefined)),
    ofUnknownFamily: families.filter((family) => family === undefined).length,
    citedLines: sortedSet(cited).length,
    sharedLines: sortedSet(cited.filter((place, index) => cited.indexOf(place) !== index)).length,
  };
}

/** The rule of the quorum. `needed` reviewers must agree, with evidence, from different lenses, and none may dissent. */
export function tally(ballots: Ballot[], needed: number): Quorum {
  const voices = voicesOf(ballots)
    .filter((voice) => !voice.some(({ byAuthor }) => byAuthor))
    .map((voice) => voice.filter(({ verdict }) => verdict !== null));
  const voting = (side: Ballot['verdict']) => voices.filter((voice) => verdictsOf(voice).includes(side));
  const [accepting, rejecting] = [voting('accept'), voting('reject')];
  const decided = [...new Set([...accepting, ...rejecting])];
  const counted = decided.filter(hasEvidence);
  const independence = independenceOf(counted);
  function escalate(ground: Quorum['ground'], message: string): Quorum {
    return { outcome: 'escalated', ground, message, independence };
  }

  const torn = voices.filter((voice) => verdictsOf(voice).length > 1);
  if (torn.length > 0) return escalate('conflicting-votes', `Conflicting votes from one reviewer: ${namesOf(torn)}`);
  // Dissent needs no evidence to stop the other side.
  const sides = `accepted by ${namesOf(accepting)}; rejected by ${namesOf(rejecting)}`;
  if (accepting.length > 0 && rejecting.length > 0) return escalate('contradiction', `Contradiction: ${sides}`);
  if (counted.length < needed) {
    const count = `${counted.length} of the ${needed} votes needed`;
    if (decided.length >= needed) {
      const bare = decided.filter((voice) => !hasEvidence(voice));
      return escalate('missing-evidence', `Missing evidence from ${namesOf(bare)}: ${count}`);
    }
    const repeated = decided.filter((voice) => voice.length > 1);
    if (repeated.length > 0)
      return escalate('duplicates', `Duplicates count as one reviewer (${namesOf(repeated)}): ${count}`);
    return escalate('too-few', `Too few reviewers took a side with evidence: ${count}`);
  }
  // A reviewer who votes again under a second lens does not make a second point of view.
  const differ = (a: Voice, b: Voice) => !lensesOf(a).some((lens) => lensesOf(b).includes(lens));
  if (!counted.some((a) => counted.some((b) => differ(a, b)))) {
    return escalate('one-lens', `One lens only: no two of ${namesOf(counted)} looked through different lenses`);
  }
  const outcome = accepting.length > 0 ? 'accepted' : 'rejected';
  const message = `${counted.length} reviewers ${outcome} the change, with evidence: ${namesOf(counted)}`;
  return { outcome, ground: 'agreed', message, independence };
}
