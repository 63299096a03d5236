import { expect, test } from 'vitest';
import { parseConfig } from '../../config/load.ts';
import { ordersOf, withoutAuthors, withoutPadding } from '../../domain/fusion/blind.ts';

const agents = `agents:
  a: { kind: codex, model: m-1 }
  b: { kind: command, run: ./b.sh }
  alias: { kind: api, model: maker/m-1-2025-01-31 }
  recipes: { kind: recipes }
`;

test.each([
  ['fusion: { rungs: [{ panel: [] }] }', 'fusion.rungs.0.panel: a panel needs'],
  ['fusion: { rungs: [{ panel: [nobody] }] }', 'fusion.rungs.0.panel.0: no agent is named "nobody"'],
  ['fusion: { rungs: [{ panel: [a] }, { panel: [a, b] }] }', 'fusion.rungs.1.panel: is wider'],
  [
    'fusion: { rungs: [{ panel: [a], maxOutputTokens: 9 }, { panel: [b] }] }',
    'fusion.rungs.1.maxOutputTokens: must be set',
  ],
  [
    'roles: { judge: [b, alias] }\nfusion: { rungs: [{ panel: [a] }] }',
    'roles.judge.1: the judge "alias" is the same model as the drafter "a"',
  ],
  [
    'roles: { validator: [b] }\nfusion: { rungs: [{ panel: [a] }, { panel: [b] }] }',
    'roles.validator.0: the validator "b"',
  ],
  ['roles: { judge: [recipes] }', 'roles.judge.0: "recipes" is of the kind recipes'],
  ['fusion: { asBuilder: true }', 'fusion.asBuilder: needs a panel'],
  ['review: { mode: gate, seats: [{ agent: a, lens: spec }] }', 'review.seats: a gate with fewer seats'],
])('%j fails when the config loads', (text, message) => {
  expect(() => parseConfig(agents + text, 'pawl.yaml')).toThrow(`pawl.yaml:6: ${message}`);
});

test.each([2, 3, 4, 5])('in the second showing of %i drafts, none keeps its place', (size) => {
  const drafts = [...Array(size).keys()];
  const [first, second] = ordersOf(drafts, Math.random);
  expect([first.toSorted(), second.toSorted()]).toEqual([drafts, drafts]);
  expect(first.filter((draft, place) => second[place] === draft)).toEqual([]);
});

test("an author's name is hidden in comments and signatures, and code that shares it is left", () => {
  const patch = ['+main(); // Main did this', '+const AUTHOR = "main";', '+use("M-1.5");', ' // main, as it was'];
  expect(withoutAuthors(patch.join('\n'), ['main', 'm-1.5']).split('\n')).toEqual([
    '+main(); // [name] did this',
    '+const AUTHOR = "[name]";',
    '+use("[name]");',
    ' // main, as it was',
  ]);
});

test('comments are padding only where they swamp the code', () => {
  const comments = '+// note\n'.repeat(12);
  expect(withoutPadding(`${comments}+code();`)).toBe('+code();');
  expect(withoutPadding(`+// ${'thorough '.repeat(50)}\n+code();`)).toBe('+code();');
  for (const patch of [comments, '+// note\n+code();']) expect(withoutPadding(patch)).toBe(patch);
});
