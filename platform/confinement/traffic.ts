import { authority, remedy } from './addresses.ts';
import type { Refusal, Witness } from './network.ts';
import type { Ending, StepResult } from './types.ts';

const MOST_HOSTS = 1000;
const MOST_REFUSALS = 3;

/** How Node, curl, git and Python's urllib3 report a name that does not resolve. */
const UNRESOLVED =
  /(?:getaddrinfo (?:EAI_AGAIN|ENOTFOUND) |Could not resolve host: |Failed to resolve ')([a-z][a-z\d-]{0,62}(?:\.[a-z][a-z\d-]{0,62}){1,8})/;

/** A step without a network, or a program that ignores the proxy, finds no DNS. Only its output names the host. */
function unresolvedIn({ exitCode, stdout, stderr }: Ending): string[] {
  const [, host] = (exitCode !== 0 && UNRESOLVED.exec(`${stderr}\n${stdout}`)) || [];
  if (!host) return [];
  const grant = remedy({ host, port: 443 });
  return [`A step reaches ${host} only if that is granted, and through HTTPS_PROXY. ${grant}.`];
}

/** Notes where one step went and what it was refused: most programs report a refusal as a bare 403, or not at all. */
export function createTraffic() {
  const reached = new Set<string>();
  const refused = new Map<string, Refusal>();
  const witness: Witness = {
    allowed(target) {
      if (reached.size < MOST_HOSTS) reached.add(authority(target));
    },
    refused(refusal) {
      if (refused.size < MOST_HOSTS) refused.set(refusal.message, refusal);
    },
  };
  return {
    witness,
    addTo(ending: Ending, mask: (text: string) => string): StepResult {
      const all = [...refused.values()];
      // The last ones, since a program gives up at the one that it cannot do without.
      const last = all.slice(-MOST_REFUSALS).map(({ message }) => message);
      const refusals = ending.exceeded ? [] : [...last, ...unresolvedIn(ending)].map(mask);
      return {
        ...ending,
        stderr: refusals.length > 0 ? `${ending.stderr}\n${refusals.join('\n')}\n` : ending.stderr,
        reached: [...reached],
        refusals,
        cutOff: reached.size === 0 && all.some(({ isOffline }) => isOffline),
      };
    },
  };
}
