import { count } from './text.ts';

export interface ChangedFile {
  /** Relative to the project's folder, so it starts with `../` elsewhere in a monorepo. */
  path: string;
  kind: 'file' | 'symlink' | 'submodule' | 'deleted';
  linkTarget?: string;
}

export interface ScopeRules {
  /** Why a path may not change, if it may not. */
  objection(path: string): string | undefined;
  maxFiles: number;
  maxMegabytes: number;
}

/** A `..` after a name is refused outright: the name may be another link, and then the path is not what it reads. */
function leavesProject(path: string, target: string): boolean {
  const steps = target.split('/').filter((step) => step !== '.' && step !== '');
  const ups = steps.filter((step) => step === '..').length;
  return (
    target.startsWith('/') || steps.slice(ups).includes('..') || steps.includes('.git') || ups >= path.split('/').length
  );
}

function objectTo({ path, kind, linkTarget = '' }: ChangedFile, rules: ScopeRules): string | undefined {
  if (kind === 'submodule') return 'is a repository of its own';
  if (kind === 'symlink' && leavesProject(path, linkTarget)) return 'is a link that leaves the project';
  return rules.objection(path);
}

export const tooLarge = (maxMegabytes: number) => `It is larger than scope.maxMegabytes allows (${maxMegabytes} MB).`;

/** Why a change is out of scope, if it is. A rename arrives as a deletion and an addition, so both ends count. */
export function scopeViolation(files: ChangedFile[], bytes: number, rules: ScopeRules): string | undefined {
  if (files.length > rules.maxFiles)
    return `It changes ${files.length} files; scope.maxFiles allows ${rules.maxFiles}.`;
  if (bytes > rules.maxMegabytes * 1e6) return tooLarge(rules.maxMegabytes);
  const objections = files.flatMap((file) => {
    const objection = objectTo(file, rules);
    return objection ? [`${JSON.stringify(file.path)} ${objection}`] : [];
  });
  if (objections.length === 0) return undefined;
  const more = objections.length > 5 ? `, and ${count(objections.length - 5, 'more file')}` : '';
  return `${objections.slice(0, 5).join('; ')}${more}.`;
}
