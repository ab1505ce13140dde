/** One thing that a connection puts in an agent's config, and how it goes in and comes out. */
import { t } from '@vscode/l10n';
import type { JSONPath } from 'jsonc-parser';
import * as v from 'valibot';
import { addEntry, removeEntry, valueAt } from '../../formats/json-entries';
import { addBlock, clashingLine, hasBlock, removeBlock } from '../../formats/toml-block';
import { errorAt, UnusableFile } from '../../model/problem';
import type { ChangeSet } from '../../store/change-set';
import { unusable } from '../../store/disk';
import { OWN_MARK } from '../../store/launcher';

const file = v.string();
export const PART = v.variant('kind', [
  v.object({ kind: v.literal('file'), file, text: v.string() }),
  v.object({ kind: v.literal('toml'), file, lines: v.array(v.string()) }),
  /** A member of the JSON object at `path`, or with no key an item of the array there. */
  v.object({
    kind: v.literal('json'),
    file,
    path: v.array(v.string()),
    key: v.optional(v.string()),
    value: v.unknown(),
  }),
]);
export type Part = v.InferOutput<typeof PART>;
type JsonPart = Extract<Part, { kind: 'json' }>;

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** An entry is known by what it runs, so it is still ours once the user has changed its timeout. */
function commandsIn(value: unknown): string {
  if (typeof value !== 'object' || value === null) return '';
  return Object.entries(value)
    .map(([key, inner]) => (key === 'command' ? JSON.stringify(inner) : commandsIn(inner)))
    .join('');
}

export class PartEditor {
  /** `made` names the files, objects and arrays that were not there before us. Only those go when they are empty. */
  constructor(
    private readonly changes: ChangeSet,
    readonly made: Set<string>,
  ) {}

  has(part: Part): boolean {
    const text = this.changes.textOf(part.file) ?? '';
    if (part.kind === 'json') return this.placeOf(part) !== undefined;
    return part.kind === 'toml' ? hasBlock(text) : text.includes(OWN_MARK);
  }

  /** False where the user has something of their own in its place, which stays. */
  add(part: Part): boolean {
    const text = this.changes.textOf(part.file);
    if (part.kind === 'file') {
      if (text !== undefined && !this.has(part)) return false;
      this.changes.write(part.file, part.text);
      return true;
    }
    if (this.has(part)) return true;
    if (text === undefined) this.made.add(part.file);
    if (part.kind === 'json') return this.addJson(part);
    const line = clashingLine(text ?? '');
    if (line !== undefined) {
      const message = t('This clashes with the MCP server "plan-manager". Remove or rename it, and connect again.');
      throw new UnusableFile({ file: part.file, ...errorAt(line, message) });
    }
    this.changes.write(part.file, addBlock(text ?? '', part.lines));
    return true;
  }

  remove(part: Part): void {
    if (!this.has(part)) return;
    if (part.kind === 'file') {
      this.changes.write(part.file, null);
      return;
    }
    if (part.kind === 'json') this.removeJson(part);
    else this.changes.edit(part.file, removeBlock);
    const isEmpty = /^\s*(?:\{\s*\}\s*)?$/.test(this.changes.textOf(part.file) ?? '');
    if (isEmpty && this.made.delete(part.file)) this.changes.write(part.file, null);
  }

  private valueAt(name: string, path: string[]): unknown {
    return valueAt(this.changes.textOf(name) ?? '', path);
  }

  private placeOf({ file: name, path, key, value }: JsonPart): JSONPath | undefined {
    // This refuses a file that is not valid.
    this.changes.jsonOf(name, v.object({}));
    const isOurs = (entry: unknown): boolean => commandsIn(entry) === commandsIn(value);
    if (key !== undefined) return isOurs(this.valueAt(name, [...path, key])) ? [...path, key] : undefined;
    const groups = this.valueAt(name, path);
    for (const [at, group] of (Array.isArray(groups) ? (groups as unknown[]) : []).entries()) {
      if (isOurs(group)) return [...path, at];
      // The user has put hooks of their own in our group.
      const inner = isObject(group) && Array.isArray(group.hooks) ? group.hooks.findIndex(isOurs) : -1;
      if (inner >= 0) return [...path, at, 'hooks', inner];
    }
    return undefined;
  }

  private addJson({ file: name, path, key, value }: JsonPart): boolean {
    if (this.valueAt(name, []) === undefined) this.changes.edit(name, (text) => `${text && `${text}\n`}{}\n`);
    if (!isObject(this.valueAt(name, []))) throw unusable(name, t('This file must hold a JSON object.'));
    path.forEach((step, at) => {
      const place = path.slice(0, at + 1);
      const isList = key === undefined && at === path.length - 1;
      const found = this.valueAt(name, place);
      if (found === undefined) {
        this.changes.edit(name, (text) => addEntry(text, path.slice(0, at), step, isList ? [] : {}));
        this.made.add([name, ...place].join('#'));
      } else if (!(isList ? Array.isArray(found) : isObject(found))) {
        throw unusable(name, t('"{0}" is not in the form that the agent expects.', place.join('.')));
      }
    });
    if (key !== undefined && this.valueAt(name, [...path, key]) !== undefined) return false;
    this.changes.edit(name, (text) => addEntry(text, path, key, value));
    return true;
  }

  private removeJson(part: JsonPart): void {
    this.changes.edit(part.file, (text) => removeEntry(text, this.placeOf(part) ?? []));
    for (let place = part.path; place.length > 0; place = place.slice(0, -1)) {
      const isEmpty = Object.keys(this.valueAt(part.file, place) ?? {}).length === 0;
      if (!isEmpty || !this.made.delete([part.file, ...place].join('#'))) return;
      this.changes.edit(part.file, (text) => removeEntry(text, place));
    }
  }
}
