/** Runs checks on a snapshot, in a worktree that no agent turn has touched. */
import { t } from '@vscode/l10n';
import { getLeaseId, type Lease } from '../execution/lease';
import { endLeftovers, markOf } from '../execution/leftovers';
import { sandboxUnder } from '../execution/means';
import type { Overlay } from '../model/sensitivity';
import type { CheckResult } from '../operations/checkpoints';
import { withTemporaryDirectory } from '../platform/temporary-directory';
import type { Catalog } from '../store/catalog';
import { scopeOf } from '../store/place';
import { readProfile } from '../store/profiles';
import { createConfinement } from '../worktrees/confinement';
import { linkSiblings } from '../worktrees/links';
import { copyIncludedFiles, installDependencies } from '../worktrees/provisioning';
import type { Source } from '../worktrees/source';
import { Worktree } from '../worktrees/worktree';
import { CheckPool, getItemEnvironment, runShellCommand } from './commands';
import { getCheckKey, type TreeCheck } from './task-checks';

export interface CheckFailure {
  check: TreeCheck;
  result: CheckResult;
}

interface VerifierOptions {
  catalog: Catalog;
  source: Source;
  /** Given by a run, whose checks share a cap and their results. */
  checkPool?: CheckPool;
  /** Its processes carry the mark of this lease, so that the next run can kill them after a crash. */
  lease: Pick<Lease, 'runner' | 'since' | 'task'>;
  signal?: AbortSignal;
  overlays?: Overlay[];
}

export class TreeVerifier {
  private worktree: Worktree | undefined;
  /** The results of `setup` and `build` on the tree that is checked out, by project directory. */
  private readonly provisioned = new Map<string, Partial<Record<TreeCheck['kind'], CheckResult>>>();

  private constructor(
    private readonly options: Required<VerifierOptions>,
    private readonly temporaryDirectory: string,
  ) {}

  static use<Result>(options: VerifierOptions, use: (verifier: TreeVerifier) => Promise<Result>): Promise<Result> {
    return withTemporaryDirectory(async (directory) => {
      const defaults = {
        checkPool: new CheckPool(options.catalog.user.settings),
        signal: new AbortController().signal,
        overlays: [],
      };
      const verifier = new TreeVerifier({ ...defaults, ...options }, directory);
      try {
        return await use(verifier);
      } finally {
        verifier.worktree?.release();
      }
    });
  }

  /** Stops at the first failure. `results` gets each result by `getCheckKey`. */
  async findFailure(
    tree: string,
    checks: TreeCheck[],
    results?: Map<string, CheckResult>,
  ): Promise<CheckFailure | undefined> {
    for (const check of checks) {
      const result = await this.run(tree, check);
      results?.set(getCheckKey(check), result);
      if (!result.passed) return { check, result };
    }
    return undefined;
  }

  run(tree: string, check: TreeCheck): Promise<CheckResult> {
    return this.options.checkPool.getResult(tree, getCheckKey(check), async () => {
      const worktree = await this.checkOut(tree);
      worktree.linkTasks([check.task]);
      const provisioning = await this.provision(worktree, check);
      return provisioning[check.kind] ?? this.runCommand(worktree, check);
    });
  }

  private async checkOut(tree: string): Promise<Worktree> {
    const { source, overlays } = this.options;
    const worktree = (this.worktree ??= await Worktree.acquire(source, { purpose: 'verification' }));
    if (worktree.tree === tree) return worktree;
    this.provisioned.clear();
    await worktree.reset(tree, false);
    await worktree.createGitDirectories(tree);
    linkSiblings(worktree.slot, source.root, overlays);
    return worktree;
  }

  private async provision(
    worktree: Worktree,
    { task, project }: TreeCheck,
  ): Promise<Partial<Record<TreeCheck['kind'], CheckResult>>> {
    let results = this.provisioned.get(project.dir);
    if (results) return results;
    const profile = readProfile(this.options.catalog.files, project.dir);
    const run = (kind: 'setup' | 'build', command: string): Promise<CheckResult> =>
      this.runCommand(worktree, { kind, command, task, project });
    await copyIncludedFiles(worktree, project, profile);
    const setup = await installDependencies(worktree, project, profile, (command) => run('setup', command));
    results = {
      setup: setup ?? { passed: true, by: 'command', evidence: t('The dependencies were installed already.') },
      build: profile?.commands.build ? await run('build', profile.commands.build) : undefined,
    };
    this.provisioned.set(project.dir, results);
    return results;
  }

  private async runCommand(worktree: Worktree, check: TreeCheck): Promise<CheckResult> {
    const { catalog, checkPool, lease, signal, overlays } = this.options;
    const { sandbox } = sandboxUnder(checkPool.settings);
    const surroundings = {
      sandbox,
      overlays,
      temp: this.temporaryDirectory,
      env: markOf(lease.runner, getLeaseId(lease)),
      onStart: () => undefined,
    };
    const confinement = createConfinement(
      scopeOf(catalog, check.task, [], worktree.paths),
      worktree,
      surroundings,
      getItemEnvironment(check.task, check.item),
    );
    const { check_minutes: checkMinutes, turn_minutes: turnMinutes } = checkPool.settings.caps;
    const minutes = check.kind === 'setup' ? turnMinutes : checkMinutes;
    try {
      return await checkPool.semaphore.run(() => runShellCommand(confinement, check.command, minutes, signal), signal);
    } finally {
      if (sandbox?.kind !== 'bubblewrap') endLeftovers(lease.runner, getLeaseId(lease), undefined);
      worktree.sanitizeGitDirectories();
    }
  }
}
