import type { Stats } from 'node:fs';
import { dirname } from 'node:path';
import type { Pausing } from '../model/pausing';
import { statOf } from './disk';

/** A disk's clock is coarse, so a file this young can change again and keep its times. */
const SETTLING_MS = 2_000;

interface Kept {
  value: unknown;
  /** Of the path just before it was read. Undefined where there was nothing. */
  stamp: Stamp | undefined;
}
type Stamp = Pick<Stats, 'ino' | 'size' | 'mtimeMs' | 'ctimeMs'>;

function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): Stamp {
  return { ino, size, mtimeMs, ctimeMs: Date.now() - ctimeMs < SETTLING_MS ? NaN : ctimeMs };
}

function isUnchanged(then: Stamp | undefined, now: Stats | undefined): boolean {
  if (!then || !now) return !then && !now;
  return then.ino === now.ino && then.size === now.size && then.mtimeMs === now.mtimeMs && then.ctimeMs === now.ctimeMs;
}

/**
 * What a long-lived process made of files and folders, from one reading of a root to the next. What is made of a path
 * may rest only on that path and on what was kept of those below it. Sweep before each reading.
 */
export class Keeper {
  private readonly kept = new Map<string, Kept>();
  private readonly derived = new Map<string, { from: readonly unknown[]; value: unknown }>();
  /** A reading during which this grows is not kept. */
  private doubts = 0;

  of<Value>(path: string, read: () => Value): Value {
    const known = this.kept.get(path);
    if (known) return known.value as Value;
    const keep = this.beforeReading(path);
    try {
      return keep(read());
    } catch (error) {
      this.doubts++;
      throw error;
    }
  }

  /** The same for a long reading, which must not throw. */
  *ofLong<Value>(path: string, reading: Pausing<Value>): Pausing<Value> {
    const known = this.kept.get(path);
    return known ? (known.value as Value) : this.beforeReading(path)(yield* reading);
  }

  /** Keeps what was made of other kept values, for as long as they are the same ones. */
  madeFrom<Value>(name: string, from: readonly unknown[], make: () => Value): Value {
    const known = this.derived.get(name);
    if (known?.from.length === from.length && known.from.every((part, at) => part === from[at]))
      return known.value as Value;
    const value = make();
    this.derived.set(name, { from, value });
    return value;
  }

  /** Forgets what has changed on disk, among the paths that are suspected of it. */
  *sweep(isSuspect: (path: string) => boolean = () => true): Pausing {
    for (const [path, { stamp }] of this.kept) {
      if (!isSuspect(path)) continue;
      if (!isUnchanged(stamp, statOf(path))) this.forget(path);
      yield;
    }
  }

  clear(): void {
    this.doubts++;
    this.kept.clear();
    this.derived.clear();
  }

  protected forget(path: string): void {
    this.doubts++;
    this.kept.delete(path);
    if (dirname(path) !== path) this.forget(dirname(path));
  }

  protected inspect(path: string): Stats | undefined {
    return statOf(path);
  }

  /** Gives the function that keeps what is then read. */
  private beforeReading(path: string): <Value>(value: Value) => Value {
    const doubts = this.doubts;
    const stats = this.inspect(path);
    // What has another name can change under that one. Nor is anything kept that rests on it.
    if (stats?.isSymbolicLink() || (stats?.isFile() && stats.nlink > 1)) this.doubts++;
    const stamp = stats && stampOf(stats);
    return (value) => {
      if (this.doubts === doubts) this.kept.set(path, { value, stamp });
      return value;
    };
  }
}
