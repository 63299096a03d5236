import { hash, X509Certificate } from 'node:crypto';
import { getCACertificates, setDefaultCACertificates } from 'node:tls';

export interface Certificate {
  key: string;
  cert: string;
}

let own: Promise<Certificate> | undefined;

async function generateCertificate(): Promise<Certificate> {
  const { generate } = await import('selfsigned');
  const altNames = [
    { type: 2 as const, value: 'localhost' },
    { type: 7 as const, ip: '127.0.0.1' },
  ];
  const made = await generate([{ name: 'commonName', value: `pawl ${process.pid}` }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [
      { name: 'basicConstraints', cA: false },
      { name: 'subjectAltName', altNames },
    ],
  });
  return { key: made.private, cert: made.cert };
}

/** One for each process. Its key never leaves memory, and it can sign no other certificate. */
export function ownCertificate(): Promise<Certificate> {
  own ??= generateCertificate();
  return own;
}

/** The flag under which Chrome accepts this certificate's key, for whatever host. Any other error stays one. */
export function trustFlag(cert: string): string {
  const publicKey = new X509Certificate(cert).publicKey.export({ type: 'spki', format: 'der' });
  return `--ignore-certificate-errors-spki-list=${hash('sha256', publicKey, 'base64')}`;
}

const trusted = new Set<string>();

/** Lets a user's script `fetch` from the site in this process. */
export function trustInNode(cert: string) {
  if (!trusted.has(cert)) setDefaultCACertificates([...getCACertificates(), cert]);
  trusted.add(cert);
}
