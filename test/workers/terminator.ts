import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createSecureServer } from 'node:http2';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { folder } from '../support/files.ts';

/** A new authority, and the paths of a server's and a client's certificate from it. */
export function certificates(serverName) {
  const cwd = folder();
  const issue = (name, ...more) => {
    const [key, cert] = [join(cwd, `${name}.key`), join(cwd, `${name}.pem`)];
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'.split(' ');
    execaSync('openssl', [...request, '-subj', `/CN=${name}`, '-keyout', key, '-out', cert, ...more]);
    return { key, cert };
  };
  const authority = issue('authority');
  const leaf = ['-CA', authority.cert, '-CAkey', authority.key, '-addext', 'basicConstraints=CA:FALSE'];
  return {
    authority,
    server: issue('server', ...leaf, '-addext', `subjectAltName=DNS:${serverName}`),
    client: issue('client', ...leaf),
  };
}

/** Mutual TLS and an API key, in front of a gRPC server on loopback. `calls` holds the headers of what it let in. */
export async function terminator(upstreamAddress, { authority, server: own }, apiKey) {
  const calls = [];
  const sessions = new Set();
  const upstream = connect(`http://${upstreamAddress}`).on('error', () => {});
  const [ca, cert, key] = [authority.cert, own.cert, own.key].map((path) => readFileSync(path));
  const server = createSecureServer({ ca, cert, key, requestCert: true, rejectUnauthorized: true });
  server.on('session', (session) => sessions.add(session));
  server.on('stream', (stream, headers) => {
    stream.on('error', () => {});
    if (headers.authorization !== `Bearer ${apiKey}`) {
      const refusal = { 'content-type': 'application/grpc', 'grpc-status': '16', 'grpc-message': 'Unknown key' };
      return stream.respond(refusal, { endStream: true });
    }
    calls.push({ ...headers, peer: stream.session.socket.getPeerCertificate().subject.CN });
    const request = upstream.request({ ...headers, ':scheme': 'http' }).on('error', () => stream.destroy());
    let trailers = {};
    request.on('trailers', (received) => (trailers = received));
    request.on('response', (response) => {
      if (stream.destroyed) return;
      if ('grpc-status' in response) return stream.respond(response, { endStream: true });
      stream.respond(response, { waitForTrailers: true });
      request.pipe(stream).on('wantTrailers', () => stream.sendTrailers(trailers));
    });
    stream.on('close', () => request.destroy()).pipe(request);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    calls,
    address: `127.0.0.1:${server.address().port}`,
    [Symbol.dispose]() {
      for (const session of [upstream, ...sessions]) session.destroy();
      server.close();
    },
  };
}
