/** The list of registered repositories and a task's checkouts, as context-task-planning has them. */
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { repoIdOf } from '../model/repos';
import { utcSecondsOf } from '../model/time';

export const SCHEMA_VERSION = '1.0.0';

/** Another major version is refused, so that it is never damaged. */
export const schemaVersion = v.optional(
  v.pipe(
    v.string(),
    v.startsWith('1.', () => t('This version of the format is not supported.')),
  ),
  SCHEMA_VERSION,
);

const repoId = v.pipe(v.string(), v.transform(repoIdOf));

export const registrySchema = v.object({
  schema_version: schemaVersion,
  repos: v.optional(v.array(v.looseObject({ id: repoId, path: v.string() })), []),
});
export type RegisteredRepo = v.InferOutput<typeof registrySchema>['repos'][number];

export const repoBindingsSchema = v.object({
  schema_version: schemaVersion,
  bindings: v.optional(
    v.array(
      v.looseObject({
        repo_id: repoId,
        mode: v.optional(v.string(), 'shared'),
        checkout_path: v.string(),
        branch: v.optional(v.string(), ''),
        base_branch: v.optional(v.string(), ''),
      }),
    ),
    [],
  ),
});
export type RepoBinding = v.InferOutput<typeof repoBindingsSchema>['bindings'][number];

export function formatStamped(record: object, now: Date): string {
  return `${JSON.stringify({ schema_version: SCHEMA_VERSION, ...record, updated_at: utcSecondsOf(now) }, null, 2)}\n`;
}
