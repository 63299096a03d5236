import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readAll } from 'node:stream/consumers';

const stream = (response, events) => {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
};
const json = (response, body, status = 200) =>
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));

/** Every answer costs 100 tokens in and 20 out. */
const usage = { input_tokens: 100, output_tokens: 20 };

const ROUTES = {
  responses(response, { text, tool, input }) {
    const item = tool
      ? { type: 'function_call', call_id: 'call_1', name: tool, arguments: JSON.stringify(input) }
      : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] };
    stream(response, [
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id: 'resp_1', usage: { ...usage, total_tokens: 120 } } },
    ]);
  },
  messages(response, { text, tool, input }, body) {
    const message = { id: `msg_${body.messages.length}`, type: 'message', role: 'assistant', model: body.model, usage };
    const stop_reason = tool ? 'tool_use' : 'end_turn';
    if (!body.stream) return json(response, { ...message, content: [{ type: 'text', text }], stop_reason });
    const [content_block, delta] = tool
      ? [
          { type: 'tool_use', id: `toolu_${body.messages.length}`, name: tool, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(input) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text },
        ];
    stream(response, [
      { type: 'message_start', message: { ...message, content: [] } },
      { type: 'content_block_start', index: 0, content_block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason }, usage },
      { type: 'message_stop' },
    ]);
  },
  completions(response, { text, finish = 'stop' }, body) {
    const choice = { index: 0, finish_reason: finish };
    const rest = { id: 'chat_1', model: body.model, usage: { prompt_tokens: 100, completion_tokens: 20 } };
    const message = { role: 'assistant', content: text };
    if (body.stream) stream(response, [{ ...rest, type: 'message', choices: [{ ...choice, delta: message }] }]);
    else json(response, { ...rest, choices: [{ ...choice, message }] });
  },
};

/**
 * OpenAI's Responses and Chat Completions APIs and Anthropic's Messages API, on loopback. `script` is given each
 * request and returns `{ text }`, `{ tool, input }`, `{ status, message }`, `{ body }`, `{ hang }` or `{ cut }`.
 */
export async function mockModels(script) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const raw = await readAll(incoming);
    const route = incoming.url.split('?')[0].split('/').at(-1);
    if (incoming.method !== 'POST' || !(route in ROUTES || route === 'token')) return json(response, {}, 404);
    const body = raw.startsWith('{') ? JSON.parse(raw) : {};
    const key = incoming.headers['x-api-key'] ?? incoming.headers.authorization?.replace('Bearer ', '');
    const usedTool = /"type":"(function_call_output|tool_result)"/.test(raw);
    const request = { route, model: body.model, key, raw, body, usedTool };
    requests.push(request);
    const turn = await script(request);
    if (turn.cut) response.destroy();
    else if (turn.body) json(response, turn.body);
    else if (turn.status) {
      json(
        response,
        { type: 'error', error: { type: turn.type ?? 'error', message: turn.message ?? 'No.' } },
        turn.status,
      );
    } else if (!turn.hang) ROUTES[route](response, turn, body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    baseUrl: `http://127.0.0.1:${server.address().port}/v1`,
    requests,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}

/** Has Codex run a shell command, and then sum up. */
export const codexRuns = (request, cmd, text = 'Done') =>
  request.usedTool ? { text } : { tool: 'exec_command', input: { cmd } };

/** Has Claude Code write a new file, and then sum up. */
export const claudeWrites = (request, file_path, content, text = 'Done') =>
  request.usedTool ? { text } : { tool: 'Write', input: { file_path, content } };
