import { isWithin } from '../model/paths';
import { firstOverviewOf, overviewOf } from '../operations/overview';
import { Catalog } from '../store/catalog';
import { Keeper } from '../store/keeper';
import type { FoundRoot } from '../store/roots';
import { inSlices } from '../store/slices';
import { RootView } from './root-view';

/** With more tasks than this, checking every file takes long enough to be seen. */
const MANY_TASKS = 1_000;

export function areLarge(roots: RootView[]): boolean {
  return roots.some(({ catalog }) => catalog.tasks.length > MANY_TASKS);
}

/** Reads roots in slices, and each time only the files that changed. One reading may run at a time. */
export class RootReader {
  private readonly keeper = new Keeper();

  /** The tasks without their plans, which a large root can show far sooner. Nothing is kept of it. */
  async glance(roots: FoundRoot[]): Promise<RootView[]> {
    const views: RootView[] = [];
    for (const found of roots) {
      const catalog = Catalog.toShow(found.dir);
      await inSlices(catalog.readAhead());
      views.push(new RootView(found, catalog, firstOverviewOf(catalog)));
    }
    return views;
  }

  /** Given `hints`, it takes all but those paths to be unchanged. `watch` is called before the tasks are read. */
  async read(
    roots: FoundRoot[],
    hints: string[] | undefined,
    watch: (catalogs: Catalog[]) => void,
  ): Promise<RootView[]> {
    await inSlices(
      this.keeper.sweep(hints && ((path) => hints.some((hint) => isWithin(hint, path) || isWithin(path, hint)))),
    );
    const opened = roots.map((found) => ({ found, catalog: Catalog.toShow(found.dir, this.keeper) }));
    watch(opened.map(({ catalog }) => catalog));
    const views: RootView[] = [];
    for (const { found, catalog } of opened)
      views.push(new RootView(found, catalog, await inSlices(overviewOf(catalog))));
    return views;
  }

  forget(): void {
    this.keeper.clear();
  }
}
