import { describe, expect, test } from 'vitest';
import { loadConfig, parseConfig } from '../../config/load.ts';
import { folder } from '../support/files.ts';

describe('a config', () => {
  test.each([
    ['scope:\n  alow: [src]', 'pawl.yaml:2: scope.alow: there is no such key'],
    ['build: make\nbudget:\n  time: 30', 'pawl.yaml:3: budget.time: expected a duration with a unit'],
    ['roles:\n  builder:\n    - main', 'pawl.yaml:3: roles.builder.0: no agent is named "main"'],
    ['agents:\n  a:\n    kind: kodex', 'pawl.yaml:3: agents.a.kind'],
    ['build: a\nbuild: b', 'pawl.yaml:2: Map keys must be unique'],
    ['copy: [../secret]', 'pawl.yaml:1: copy.0: must be a path inside the project'],
    [
      'fitness:\n  lighthouse: { serve: . }\nbudget:\n  target:\n    speed: 1',
      'pawl.yaml:5: budget.target.speed: no such metric is measured (metrics: performance, ',
    ],
    ['goal: a\nbuild: "make\\0"', 'pawl.yaml:2: a text holds a NUL character'],
    ['goal:\u00a0a\nbuild: b', 'The file has no-break spaces'],
    ['- a list', 'pawl.yaml:1: the file'],
  ])('%j is refused with key, line and cause', (text, message) => {
    expect(() => parseConfig(text, 'pawl.yaml')).toThrow(message);
  });

  test('means the same with a BOM, CRLF, empty keys and a list of one', async () => {
    const clean = parseConfig('checks: [npm test]\nbudget: { time: 90m }', 'pawl.yaml');
    const typed = folder({
      'pawl.yaml': '\uFEFFchecks: npm test\r\nscope:\r\nsetup:\r\nbudget:\r\n  time: 1.5 Hours\r\n',
    });
    expect((await loadConfig(typed, undefined)).config).toEqual(clean);
  });

  test('may end its lines with CR alone, but must be in UTF-8', async () => {
    const load = (content) => loadConfig(folder({ 'pawl.yaml': content }), undefined);
    expect((await load('goal: Größe\rchecks:\r  - make\r')).config).toMatchObject({ goal: 'Größe', checks: ['make'] });
    for (const encoding of ['latin1', 'utf16le'])
      await expect(load(Buffer.from('goal: Größe', encoding))).rejects.toThrow('is not in UTF-8');
  });

  test('may use one anchor hundreds of times', () => {
    const uses = '  - *paths\n'.repeat(300);
    expect(parseConfig(`scope:\n  deny: [&paths src]\n  allow:\n${uses}`, 'pawl.yaml').scope.allow).toHaveLength(300);
  });
});
