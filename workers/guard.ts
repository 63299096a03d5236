// Temporal's UI and the SDK's metrics answer whoever asks: also a web page whose name resolves to this machine. Neither
// has a setting against that. So each listens where no page can find it, and is reached through a guard.
import { randomBytes } from 'node:crypto';
import { createServer, type IncomingMessage, request, type Server } from 'node:http';
import { pipeline } from 'node:stream';
import getPort from 'get-port';

export const HOST = '127.0.0.1';

interface Place {
  host: string;
  port: number;
}

/** Linux has 16 million loopback addresses; macOS has one, which leaves only the port. */
export async function hiddenPlace(): Promise<Place> {
  const host = process.platform === 'linux' ? [127, ...randomBytes(3).map((byte) => 1 + (byte % 254))].join('.') : HOST;
  return { host, port: await getPort({ host }) };
}

/** Passes on to `hidden()` the requests that come from no other origin, and whose `Host` is its own. */
export const createGuard = (hidden: () => Place, isOwn: (name: string, asked: IncomingMessage) => boolean): Server =>
  createServer((asked, answer) => {
    const refuse = (status: number, why: string) => answer.writeHead(status, { 'content-type': 'text/plain' }).end(why);
    const { method, url: path, headers } = asked;
    const { host = '', origin = `http://${host}` } = headers;
    // With any port, since a tunnel may end on another.
    if (!isOwn(host.replace(/:\d+$/, ''), asked) || origin !== `http://${host}`)
      return refuse(403, `This answers only as ${HOST} or localhost, and to no other site's page.\n`);
    const passed = request({ ...hidden(), method, path, headers, agent: false }, (reply) =>
      pipeline(reply, answer.writeHead(reply.statusCode as number, reply.headers), () => {}),
    );
    passed.on('error', () => (answer.headersSent ? answer.destroy() : refuse(502, 'It is starting. Try again.\n')));
    // The UI holds requests open while it waits for news.
    answer.on('close', () => passed.destroy());
    asked.pipe(passed);
  });
