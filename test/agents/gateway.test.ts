import { expect, test } from 'vitest';
import { withGateway } from '../../agents/hosted.ts';

const env = { OPENAI_BASE_URL: 'http://127.0.0.1:4000/v1/', OPENAI_API_KEY: 'dummy' };

test("a gateway's key goes to the gateway, and not to the maker", () => {
  expect(withGateway({ kind: 'codex' }, env)).toMatchObject({
    baseUrl: 'http://127.0.0.1:4000/v1',
    apiKeyEnv: 'OPENAI_API_KEY',
  });
});

test.each([
  { kind: 'claude' },
  { kind: 'codex', login: true },
  { kind: 'codex', apiKeyEnv: 'OWN' },
  { kind: 'api', baseUrl: 'http://localhost' },
])('%j has no business with it', (agent) => expect(withGateway(agent, env)).toEqual(agent));
