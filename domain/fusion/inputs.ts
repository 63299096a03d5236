import { RunInput, Task } from '../inputs.ts';

export const FuseInput = RunInput.extend({
  task: Task,
  test: Task.optional(),
  live: Task.transform((live) =>
    live.startsWith('journey:') ? { journey: live.slice('journey:'.length).trim() } : live,
  ).optional(),
});
