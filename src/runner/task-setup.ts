/** What comes before a task's first step in any run: recovery, its worktree, and how the project's checks stand. */
import { t } from '@vscode/l10n';
import { join } from 'node:path';
import { itemState } from '../model/approval';
import { listAllDependencies } from '../model/dependencies';
import { shownFrom } from '../model/paths';
import { liveItems } from '../model/plan';
import { commandsIn } from '../model/profile';
import { scratchAmong } from '../model/scratch';
import type { Task } from '../model/task';
import { aFew } from '../model/text';
import { isNonEmpty, type WorktreeRange } from '../model/work';
import type { CheckResult } from '../operations/checkpoints';
import { Git } from '../platform/git';
import type { Catalog } from '../store/catalog';
import { exists } from '../store/disk';
import { Files } from '../store/files';
import { getWorktreePoolsDirectory } from '../store/home';
import { exceptionsFor, placeOf, scopeOf } from '../store/place';
import { readProfile } from '../store/profiles';
import { listUnrestorableFiles } from '../worktrees/audit';
import { findSourceRoot } from '../worktrees/isolation';
import { rebaseRange } from '../worktrees/ranges';
import { addIgnoredExceptions } from '../worktrees/scope-enforcement';
import { Source } from '../worktrees/source';
import { Worktree } from '../worktrees/worktree';
import { awaitAnswer, consult } from './consult';
import { Ending } from './endings';
import { projectCheckJob } from './job';
import { recoverUnsavedChanges, workShift } from './shift';
import { dropToolOutput, provisionWorktree, runToolCommand } from './task-provisioning';
import { runCommand } from './turns';
import type { Workbench } from './workbench';

export async function setUpTask(bench: Workbench, asksFirst: boolean): Promise<void> {
  const { equipment } = bench;
  await recoverUnsavedChanges(bench);
  const { catalog, task, work } = bench.read();
  if (catalog.planOf(task).standing === 'missing') throw new Ending('blocked', 'session-ended-no-plan');
  if (work.waitingUntil !== null) equipment.agents.remember(work.waitingUntil);

  const isReplayGiven = work.request?.kind === 'replay' && equipment.manners.replays;
  if (isReplayGiven) await bench.setWork({ request: null });
  else if (work.request) await awaitAnswer(bench, work.request);

  const wasAsked = bench.read().work.answer?.kind === 'start';
  if ((asksFirst || wasAsked) && !(await consult(bench, { kind: 'start', item: null, text: task.title })).yes) {
    throw new Ending('paused', t('You said not to start it.'));
  }

  await checkOutDependencies(bench);
  await (bench.held.isolation === 'worktree' ? setUpWorktree(bench) : setUpInPlace(bench));
}

async function setUpInPlace(bench: Workbench): Promise<void> {
  const { catalog, task, work } = bench.read();
  const place = { ...placeOf(catalog, task), tracked: [] };
  const tracked = new Set<string>();
  for (const directory of [place.project, ...place.repos.map(({ home }) => home).filter(exists)]) {
    const { stdout } = await new Git(directory).tryRun(['ls-files', '-z']);
    const files = stdout
      .split('\0')
      .filter(Boolean)
      .map((path) => join(directory, path));
    for (const path of scratchAmong(place, files)) tracked.add(path);
  }
  await bench.setWork({ tracked: [...tracked] });

  const unrestorable = await describeUnrestorableFiles(bench.read().catalog, task);
  if (unrestorable) bench.transcript.note(unrestorable);
  if (work.baseline !== null) return;
  const baseline = await runBaselineChecks(bench, async (command) => {
    const { result } = await workShift(
      bench,
      projectCheckJob(bench, command, true),
      { isBaseline: true },
      (confinement) => runCommand(bench, confinement, command, 'check_minutes'),
    );
    return result;
  });
  await bench.setWork({ baseline });
}

/** Returns a warning that names the files in scope which a discard of an in-place run could not restore, if any. */
export async function describeUnrestorableFiles(catalog: Catalog, task: Task): Promise<string | undefined> {
  const { plan } = catalog.planOf(task);
  const scope = scopeOf(catalog, task, exceptionsFor(plan, liveItems(plan)));
  const paths = await listUnrestorableFiles(scope);
  if (paths.length === 0) return undefined;
  const names = aFew(
    paths.map((path) => shownFrom(scope.place.project, path)),
    20,
  );
  return t('These files in the scope of {0} are too large to be restored if it changes them: {1}', task.id, names);
}

/** Returns whether each of the project's checks passes. Only those that pass now have to pass at the end. */
async function runBaselineChecks(
  bench: Workbench,
  run: (command: string) => Promise<CheckResult>,
): Promise<Record<string, boolean>> {
  const baseline: Record<string, boolean> = {};
  for (const command of commandsIn(readProfile(new Files(), bench.held.projectDir))) {
    bench.report({ phase: 'checking', item: undefined, doing: command });
    const { passed } = await run(command);
    baseline[command] = passed;
    bench.transcript.note(
      passed ? t('Before the task, {0} passes.', command) : t('Before the task, {0} already fails.', command),
    );
  }
  return baseline;
}

export async function setUpWorktree(bench: Workbench): Promise<void> {
  const { catalog, task, work } = bench.read();
  const { plan, approval } = catalog.planOf(task);
  const hasOpenSteps = plan.steps.some((step) => itemState(plan, step, approval) === 'open');
  // A task whose steps are all done keeps its own result, and leaves the merging to the queue.
  const range = await (hasOpenSteps || !isNonEmpty(work.changes.worktree)
    ? moveOntoIntegration(bench)
    : work.changes.worktree);
  const worktree = await bench.attachWorktree(range);
  const provisioned = await provisionWorktree(bench, worktree);
  const baseline = work.baseline ?? {
    ...provisioned,
    ...(await runBaselineChecks(bench, (command) => runToolCommand(bench, worktree, command, 'check_minutes', true))),
  };
  const tooling = await dropToolOutput(
    bench,
    worktree,
    range,
    Object.keys({ ...provisioned, ...(work.baseline ? {} : baseline) }).length > 0,
  );
  const startCommits =
    work.changes.worktree?.base === range.base ? work.startCommits : await worktree.readHeadCommits();
  await bench.setWork(({ changes }) => ({ changes: { ...changes, worktree: range }, baseline, tooling, startCommits }));
}

/** Returns the task's change on top of the integration commit, or as it was if the two conflict. */
async function moveOntoIntegration(bench: Workbench): Promise<WorktreeRange> {
  const { catalog, task, work } = bench.read();
  const { integration } = bench.mergeQueue;
  const { source } = integration;
  const { tree, included } = await integration.getState(catalog);
  const missing = listAllDependencies(catalog, task).find(
    (dependency) =>
      isNonEmpty(catalog.workOf(dependency).changes.worktree) &&
      findSourceRoot(catalog.projectOf(dependency).dir) === source.root &&
      !included.some((pending) => pending.task.dir === dependency.dir),
  );
  if (missing)
    throw new Ending(
      'blocked',
      t('The changes of {0} do not apply to your checkout. Accept {0} or run it again, then retry.', missing.id),
    );

  const own = work.changes.worktree;
  const rebased = isNonEmpty(own) ? await rebaseRange(await source.openStore(), own, tree) : undefined;
  const range =
    own && rebased?.conflicts.length ? own : (rebased?.range ?? { base: tree, head: tree, ignoredPaths: [] });
  const { plan } = catalog.planOf(task);
  const paths = { sourceRoot: source.root, directory: getWorktreePoolsDirectory() };
  return addIgnoredExceptions(source, range, scopeOf(catalog, task, exceptionsFor(plan, liveItems(plan)), paths));
}

/** Checks out the results of the task's dependencies in other repositories, for it to read. */
async function checkOutDependencies(bench: Workbench): Promise<void> {
  const { catalog, task } = bench.read();
  const ownRoot = findSourceRoot(bench.held.projectDir);
  const roots = new Set([ownRoot]);
  for (const dependency of listAllDependencies(catalog, task)) {
    const source = isNonEmpty(catalog.workOf(dependency).changes.worktree)
      ? Source.forTask(catalog, dependency)
      : undefined;
    if (!source || roots.has(source.root)) continue;
    roots.add(source.root);
    const { tree } = await bench.equipment.getMergeQueue(bench.held.session, source).integration.getState(catalog);
    const worktree = await Worktree.acquire(source, { purpose: 'verification' });
    bench.addOverlay(worktree);
    await worktree.reset(tree, false);
  }
}
