/** Stores the approved profile of each project, and detects the one to propose. */
import { basename, dirname, join, relative, sep } from 'node:path';
import * as v from 'valibot';
import { detectProfile } from '../core/toolchains/detection';
import type { SourceDirectory } from '../core/toolchains/toolchain';
import { formatRecord, formatVersion } from '../formats/json-file';
import { withPlainLineEnds } from '../formats/lines';
import type { Profile } from '../model/profile';
import type { ChangeSet } from './change-set';
import { exists, namesIn, readText, realPath } from './disk';
import type { Files } from './files';
import { RepoRegistry } from './repos';
import { orProblem } from './scan';
import { workDirOf } from './work-records';

// Profiles from earlier releases have no `setup`, `build` or `copy`.
const profileSchema = v.object({
  version: formatVersion(),
  commands: v.object({
    setup: v.optional(v.string()),
    build: v.optional(v.string()),
    test: v.string(),
    lint: v.string(),
    typecheck: v.string(),
  }),
  copy: v.optional(v.array(v.string()), []),
  scratch: v.array(v.string()),
  custom: v.boolean(),
});

type StoredProfile = v.InferOutput<typeof profileSchema>;

const getProfilePath = (projectDir: string): string => join(workDirOf(projectDir), 'profile.json');

function readStoredProfile(files: Files, projectDir: string): StoredProfile | undefined {
  const file = getProfilePath(projectDir);
  return files.read(file) === undefined ? undefined : files.readJson(file, profileSchema);
}

function toProfile({ commands, copy, scratch, custom }: StoredProfile, defaults = { setup: '', build: '' }): Profile {
  const { setup = defaults.setup, build = defaults.build, ...checks } = commands;
  return { commands: { setup, build, ...checks }, copy, scratch, custom };
}

/** The profile that a person approved, if any. */
export function readProfile(files: Files, projectDir: string): Profile | undefined {
  const stored = readStoredProfile(files, projectDir);
  return stored && toProfile(stored);
}

export function writeProfile(changes: ChangeSet, projectDir: string, profile: Profile): void {
  changes.write(getProfilePath(projectDir), formatRecord(profile));
}

/** Returns `directory` and its ancestors up to the top of its repository; only `directory` outside a repository. */
export function listDirectoriesToRepositoryTop(directory: string): string[] {
  const directories: string[] = [];
  for (let current = directory; current !== directories.at(-1); current = dirname(current)) {
    directories.push(current);
    if (exists(join(current, '.git'))) return directories;
  }
  return [directory];
}

function openSourceDirectory(projectDirectory: string, [directory = '', ...ancestors]: string[]): SourceDirectory {
  const entryNames = orProblem([], () => namesIn(directory)) ?? [];
  const texts = new Map<string, string>();
  return {
    path: relative(projectDirectory, directory).replaceAll(sep, '/') || '.',
    name: basename(directory),
    parent: ancestors.length > 0 ? openSourceDirectory(projectDirectory, ancestors) : undefined,
    entryNames,
    readFile(relativePath) {
      if (!relativePath.includes('/') && !entryNames.includes(relativePath)) return '';
      const text =
        texts.get(relativePath) ??
        withPlainLineEnds(orProblem([], () => readText(join(directory, relativePath))) ?? '');
      texts.set(relativePath, text);
      return text;
    },
  };
}

export function detectedProfile(files: Files, projectDir: string): Profile {
  const projectDirectory = realPath(projectDir);
  const openDirectory = (directory: string): SourceDirectory =>
    openSourceDirectory(projectDirectory, listDirectoriesToRepositoryTop(directory));
  const registry = RepoRegistry.ofProject(files, projectDir);
  const repositories = (orProblem([], () => registry.repos) ?? []).map((repo) => openDirectory(registry.homeOf(repo)));
  return detectProfile(openDirectory(projectDirectory), repositories, process.platform === 'win32' ? 'cmd' : 'sh');
}

/** What the next approval of a plan would agree to. */
export function proposedProfile(files: Files, projectDir: string): Profile {
  const stored = readStoredProfile(files, projectDir);
  if (!stored?.custom) return detectedProfile(files, projectDir);
  const isComplete = stored.commands.setup !== undefined && stored.commands.build !== undefined;
  return toProfile(stored, isComplete ? undefined : detectedProfile(files, projectDir).commands);
}
