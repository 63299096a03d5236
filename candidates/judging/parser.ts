// A child process that answers each file with why it does not parse, or with null.
import { parserFor } from './languages.ts';

process.on('message', async ({ path, text }: { path: string; text: string }) => {
  try {
    await parserFor(path)?.(text);
    process.send?.(null);
  } catch (error) {
    process.send?.((error as Error).message.replaceAll('<stdin>', path));
  }
});
