/** Parses the fields of `package.json` that detection and dependency copying use. */
import * as v from 'valibot';
import { parseJson } from '../../formats/json-file';

const stringMap = v.fallback(v.record(v.string(), v.fallback(v.string(), '')), {});
const patternList = v.array(v.string());

// A malformed field falls back to its default, so that it does not hide the other fields.
const manifestSchema = v.object({
  name: v.fallback(v.string(), ''),
  packageManager: v.fallback(v.string(), ''),
  scripts: stringMap,
  dependencies: stringMap,
  devDependencies: stringMap,
  optionalDependencies: stringMap,
  peerDependencies: stringMap,
  workspaces: v.fallback(
    v.union([
      patternList,
      v.pipe(
        v.object({ packages: patternList }),
        v.transform(({ packages }) => packages),
      ),
    ]),
    [],
  ),
});

export type NodeManifest = v.InferOutput<typeof manifestSchema>;

/** Invalid JSON parses as an empty manifest. */
export function parseNodeManifest(text: string): NodeManifest {
  return parseJson(text, manifestSchema).value ?? v.parse(manifestSchema, {});
}

/** Returns the `[name, version range]` of each dependency, of every kind. */
export function listDependencies(manifest: NodeManifest): [string, string][] {
  const { dependencies, devDependencies, optionalDependencies, peerDependencies } = manifest;
  return Object.entries({ ...peerDependencies, ...optionalDependencies, ...devDependencies, ...dependencies });
}

export function isYarnBerryLockFile(content: string): boolean {
  return /^"?__metadata"?:/m.test(content);
}
