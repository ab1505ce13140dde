import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { TASKS_DIR } from '../model/paths';
import { Refusal } from '../model/problem';
import { PROFILE_COMMANDS, type Profile } from '../model/profile';
import { isSensitiveName } from '../model/sensitivity';
import { detectedProfile, proposedProfile, readProfile, writeProfile } from '../store/profiles';
import { flag, list, projectReference, text } from './inputs';
import { defineOperation, defineQuery } from './operation';
import { registeredProject } from './projects';
import { withGiven } from './task-edits';

export const readProjectProfile = defineQuery({
  describe: () => t("Show a project's profile: its own checks, and where its tools write"),
  input: () => v.object({ project: v.optional(projectReference()) }),
  read(catalog, { project }): Profile & { approved: boolean } {
    const { dir } = registeredProject(catalog, project);
    const approved = readProfile(catalog.files, dir);
    return { ...(approved ?? detectedProfile(catalog.files, dir)), approved: approved !== undefined };
  },
});

export const setProjectProfile = defineOperation({
  describe: () => t("Change and approve a project's profile"),
  input: () =>
    v.object({
      project: v.optional(projectReference()),
      setup: v.optional(text(t('The command that installs dependencies in a worktree; empty for none'))),
      build: v.optional(text(t('The build command; empty for none'))),
      test: v.optional(text(t('The test command; empty for none'))),
      lint: v.optional(text(t('The lint command; empty for none'))),
      typecheck: v.optional(text(t('The type-check command; empty for none'))),
      copy: list(t('One more pattern, in gitignore syntax, of ignored files to copy into a worktree')),
      scratch: list(t('One more name at the top of the project that tools write')),
      detect: flag(t('Go back to what is detected')),
    }),
  propose({ catalog, changes }, { project: name, copy, scratch, detect, ...commands }) {
    const project = registeredProject(catalog, name);
    const unfit = scratch.find(
      (entry) => /[\\/*]|^\.\.?$/.test(entry) || entry === TASKS_DIR || isSensitiveName(entry),
    );
    if (unfit !== undefined)
      throw new Refusal(
        t('"{0}" cannot be scratch. Name one ordinary file or folder at the top of the project.', unfit),
      );
    const invalidPattern = copy.find((pattern) => pattern.startsWith('#') || pattern.split('/').includes('..'));
    if (invalidPattern !== undefined)
      throw new Refusal(
        t('--copy "{0}" is invalid: a pattern must not start with "#" or contain "..".', invalidPattern),
      );
    const current = proposedProfile(catalog.files, project.dir);
    const profile = detect
      ? detectedProfile(catalog.files, project.dir)
      : {
          commands: withGiven(current.commands, commands),
          // The last matching pattern decides, so a repeated pattern moves to the end.
          copy: [...current.copy, ...copy].filter((pattern, index, all) => all.lastIndexOf(pattern) === index),
          scratch: [...new Set([...current.scratch, ...scratch])],
          custom: true,
        };
    writeProfile(changes, project.dir, profile);
    return {
      summary: t('Set the profile of {0}', project.name),
      details: [
        ...PROFILE_COMMANDS.map((key) => profile.commands[key])
          .filter(Boolean)
          .map((command) => `$ ${command}`),
        ...(profile.copy.length > 0 ? [t('Ignored files copied into the worktree: {0}', profile.copy.join(', '))] : []),
        ...profile.scratch,
      ],
      result: profile,
    };
  },
});
