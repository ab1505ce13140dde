/** Runs a profile's commands in a task's worktree. What they write is never the task's change. */
import { t } from '@vscode/l10n';
import { basename, relative, sep } from 'node:path';
import { isSetupInput } from '../core/toolchains/manifests';
import { isWithin } from '../model/paths';
import { liveItems } from '../model/plan';
import type { WorktreeRange } from '../model/work';
import type { CheckResult } from '../operations/checkpoints';
import { exceptionsFor, scopeOf } from '../store/place';
import { readProfile } from '../store/profiles';
import { getItemEnvironment } from '../verification/commands';
import { getCheckKey } from '../verification/task-checks';
import { createConfinement } from '../worktrees/confinement';
import { installDependencies } from '../worktrees/provisioning';
import { resolveTreePath } from '../worktrees/tree-paths';
import { addWorktreeChange, MANUAL_EDIT } from '../worktrees/unsaved-changes';
import type { Worktree } from '../worktrees/worktree';
import { runLoggedCommand } from './turns';
import type { Workbench } from './workbench';

/** With `isShared`, tasks that start from one tree share one run of the command. */
export function runToolCommand(
  bench: Workbench,
  worktree: Worktree,
  command: string,
  cap: 'turn_minutes' | 'check_minutes',
  isShared = false,
): Promise<CheckResult> {
  const { catalog, task } = bench.read();
  const { checkPool, generatedPaths } = bench.equipment;
  async function run(): Promise<CheckResult> {
    bench.report({ phase: 'checking', item: undefined, doing: command });
    const confinement = createConfinement(
      scopeOf(catalog, task, [], worktree.paths),
      worktree,
      bench.surroundings,
      getItemEnvironment(task),
    );
    const result = await checkPool.semaphore
      .run(() => runLoggedCommand(bench, confinement, command, cap), bench.stop)
      .finally(() => {
        bench.sweep();
        worktree.sanitizeGitDirectories();
      });
    for (const path of await worktree.listUntrackedPaths())
      generatedPaths.add(resolveTreePath(worktree.source.root, path));
    return result;
  }
  const key = getCheckKey({ project: catalog.projectOf(task), task, command });
  return isShared ? checkPool.getResult(worktree.tree ?? '', key, run) : run();
}

/** Runs `setup`, unless the worktree has its result, and `build`. Returns whether each passed, by command. */
export async function provisionWorktree(bench: Workbench, worktree: Worktree): Promise<Record<string, boolean>> {
  const { catalog, task } = bench.read();
  const project = catalog.projectOf(task);
  const profile = readProfile(catalog.files, project.dir);
  const { setup = '', build = '' } = profile?.commands ?? {};
  const installed = await installDependencies(worktree, project, profile, (command) =>
    runToolCommand(bench, worktree, command, 'turn_minutes'),
  );
  const results = {
    ...(setup ? { [setup]: installed?.passed ?? true } : {}),
    ...(build ? { [build]: (await runToolCommand(bench, worktree, build, 'check_minutes')).passed } : {}),
  };
  for (const [command, passed] of Object.entries(results))
    if (!passed) bench.transcript.note(t('Before the task, {0} already fails.', command));
  return results;
}

/**
 * Restores the tracked files that tools rewrote, and leaves the files that they created out of the snapshots, unless the
 * plan names them. Returns the task's scratch paths, from the project.
 */
export async function dropToolOutput(
  bench: Workbench,
  worktree: Worktree,
  range: WorktreeRange,
  hasRunTools: boolean,
): Promise<string[]> {
  const { catalog, task, work } = bench.read();
  if (!hasRunTools) return work.tooling;
  const { plan } = catalog.planOf(task);
  const { grants, place } = scopeOf(catalog, task, exceptionsFor(plan, liveItems(plan)), worktree.paths);
  const generated = [...bench.equipment.generatedPaths].filter(
    (path) =>
      isWithin(worktree.source.root, path) &&
      !isSetupInput(basename(path)) &&
      !grants.some(({ base }) => isWithin(path, base)),
  );
  worktree.exclude(generated.map((path) => worktree.toTreePath(path)));
  const tree = await worktree.snapshot(range.ignoredPaths);
  if (work.worktree?.isOpened && !bench.isRepairing) {
    // The user may have saved a file there meanwhile, so the review keeps what is reverted.
    const { store } = worktree;
    const { reverted } = await addWorktreeChange(
      store,
      work.changes,
      MANUAL_EDIT,
      range.head,
      await store.diff(range.head, tree),
    );
    await bench.setWork(({ changes }) => ({ changes: { ...changes, reverted } }));
  }
  await worktree.revert(range.head);
  return [
    ...new Set([...work.tooling, ...generated.map((path) => relative(place.project, path).replaceAll(sep, '/'))]),
  ];
}
