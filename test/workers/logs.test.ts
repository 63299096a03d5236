import { expect, test, vi } from 'vitest';
import { quietLogger } from '../../workers/logs.ts';

test("a command's own worker names an error without its stack", () => {
  using printed = vi.spyOn(console, 'error').mockImplementation(() => {});
  quietLogger({}).error('Failed to process Workflow Activation', { error: new Error('It did not yield.') });
  expect(printed.mock.calls).toEqual([['ERROR', 'Failed to process Workflow Activation', 'It did not yield.']]);
});
