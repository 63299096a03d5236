import { type Command, type CommandOptions, InvalidArgumentError } from 'commander';

export interface RunOptions {
  repo: string;
  config?: string;
  id?: string;
  json?: boolean;
}

/** No run or schedule has a longer id, and no store could look one up. */
const LONGEST_ID = 200;

/** Commander's own refusal of an argument would repeat all of it. */
function refuseLongId(used: Command) {
  const [first] = used.registeredArguments;
  const ids = first?.name() === 'id' ? used.args.slice(0, first.variadic ? undefined : 1) : [];
  if (ids.some((id) => id.length > LONGEST_ID))
    used.error(`error: the id is longer than the limit of ${LONGEST_ID} characters`);
}

/** A command with an example in its help. Its action imports what it needs, so that `--help` loads none of it. */
export const command = (program: Command, usage: string, description: string, example: string, more?: CommandOptions) =>
  program
    .command(usage, more)
    .description(description)
    .addHelpText('after', `\nExample:\n  ${example}`)
    .hook('preAction', refuseLongId);

export const withJson = (base: Command) => base.option('--json', 'print the run record alone on stdout');

export const withRepository = (base: Command) =>
  base
    .option('--repo <dir>', 'the project, in a git repository', '.')
    .option('--config <file>', 'the config (default: pawl.yaml in the project)');

/** A command that starts a workflow on a repository. */
export const runCommand = (...args: Parameters<typeof command>) =>
  withJson(withRepository(command(...args)).option('--id <id>', "the run's id (default: made up)"));

export const wholeNumber = (least: number, most: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
};
