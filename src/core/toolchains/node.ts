/** npm, pnpm, Yarn (classic and Berry) and Bun. */
import * as v from 'valibot';
import { parseDocument } from 'yaml';
import { isYarnBerryLockFile, listDependencies, parseNodeManifest, type NodeManifest } from './node-manifest';
import {
  hasEntry,
  hasVersionedEntry,
  isWorkspaceMember,
  listAncestry,
  type SourceDirectory,
  type ToolchainDetector,
} from './toolchain';

interface PackageManager {
  program: string;
  lockFiles: string[];
  /** Files that identify the package manager when there is no lock file. */
  configFiles: string[];
  lockedInstall: string;
  unlockedInstall: string;
  test: string;
}

// Without a terminal, pnpm aborts where it would ask before recreating node_modules.
const PNPM_OPTIONS = '--prefer-offline --config.confirmModulesPurge=false';

const PNPM: PackageManager = {
  program: 'pnpm',
  lockFiles: ['pnpm-lock.yaml'],
  configFiles: ['pnpm-workspace.yaml'],
  lockedInstall: `pnpm install --frozen-lockfile ${PNPM_OPTIONS}`,
  unlockedInstall: `pnpm install --no-lockfile ${PNPM_OPTIONS}`,
  test: 'pnpm test',
};
const BUN: PackageManager = {
  program: 'bun',
  lockFiles: ['bun.lock', 'bun.lockb'],
  configFiles: ['bunfig.toml'],
  lockedInstall: 'bun install --frozen-lockfile',
  unlockedInstall: 'bun install --no-save',
  // `bun test` starts Bun's own test runner instead of the script.
  test: 'bun run test',
};
const YARN_CLASSIC: PackageManager = {
  program: 'yarn',
  lockFiles: ['yarn.lock'],
  configFiles: ['.yarnrc.yml', '.yarnrc'],
  lockedInstall: 'yarn install --frozen-lockfile --prefer-offline --non-interactive',
  unlockedInstall: 'yarn install --pure-lockfile --prefer-offline --non-interactive',
  test: 'yarn test',
};
const YARN_BERRY: PackageManager = {
  ...YARN_CLASSIC,
  lockedInstall: 'yarn install --immutable',
  // Berry runs no script without a lock file, so it has to create one.
  unlockedInstall: 'yarn install --no-immutable',
};
const NPM: PackageManager = {
  program: 'npm',
  lockFiles: ['package-lock.json', 'npm-shrinkwrap.json'],
  configFiles: [],
  lockedInstall: 'npm ci --prefer-offline --no-audit --no-fund',
  unlockedInstall: 'npm install --no-save --prefer-offline --no-audit --no-fund',
  test: 'npm test',
};

/** In order of precedence: Bun can write a `yarn.lock` too, and a stray `package-lock.json` is common. */
const PACKAGE_MANAGERS = [PNPM, BUN, YARN_CLASSIC, NPM];

const pnpmWorkspaceSchema = v.object({ packages: v.array(v.string()) });

export const detectNode: ToolchainDetector = (directory) => {
  if (!hasEntry(directory, 'package.json')) return undefined;
  const root = findWorkspaceRoot(directory);
  const manifest = readManifest(directory);
  const rootManifest = readManifest(root);
  const manager = selectPackageManager(root, rootManifest);
  const formatRun = (...names: string[]): string | undefined => {
    const name = names.find((candidate) => hasScript(manifest, candidate));
    return name && `${manager.program} run ${name}`;
  };

  const needsInstall = listDependencies(rootManifest).length > 0 || listWorkspacePatterns(root).length > 0;
  const install = hasLockFile(root, manager) ? manager.lockedInstall : manager.unlockedInstall;
  const needsSiblingBuilds = root !== directory && dependsOnSibling(manifest);
  const typecheckScripts = ['typecheck', 'type-check', 'check-types', 'check:types'];
  // A script named `types` can also be one that emits declarations.
  if (manifest.scripts.types?.includes('--noEmit')) typecheckScripts.push('types');
  return {
    // Berry runs no script before an install, even without dependencies.
    setup: needsInstall || manager === YARN_BERRY ? { directory: root, command: install } : undefined,
    build:
      needsSiblingBuilds && manager === PNPM
        ? 'pnpm --filter "{.}..." run --if-present build'
        : needsSiblingBuilds && hasScript(rootManifest, 'build')
          ? { directory: root, command: `${manager.program} run build` }
          : formatRun('build'),
    test: hasScript(manifest, 'test') ? manager.test : undefined,
    lint: formatRun('lint'),
    typecheck: formatRun(...typecheckScripts),
  };
};

function readManifest(directory: SourceDirectory): NodeManifest {
  return parseNodeManifest(directory.readFile('package.json'));
}

function hasScript({ scripts }: NodeManifest, name: string): boolean {
  // `npm init` writes a test script that always fails.
  return Boolean(scripts[name]) && !scripts[name]?.includes('no test specified');
}

function hasLockFile(directory: SourceDirectory, { lockFiles }: PackageManager): boolean {
  return lockFiles.some((name) => hasVersionedEntry(directory, name));
}

function listWorkspacePatterns(directory: SourceDirectory): string[] {
  if (!hasEntry(directory, 'pnpm-workspace.yaml')) return readManifest(directory).workspaces;
  try {
    return v.parse(pnpmWorkspaceSchema, parseDocument(directory.readFile('pnpm-workspace.yaml')).toJS()).packages;
  } catch {
    // The file is invalid, or holds only settings.
    return [];
  }
}

/** Returns the nearest ancestor whose workspace includes `directory`, or else `directory`. */
function findWorkspaceRoot(directory: SourceDirectory): SourceDirectory {
  return (
    listAncestry(directory)
      .slice(1)
      .find((ancestor) => isWorkspaceMember(ancestor, directory, listWorkspacePatterns(ancestor))) ?? directory
  );
}

function selectPackageManager(root: SourceDirectory, { packageManager }: NodeManifest): PackageManager {
  const [declaredProgram, declaredVersion] = packageManager.split('@');
  const manager =
    PACKAGE_MANAGERS.find(({ program }) => program === declaredProgram) ??
    PACKAGE_MANAGERS.find((candidate) => hasLockFile(root, candidate)) ??
    PACKAGE_MANAGERS.find(({ lockFiles, configFiles }) => hasEntry(root, ...lockFiles, ...configFiles)) ??
    NPM;
  if (manager !== YARN_CLASSIC) return manager;
  const isBerry =
    declaredProgram === 'yarn' && declaredVersion
      ? !/^[01]\b/.test(declaredVersion)
      : hasEntry(root, '.yarnrc.yml') || isYarnBerryLockFile(root.readFile('yarn.lock'));
  return isBerry ? YARN_BERRY : YARN_CLASSIC;
}

/** Heuristic: a sibling package has the range `workspace:` or `*`, or the same npm scope as `manifest`. */
function dependsOnSibling(manifest: NodeManifest): boolean {
  const scope = /^@[^/]+\//.exec(manifest.name)?.[0];
  return listDependencies(manifest).some(
    ([name, range]) => range.startsWith('workspace:') || range === '*' || (scope && name.startsWith(scope)),
  );
}
