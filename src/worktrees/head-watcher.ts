/** Notices that the user has moved HEAD under an in-place run, which replaces files that the task did not change. */
import { join } from 'node:path';
import { Repository } from '../platform/repository';
import { statOf } from '../store/disk';

interface Head {
  commit: string;
  /** `HEAD` if it is detached. */
  branch: string;
}

export interface HeadMove {
  /** Set if the user switched to another branch with other files. */
  switched?: { from: string; to: string };
  /** The files that git replaced, and that nobody has changed since. */
  replacedPaths: string[];
}

export class HeadWatcher {
  private since = Date.now();
  private signature: string | undefined;

  private constructor(
    private readonly repository: Repository,
    private head: Head,
  ) {}

  static async watch(directory: string): Promise<HeadWatcher | undefined> {
    const repository = await Repository.findContaining(directory);
    return repository && new HeadWatcher(repository, await readHead(repository));
  }

  /** Whether a branch switch is possible since the last call, at the cost of two stats. */
  mayHaveSwitched(): boolean {
    const previous = this.signature;
    this.signature = ['HEAD', 'reftable']
      .map((name) => statOf(join(this.repository.gitDirectory, name))?.ctimeMs)
      .join();
    return this.signature !== previous;
  }

  /** Reports the move since the last call of `findMove` that found no switch. With `isPeek`, it changes nothing. */
  async findMove(isSandboxed: boolean, isPeek = false): Promise<HeadMove> {
    const { repository, head: before, since } = this;
    const head = await readHead(repository);
    const move: HeadMove = { replacedPaths: [] };
    if (before.commit !== '' && head.commit !== '' && head.commit !== before.commit) {
      // A commit that existed before is not the agent's work, and in a sandbox the agent cannot commit at all.
      const cutoff = `--before=${Math.floor(since / 1000)}`;
      const older = await repository.git.query('rev-list', cutoff, `${before.commit}..${head.commit}`);
      const isNew =
        1000 * Number(await repository.git.query('log', '-1', '--no-show-signature', '--format=%ct')) > since;
      if (head.branch !== before.branch && !isNew) move.switched = { from: formatHead(before), to: formatHead(head) };
      if (isSandboxed || !isNew || older !== '') {
        const names = await repository.git.list(['diff-tree', '-r', '-z', '--name-only', before.commit, head.commit]);
        const dirty = new Set(await repository.listDirtyPaths());
        move.replacedPaths = names
          .map((name) => join(repository.rootDirectory, name))
          .filter((path) => !dirty.has(path));
      }
    }
    if (!move.switched && !isPeek) [this.head, this.since] = [head, Date.now()];
    return move;
  }
}

async function readHead({ git }: Repository): Promise<Head> {
  const [commit = '', branch = ''] = (await git.query('rev-parse', 'HEAD', '--abbrev-ref', 'HEAD')).split('\n');
  return { commit, branch };
}

function formatHead({ commit, branch }: Head): string {
  return branch === 'HEAD' ? commit.slice(0, 8) : branch;
}
