import { isGeneric, type NameFinder, nameKey } from '../names.ts';
import { cite } from '../read/files.ts';
import { type Block, type Doc, lineIn } from '../read/markdown.ts';
import { parseImage } from '../readers/image.ts';
import { type Attribute, type Claim, versionIn } from './claim.ts';

/** Words that make a sentence an option, a condition, a bound or a memory. */
export const HEDGE =
  /\b(or|if|unless|when|e\.g|eg|i\.e|such as|like|example|alternativ\w*|instead|option(al|ally)?|can|could|may|might|should|would|will|want|try|prefer|switch\w*|swap\w*|pin(ning)?|chang\w+|overrid\w+|upgrad\w+|downgrad\w+|migrat\w+|updat\w+|bump\w*|previous(ly)?|former(ly)?|old(er)?|newer|later|earlier|legacy|existing|was|were|used to|ran|until|since|before|after|than|requir\w+|needs?|support\w*|compatible|tested|minimum|at least|not|no longer|never|upstream|introduc\w+|removed|dropped|added)\b|[<>≥≤]=? ?v?\d|\d\+/i;
/** What follows a claim in brackets, or as a second predicate, does not weaken it. */
const ASIDE = /\(|\band (?:can|should|needs)\b/;

const IMAGE = /(?<![\w./:@$-])[a-z\d][\w./-]{0,200}:v?\d[\w.-]{0,100}(?![\w/:])/gi;
const SENTENCE = /(?:[^.!?;|]|[.!?](?!\s)|(?<=\b(?:e\.g|i\.e))\.)+/g;
/** Anything longer is data. Each claim is held against its whole sentence, which would take quadratic time. */
const LONGEST_SENTENCE = 3000;
const SERVES = String.raw`^(?:\s\w+){0,2}?\s(?:listens|runs|serves|is(?: (?:\w+ )?(?:available|reachable|exposed|published|served|running|listening|accessible))?)`;
const HAS_PORT = String.raw`(?:${SERVES}\s(?:on|at)|^(?:\sservice)?\s(?:uses|publishes|exposes))\s(?:host\s)?port\s|^\s\(port\s|^(?:\sservice)?\slistens\son\s`;

/** What may follow a subject's name. The first group is the value. */
const PHRASES: [Attribute, Claim['form'], RegExp][] = [
  ['version', 'statement', /^\s(?:is (?:on |at )?|runs (?:on |at )?)version v?(\d+(?:\.\d+)*)\b/i],
  [
    'version',
    'phrase',
    /^\s(?:version:?\s|v)?(\d+(?:\.\d+)+|\d+(?=\.x|[.\s]*$|[,)]|\s(?:[-–—(]|(?:database|db|server|instance|container|cluster|backend|image|is|as|for|with|and|on|in|to(?! v?\d)|that|via|behind|runs|stores|holds|keeps|backs|powers|serves)\b)))(?![\d%]|\.\d|\s?[kmg]i?b)/i,
  ],
  ['port', 'statement', new RegExp(String.raw`(?:${HAS_PORT})(\d{2,5})\b(?![-–.]\d)`, 'i')],
  [
    'port',
    'url',
    new RegExp(String.raw`(?:${SERVES}\s(?:on|at)|^:)\s(?:https?://)?(?:localhost|127\.0\.0\.1):(\d{2,5})\b`, 'i'),
  ],
  ['host', 'statement', /^\s(?:runs|lives|is (?:hosted|deployed|running))\son\s(?:the\s)?(?:host\s)?([a-z][\w-]*)/i],
  [
    'address',
    'statement',
    /^(?:['’]s)?\s(?:is at|(?:has the\s|has\s)?(?:IP address|IP|address)(?: is)?)\s(\d{1,3}(?:\.\d{1,3}){3})\b/i,
  ],
];
const IN_USE = /\b(?:runs?|uses?|(?:is|are|runs?) on|(?:database|db) is|(?:data|stored|kept) in)\s$/i;

export const sentencesIn = (text: string) =>
  [...text.matchAll(SENTENCE)].filter(([sentence]) => sentence.length <= LONGEST_SENTENCE);

type Found = Omit<Claim, 'citation' | 'key'> & { start: number; end: number };

function imagesIn(sentence: string): Found[] {
  return [...sentence.matchAll(IMAGE)].flatMap(({ 0: reference, index }) => {
    const { name, repository, tag } = parseImage(reference.replace(/\.$/, ''));
    const value = versionIn(tag);
    const place = { start: index, end: index + reference.length };
    return value
      ? [
          {
            subject: name,
            attribute: 'version',
            value,
            form: 'image',
            repository: repository === name ? undefined : repository,
            ...place,
          },
        ]
      : [];
  });
}

function phrasesIn(sentence: string, mentionsIn: NameFinder): Found[] {
  // Of names that end together, the first is the longest.
  return [...Map.groupBy(mentionsIn(sentence), ({ end }) => end).values()].flatMap(([mention]) => {
    if (!mention || /[\w./-]/.test(sentence[mention.start - 1] ?? '')) return [];
    const { start, end } = mention;
    // "Jaeger UI" is not the service `ui`.
    if (isGeneric(mention.key) && /\b(?!The |Our |Its )[A-Z]\w+ $/.test(sentence.slice(0, start).slice(-40))) return [];
    return PHRASES.flatMap(([attribute, form, pattern]) => {
      const [whole, value] = pattern.exec(sentence.slice(end, end + 200)) ?? [];
      if (!whole || !value) return [];
      const firm = form === 'phrase' && IN_USE.test(sentence.slice(0, start).slice(-20));
      return [
        {
          subject: sentence.slice(start, end),
          attribute,
          value: value.toLowerCase(),
          form: firm ? 'statement' : form,
          start,
          end: end + whole.length,
        },
      ];
    });
  });
}

/** What the sentences of a block state, unless they hedge. */
export function proseClaims(doc: Doc, block: Block, mentionsIn: NameFinder): Claim[] {
  const text = block.text.replaceAll('`', '');
  // A row's first cell says what the rest is: "Alternative | postgres:15".
  const label =
    block.kind === 'row' ? [...block.header, ...block.cells.slice(0, 1)].map((cell) => cell.text).join(' ') : '';
  if (HEDGE.test(label)) return [];
  return sentencesIn(text).flatMap(({ 0: sentence, index }) =>
    [...imagesIn(sentence), ...phrasesIn(sentence, mentionsIn)].flatMap(({ start, end, ...claim }) => {
      const aside = sentence.slice(end).search(ASIDE);
      if (HEDGE.test(aside < 0 ? sentence : sentence.slice(0, end + aside))) return [];
      const citation = cite(doc.file, lineIn({ ...block, text }, index + end), sentence.slice(start, end));
      return [{ ...claim, key: nameKey(claim.subject), citation }];
    }),
  );
}
