import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { PawlError } from '../domain/reasons.ts';

type Env = NodeJS.ProcessEnv;

const ADDRESS = /^([\w.-]+|\[[\da-f:.]+\])(?::(\d+))?$/i;
const META = 'TEMPORAL_GRPC_META_';

function refuse(message: string): never {
  throw new PawlError('bad-config', message);
}

function address({ TEMPORAL_ADDRESS: text = '' }: Env): string {
  const [, host, port = '7233'] = ADDRESS.exec(text.trim()) ?? [];
  if (host && Number(port) >= 1 && Number(port) <= 65_535) return `${host}:${port}`;
  return refuse('TEMPORAL_ADDRESS must be HOST or HOST:PORT, with no scheme or login. TEMPORAL_TLS=true turns TLS on.');
}

/** Temporal's own readers take a misspelt `true` for `false`, which would send the key in the clear. */
function flag(env: Env, name: string): boolean | undefined {
  const text = env[name]?.trim();
  if (!text) return undefined;
  if (/^(1|true|0|false)$/i.test(text)) return /^[1t]/i.test(text);
  return refuse(`${name} is "${text}". Give true or false.`);
}

function headerValue(env: Env, name: string): string | undefined {
  const text = env[name]?.trim() || undefined;
  if (text && /[^ -~]/.test(text)) refuse(`${name} is sent as a header, so it must be one line of ASCII.`);
  return text;
}

/** `TEMPORAL_GRPC_META_SOME_KEY` is the header `some-key`. */
function metadata(env: Env): Record<string, string | Buffer> {
  const names = Object.keys(env).filter((name) => name.startsWith(META));
  const headers = names.flatMap((name) => {
    const [header, value] = [name.slice(META.length).toLowerCase().replaceAll('_', '-'), headerValue(env, name)];
    if (!/^[a-z\d.-]+$/.test(header)) refuse(`${name} names no header. Use letters, digits and _ after ${META}.`);
    return value ? [[header, header.endsWith('-bin') ? Buffer.from(value) : value]] : [];
  });
  return Object.fromEntries(headers);
}

/** What `NAME_PATH` or `NAME_DATA` holds, as it is and as `parse` reads it. */
function pem<Parsed>(env: Env, name: string, what: string, parse: (bytes: Buffer) => Parsed) {
  const [path, data] = [env[`${name}_PATH`], env[`${name}_DATA`]];
  if (path && data) refuse(`Both ${name}_PATH and ${name}_DATA are set. Unset one.`);
  if (!path && !data) return undefined;
  try {
    // `trim` also drops a byte order mark.
    const bytes = Buffer.from(`${(data || readFileSync(String(path), 'utf8')).trim()}\n`);
    return { bytes, parsed: parse(bytes) };
  } catch (error) {
    const { syscall, code } = error as NodeJS.ErrnoException;
    const source = path ? `${name}_PATH names ${path}, which` : `${name}_DATA`;
    return refuse(`${source} ${syscall ? `cannot be read (${code})` : 'is something else'}. Give ${what} as PEM.`);
  }
}

function tls(env: Env, hasApiKey: boolean) {
  const wanted = flag(env, 'TEMPORAL_TLS');
  if (wanted === false) return false;
  if (flag(env, 'TEMPORAL_TLS_DISABLE_HOST_VERIFICATION'))
    refuse('TEMPORAL_TLS_DISABLE_HOST_VERIFICATION is not supported. Set TEMPORAL_TLS_SERVER_NAME in its place.');
  const certificate = (name: string) => pem(env, name, 'a certificate', (bytes) => new X509Certificate(bytes));
  const [authority, crt] = [certificate('TEMPORAL_TLS_SERVER_CA_CERT'), certificate('TEMPORAL_TLS_CLIENT_CERT')];
  const key = pem(env, 'TEMPORAL_TLS_CLIENT_KEY', 'a private key without a passphrase', createPrivateKey);
  if ((crt || key) && !(crt && key && crt.parsed.checkPrivateKey(key.parsed)))
    refuse('TEMPORAL_TLS_CLIENT_CERT_* and TEMPORAL_TLS_CLIENT_KEY_* must give a certificate and its own key.');
  const serverNameOverride = env.TEMPORAL_TLS_SERVER_NAME?.trim() || undefined;
  if (!(wanted || hasApiKey || authority || crt || serverNameOverride)) return false;
  const clientCertPair = crt && key && { crt: crt.bytes, key: key.bytes };
  return { serverNameOverride, serverRootCACertificate: authority?.bytes, clientCertPair };
}

/** Temporal's standard variables for a server of the user's own. No message repeats a value that may be secret. */
export function connectionSettings(env: Env) {
  const profile = ['TEMPORAL_PROFILE', 'TEMPORAL_CONFIG_FILE'].find((name) => env[name]);
  if (profile)
    refuse(`${profile} is set, but pawl reads no temporal.toml. Unset it, and give its settings as variables.`);
  const [apiKey, headers] = [headerValue(env, 'TEMPORAL_API_KEY'), metadata(env)];
  if (apiKey && headers.authorization) refuse(`Both TEMPORAL_API_KEY and ${META}AUTHORIZATION are set. Unset one.`);
  return {
    namespace: env.TEMPORAL_NAMESPACE?.trim() || 'default',
    options: { address: address(env), apiKey, metadata: headers, tls: tls(env, Boolean(apiKey)) },
  };
}
