/** How a project is installed, built and checked, and where its tools write. */

const CHECK_COMMANDS = ['test', 'lint', 'typecheck'] as const;

export const PROFILE_COMMANDS = ['setup', 'build', ...CHECK_COMMANDS] as const;

export type ProfileCommandName = (typeof PROFILE_COMMANDS)[number];

export interface Profile {
  /** Shell commands that run in the project directory. Empty where the project has none. */
  commands: Record<ProfileCommandName, string>;
  /** Patterns, in gitignore syntax, of the ignored files to copy into a worktree. */
  copy: string[];
  /** Names at the top of the project, beyond those that are scratch in any project. */
  scratch: string[];
  /** The user set it, so detection no longer changes it. */
  custom: boolean;
}

/** Scratch only where git ignores them, since other projects keep source under these names. */
export const BUILD_OUTPUTS = [
  'dist',
  'build',
  'out',
  '.next',
  '.nuxt',
  '.svelte-kit',
  '.turbo',
  '.venv',
  'venv',
  'test-results',
  'playwright-report',
];

/** Returns the non-empty test, lint and typecheck commands. */
export function commandsIn(profile: Profile | undefined): string[] {
  return CHECK_COMMANDS.map((name) => profile?.commands[name] ?? '').filter(Boolean);
}
