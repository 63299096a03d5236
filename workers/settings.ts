import { readFileSync } from 'node:fs';

/** Temporal's standard variables for a server of the user's own. */
export function connectionSettings(env: NodeJS.ProcessEnv) {
  const pem = (name: string) => {
    const [path, data] = [env[`TEMPORAL_TLS_${name}_PATH`], env[`TEMPORAL_TLS_${name}_DATA`]];
    return path ? readFileSync(path) : data ? Buffer.from(data) : undefined;
  };
  const [crt, key, serverRootCACertificate] = [pem('CLIENT_CERT'), pem('CLIENT_KEY'), pem('SERVER_CA_CERT')];
  const apiKey = env.TEMPORAL_API_KEY || undefined;
  const serverNameOverride = env.TEMPORAL_TLS_SERVER_NAME || undefined;
  const implied = Boolean(apiKey ?? crt ?? serverRootCACertificate ?? serverNameOverride);
  const secure = env.TEMPORAL_TLS ? /^(1|t|true)$/i.test(env.TEMPORAL_TLS) : implied;
  const tls = secure && { serverNameOverride, serverRootCACertificate, clientCertPair: crt && key && { crt, key } };
  return {
    namespace: env.TEMPORAL_NAMESPACE || 'default',
    options: { address: String(env.TEMPORAL_ADDRESS), apiKey, tls },
  };
}
