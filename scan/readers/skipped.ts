import type { ScanResult } from '../../domain/proposals/proposal.ts';
import { MARKDOWN } from '../read/docs.ts';
import { isArchived, isTestData } from '../read/places.ts';
import { isManifestTemplate, KUSTOMIZATION } from './kubernetes/manifests.ts';

/** Files that are not parsed, but searched: a name that occurs in one is not called gone. */
export const SKIMMED =
  /\.(tf|tfvars|hcl|nomad|nix|jsonnet|libsonnet|cue|sh|bash|py|[cm]?js|ts|go|json|service|timer|toml|conf|cfg|ini|bu|j2|jinja2?|tmpl|tpl|gotmpl|tftpl|rst|adoc|org)$|(^|\/)(Dockerfile|Containerfile|Caddyfile|Makefile|justfile)[^/]*$/i;
export const OTHER_DOC = /\.(rst|adoc|org)$/i;

const where = (name: RegExp, content: RegExp) => (path: string, text: string) => name.test(path) && content.test(text);

/** Such names are in the template's variables, wherever those are kept. */
export const hasComputedNames = (path: string, text: string) =>
  /compose|\.ya?ml\b/i.test(path) &&
  !MARKDOWN.test(path) &&
  /^services:/m.test(text) &&
  /^ {1,4}["']?\{\{[^\n]{1,200}\}\}[\w"'-]*: *$/m.test(text);

/** Ways of declaring or documenting services that no reader understands. */
const KINDS: Record<string, (path: string, text: string) => boolean> = {
  'Kubernetes templates': (path, text) => isManifestTemplate({ path, text }),
  'Argo CD ApplicationSets': where(/\.ya?ml$/, /^kind: ApplicationSet/m),
  'manifests in JSON': where(/\.json$/, /"kind": *"(Deployment|StatefulSet|DaemonSet|CronJob|Pod|HelmRelease)"/),
  'the remote resources of kustomizations': where(KUSTOMIZATION, /^ *- *["']?(https?:|ssh:|git@|github\.com\/)/m),
  'services whose names a template computes': hasComputedNames,
  Helmfiles: where(/helmfile/, /^releases:/m),
  'Ansible container tasks': where(
    /\.ya?ml$/,
    /^[ -]*([\w.]+\.)?(docker_container|podman_container|docker_swarm_service|docker_compose(_v2)?(?=:\n(?: .*\n){0,5} +definition:)|core\.helm):/m,
  ),
  Terraform: where(/\.tf$/, /^resource "(docker_(container|service)|helm_release|kubernetes_|nomad_job|proxmox_)/m),
  'Nomad jobs': where(/\.(nomad|hcl)$/, /^job "/m),
  Nix: where(/\.nix$/, /\bservices(\.| = )|oci-containers|quadlet/),
  'Jsonnet or CUE': where(/\.(jsonnet|cue)$/, /\bimage\b/),
  'units that run containers': where(/\.service(\.j2)?$/, /^ExecStart=.*\b(docker|podman) run/m),
  'scripts that start containers': where(
    /\.(sh|bash)$|(Makefile|justfile)$/i,
    /^[^#\n]{0,80}\b(docker|podman) (run|create)\b(?:.|\\\r?\n){0,300}?\s(-d|--detach|--restart)\b/m,
  ),
  'Pulumi or cdk8s programs': where(
    /\.([cm]?js|ts|py|go)$/,
    /\b(pulumi[/_](pulumi-)?(docker|kubernetes)|cdk8s|docker\.Container)\b/,
  ),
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
