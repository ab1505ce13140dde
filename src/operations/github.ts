import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { githubHost, isRepository, readOrigin } from '../execution/remotes';
import { GITHUB_OWNER } from '../formats/config-files';
import { expectedRepository, withoutCredentials } from '../model/github';
import { Refusal } from '../model/problem';
import type { Project } from '../model/project';
import { Repository } from '../platform/repository';
import type { ToolCall } from '../platform/tool';
import type { Catalog } from '../store/catalog';
import { flag, line, projectReference, type Input, type Optional } from './inputs';
import { defineOperation, toolEffect, type Proposal } from './operation';
import { registeredProject } from './projects';

export function ownerInput(): Input<string> {
  return v.pipe(
    line(t('The GitHub user or organisation; by default, github.owner')),
    v.regex(GITHUB_OWNER, t('It must be a GitHub name.')),
  );
}

export function ownerFor(catalog: Catalog, given: string | undefined): string {
  const owner = given ?? catalog.user.config.github.owner;
  if (owner === '') throw new Refusal(t('No GitHub owner is set. Set github.owner in the config.'), 'set-owner');
  return owner;
}

export const targetInput = (): Optional<{ project: string; owner: string }> => ({
  project: v.optional(projectReference()),
  owner: v.optional(ownerInput()),
});

async function originOf(project: Project): Promise<string> {
  if (!isRepository(project.dir)) throw new Refusal(t('{0} is not a git repository.', project.dir));
  return readOrigin(project.dir);
}

async function existingOrigin(project: Project): Promise<string> {
  const origin = await originOf(project);
  if (origin === '') throw new Refusal(t('{0} has no origin. Add one first.', project.name));
  return withoutCredentials(origin);
}

function addressFor(catalog: Catalog, project: Project, owner: string | undefined): string {
  return `https://${githubHost()}/${expectedRepository(ownerFor(catalog, owner), project.name)}.git`;
}

function running(summary: string, project: Project, command: ToolCall['command']): Proposal<{ project: string }> {
  return { summary, effects: [toolEffect({ command, cwd: project.dir })], result: { project: project.name } };
}

export const addOrigin = defineOperation({
  describe: () => t("Give a project's repository its GitHub origin"),
  input: () => v.object(targetInput()),
  async propose({ catalog }, input) {
    const project = registeredProject(catalog, input.project);
    if ((await originOf(project)) !== '')
      throw new Refusal(t('{0} already has an origin. Set it instead.', project.name));
    const address = addressFor(catalog, project, input.owner);
    return running(t('Add the origin {0}', address), project, ['git', 'remote', 'add', 'origin', address]);
  },
});

export const setOrigin = defineOperation({
  describe: () => t("Point a project's origin at its GitHub repository"),
  input: () => v.object(targetInput()),
  async propose({ catalog }, input) {
    const project = registeredProject(catalog, input.project);
    const address = addressFor(catalog, project, input.owner);
    const summary = t('Change the origin from {0} to {1}', await existingOrigin(project), address);
    return running(summary, project, ['git', 'remote', 'set-url', 'origin', address]);
  },
});

export const createRepository = defineOperation({
  describe: () => t("Create a project's repository on GitHub, private unless you say otherwise"),
  input: () => v.object({ ...targetInput(), public: flag(t('Let anyone see it')) }),
  propose({ catalog }, input) {
    const project = registeredProject(catalog, input.project);
    const name = expectedRepository(ownerFor(catalog, input.owner), project.name);
    const summary = input.public
      ? t('Create the public repository {0}', name)
      : t('Create the private repository {0}', name);
    return running(summary, project, ['gh', 'repo', 'create', name, input.public ? '--public' : '--private']);
  },
});

/** Spelled out in full, so that no branch name can read as an option or a forced push. */
export function pushCommand(branch: string): string[] {
  return ['git', 'push', '--set-upstream', 'origin', `refs/heads/${branch}:refs/heads/${branch}`];
}

export const pushBranch = defineOperation({
  describe: () => t("Push a project's branch to its origin, never by force"),
  input: () =>
    v.object({
      project: targetInput().project,
      branch: v.optional(line(t('The branch; by default, the current one'))),
    }),
  async propose({ catalog }, input) {
    const project = registeredProject(catalog, input.project);
    const origin = await existingOrigin(project);
    const repository = await Repository.open(project.dir);
    const branch = input.branch ?? (await repository.getBranch());
    if (!(await repository.hasBranch(branch))) throw new Refusal(t('There is no branch "{0}" with a commit.', branch));
    return { ...running(t('Push {0} to {1}', branch, origin), project, pushCommand(branch)), pinned: { branch } };
  },
});
