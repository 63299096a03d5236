import { expect, test } from 'vitest';
import { withoutEscapes } from '../../platform/escapes.ts';

test('colours and titles go, also a megabyte of titles that never end', () => {
  expect(withoutEscapes('\x1b[31mred\x1b[0m \x1b]0;title\x07text')).toBe('red text');
  expect(withoutEscapes(`start${'\x1b]'.repeat(500_000)}`)).toBe('start');
});
