import type { Detected, Knowledge } from '../detector.ts';
import { sentencesIn } from '../facts/prose.ts';
import { distinctiveWords, nameFinder, nameKey, namesOf, wordsOf } from '../names.ts';
import { ABSENCE } from '../presence.ts';
import { isBacking, PRODUCTS, rivalsOf } from '../products.ts';
import { cite } from '../read/files.ts';
import { type Block, lineIn } from '../read/markdown.ts';
import { parseImage } from '../readers/image.ts';
import { isInUse } from '../readers/index.ts';
import { fold } from './fields.ts';
import { DECISION, type DecisionRecord, stale } from './record.ts';

/** What stands before a product that is chosen, in the languages whose statuses are known. */
const CHOOSES =
  /(?:\b(?:us(?:e|es|ing)|adopt\w*|deploy\w*|runs?|install|choose|chose|select(?:ed)?|pick(?:ed)?|introduce|keep|go with|standardi[sz]e on|(?:switch|migrate|move)(?: \w+){0,3} to|replace(?: \S+){1,3} with|chosen(?: option)?|(?:decided?|settled?|rely) on|opt(?:ed)? for|(?:go|goes|flows?) (?:through|via)|(?:sent|shipped|stored|kept|handled|served|provided|managed) (?:by|in|to)|verwenden|nutzen|setzen(?: auf)?|wählen|utili[sz]\w+|retenons|choisi\w+|usa(?:r\w*|mos)|elegimos|gebruiken)\b|^)[\s:"“`]*(?:(?:an?|the|one|single|shared|central|dedicated|self-hosted|apache|grafana|eclipse)\s+)*$/i;
/** What follows a product that opens the sentence. */
const IS_CHOSEN = /^\W*(?:$|(?:is|as|will|becomes|for|with)\b)/i;
const NOT_CHOSEN =
  /\b(not?|never|nor|if|unless|when|later|future|may|might|could|would|consider\w*|evaluat\w+|reject\w*|defer\w*|alternatives?|stop|abandon\w*|remov\w+|retir\w+|drop\w*|decommission\w*|replaced|external|managed|cloud|saas|outside|native(ly)?|vm|lxc|nas|pas|nicht|kein\w*)\b|n't|(?<!self-)hosted/i;
const ASIDE =
  /option|alternativ|consequence|\bpros\b|\bcons\b|driver|criteria|future|phase|rational|why|reject|histor|log\b/;
/** A decision is stated first. What follows explains it, and names much that it does not choose. */
const OPENING_BLOCKS = 2;

function statementsOf({ doc, title, fields }: DecisionRecord): Pick<Block, 'text' | 'line'>[] {
  const decided = doc.blocks.filter(({ kind, under }) => {
    const from = under.findLastIndex((heading) => DECISION.test(fold(heading)));
    return kind === 'paragraph' && from >= 0 && !under.slice(from).some((heading) => ASIDE.test(fold(heading)));
  });
  const inline = fields.filter(({ key }) => DECISION.test(key) && !ASIDE.test(key)).slice(0, 1);
  const imperative = /^(?:[\w -]*\d\W+)?((?:use|adopt|deploy|run) .*)/i.exec(title?.text ?? '')?.[1];
  const titled = title && imperative ? [{ line: title.line, text: imperative }] : [];
  return [...(decided.length > 0 ? decided.slice(0, OPENING_BLOCKS) : inline), ...titled];
}

/** Accepted records that chose a product which nothing runs. */
export async function productAbsent(records: DecisionRecord[], { services, presence }: Knowledge): Promise<Detected[]> {
  if (records.length === 0 || services.length === 0 || presence.unseen) return [];
  const removed = [...(await presence.removed())].filter(([, name]) => distinctiveWords(name).length > 0);
  const productsIn = nameFinder([...PRODUCTS, ...removed.map(([key]) => key)]);
  const hasCharts = services.some(({ format }) => format === 'Helm');

  const choices = records.flatMap((record) =>
    statementsOf(record).flatMap((passage) =>
      sentencesIn(passage.text).flatMap(({ 0: sentence, index }) =>
        productsIn(sentence).flatMap(({ key, start, end }) => {
          const [before, after] = [sentence.slice(0, start), sentence.slice(end)];
          const isChosen =
            CHOOSES.test(before) &&
            (!/^\W*(the )?$/i.test(before) || IS_CHOSEN.test(after)) &&
            !/^(-\w|['’]s)/.test(after);
          const isWeakened = NOT_CHOSEN.test(before + (after.split(/,|\(|—| instead| rather| because/)[0] ?? ''));
          const citation = cite(record.doc.file, lineIn(passage, index + start), sentence.slice(start, end));
          return isChosen && !isWeakened ? [{ record, key, name: sentence.slice(start, end), citation }] : [];
        }),
      ),
    ),
  );

  const images = services
    .filter(isInUse)
    .flatMap((service) => (service.image ? [{ service, image: service.image }] : []));
  const byWord = Map.groupBy(
    images.flatMap((each) =>
      wordsOf(parseImage(each.image.value).name).map((word) => ({ ...each, word: nameKey(word) })),
    ),
    ({ word }) => word,
  );
  const imageless = new Set(services.filter(({ image }) => !image).flatMap(namesOf));
  const hasTrace = presence.traces(choices.map(({ key }) => key));
  const isInSkipped = presence.inSkipped(choices.map(({ key }) => key));

  return choices.flatMap(({ record, key, name, citation }) => {
    const { path, status, doc } = record;
    if (!status || byWord.has(key) || imageless.has(key) || isInSkipped(key)) return [];
    const [rival] = rivalsOf(key).flatMap((other) => byWord.get(other) ?? []);
    if (rival && doc.file.text.toLowerCase().includes(rival.word)) return [];
    if (!rival && (presence.isDeclared(key) || hasTrace(key) || (hasCharts && isBacking(key)))) return [];
    const instead = rival ? `${rival.service.label} runs ${rival.image.value}` : 'nothing runs it';
    const task = `Draft a record that supersedes ${path}, or ${rival ? 'go back to' : 'declare'} ${name}.`;
    const citations = [citation, status.citation, ...(rival?.image.citations ?? [])];
    return [
      { ...stale(record, rival ? 45 : 55, citations, `${path} chose ${name}, but ${instead}`, task), source: ABSENCE },
    ];
  });
}
