import { statfsSync, watch, type FSWatcher, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { atOnce } from '../model/pausing';
import { errorCode } from '../model/problem';
import { Keeper } from './keeper';
import { inSlices } from './slices';

/** ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs. On a shared disk, another machine's writes raise no event. */
const LOCAL_DISKS = [0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0x01021994, 0x794c7630];
/** Each takes one of the user's limited inotify watches. */
const MAX_WATCHERS = 20_000;
/** The kernel drops events in silence once 16,384 are waiting. */
const MAX_BURST = 1_000;
const LULL_MS = 500;

/**
 * Puts the sweep off until the questions pause, on Linux, where a write has queued its event by the time it returns.
 * Every folder above a kept path is watched. Where that cannot be done, it sweeps first.
 */
export class WatchingKeeper extends Keeper {
  /** A folder that is not there has no watcher; its parent's tells when it appears. */
  private readonly watchers = new Map<string, FSWatcher | undefined>();
  private isWatching = process.platform === 'linux';
  private isInDoubt = false;
  private burst = 0;
  /** A write through a memory map, or through a hard link made since the reading, raises no event. */
  private readonly lull = setTimeout(() => void inSlices(this.sweep()), LULL_MS).unref();

  /** Once this is done, nothing is kept that changed before it was called. */
  async catchUp(): Promise<void> {
    // The first turn may end the round of polling that was under way. The second follows a whole one.
    do {
      if (this.isInDoubt) this.clear();
      await nextTurn();
      await nextTurn();
    } while (this.isInDoubt);
    if (!this.isWatching) atOnce(this.sweep());
    else this.lull.refresh();
  }

  override clear(): void {
    for (const watcher of this.watchers.values()) watcher?.close();
    this.watchers.clear();
    this.isInDoubt = false;
    super.clear();
  }

  protected override inspect(path: string): Stats | undefined {
    this.watchFolder(dirname(path));
    const stats = super.inspect(path);
    if (stats?.isDirectory()) this.watchFolder(path);
    return stats;
  }

  private watchFolder(dir: string): void {
    if (!this.isWatching || this.watchers.has(dir)) return;
    if (dirname(dir) !== dir) this.watchFolder(dirname(dir));
    try {
      if (this.watchers.size >= MAX_WATCHERS || !LOCAL_DISKS.includes(statfsSync(dir).type)) {
        this.giveUp();
        return;
      }
      const watcher = watch(dir, { persistent: false }, (_event, name) => this.notice(join(dir, name ?? '')));
      this.watchers.set(
        dir,
        watcher.on('error', () => this.giveUp()),
      );
    } catch (error) {
      if (errorCode(error) === 'ENOENT') this.watchers.set(dir, undefined);
      else this.giveUp();
    }
  }

  private notice(path: string): void {
    if (this.burst++ === 0) setImmediate(() => (this.burst = 0));
    // A watcher follows its folder to wherever that is moved.
    if (this.watchers.has(path) || this.burst > MAX_BURST) this.isInDoubt = true;
    this.forget(path);
  }

  private giveUp(): void {
    this.isWatching = false;
    this.isInDoubt = true;
  }
}
