import { breaksIn, type File } from './files.ts';

/** Stands for what a template computes. Every reader takes a `$` that it cannot resolve for an unknown value. */
export const UNKNOWN = '$__computed__';
export const TEMPLATE_ENDING = /\.(j2|jinja2?|tmpl|tpl|gotmpl|tftpl|template|erb)$/i;

/** Jinja, Go, Terraform and ERB. A tag is bounded, so that an unclosed one costs little. */
const TAG = /\{#.{0,2000}?#\}|\{%.{0,500}?%\}|\{\{.{0,500}?\}\}|%\{[^\n]{0,500}?\}|<%.{0,500}?%>/gs;
const OPENS = /^\W*(if|for|range|with|unless|macro)\b/;
const CLOSES = /^\W*end(if|for|with|macro)?\b/;
const PRINTS_NOTHING = /^(\{#|\{\{-? ?\/\*)|^\W*(else|elif|elsif|set|raw|endraw|import|from)\b/;

/** A template as plain text, line for line. */
export interface Rendered {
  text: string;
  /** Lines under a condition or in a loop: they may or may not be in the real file. */
  uncertain: Set<number>;
  /** Whole entries come from elsewhere. */
  partial: boolean;
}

export function render({ text: source }: File): Rendered {
  const uncertain = new Set<number>();
  const blocks: number[] = [];
  let [line, counted, partial] = [1, 0, false];
  const text = source.replace(TAG, (tag, at: number) => {
    line += breaksIn(source.slice(counted, at));
    counted = at;
    const breaks = '\n'.repeat(breaksIn(tag));
    if (OPENS.test(tag)) blocks.push(line);
    else if (CLOSES.test(tag)) {
      const from = blocks.pop() ?? line;
      if (blocks.length === 0) for (let each = from; each <= line; each++) uncertain.add(each);
    } else if (!PRINTS_NOTHING.test(tag)) {
      const indent = /(?:^|\n)( *)$/.exec(source.slice(Math.max(0, at - 80), at))?.[1];
      const isWholeLine = indent !== undefined && /^ *(\n|$)/.test(source.slice(at + tag.length, at + tag.length + 80));
      if (!isWholeLine) return UNKNOWN + breaks;
      partial ||= indent.length <= 2;
      uncertain.add(line);
    }
    return breaks;
  });
  return { text, uncertain, partial };
}
