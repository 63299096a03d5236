import type { ScanResult } from '../../domain/proposals/proposal.ts';
import { isArchived, isTestData } from '../read/places.ts';
import { isManifestTemplate } from './kubernetes/manifests.ts';

/** Files that are not parsed, but searched: a name that occurs in one is not called gone. */
export const SKIMMED =
  /\.(tf|tfvars|hcl|nomad|nix|jsonnet|libsonnet|cue|sh|bash|py|ts|go|service|timer|toml|conf|cfg|ini|bu|j2|jinja2?|tmpl|tpl|gotmpl|tftpl|rst|adoc|org)$|(^|\/)(Dockerfile|Containerfile|Caddyfile|Makefile|justfile)[^/]*$/i;
export const OTHER_DOC = /\.(rst|adoc|org)$/i;

const where = (name: RegExp, content: RegExp) => (path: string, text: string) => name.test(path) && content.test(text);

/** Ways of declaring or documenting services that no reader understands. */
const KINDS: Record<string, (path: string, text: string) => boolean> = {
  'Kubernetes templates': (path, text) => isManifestTemplate({ path, text }),
  'Argo CD ApplicationSets': where(/\.ya?ml$/, /^kind: ApplicationSet/m),
  Helmfiles: where(/helmfile/, /^releases:/m),
  'Ansible container tasks': where(
    /\.ya?ml$/,
    /^[ -]*([\w.]+\.)?(docker_container|podman_container|docker_swarm_service):/m,
  ),
  Terraform: where(/\.tf$/, /^resource "(docker_(container|service)|helm_release|kubernetes_|nomad_job|proxmox_)/m),
  'Nomad jobs': where(/\.(nomad|hcl)$/, /^job "/m),
  Nix: where(/\.nix$/, /\bservices(\.| = )|oci-containers|quadlet/),
  'Jsonnet or CUE': where(/\.(jsonnet|cue)$/, /\bimage\b/),
  'units that run containers': where(/\.service(\.j2)?$/, /^ExecStart=.*\b(docker|podman) run/m),
  'docs that are not Markdown': where(OTHER_DOC, /\S/),
};

export const skippedKindOf = (path: string, text: string) =>
  Object.keys(KINDS).find((kind) => KINDS[kind]?.(path, text));

/** What the repository holds that was seen and not understood, by kind. */
export function skippedIn(texts: Map<string, string | undefined>): NonNullable<ScanResult['skipped']> {
  const inUse = [...texts].filter(([path]) => !isTestData(path) && !isArchived(path));
  return [...Map.groupBy(inUse, ([path, text = '']) => skippedKindOf(path, text))].flatMap(([kind, all]) =>
    kind && all[0] ? [{ kind, files: all.length, example: all[0][0] }] : [],
  );
}
