import { basename, dirname, join, resolve } from 'node:path';
import picomatch from 'picomatch';
import { isWithin, PROJECT_FILE, segmentsBelow } from './paths';
import { atHome, atWork, isOffLimits } from './repos';
import { isLockFile, isScratch } from './scratch';
import { sensitivitiesOf, toSourcePath, toWorktreePath, type Place, type Sensitivity } from './sensitivity';

/** A write exception, resolved against the disk. */
export interface Grant {
  written: string;
  /** The real path of everything before the first wildcard. */
  base: string;
  /** The rest, or empty for a file or a whole folder. */
  glob: string;
  /** `base` and `glob` together: what a yes to a sensitive exception is given to. */
  pattern: string;
  sensitive: Sensitivity[];
}

export function resolveGrant(place: Place, written: string): Grant {
  const names = written.replaceAll('\\', '/').split('/');
  const anchor = names[0] === '<root>' ? place.root : names[0] === '~' ? place.userHome : undefined;
  if (anchor !== undefined) names[0] = '.';
  const special = /\{[^,]*,.*\}/.test(written) ? /[*?{]/ : /[*?]/;
  const wildcard = names.findIndex((name) => special.test(name));
  const fixed = wildcard < 0 ? names : [...names.slice(0, wildcard), '.'];
  const base = atHome(place, place.realPath(resolve(anchor ?? place.project, fixed.join('/'))));
  const rest = wildcard < 0 ? '' : names.slice(wildcard).filter(Boolean).join('/');
  const pattern = join(base, rest);
  return { written, base, glob: rest === '**' ? '' : rest, pattern, sensitive: sensitivitiesOf(place, pattern) };
}

/** What one turn or check may write. Every layer of confinement asks this, with real paths. */
export class Scope {
  private readonly matchers: Map<Grant, (relative: string) => boolean>;
  private readonly guarded: string[];

  private constructor(
    readonly place: Place,
    readonly grants: Grant[],
    readonly readOnly: boolean,
    /** Files that a merge turn may write besides, because they conflict. */
    private readonly conflictedPaths: string[] = [],
  ) {
    this.matchers = new Map(grants.map((grant) => [grant, matcherOf(grant.glob)]));
    this.guarded = place.guarded.map((path) => path.toLowerCase());
  }

  /** An exception that has become sensitive since approval, through a new symlink say, grants nothing. */
  static of(place: Place, exceptions: string[], allowed: string[]): Scope {
    const grants = [...new Set(exceptions)]
      .map((written) => resolveGrant(place, written))
      .filter((grant) => grant.sensitive.length === 0 || allowed.includes(grant.pattern));
    return new Scope(place, grants, false);
  }

  /** For a turn that only looks. */
  static nothing(place: Place): Scope {
    return new Scope(place, [], true);
  }

  withConflictedPaths(paths: string[]): Scope {
    return new Scope(this.place, this.grants, this.readOnly, paths);
  }

  allows(real: string): boolean {
    const { worktree } = this.place;
    const path = atHome(this.place, real);
    if (worktree && isWithin(worktree.directory, real)) {
      const sourcePath = toSourcePath(worktree, real);
      return this.allowsInSnapshot(sourcePath) || (!this.readOnly && isScratch(this.place, sourcePath));
    }
    if (this.readOnly || this.isGuarded(path)) return false;
    if (isWithin(this.place.task, real)) return true;
    if (isOffLimits(this.place, real) || this.isInSnapshots(path)) return false;
    if ((isScratch(this.place, path) || isLockFile(this.place, path)) && this.isCovered(path, [])) return true;
    return this.isGranted(path);
  }

  /** Whether a change that a worktree's snapshot holds may stay. `path` is the file's path in the user's checkout. */
  allowsInSnapshot(path: string): boolean {
    const { place } = this;
    if (this.readOnly || this.isGuarded(path) || isOffLimits(place, path)) return false;
    // The lock file of a workspace may be above the project.
    const isLock = isWithin(dirname(path), place.project)
      ? isLockFile({ ...place, project: dirname(path) }, path)
      : isLockFile(place, path) && this.isCovered(path, []);
    return isLock || this.conflictedPaths.includes(path) || this.isGranted(path);
  }

  /** Whether the task works on a copy of `path` in its worktree, and so must not write `path` itself. */
  isInSnapshots(path: string): boolean {
    const { worktree } = this.place;
    if (!worktree || !isWithin(worktree.sourceRoot, path) || basename(path) === PROJECT_FILE) return false;
    return !sensitivitiesOf(this.place, path).some((sensitivity) => sensitivity === 'task' || sensitivity === 'git');
  }

  /** Returns where the task writes a path that its plan names. */
  toWritablePath(path: string): string {
    const { worktree } = this.place;
    return worktree && this.isInSnapshots(path) ? toWorktreePath(worktree, path) : atWork(this.place, path);
  }

  private isGranted(path: string): boolean {
    return this.grants.some(
      (grant) =>
        isWithin(grant.base, path) &&
        this.matchers.get(grant)?.(segmentsBelow(grant.base, path).join('/')) &&
        this.isCovered(path, grant.sensitive),
    );
  }

  /** Whether the folder is, or is in, one that is opened whole. */
  coversFolder(real: string): boolean {
    const dir = atHome(this.place, real);
    return isWithin(this.place.task, dir) || this.grants.some(({ base, glob }) => glob === '' && isWithin(base, dir));
  }

  /** Whether a glob could match something inside this folder, though not the folder itself. */
  reachesInto(real: string): boolean {
    const dir = atHome(this.place, real);
    return (
      !isOffLimits(this.place, real) &&
      !this.isInSnapshots(dir) &&
      !this.isGuarded(dir) &&
      this.grants.some(
        (grant) =>
          isWithin(grant.base, dir) &&
          (grant.glob.includes('**') || grant.glob.split('/').length > segmentsBelow(grant.base, dir).length) &&
          this.isCovered(dir, grant.sensitive),
      )
    );
  }

  /** Where a grant takes effect: at its base, and in each of the task's checkouts that it spans. */
  basesOf({ base }: Grant): string[] {
    const spanned = this.place.repos
      .filter(({ home, checkout }) => isWithin(base, home) && (this.allows(checkout) || this.reachesInto(checkout)))
      .map(({ checkout }) => checkout);
    const bases = [atWork(this.place, base), ...spanned];
    return [...new Set(bases)].filter((path) => !isOffLimits(this.place, path));
  }

  isGuarded(path: string): boolean {
    const folded = path.toLowerCase();
    return this.guarded.some((guarded) => isWithin(guarded, folded));
  }

  /** A broad pattern never includes a sensitive path: the yes must have been given for that very reason. */
  private isCovered(path: string, accepted: Sensitivity[]): boolean {
    return sensitivitiesOf(this.place, path).every((sensitivity) => accepted.includes(sensitivity));
  }
}

function matcherOf(glob: string): (relative: string) => boolean {
  if (glob === '') return () => true;
  // Brackets and parentheses are ordinary in file names, as in `app/(shop)/[id]`.
  const pattern = glob.replace(/[[\]()!+@|]/g, '\\$&');
  // `{auth,db}` names folders as plainly as `auth` does, so it too includes what is in them.
  return picomatch(/[*?][^/]*$/.test(glob) ? pattern : [pattern, `${pattern}/**`], { dot: true });
}
