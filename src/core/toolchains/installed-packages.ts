/** Compares a lock file with the record that its package manager keeps in `node_modules`. */
import * as v from 'valibot';
import { parseJson } from '../../formats/json-file';
import { splitLines, withPlainLineEnds } from '../../formats/lines';

interface InstallRecordFormat {
  /** Path of the record, relative to `node_modules`. */
  recordPath: string;
  isCurrent(lockFile: string, record: string): boolean;
}

const NPM_FORMAT: InstallRecordFormat = { recordPath: '.package-lock.json', isCurrent: isNpmInstallCurrent };

/** By lock file name. Bun and Yarn Berry keep no record that could be compared. */
export const INSTALL_RECORD_FORMATS = new Map<string, InstallRecordFormat | undefined>([
  ['package-lock.json', NPM_FORMAT],
  ['npm-shrinkwrap.json', NPM_FORMAT],
  ['pnpm-lock.yaml', { recordPath: '.pnpm/lock.yaml', isCurrent: isPnpmInstallCurrent }],
  ['yarn.lock', { recordPath: '.yarn-integrity', isCurrent: isYarnInstallCurrent }],
  ['bun.lock', undefined],
  ['bun.lockb', undefined],
]);

const npmLockSchema = v.object({
  packages: v.record(
    v.string(),
    v.object({
      version: v.optional(v.string()),
      resolved: v.optional(v.string()),
      integrity: v.optional(v.string()),
      optional: v.optional(v.boolean()),
    }),
  ),
});

function isNpmInstallCurrent(lockFile: string, record: string): boolean {
  const locked = parseJson(lockFile, npmLockSchema).value?.packages;
  const installed = parseJson(record, npmLockSchema).value?.packages;
  if (!locked || !installed) return false;
  return (
    Object.keys(installed).every((path) => path in locked) &&
    Object.entries(locked).every(([path, expected]) => {
      const actual = installed[path];
      // The record omits the root package, and optional packages for other platforms.
      if (!actual) return path === '' || expected.optional === true;
      const identityKey = expected.integrity === undefined ? 'resolved' : 'integrity';
      return (
        actual.version === expected.version &&
        (expected[identityKey] === undefined || actual[identityKey] === expected[identityKey])
      );
    })
  );
}

function isPnpmInstallCurrent(lockFile: string, record: string): boolean {
  // Since pnpm 11, a first YAML document can lock pnpm's own version.
  const getLastDocument = (text: string): string | undefined => withPlainLineEnds(text).split(/^---$/m).at(-1)?.trim();
  return record !== '' && getLastDocument(lockFile) === getLastDocument(record);
}

const yarnIntegritySchema = v.object({ flags: v.array(v.string()), lockfileEntries: v.record(v.string(), v.string()) });

function isYarnInstallCurrent(lockFile: string, record: string): boolean {
  const integrity = parseJson(record, yarnIntegritySchema).value;
  // Flags such as `production` and `ignoreScripts` mark a partial install.
  if (!integrity || integrity.flags.length > 0) return false;
  const locked = new Map<string, string>();
  let patterns: string[] = [];
  for (const line of splitLines(lockFile).map((text) => text.replaceAll('"', ''))) {
    if (/^[^\s#].*:$/.test(line)) patterns = line.slice(0, -1).split(', ');
    const resolved = /^ {2}resolved (.+)/.exec(line)?.[1];
    if (resolved !== undefined) for (const pattern of patterns) locked.set(pattern, resolved);
  }
  const installed = Object.entries(integrity.lockfileEntries);
  return installed.length === locked.size && installed.every(([pattern, url]) => locked.get(pattern) === url);
}
