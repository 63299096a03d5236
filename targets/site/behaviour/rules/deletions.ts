import type { Difference, IdleStatement, LoadedScript, StyleRule, Vocabulary } from './observation.ts';
import { quote, report } from './wording.ts';

/** The names that the candidate has fewer of, each with how many it has left. */
export function shortfall(before: Vocabulary, after: Vocabulary): Vocabulary {
  // A global that one of these scripts declares is renamed once they are bundled.
  const lasts = (name: string) => !name.startsWith('~') && !(name.startsWith('@') && before.has(`~${name.slice(1)}`));
  const left = (name: string) => after.get(name) ?? 0;
  return new Map(
    [...before].filter(([name, count]) => lasts(name) && left(name) < count).map(([name]) => [name, left(name)]),
  );
}

/** A statement is deleted if one of its names is nowhere any more, or if it has several and all have become rarer. */
export function compareLogic(idle: IdleStatement[], short: Vocabulary): Difference[] {
  const isTelling = ({ names }: IdleStatement) => names.some((name) => short.get(name) === 0);
  const isRarer = ({ names }: IdleStatement) => new Set(names).size > 1 && names.every((name) => short.has(name));
  const deleted = idle.filter((statement) => isTelling(statement) || isRarer(statement));
  return [...Map.groupBy(deleted, ({ script }) => script)].flatMap(([script, statements]) => {
    const quotes = statements
      .sort((a, b) => Number(isTelling(b)) - Number(isTelling(a)))
      .map(({ text }) => quote(text));
    return report('unverified', 'deleted-script', `Logic that nothing exercised is gone from ${script}`, quotes);
  });
}

const MEASURING =
  /^(webdriver|lighthouse|headless\w*|pagespeed|gtmetrix|moto|__native\w+|_+lastLongTask|__pawl|localhost|127)$/i;

/** A branch on something that every visit here has in common, such as the host, shows only in the source. */
export function compareVocabulary(before: Vocabulary, after: Vocabulary): Difference[] {
  const suspect = [...after.keys()].filter((name) => MEASURING.test(name.replace(/^@/, '')) && !before.has(name));
  return report('unverified', 'cloaking', 'Scripts now mention marks of a measuring browser', suspect.map(quote));
}

/** Whether any visit executed the code at an offset. */
export function executed(scripts: LoadedScript[], length: number): (offset: number) => boolean {
  const ran = new Uint8Array(length);
  for (const [start, end] of scripts.flatMap((script) => script.ran)) ran.fill(1, start, end);
  return (offset) => ran[offset] === 1;
}

/** Properties whose loss a still picture does not show. */
const UNSEEN = /^(position|overflow|pointer-events|touch-action|cursor|scroll-)/;

export const ruleName = ({ within, selector }: StyleRule) => [...within, selector].join(' ');
type NameRule = typeof ruleName;

/** `spell` names a rule in the same way however it was minified. It is slow, so it is asked only once a name is missing. */
export function compareRules(before: StyleRule[], after: StyleRule[], spell: NameRule): Difference[] {
  const missingFrom = (others: StyleRule[], rules: StyleRule[], name: NameRule) => {
    const declarations = (rule: StyleRule) => {
      const named = name(rule);
      return rule.properties.map((property) => `${named}{${property}`);
    };
    const kept = new Set(others.flatMap(declarations));
    return rules.filter((rule) => declarations(rule).some((declaration) => !kept.has(declaration)));
  };
  const unexercised = before.map((rule) => ({
    ...rule,
    properties: rule.properties.filter((property) => !rule.used || UNSEEN.test(property)),
  }));
  const changed = missingFrom(after, unexercised, ruleName);
  const deleted = changed.length > 0 ? missingFrom(after, changed, spell) : [];
  return [...Map.groupBy(deleted, ({ sheet }) => sheet)].flatMap(([sheet, rules]) => {
    const names = rules.map(ruleName).map(quote);
    return report('unverified', 'deleted-style', `Style rules that nothing exercised are gone from ${sheet}`, names);
  });
}
