import { t } from '@vscode/l10n';
import { dirname } from 'node:path';
import { isWithin } from '../model/paths';
import { Refusal } from '../model/problem';
import { Catalog } from './catalog';
import { ChangeSet, type Change } from './change-set';
import { commit, finishInterruptedCommit, StaleRead } from './commit';
import { realPath } from './disk';
import type { Buffers } from './files';
import { configHome } from './home';
import { withLock } from './lock';
import { PatientCatalog } from './patient-catalog';
import { existingFolder, isSetUp, runDirOf } from './roots';
import { inSlices } from './slices';

const TRIES = 5;

/**
 * Reads afresh, decides, and writes, all under lock. The config folder's lock orders this user's writers, however
 * symlinks lead them to a project; the root's lock orders them with other users'.
 */
export function transact<Result>(
  root: string,
  buffers: Buffers | undefined,
  decide: (catalog: Catalog, changes: ChangeSet) => Result | Promise<Result>,
): Promise<Result> {
  async function work(): Promise<Result> {
    existingFolder(root);
    await finishInterruptedCommit();
    for (let tried = 1; ; tried++) {
      // Only an editor has buffers, and its thread is shared.
      const catalog = new (buffers ? PatientCatalog : Catalog)(root, buffers);
      const decideAnew = async (): Promise<[Result, ChangeSet]> => {
        const changes = new ChangeSet(catalog.files);
        return [await decide(catalog, changes), changes];
      };
      const [result, changes] = await (catalog instanceof PatientCatalog
        ? inSlices(catalog.patiently(decideAnew))
        : decideAnew());
      for (const change of changes.list()) assertStaysInside(catalog, change);
      try {
        await commit(root, changes.list(), buffers);
        return result;
      } catch (error) {
        if (!(error instanceof StaleRead) || tried === TRIES) throw error;
      }
    }
  }
  // A folder that is not a root, or not yet one, gets no lock of ours.
  return withLock(configHome(), () => (isSetUp(root) ? withLock(runDirOf(root), work) : work()));
}

/** A cloned repository may hold a link named like one of our files. We write with the user's rights, so not there. */
function assertStaysInside(catalog: Catalog, change: Change): void {
  const touched =
    change.kind === 'move'
      ? [dirname(change.path), change.to]
      : [change.kind === 'erase' ? dirname(change.path) : change.path];
  for (const path of touched) {
    const real = realPath(path);
    if (real === path || isWithin(configHome(), path)) continue;
    const isInside = [catalog.root, ...catalog.projects.map((project) => project.dir)].some((dir) =>
      isWithin(dir, real),
    );
    if (!isInside || /[\\/]\.git[\\/]/i.test(real)) {
      throw new Refusal(t('{0} is a link to {1}, where Plan Manager does not write.', path, real));
    }
  }
}
