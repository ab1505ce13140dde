import { isWithin } from '../model/paths';
import type { Scope } from '../model/scope';
import { PACKAGE_CACHES } from '../model/scratch';
import type { Overlay } from '../model/sensitivity';
import { exists, makeFolder } from '../store/disk';
import { getWorktreePoolsDirectory } from '../store/home';
import { inUserHome, stateOfAgents, type HomeAccess } from './agent-state';
import { bubblewrapArguments } from './bubblewrap';
import { startChild, type Child } from './child';
import type { Sandbox } from './means';
import { mountsFor, type Mounts } from './mounts';
import { seatbeltArguments } from './seatbelt';

/** What stays the same for every turn and check of one task. */
export interface Surroundings {
  sandbox: Sandbox | undefined;
  temp: string;
  /** Set for everything that is started. */
  env: Record<string, string>;
  overlays?: Overlay[];
  /** Package caches that are writable besides the usual ones. */
  cacheDirectories?: string[];
  onStart(pid: number): void;
}

export interface Launch {
  command: string[];
  /** An undefined value removes the variable. */
  env?: Record<string, string | undefined>;
  /** An agent's own state; a check has none. */
  home?: HomeAccess;
}

/** Starts programs so that the system keeps them within a scope. */
export class Confinement {
  /** What is open and closed of the scope's own folders; undefined without a sandbox. */
  readonly mounts: Mounts | undefined;

  constructor(
    readonly scope: Scope,
    private readonly surroundings: Surroundings,
    private readonly env: Record<string, string>,
  ) {
    this.mounts = surroundings.sandbox && mountsFor(scope);
  }

  start({ command, env: extraEnv, home = stateOfAgents([]) }: Launch): Child {
    const { workDir, project, root, guarded } = this.scope.place;
    const env = { ...inheritedEnvironment(), ...extraEnv, ...this.surroundings.env, ...this.env, PWD: workDir };
    const { sandbox, temp, cacheDirectories = [] } = this.surroundings;
    // An overlay must not hide the task's own files.
    const overlays = this.surroundings.overlays?.filter(
      ({ target }) => ![project, workDir].some((path) => isWithin(target, path)),
    );
    let wrapper: string[] = [];
    if (sandbox && this.mounts) {
      const needed = [
        root,
        project,
        ...guarded,
        ...command,
        ...Object.values<string | undefined>(env).map((value) => value ?? ''),
      ];
      const jail = {
        ...withHome(this.mounts, this.scope, { ...home, writable: [...home.writable, ...cacheDirectories] }),
        temp,
        cwd: workDir,
        needed,
        overlays,
      };
      wrapper = [
        sandbox.program,
        ...(sandbox.kind === 'bubblewrap' ? bubblewrapArguments(jail) : seatbeltArguments(jail)),
      ];
    }
    const child = startChild([...wrapper, ...command], workDir, env);
    if (child.process.pid !== undefined) this.surroundings.onStart(child.process.pid);
    return child;
  }
}

function withHome({ open, closed }: Mounts, { place }: Scope, home: HomeAccess): Mounts {
  // A tool could not make these itself, in a home that is read-only.
  const cargo = exists(inUserHome(['.cargo']).join()) ? ['.cargo/registry', '.cargo/git'] : [];
  for (const dir of [...inUserHome(['.npm', '.cache', ...cargo]), ...home.required]) makeFolder(dir);
  const writable = [...home.writable, ...inUserHome(PACKAGE_CACHES)].filter(exists);
  // The root is listed in case it lies in one of those folders.
  const closedAgain = [
    ...home.settings,
    ...place.guarded,
    place.root,
    place.project,
    getWorktreePoolsDirectory(),
  ].filter((path) => !open.includes(path) && exists(path) && writable.some((dir) => isWithin(dir, path)));
  return { open: [...open, ...writable], closed: [...closed, ...closedAgain] };
}

/** The editor's variables would let a confined process drive the editor, or make Electron apps start as Node. */
function inheritedEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(VSCODE_|ELECTRON_RUN_AS_NODE$)/.test(name)),
  );
}
