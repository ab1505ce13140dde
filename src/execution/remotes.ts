/** How a project stands with GitHub. Everything here only reads. */
import { t } from '@vscode/l10n';
import { join } from 'node:path';
import * as v from 'valibot';
import { expectedRepository, isAddressOf, withoutCredentials, type RemoteStatus } from '../model/github';
import type { Project } from '../model/project';
import { Git } from '../platform/git';
import { outputOf, runTool } from '../platform/tool';
import { exists } from '../store/disk';

const GITHUB_TIMEOUT_MS = 10_000;
const AT_ONCE = 6;
const MAX_LISTED = 1_000;

export interface Remote {
  project: string;
  status: RemoteStatus;
  expected: string;
  origin: string;
  url: string;
  message: string;
}

export function githubHost(): string {
  return process.env.GH_HOST || 'github.com';
}

/** A folder inside a larger repository has no origin of its own. */
export function isRepository(dir: string): boolean {
  return exists(join(dir, '.git'));
}

export function readOrigin(directory: string): Promise<string> {
  return new Git(directory).query('config', '--local', '--get', 'remote.origin.url');
}

async function remoteOf({ name, dir }: Project, owner: string, asksGithub: boolean): Promise<Remote> {
  const expected = expectedRepository(owner, name);
  const origin = isRepository(dir) ? await readOrigin(dir) : undefined;
  const as = (status: RemoteStatus, message: string): Remote => ({
    project: name,
    status,
    expected,
    origin: withoutCredentials(origin ?? ''),
    url: `https://${githubHost()}/${expected}`,
    message,
  });
  if (origin === undefined) return as('not_git', t('The folder is not a git repository.'));
  if (origin === '') return as('missing_origin', t('The repository has no origin.'));
  if (!isAddressOf(origin, githubHost(), expected))
    return as('origin_mismatch', t('Its origin is another repository.'));
  if (!asksGithub) return as('github_unknown', t('github.check_remote is off.'));
  const command = ['gh', 'repo', 'view', expected, '--json', 'name'];
  const { ok, complaint } = await runTool({ command, cwd: dir, timeoutMs: GITHUB_TIMEOUT_MS });
  if (ok) return as('ok', '');
  return /Could not resolve to a Repository|HTTP 404/.test(complaint)
    ? as('repo_missing', t('GitHub has no such repository, or you cannot see it.'))
    : as('github_unknown', complaint);
}

const repositoriesSchema = v.array(
  v.object({ nameWithOwner: v.string(), isPrivate: v.boolean(), description: v.nullish(v.string(), '') }),
);
export type HostedRepository = v.InferOutput<typeof repositoriesSchema>[number];

async function repositoriesOf(owner: string, cwd: string): Promise<HostedRepository[]> {
  const command = [
    'gh',
    'repo',
    'list',
    owner,
    '--limit',
    String(MAX_LISTED),
    '--json',
    'nameWithOwner,isPrivate,description',
  ];
  return v.parse(
    repositoriesSchema,
    JSON.parse(outputOf(await runTool({ command, cwd, timeoutMs: 3 * GITHUB_TIMEOUT_MS }))),
  );
}

/**
 * Answers at once with what it knows, and finds out the rest in the background. A view is drawn with the gaps, and
 * again once `settled` resolves.
 */
export class RemoteLookup {
  private readonly answers = new Map<string, unknown>();
  private readonly lanes: Promise<unknown>[] = [];
  private asked = 0;
  private hasGaps = false;

  statusOf(project: Project, owner: string, asksGithub: boolean): Remote | Error | undefined {
    return this.lookUp([project.dir, owner, asksGithub], () => remoteOf(project, owner, asksGithub));
  }

  repositoriesOf(owner: string, cwd: string): HostedRepository[] | Error | undefined {
    return this.lookUp([owner], () => repositoriesOf(owner, cwd));
  }

  /** True if an answer was missing since this was last called, even one that has come in meanwhile. */
  async settled(): Promise<boolean> {
    const { hasGaps } = this;
    this.hasGaps = false;
    await Promise.all(this.lanes);
    return hasGaps;
  }

  private lookUp<Answer>(question: unknown[], find: () => Promise<Answer>): Answer | Error | undefined {
    const key = JSON.stringify(question);
    if (!this.answers.has(key)) {
      const lane = this.asked++ % AT_ONCE;
      this.answers.set(key, undefined);
      this.lanes[lane] = (this.lanes[lane] ?? Promise.resolve())
        .then(find)
        .catch((error: unknown) => error)
        .then((answer) => this.answers.set(key, answer));
    }
    this.hasGaps ||= this.answers.get(key) === undefined;
    return this.answers.get(key) as Answer | Error | undefined;
  }
}
