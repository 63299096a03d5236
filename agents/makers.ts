/** Where the makers' own programs and libraries send a request that names no other address. */
export const OPENAI = 'https://api.openai.com';
export const ANTHROPIC = 'https://api.anthropic.com';

/** A `codex login` is a subscription's or holds a key. Its token is refreshed at a host of its own. */
export const CODEX_LOGIN = { models: ['https://chatgpt.com', OPENAI], refresh: 'https://auth.openai.com' };

const GOOGLE = 'https://generativelanguage.googleapis.com';

const BY_KEY = new Map([
  ['OPENAI_API_KEY', OPENAI],
  ['CODEX_API_KEY', OPENAI],
  ['ANTHROPIC_API_KEY', ANTHROPIC],
  ['CLAUDE_CODE_OAUTH_TOKEN', ANTHROPIC],
  ['GEMINI_API_KEY', GOOGLE],
  ['GOOGLE_GENERATIVE_AI_API_KEY', GOOGLE],
  ['OPENROUTER_API_KEY', 'https://openrouter.ai'],
]);

/** Who hands a program a maker's usual variable for a key means it to reach that maker. */
export const makersOf = (variables: string[]) => variables.flatMap((name) => BY_KEY.get(name) ?? []);
