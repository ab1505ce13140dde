/** What a root's runs must remember between processes: the mode of an unfinished queue, and who may outlast a role switch. */
import * as v from 'valibot';
import { formatRecord, formatVersion } from '../formats/json-file';
import type { Role } from '../model/roles';
import type { Catalog } from './catalog';
import type { ChangeSet } from './change-set';
import { homeFile, recordNameOf } from './home';

const modesSchema = v.object({
  version: formatVersion(),
  queue: v.optional(
    v.object({
      overnight: v.boolean(),
      all: v.boolean(),
      until: v.optional(v.string()),
      untilTime: v.optional(v.number()),
    }),
  ),
  /** The processes that `role strategist --keep-running` left running. */
  keptRunners: v.optional(v.array(v.number()), []),
});

export type RunModes = Omit<v.InferOutput<typeof modesSchema>, 'version'>;

const getModesFile = (root: string): string => homeFile('runs', `${recordNameOf(root).slice(0, 32)}.json`);

export function readRunModes({ files, root }: Catalog): RunModes {
  return files.readJson(getModesFile(root), modesSchema);
}

export function editRunModes(catalog: Catalog, changes: ChangeSet, fields: Partial<RunModes>): void {
  const { queue, keptRunners } = { ...readRunModes(catalog), ...fields };
  changes.write(
    getModesFile(catalog.root),
    queue || keptRunners.length > 0 ? formatRecord({ queue, keptRunners }) : null,
  );
}

/** Returns the role as this process must obey it. */
export function getEffectiveRole(catalog: Catalog): Role {
  return catalog.role === 'executor' || readRunModes(catalog).keptRunners.includes(process.pid)
    ? 'executor'
    : catalog.role;
}
