/** File names with a special meaning to package managers. */
import picomatch from 'picomatch';
import { isYarnBerryLockFile } from './node-manifest';

/** Base names of the files whose content decides whether setup must run again. `*` matches any characters. */
export const SETUP_INPUT_NAMES = [
  ...['package.json', 'package-lock.json', 'npm-shrinkwrap.json', '.npmrc', '*.patch'],
  ...['pnpm-lock.yaml', 'pnpm-workspace.yaml', '.pnpmfile.*'],
  ...['yarn.lock', '.yarnrc', '.yarnrc.yml', 'bun.lock', 'bun.lockb', 'bunfig.toml'],
  ...['pyproject.toml', 'setup.py', 'setup.cfg', 'uv.lock', 'uv.toml', 'poetry.lock', 'poetry.toml', '.python-version'],
  // The last three are the conventional contents of a `requirements` directory.
  ...['*requirements*.txt', 'constraints*.txt', 'base.txt', 'dev.txt', 'test.txt'],
  ...['Cargo.toml', 'Cargo.lock', 'go.mod', 'go.sum', 'go.work', 'go.work.sum'],
  ...['pom.xml', '*.gradle', '*.gradle.kts', 'gradle.lockfile', '*.versions.toml', 'gradle-wrapper.properties'],
];

/** Compiled on first use, so that importing this module does not load picomatch. */
let matchesSetupInput: picomatch.Matcher | undefined;

export function isSetupInput(baseName: string): boolean {
  matchesSetupInput ??= picomatch(SETUP_INPUT_NAMES, { dot: true });
  return matchesSetupInput(baseName);
}

/**
 * Base names of the ignored entries that survive when a pooled worktree is cleaned: what setup installs, and compiler
 * caches that detect changed sources. All are directories, except the `.pnp.*` files of Yarn's Plug'n'Play.
 */
export const DEPENDENCY_DIRECTORY_NAMES = [
  ...['node_modules', '.yarn', '.pnp.cjs', '.pnp.js', '.pnp.loader.mjs', '.pnp.data.json', '.turbo'],
  ...['.venv', '.mypy_cache', '.ruff_cache', 'target', '.gradle'],
];

/**
 * Returns the shell command that updates the lock file `baseName` to match the manifests and keeps the other locked
 * versions. It runs in the lock file's directory. `content` is a valid version of the file, which identifies the tool.
 */
export function findLockFileCommand(baseName: string, content: string): string | undefined {
  switch (baseName) {
    case 'package-lock.json':
    case 'npm-shrinkwrap.json':
      return 'npm install --package-lock-only --ignore-scripts --prefer-offline --no-audit --no-fund';
    case 'pnpm-lock.yaml':
      return 'pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts --prefer-offline';
    case 'yarn.lock':
      return isYarnBerryLockFile(content)
        ? 'yarn install --mode=update-lockfile'
        : 'yarn install --ignore-scripts --prefer-offline --non-interactive';
    case 'bun.lock':
    case 'bun.lockb':
      return 'bun install --lockfile-only --ignore-scripts';
    case 'uv.lock':
      return 'uv lock';
    case 'poetry.lock':
      // Poetry 1 upgrades every package by default; Poetry 2 does not, and rejects --no-update.
      return /^lock-version = "(1\.|2\.0")/m.test(content)
        ? 'poetry lock --no-interaction --no-update || poetry lock --no-interaction'
        : 'poetry lock --no-interaction';
    case 'Cargo.lock':
      return 'cargo update --workspace';
    case 'go.sum':
      return 'go mod tidy';
    default:
      return undefined;
  }
}
