/** Types and helpers shared by the toolchain definitions. */
import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { ProfileCommandName } from '../../model/profile';

/** Read-only view of one directory of a checkout. */
export interface SourceDirectory {
  /** Relative to the project directory, with forward slashes; `.` for the project directory itself. */
  path: string;
  name: string;
  /** Undefined at the top of the repository, and outside a repository. */
  parent: SourceDirectory | undefined;
  entryNames: string[];
  /** Returns the text with LF line endings and no BOM, or `''` if the file is missing or unreadable. */
  readFile(relativePath: string): string;
}

/** A shell command and the directory that it runs in. */
export interface LocatedCommand {
  directory: SourceDirectory;
  command: string;
}

/** A string runs in the directory that was inspected. */
export type DetectedCommands = Partial<Record<ProfileCommandName, string | LocatedCommand | undefined>>;

/** The dialect of the commands: `/bin/sh`, or `cmd.exe` on Windows. */
export type Shell = 'sh' | 'cmd';

/** Returns undefined if `directory` does not use the toolchain. */
export type ToolchainDetector = (directory: SourceDirectory, shell: Shell) => DetectedCommands | undefined;

export function hasEntry(directory: SourceDirectory, ...names: string[]): boolean {
  return names.some((name) => directory.entryNames.includes(name));
}

/** Returns `directory` and then its ancestors, up to the top of the repository. */
export function listAncestry(directory: SourceDirectory): SourceDirectory[] {
  return [directory, ...(directory.parent ? listAncestry(directory.parent) : [])];
}

/** Returns the path from `ancestor` down to `directory`; `''` if they are the same. */
export function getPathBelow(ancestor: SourceDirectory, directory: SourceDirectory): string {
  return directory === ancestor || !directory.parent
    ? ''
    : posix.join(getPathBelow(ancestor, directory.parent), directory.name);
}

/** Whether the `.gitignore` files of `directory` and its ancestors exclude the entry `name`. */
export function isIgnored(directory: SourceDirectory, name: string): boolean {
  for (const ancestor of listAncestry(directory)) {
    const path = posix.join(getPathBelow(ancestor, directory), name);
    const rule = ancestor
      .readFile('.gitignore')
      .split('\n')
      .map((line) => line.trim())
      .findLast((line) => {
        const pattern = line.replace(/^!/, '').replace(/\/\*{0,2}$/, '');
        if (pattern === '' || pattern.startsWith('#')) return false;
        return matchesGlob(pattern.includes('/') ? path : name, pattern.replace(/^\//, ''));
      });
    if (rule !== undefined) return !rule.startsWith('!');
  }
  return false;
}

/** Whether a fresh checkout has the entry `name`. An ignored lock file exists only in the user's checkout. */
export function hasVersionedEntry(directory: SourceDirectory, name: string): boolean {
  return hasEntry(directory, name) && !isIgnored(directory, name);
}

/** Whether the workspace `patterns` of `root` select `directory`. A leading `!` excludes. */
export function isWorkspaceMember(root: SourceDirectory, directory: SourceDirectory, patterns: string[]): boolean {
  const path = getPathBelow(root, directory);
  const matching = patterns.filter((pattern) => matchesGlob(path, pattern.replace(/^!?(\.\/)?|\/$/g, '')));
  return matching.length > 0 && !matching.some((pattern) => pattern.startsWith('!'));
}

function matchesGlob(path: string, pattern: string): boolean {
  const MAX_PATTERN_LENGTH = 1024;
  return pattern !== '' && pattern.length <= MAX_PATTERN_LENGTH && picomatch.isMatch(path, pattern, { dot: true });
}

export function quoteArgument(argument: string, shell: Shell): string {
  return shell === 'cmd' ? `"${argument}"` : `'${argument.replaceAll("'", `'\\''`)}'`;
}

/** Returns a command that makes git ignore the generated directory `name`, whatever the project's rules say. */
export function formatSelfIgnoreCommand(name: string, shell: Shell): string {
  return shell === 'cmd' ? `(echo *)> ${name}\\.gitignore` : `echo '*' > ${name}/.gitignore`;
}
