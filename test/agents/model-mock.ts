import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readAll } from 'node:stream/consumers';

const stream = (events) => ({
  type: 'text/event-stream',
  content: events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''),
});
const json = (body, status = 200) => ({ status, type: 'application/json', content: JSON.stringify(body) });

function send(response, { status = 200, type, content }, breaks) {
  response.writeHead(status, { 'content-type': type });
  if (!breaks) return response.end(content);
  // A stream breaks where its content is complete and only its ending is missing.
  const ending = content.search(/event: (message_delta|response\.completed)/);
  response.write(content.slice(0, ending < 0 ? content.length / 2 : ending), () => response[breaks]());
}

// Every answer costs 100 tokens in, of which `cached` come from the cache, and 20 out.

const ROUTES = {
  responses({ text, tool, input, cached = 0 }) {
    const usage = { input_tokens: 100, input_tokens_details: { cached_tokens: cached }, output_tokens: 20 };
    const call =
      typeof input === 'string'
        ? { type: 'custom_tool_call', input }
        : { type: 'function_call', arguments: JSON.stringify(input) };
    const item = tool
      ? { ...call, call_id: 'call_1', name: tool }
      : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] };
    return stream([
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id: 'resp_1', usage: { ...usage, total_tokens: 120 } } },
    ]);
  },
  messages({ text, tool, input, cached = 0 }, body) {
    const usage = { input_tokens: 100 - cached, cache_read_input_tokens: cached, output_tokens: 20 };
    const message = { id: `msg_${body.messages.length}`, type: 'message', role: 'assistant', model: body.model, usage };
    const stop_reason = tool ? 'tool_use' : 'end_turn';
    if (!body.stream) return json({ ...message, content: [{ type: 'text', text }], stop_reason });
    const [content_block, delta] = tool
      ? [
          { type: 'tool_use', id: `toolu_${body.messages.length}`, name: tool, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(input) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text },
        ];
    return stream([
      { type: 'message_start', message: { ...message, content: [] } },
      { type: 'content_block_start', index: 0, content_block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason }, usage },
      { type: 'message_stop' },
    ]);
  },
  completions({ text, finish = 'stop', cached = 0 }, body) {
    const usage = { prompt_tokens: 100, prompt_tokens_details: { cached_tokens: cached }, completion_tokens: 20 };
    const choice = { index: 0, finish_reason: finish };
    const rest = { id: 'chat_1', model: body.model, usage };
    const message = { role: 'assistant', content: text };
    if (body.stream) return stream([{ ...rest, type: 'message', choices: [{ ...choice, delta: message }] }]);
    return json({ ...rest, choices: [{ ...choice, message }] });
  },
};

/**
 * OpenAI's Responses and Chat Completions APIs and Anthropic's Messages API, on loopback. `script` is given each
 * request and returns `{ text }`, `{ tool, input }`, `{ status, message }`, `{ body }`, `{ hang }` or `{ cut }`.
 * With `breaks: 'destroy'` the connection is cut in the middle of an answer; with `'end'` it is closed there in good order.
 */
export async function mockModels(script) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const raw = await readAll(incoming);
    const route = incoming.url.split('?')[0].split('/').at(-1);
    if (incoming.method !== 'POST' || !(route in ROUTES || route === 'token')) return send(response, json({}, 404));
    const body = raw.startsWith('{') ? JSON.parse(raw) : {};
    const key = incoming.headers['x-api-key'] ?? incoming.headers.authorization?.replace('Bearer ', '');
    const usedTool = /"type":"(\w+_call_output|tool_result)"/.test(raw);
    const isWanted = () => !response.destroyed;
    const request = { route, model: body.model, key, headers: incoming.headers, raw, body, usedTool, isWanted };
    requests.push(request);
    const turn = await script(request);
    if (turn.cut) response.destroy();
    else if (turn.body) send(response, json(turn.body, turn.status));
    else if (turn.status) {
      const error = { type: turn.type ?? 'error', message: turn.message ?? 'No.' };
      send(response, json({ type: 'error', error }, turn.status));
    } else if (!turn.hang) send(response, ROUTES[route](turn, body), turn.breaks);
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
