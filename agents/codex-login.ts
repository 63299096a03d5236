import { existsSync, readFileSync, realpathSync, renameSync, watch, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { PawlError } from '../domain/reasons.ts';
import { parseJson } from '../platform/json.ts';
import { lock } from '../platform/locks.ts';

/** Codex refreshes a token a few minutes before it expires. */
const MARGIN_MS = 10 * 60_000;

const Login = z.object({ tokens: z.object({ access_token: z.string(), account_id: z.string().nullish() }) });
const tokensIn = (text: string) => Login.safeParse(parseJson(text)).data?.tokens;

function expiresWithin(text: string, ms: number): boolean {
  const tokens = tokensIn(text);
  if (!tokens) return false;
  const claims = Buffer.from(tokens.access_token.split('.')[1] ?? '', 'base64url').toString();
  const exp = z.object({ exp: z.number() }).safeParse(parseJson(claims)).data?.exp ?? 0;
  return exp * 1000 < Date.now() + ms;
}

function loginFile(): string {
  const path = join(process.env.CODEX_HOME || join(homedir(), '.codex'), 'auth.json');
  if (existsSync(path)) return realpathSync(path);
  const advice = `set OPENAI_API_KEY, or run \`codex login\` to write ${path}`;
  throw new PawlError('agent-unavailable', `it has no credentials: ${advice}`);
}

/**
 * Lends one call a copy of the user's `codex login`, so that the rest of the user's Codex home stays out of reach.
 * A refresh token works only once. So its successor goes back to the user's file the moment that Codex writes it, and
 * calls that may have to refresh take turns.
 */
export async function lendLogin(copy: string, timeoutMs: number, signal?: AbortSignal): Promise<Disposable> {
  const original = loginFile();
  using stack = new DisposableStack();
  const turn = stack.use(new DisposableStack());
  turn.use(await lock(`${original}.pawl-lock`, 'exclusive', signal));
  let known = readFileSync(original, 'utf8');
  writeFileSync(copy, known, { mode: 0o600 });
  if (!expiresWithin(known, timeoutMs + MARGIN_MS)) turn.dispose();

  function giveBack() {
    const text = existsSync(copy) ? readFileSync(copy, 'utf8') : known;
    const tokens = tokensIn(text);
    if (text === known || !tokens || tokens.account_id !== tokensIn(known)?.account_id) return;
    // The user may have logged in again, or out, in the meantime.
    if (!existsSync(original) || readFileSync(original, 'utf8') !== known) return;
    writeFileSync(`${original}.pawl-new`, text, { mode: 0o600, flush: true });
    renameSync(`${original}.pawl-new`, original);
    known = text;
    turn.dispose();
  }

  stack.defer(giveBack);
  // What fails here, or is missed, is tried again when the call ends, and then thrown.
  const watcher = watch(dirname(copy), (_, name) => name === 'auth.json' && Promise.try(giveBack).catch(() => {}));
  watcher.on('error', () => watcher.close());
  stack.defer(() => watcher.close());
  return stack.move();
}
