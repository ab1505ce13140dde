import type { Pausing } from '../model/pausing';
import type { Project } from '../model/project';
import { Catalog } from './catalog';
import type { TaskScan } from './scan';

/** For a thread that others share. Most decisions need one task, and only trying one tells whether it needs thousands. */
export class PatientCatalog extends Catalog {
  /** During a try, the projects that it asked for and that are not read yet. */
  private unread: Project[] | undefined;

  /** `work` must only read. Where it asks for a project's tasks, it is broken off until they have been read in steps. */
  *patiently<Result>(work: () => Result): Pausing<Result> {
    const first = this.attempt(work);
    if ('result' in first) return first.result;
    yield* this.scan(first.unread);
    const second = this.attempt(work);
    if ('result' in second) return second.result;
    yield* this.readAhead();
    yield;
    return work();
  }

  protected override scanOf(project: Project): TaskScan {
    if (!this.unread || this.hasScanned(project)) return super.scanOf(project);
    this.unread.push(project);
    throw new Error(`${project.dir} is not read yet.`);
  }

  /** What `work` made of being broken off does not count, even if it caught the error. */
  private attempt<Result>(work: () => Result): { result: Result } | { unread: Project } {
    const unread: Project[] = (this.unread = []);
    try {
      const result = work();
      // An asynchronous `work` that was broken off rejects instead of throwing.
      if (unread[0] && result instanceof Promise) result.catch(() => undefined);
      return unread[0] ? { unread: unread[0] } : { result };
    } catch (error) {
      if (unread[0]) return { unread: unread[0] };
      throw error;
    } finally {
      this.unread = undefined;
    }
  }
}
