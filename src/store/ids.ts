import * as v from 'valibot';
import { editJson, FORMAT_VERSION, formatVersion } from '../formats/json-file';
import { formatId, highestNumber, idPrefix } from '../model/names';
import type { Project } from '../model/project';
import type { Catalog } from './catalog';
import type { ChangeSet } from './change-set';
import { ledgerOf, owningRoot } from './roots';
import { trashedIds } from './trash';

const ledgerSchema = v.object({
  version: formatVersion(),
  highest: v.optional(v.record(v.string(), v.pipe(v.number(), v.safeInteger())), {}),
});

/** A linked project has a ledger in each root that can issue its ids. */
function ledgersFor(catalog: Catalog, project: Project): string[] {
  const roots = project.dir === project.entry ? [catalog.root] : [catalog.root, owningRoot(project.dir)];
  return [...new Set(roots)].map(ledgerOf);
}

/** Projects that share a prefix share its numbers, so the id is new to the whole root. */
export function issueId(catalog: Catalog, changes: ChangeSet, project: Project): { id: string; number: number } {
  const prefix = idPrefix(project.name);
  const ledgers = ledgersFor(catalog, project);
  const seen = highestNumber(prefix, [...catalog.usedIds(), ...trashedIds(catalog)]);
  const number = Math.max(seen, ...ledgers.map((ledger) => highestIn(changes, ledger, prefix))) + 1;
  for (const ledger of ledgers) raise(changes, ledger, prefix, number);
  return { id: formatId(prefix, number), number };
}

/** Keeps ids from being issued again once their tasks are gone for good. */
export function retireIds(catalog: Catalog, changes: ChangeSet, ids: string[]): void {
  const ledger = ledgerOf(catalog.root);
  for (const prefix of new Set(ids.map((id) => id.replace(/-\d+$/, '').toUpperCase()))) {
    const number = highestNumber(prefix, ids);
    if (number > highestIn(changes, ledger, prefix)) raise(changes, ledger, prefix, number);
  }
}

function highestIn(changes: ChangeSet, ledger: string, prefix: string): number {
  return changes.jsonOf(ledger, ledgerSchema).highest[prefix] ?? 0;
}

function raise(changes: ChangeSet, ledger: string, prefix: string, number: number): void {
  changes.edit(ledger, (text) => editJson(editJson(text, ['version'], FORMAT_VERSION), ['highest', prefix], number));
}
