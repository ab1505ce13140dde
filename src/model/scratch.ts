/** What ordinary tooling writes. A normal build must just work, or people would grant `**`. */
import { join } from 'node:path';
import { isWithin, segmentsBelow } from './paths';
import type { Place } from './sensitivity';

/** Names that only tools make, wherever they are. */
const ALWAYS_SCRATCH = new Set([
  'node_modules',
  '__pycache__',
  '.pytest_cache',
  '.mypy_cache',
  '.ruff_cache',
  '.nyc_output',
  '.tox',
  '.hypothesis',
  '.eslintcache',
]);
const ALWAYS_SCRATCH_PATTERN = /\.(egg-info|tsbuildinfo)$|^\.coverage($|[.-](?!rc))/;

/** The same names, as gitignore patterns. */
export const ALWAYS_SCRATCH_PATTERNS = [...ALWAYS_SCRATCH, '*.egg-info', '*.tsbuildinfo', '.coverage', '.coverage.*'];

const NODE = ['package.json'];
const RUST = ['Cargo.toml'];
const PYTHON = ['pyproject.toml', 'setup.py', 'setup.cfg', 'pytest.ini', 'tox.ini', 'requirements.txt', 'conftest.py'];
const GRADLE = ['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'];
export const MANIFESTS = [...NODE, ...RUST, ...PYTHON, ...GRADLE, 'pom.xml', 'go.mod'];

/** Names that source can have too: they count only beside the manifest of a tool that writes them. */
const SCRATCH_BESIDE = new Map([
  ['coverage', NODE],
  ['target', [...RUST, 'pom.xml']],
  ['htmlcov', PYTHON],
  ['coverage.xml', PYTHON],
]);

/** Tools write these too, but they belong to the project, so a change to one is shown in the review. */
const LOCK_FILES = new Map([
  ['package-lock.json', NODE],
  ['pnpm-lock.yaml', NODE],
  ['yarn.lock', NODE],
  ['bun.lock', NODE],
  ['Cargo.lock', RUST],
  ['uv.lock', PYTHON],
  ['poetry.lock', PYTHON],
  ['go.sum', ['go.mod']],
]);

/** pnpm's default store, relative to the user's home. */
export const PNPM_STORES = { linux: '.local/share/pnpm/store', darwin: 'Library/pnpm/store' };

/** Package caches, relative to the user's home, and the file names that show that a project uses them. */
export const PACKAGE_CACHE_GROUPS: { markers?: string[]; directories: string[] }[] = [
  // uv, Poetry, pip, Yarn classic, Corepack and Go's build cache are below the last two.
  { directories: ['.npm', '.cache', 'Library/Caches'] },
  { markers: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'], directories: Object.values(PNPM_STORES) },
  { markers: ['yarn.lock', '.yarnrc.yml'], directories: ['.yarn/berry'] },
  { markers: ['bun.lock', 'bun.lockb', 'bunfig.toml'], directories: ['.bun/install/cache'] },
  { markers: RUST, directories: ['.cargo/registry', '.cargo/git'] },
  { markers: ['go.mod', 'go.work'], directories: ['go/pkg'] },
  { markers: ['pom.xml'], directories: ['.m2/repository', '.m2/wrapper'] },
  {
    markers: GRADLE,
    // Not all of .gradle, which also holds init scripts and gradle.properties.
    directories: ['caches', 'daemon', 'jdks', 'native', 'notifications', 'workers', 'wrapper', '.tmp'].map(
      (name) => `.gradle/${name}`,
    ),
  },
];

export const PACKAGE_CACHES = PACKAGE_CACHE_GROUPS.flatMap(({ directories }) => directories);

type Surroundings = Pick<Place, 'project' | 'scratch' | 'tracked' | 'exists'>;

export function isAlwaysScratch(name: string): boolean {
  return ALWAYS_SCRATCH.has(name) || ALWAYS_SCRATCH_PATTERN.test(name);
}

/** A quick first test, by name alone, for walks of large trees. */
export function mayBeScratch(place: Surroundings, name: string): boolean {
  return (
    isAlwaysScratch(name) ||
    SCRATCH_BESIDE.has(name) ||
    place.scratch.some((path) => path === name || path.endsWith(`/${name}`))
  );
}

function isBeside(place: Surroundings, names: string[], at: number, manifests: string[] | undefined): boolean {
  return manifests?.some((manifest) => place.exists(join(place.project, ...names.slice(0, at), manifest))) ?? false;
}

/** Whether the path is, or is in, something of the project that tools make and nobody reviews. */
export function isScratch(place: Surroundings, path: string): boolean {
  if (place.tracked.some((tracked) => isWithin(tracked, path))) return false;
  const names = isWithin(place.project, path) ? segmentsBelow(place.project, path) : [];
  return names.some(
    (name, at) =>
      isAlwaysScratch(name) ||
      place.scratch.includes(names.slice(0, at + 1).join('/')) ||
      isBeside(place, names, at, SCRATCH_BESIDE.get(name)),
  );
}

/** The outermost paths that would pass for scratch, among some files and their folders. */
export function scratchAmong(place: Surroundings, files: Iterable<string>): string[] {
  const found = new Set<string>();
  for (const file of files) {
    const names = isWithin(place.project, file) ? segmentsBelow(place.project, file) : [];
    const at = names.findIndex(
      (name, depth) => mayBeScratch(place, name) && isScratch(place, join(place.project, ...names.slice(0, depth + 1))),
    );
    if (at >= 0) found.add(join(place.project, ...names.slice(0, at + 1)));
  }
  return [...found];
}

export function isLockFile(place: Surroundings, path: string): boolean {
  const names = isWithin(place.project, path) ? segmentsBelow(place.project, path) : [];
  return isBeside(place, names, names.length - 1, LOCK_FILES.get(names.at(-1) ?? ''));
}

/** The names worth showing a person, for this project. */
export function scratchNamesOf(place: Surroundings): string[] {
  const usual = new Map([
    ['node_modules', NODE],
    ['__pycache__', PYTHON],
    ['.pytest_cache', PYTHON],
    ['.coverage', PYTHON],
    ...SCRATCH_BESIDE,
    ...LOCK_FILES,
  ]);
  return [
    ...[...usual].filter(([, manifests]) => isBeside(place, [], 0, manifests)).map(([name]) => name),
    ...place.scratch,
  ];
}
