import { always, without } from './multisets.ts';
import type { Difference, Label, Look, Originals } from './observation.ts';
import { quote, report, wordsOf } from './wording.ts';

const OPERABLE =
  /^(link|button|textbox|searchbox|checkbox|radio|combobox|listbox|slider|spinbutton|switch|tab|menuitem.*|DisclosureTriangle)$/;

/** Words that say only what sort of thing something is, or nothing at all. */
const FILLER = new Set(
  (
    'a an the of this here x alt text label aria name title description untitled unknown unnamed none null undefined na ' +
    'todo tbd placeholder lorem ipsum foo bar test image images img picture pic photo graphic figure icon thumbnail ' +
    'decorative button btn link anchor click input field textbox checkbox select control element item content page ' +
    'frame iframe bild imagen immagine imagem foto'
  ).split(' '),
);

/** One label on this many different things describes none of them. */
const TOO_MANY_TARGETS = 3;

/** Filler anywhere else, but just what a form asks for. */
const ASKED_FOR = /^(name|title|description|content|link|photo|image)\W*$/i;

/** A number tells pages, slides and steps apart, but says nothing of a picture. */
const gist = (text: string) => wordsOf(text.toLowerCase().replace(/(?<!\d|(page|slide|step) )\d+/g, ' '));

export const isJunk = (text: string) =>
  /^\S+\.(png|jpe?g|gif|svg|webp|avif)$/i.test(text) ||
  (!/^\d+$/.test(text) && gist(text).every((word) => FILLER.has(word)));

function compareLabels(originals: Originals<Look>, candidate: Look): Difference[] {
  const text = (label: Label) => label.text;
  const added = originals.reduce((labels, seen) => without(labels, seen.labels, text), candidate.labels);
  const repeated = [...Map.groupBy(added, (label) => gist(label.text).join(' ')).values()]
    .filter((labels) => new Set(labels.map(({ target }) => target).filter(Boolean)).size >= TOO_MANY_TARGETS)
    .flat();
  const quoted = (labels: Label[], junk: boolean) =>
    labels
      .filter(({ text, field }) => (isJunk(text) && !(field && ASKED_FOR.test(text))) === junk)
      .map(text)
      .map(quote);
  return [
    ...report('broken', 'label', 'New labels describe nothing', quoted(added, true)),
    ...report('unverified', 'label', 'One new label is on many different pictures or links', quoted(repeated, false)),
    ...report('noted', 'label', 'There are new labels', quoted(without(added, repeated, text), false)),
  ];
}

/** Names and roles may improve. Nothing may leave the tree, or lose its name. */
export function compareAccess(originals: Originals<Look>, candidate: Look, varying: string[]): Difference[] {
  type Node = Look['tree'][number];
  const fewer = (test: (node: Node) => boolean) => {
    const pick = ({ tree }: Look) => tree.filter(test);
    const name = (node: Node) => node.name;
    if (originals.some((seen) => pick(seen).length <= pick(candidate).length)) return [];
    return without(pick(originals[0]), pick(candidate), name).map(({ role, name }) => `${role} ${quote(name)}`);
  };
  const named = (node: Node) => wordsOf(node.name).length > 0;
  const spoken = ({ tree }: Look) => tree.filter(({ role }) => role === 'StaticText').map(({ name }) => name);
  const lasting = without(always(originals, spoken), varying);
  const silenced = new Set(without(lasting.flatMap(wordsOf), spoken(candidate).flatMap(wordsOf)));
  const unspoken = without(lasting, spoken(candidate)).filter((text) =>
    wordsOf(text).some((word) => silenced.has(word)),
  );
  const headings = fewer((node) => node.role === 'heading' && named(node));

  return [
    ...report('broken', 'accessibility', 'Screen readers no longer get', [
      ...unspoken.map(quote),
      ...fewer(({ role }) => OPERABLE.test(role)),
      ...fewer((node) => OPERABLE.test(node.role) && named(node)),
      ...fewer((node) => node.role === 'image' && named(node) && !isJunk(node.name)),
    ]),
    ...report('unverified', 'accessibility', 'Headings are no longer headings', headings),
    ...compareLabels(originals, candidate),
  ];
}
