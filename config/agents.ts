import { z } from 'zod';
import { command, duration, listOf, variableName } from './values.ts';

const variable = variableName('expected the name of an environment variable, such as OPENAI_API_KEY, not a key');

const endpoint = z
  .url({ protocol: /^https?$/, abort: true, error: 'expected an http or https address' })
  .refine((url) => !/^[^/]*\/\/[^/]*@|[?#]/.test(url), 'must hold no credentials, query or fragment')
  .transform((url) => url.replace(/\/+$/, ''));

const model = z
  .string()
  .max(200)
  .regex(/^\w\S*$/, 'expected the name of a model')
  .describe('The model; for a command, the one behind it, so that pawl can tell two names for one');

const common = {
  family: z.string().trim().toLowerCase().min(1).max(200).optional().describe('Who made the model, such as openai'),
  timeout: duration.prefault('10m').describe('The limit for one call'),
};

const hosted = {
  ...common,
  baseUrl: endpoint.optional().describe("Another endpoint than the maker's"),
  apiKeyEnv: variable.optional().describe('The variable that holds the key'),
  price: z
    .strictObject({
      input: z.number().min(0).describe('US dollars for a million input tokens'),
      output: z.number().min(0).describe('US dollars for a million output tokens, reasoning included'),
      cacheRead: z.number().min(0).optional().describe('For input that is read from the cache, if not as `input`'),
      cacheWrite: z.number().min(0).optional().describe('For input that is written to the cache, if not as `input`'),
    })
    .optional()
    .describe('US dollars for a million tokens'),
};

const cli = {
  ...hosted,
  model: model.optional(),
  bin: z
    .string()
    .regex(/^(\/.+|[^/]+)$/, 'expected a name on PATH, or an absolute path')
    .optional()
    .describe('The program to run'),
};

export const AgentConfig = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('codex').describe('What kind of agent it is'),
    login: z.boolean().default(false).describe('Use `codex login` even with a key in the environment or a baseUrl'),
    ...cli,
  }),
  z.strictObject({ kind: z.literal('claude'), ...cli }),
  z.strictObject({
    kind: z.literal('api'),
    protocol: z.enum(['openai', 'anthropic']).default('openai').describe('The API that the endpoint speaks'),
    model,
    ...hosted,
  }),
  z.strictObject({
    kind: z.literal('command'),
    run: command.describe('Gets its prompt on stdin'),
    model: model.optional().describe('The model behind the command, so that pawl can tell two names for one model'),
    env: listOf(variable).default([]).describe('Variables that it may see, such as its key'),
    baseUrl: endpoint.optional().describe("Its model's endpoint, which it may reach"),
    ...common,
  }),
  z.strictObject({ kind: z.literal('recipes'), ...common }),
]);
export type AgentConfig = z.infer<typeof AgentConfig>;
export type AgentOf<Kind extends AgentConfig['kind']> = Extract<AgentConfig, { kind: Kind }>;
