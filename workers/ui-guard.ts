// Temporal's UI can start and approve runs, and answers whoever asks: also a web page whose name resolves to this
// machine. It has no setting against that. So it listens where no page can find it, and people reach it through here.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import getPort from 'get-port';

const HOST = '127.0.0.1';
/** With any port, since a tunnel may end on another. */
const OWN_NAME = /^(127\.0\.0\.1|localhost)(:\d+)?$/;

interface Place {
  host: string;
  port: number;
}

/** A place for the UI itself. Linux has 16 million loopback addresses; macOS has one, which leaves only the port. */
export async function hiddenPlace(): Promise<Place> {
  const host = process.platform === 'linux' ? [127, ...randomBytes(3).map((byte) => 1 + (byte % 254))].join('.') : HOST;
  return { host, port: await getPort({ host }) };
}

const isFromOwnPage = ({ headers: { host = '', origin } }: IncomingMessage) =>
  OWN_NAME.test(host) && (origin === undefined || origin === `http://${host}`);

/** Serves the UI that is at `hidden()`, on this port or else a free one, until the process ends. Resolves to its address. */
export async function guardUi(port: number, hidden: () => Place): Promise<string> {
  const server = createServer((asked, answer) => {
    const refuse = (status: number, why: string) => answer.writeHead(status, { 'content-type': 'text/plain' }).end(why);
    if (!isFromOwnPage(asked))
      return refuse(403, `Temporal's UI answers only its own pages, as ${HOST} or localhost.\n`);
    const { method, url: path, headers } = asked;
    const passed = request({ ...hidden(), method, path, headers, agent: false }, (reply) =>
      pipeline(reply, answer.writeHead(reply.statusCode as number, reply.headers), () => {}),
    );
    passed.on('error', () => (answer.headersSent ? answer.destroy() : refuse(502, 'Temporal is starting again.\n')));
    // The UI holds requests open while it waits for news.
    answer.on('close', () => passed.destroy());
    asked.pipe(passed);
  });
  const listen = (on: number) => once(server.listen(on, HOST), 'listening');
  await listen(port).catch(() => listen(0));
  return `http://${HOST}:${(server.address() as AddressInfo).port}`;
}
