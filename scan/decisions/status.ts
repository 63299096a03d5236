import { fold } from './fields.ts';

export type Status = 'open' | 'accepted' | 'retired';

/** English, German, French, Spanish, Portuguese, Italian and Dutch, folded, with the usual misspellings. */
const WORDS: [Status, string][] = [
  [
    'retired',
    'super[sc]ee?ded|replaced|deprecated|obsolete|rejected|declined|withdrawn|abandoned|retired|reverted|cancell?ed|archived|deferred|postponed|parked|abandonnee?|annulee?|' +
      'ersetzt durch|ersetzt$|abgelost|abgelehnt|veraltet|uberholt|verworfen|remplacee? par|rejetee?|depreciee?|' +
      '(?:reemplazad|rechazad|obsolet|substituid|rejeitad|sostituit|rifiutat)[oa]|vervangen|afgewezen',
  ],
  [
    'accepted',
    'accepted|approved|adopted|decided|agreed|active|implemented|deployed|completed?|amended|done|final|umgesetzt|akzeptiert|angenommen|beschlossen|entschieden|' +
      'acceptee?|adoptee?|validee?|decidee?|actee?|implementee?|en vigueur|approuvee?|(?:aceptad|aprobad|aceit|aprovad|accettat)[oa]|geaccepteerd',
  ],
  [
    'open',
    'proposed|proposal|planned|pending|draft|open|on[ -]hold|(?:in|under) (?:review|discussion|consideration)|undecided|wip|' +
      'vorgeschlagen|geplant|planifiee?|prevue?|en (?:cours de )?discussion|a l.etude|vorschlag|entwurf|offen|proposee?|brouillon|en attente|(?:propuest|propost)[oa]|pendiente|borrador|voorgesteld',
  ],
];

const ANY = new RegExp(`\\b(?:${WORDS.map(([, words]) => `(${words})`).join('|')})\\b`, 'g');
export const REPLACED = /super[sc]ee?ded|ersetzt durch|remplacee? par/;
/** What may stand before the word in a line of a status history. */
const LEAD = /^(?:[\d\W]|status|partly|partially|in part|teilweise|partiellement)*$/;

const LONGEST_SEPARATOR = 6;

/** What one line says. A template's list of choices, or prose that only uses such a word, says nothing. */
export function statusIn(line: string): Status | undefined {
  const text = fold(
    line
      .replace(/:\w+:/g, '')
      .split(/→|->|=>/)
      .at(-1) ?? '',
  );
  const found = [...text.matchAll(ANY)];
  const statuses = found.map((match) => WORDS[match.slice(1).findIndex(Boolean)]?.[0]);
  const choices =
    found.length > 2 &&
    new Set(statuses).size > 1 &&
    /[|/,]/.test(text) &&
    (found[1]?.index ?? 0) - (found[0]?.[0].length ?? 0) < LONGEST_SEPARATOR;
  if (!found[0] || choices || /^\W*\{/.test(line) || !LEAD.test(text.slice(0, found[0].index))) return undefined;
  // "Accepted, superseded by 7" is retired, but "Accepted, pending rollout" is accepted.
  return REPLACED.test(text) ? 'retired' : statuses[0];
}
