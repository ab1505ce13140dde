/** The user's checkouts that a task's worktree is a copy of, and that accepting writes to. */
import { t } from '@vscode/l10n';
import { writeFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { getOrCreate } from '../model/maps';
import {
  isWithin,
  OWN_DIR,
  PROJECT_FILE,
  REPORT_FILE,
  segmentsBelow,
  shownFrom,
  STATE_FILE,
  TASK_FILE,
  TASK_TRASH_DIR,
  TASKS_DIR,
} from '../model/paths';
import { Refusal } from '../model/problem';
import type { Project } from '../model/project';
import { hasWorktree, WORKTREES_DIR } from '../model/repos';
import { ALWAYS_SCRATCH_PATTERNS } from '../model/scratch';
import type { Task } from '../model/task';
import { FILE_MODES, ObjectStore } from '../platform/object-store';
import { Repository } from '../platform/repository';
import { withTemporaryDirectory } from '../platform/temporary-directory';
import { copyIndex, WorkingTree } from '../platform/working-tree';
import type { Catalog } from '../store/catalog';
import { exists, isFolder, readText, replaceEntry } from '../store/disk';
import { configHome, getWorktreePoolsDirectory, homeFile, recordNameOf } from '../store/home';
import { checkoutsOf, RepoRegistry } from '../store/repos';
import { orProblem } from '../store/scan';
import { listWorkFiles, parseWork, WORK_DIR, workDirOf } from '../store/work-records';
import { DirectStore } from './direct-store';
import { findSourceRoot } from './isolation';
import { combineSubtrees, readSubtrees, resolveTreePath, ROOT_SUBTREE, toSubtreeName } from './tree-paths';

const STORES_DIRECTORY = 'repositories';
/** Names the last snapshot whose objects were copied from the user's repositories. */
const COPIED_TREE_FILE = 'copied-tree';

export function getSnapshotStoreDirectory(sourceRoot: string): string {
  return homeFile(WORK_DIR, STORES_DIRECTORY, recordNameOf(sourceRoot).slice(0, 32));
}

export function readCopiedTrees(store: ObjectStore): string[] {
  return readText(join(store.directory, COPIED_TREE_FILE))?.split('\n').filter(Boolean) ?? [];
}

export class Source {
  /** Equal for the tasks that share an integration commit. */
  readonly key: string;
  private readonly managementPaths: string[];
  private readonly taskParents: string[];
  private readonly repositories = new Map<string, Promise<Repository | undefined>>();
  private readonly taskDirectories = new Map<string, boolean>();
  private openedStore: Promise<ObjectStore> | undefined;

  private constructor(
    readonly root: string,
    readonly managementRoot: string,
    /** The projects whose files are in this source. */
    readonly projects: Project[],
    private readonly otherProjectDirectories: string[],
    private readonly registeredRoots: string[],
    /** The linked worktree that stands for a registered repository, by that repository's root. */
    private readonly linkedCheckouts: Map<string, string>,
  ) {
    this.key = formatSourceKey(root, linkedCheckouts);
    this.taskParents = projects.map(({ dir }) => join(dir, TASKS_DIR));
    this.managementPaths = [
      ...[STATE_FILE, REPORT_FILE, OWN_DIR].map((name) => join(managementRoot, name)),
      ...projects.flatMap(({ dir }) => [PROJECT_FILE, OWN_DIR, WORKTREES_DIR].map((name) => join(dir, name))),
      configHome(),
      getWorktreePoolsDirectory(),
    ];
  }

  static forProject(catalog: Catalog, project: Project, linkedCheckouts = new Map<string, string>()): Source {
    const root = findSourceRoot(project.dir);
    const { own = [], other = [] } = Object.groupBy(
      catalog.projects.filter(({ dir }) => isWithin(root, dir)),
      ({ dir }) => (findSourceRoot(dir) === root ? 'own' : 'other'),
    );
    const registeredRoots = own.flatMap(({ dir }) => {
      const registry = RepoRegistry.ofProject(catalog.files, dir);
      return registry.repos.map((repo) => registry.homeOf(repo));
    });
    return new Source(
      root,
      catalog.root,
      own,
      other.map(({ dir }) => dir),
      registeredRoots,
      linkedCheckouts,
    );
  }

  static forTask(catalog: Catalog, task: Task): Source {
    return Source.forProject(catalog, catalog.projectOf(task), listLinkedCheckouts(catalog, task));
  }

  /** Returns the directory of the user's checkout of a subtree, or the path of a file in it. */
  resolveCheckoutPath(treePath: string): string {
    const path = resolveTreePath(this.root, treePath);
    const [home, checkout] = [...this.linkedCheckouts].find(([root]) => isWithin(root, path)) ?? [];
    return home && checkout ? checkout + path.slice(home.length) : path;
  }

  /** The inverse of `resolveCheckoutPath`, for a real path. */
  toSourcePath(path: string): string {
    const [home, checkout] = [...this.linkedCheckouts].find(([, directory]) => isWithin(directory, path)) ?? [];
    return home && checkout ? home + path.slice(checkout.length) : path;
  }

  isLinked(subtreeName: string): boolean {
    return this.linkedCheckouts.has(resolveTreePath(this.root, subtreeName));
  }

  listRegisteredSubtrees(): string[] {
    return this.registeredRoots.map((root) => toSubtreeName(this.root, root));
  }

  isRegistered(subtreeName: string): boolean {
    return this.registeredRoots.includes(resolveTreePath(this.root, subtreeName));
  }

  /** Undefined for a source root that is a plain directory. */
  findRepository(subtreeName: string): Promise<Repository | undefined> {
    return getOrCreate(this.repositories, subtreeName, () => Repository.findAt(this.resolveCheckoutPath(subtreeName)));
  }

  /** The store holds every object of its snapshots, so they survive whatever happens to the user's repositories. */
  openStore(): Promise<ObjectStore> {
    return (this.openedStore ??= this.findRepository(ROOT_SUBTREE).then((repository) =>
      ObjectStore.open(getSnapshotStoreDirectory(this.root), repository?.objectFormat),
    ));
  }

  /** Returns a view of `store` that also reads the objects of the named repositories. */
  async addAlternates(store: ObjectStore, subtreeNames: Iterable<string>): Promise<ObjectStore> {
    const repositories = await Promise.all([...subtreeNames].map((name) => this.findRepository(name)));
    return store.withAlternates(repositories.flatMap((repository) => repository?.objectDirectory ?? []));
  }

  async openWorkingTree(
    subtreeName: string,
    directory: string,
    indexFile: string,
    store: ObjectStore,
  ): Promise<WorkingTree> {
    const repository = await this.findRepository(subtreeName);
    return new WorkingTree(
      directory,
      repository?.gitDirectory ?? store.directory,
      indexFile,
      store,
      await repository?.getFilterOverrides(),
    );
  }

  /** Whether a path is one of Plan Manager's own, which change during a run and so are in no snapshot. */
  isManagementPath(path: string): boolean {
    if (this.managementPaths.some((directory) => isWithin(directory, path))) return true;
    const parent = this.taskParents.find((directory) => isWithin(directory, path));
    const [name] = parent === undefined ? [] : segmentsBelow(parent, path);
    if (parent === undefined || name === undefined) return false;
    // A repository may keep code of its own in tasks/.
    const directory = join(parent, name);
    return (
      name === TASK_TRASH_DIR || getOrCreate(this.taskDirectories, directory, () => exists(join(directory, TASK_FILE)))
    );
  }

  /** Returns the paths, relative to a repository, at or below which it may hold management files. */
  listManagementPrefixes(subtreeName: string): string[] {
    const directory = resolveTreePath(this.root, subtreeName);
    return [...this.managementPaths, ...this.taskParents]
      .filter((path) => path !== directory && isWithin(directory, path))
      .map((path) => shownFrom(directory, path));
  }

  async removeManagementFiles(store: ObjectStore, snapshot: string): Promise<string> {
    const names = [...(await readSubtrees(store, snapshot)).keys()];
    const prefixes = names.flatMap((name) => this.listManagementPrefixes(name).map((prefix) => `${name}/${prefix}`));
    const paths = [...(await store.listEntries(snapshot, prefixes)).keys()];
    return store.editTree(
      snapshot,
      paths.filter((path) => this.isManagementPath(resolveTreePath(this.root, path))).map((path) => [path, null]),
    );
  }

  /** Snapshots HEAD with the uncommitted, unignored files, and copies the objects into the store. */
  async snapshot(): Promise<string> {
    const store = await this.openStore();
    const subtrees = await this.snapshotRepositories(store);
    const view = await this.addAlternates(store, subtrees.keys());
    return this.retain(view, await combineSubtrees(view, subtrees));
  }

  /** Copies the objects of `snapshot`, which `view` reads, into the store. */
  async retain(view: ObjectStore, snapshot: string): Promise<string> {
    const known = readCopiedTrees(view);
    if (!known.includes(snapshot)) {
      await view.copyObjects([snapshot], known);
      const file = join(view.directory, COPIED_TREE_FILE);
      replaceEntry(file, (temporary) => writeFileSync(temporary, snapshot), `${file}.${process.pid}`);
    }
    return snapshot;
  }

  /** Returns the tree of each repository. Their objects may be only in the user's repositories. */
  async snapshotRepositories(store: ObjectStore): Promise<Map<string, string>> {
    for (const checkout of this.linkedCheckouts.values())
      if (!exists(checkout)) throw new Refusal(t('The worktree {0} is gone. Add it again, or remove it.', checkout));
    const subtrees = new Map<string, string>();
    const pending = new Set([this.root, ...this.registeredRoots.filter((root) => exists(join(root, '.git')))]);
    for (const directory of pending) {
      const name = toSubtreeName(this.root, directory);
      const { tree, nestedRoots } = await this.snapshotRepository(name, store);
      subtrees.set(name, tree);
      const excluded =
        nestedRoots.length > 0 ? [...this.otherProjectDirectories, ...(await this.listUntrustedRoots())] : [];
      for (const root of nestedRoots) if (!excluded.includes(root)) pending.add(root);
    }
    return subtrees;
  }

  /** Returns the repositories whose `.git` an in-place task wrote. git would run the programs that it named there. */
  private async listUntrustedRoots(): Promise<string[]> {
    const roots: string[] = [];
    for (const { dir } of this.projects) {
      for (const file of listWorkFiles(workDirOf(dir))) {
        const work = orProblem([], () => parseWork(file, readText(file)));
        if (!work?.changes.outOfScope) continue;
        const store = new DirectStore(dir, work.taskDirectory);
        const { base, head } = work.changes.outOfScope;
        for (const { path } of await store.objects.diff(base, head)) {
          const [root = '', rest] = `${store.resolveTreePath(path)}${sep}`.split(`${sep}.git${sep}`);
          if (rest !== undefined) roots.push(root);
        }
      }
    }
    return roots;
  }

  private snapshotRepository(name: string, store: ObjectStore): Promise<{ tree: string; nestedRoots: string[] }> {
    return withTemporaryDirectory(async (temporary) => {
      const checkout = this.resolveCheckoutPath(name);
      const indexFile = join(temporary, 'index');
      const repository = await this.findRepository(name);
      if (repository) await copyIndex(join(repository.gitDirectory, 'index'), indexFile);
      const workingTree = await this.openWorkingTree(
        name,
        checkout,
        indexFile,
        await this.addAlternates(store, [name]),
      );
      const [status, indexed] = await Promise.all([
        workingTree.getStatus(ALWAYS_SCRATCH_PATTERNS),
        workingTree.git.list(['ls-files', '-z', '--stage']),
      ]);

      const toAbsolute = (path: string): string => resolveTreePath(this.root, `${name}/${path}`);
      const prefixes = this.listManagementPrefixes(name);
      const isExcluded = (path: string): boolean =>
        prefixes.some((prefix) => path.startsWith(prefix)) && this.isManagementPath(toAbsolute(path));
      const getPath = (row: string): string => row.slice(row.indexOf('\t') + 1);
      await workingTree.stage({
        present: status.present.filter((path) => !isExcluded(path)),
        deleted: [...status.deleted, ...indexed.map(getPath).filter(isExcluded)],
      });
      const submodules = indexed.filter((row) => row.startsWith(FILE_MODES.gitlink)).map(getPath);
      const nested = [
        ...submodules.filter((path) => exists(join(checkout, path, '.git'))),
        // One whose .git is a file is a linked worktree, such as another tool's.
        ...status.repositories.filter((path) => isFolder(join(checkout, path, '.git'))),
      ];
      return {
        tree: await workingTree.writeTree(),
        nestedRoots: nested.filter((path) => !isExcluded(path)).map(toAbsolute),
      };
    });
  }
}

/** Returns the worktrees that `repo worktree add` gave the task, by the root of their repository. */
export function listLinkedCheckouts(catalog: Catalog, task: Task): Map<string, string> {
  if (catalog.workOf(task).repos.repo_scope.length === 0) return new Map();
  return new Map(
    checkoutsOf(catalog, task)
      .repos.filter(hasWorktree)
      .map(({ home, checkout }) => [home, checkout]),
  );
}

const formatSourceKey = (root: string, linkedCheckouts: Map<string, string>): string =>
  JSON.stringify([root, ...linkedCheckouts]);

/** Returns the `key` of the task's source, given its root. */
export function getSourceKey(catalog: Catalog, task: Task, sourceRoot: string): string {
  return formatSourceKey(sourceRoot, listLinkedCheckouts(catalog, task));
}
