import { existsSync } from 'node:fs';
import type * as v from 'valibot';
import { parseJson } from '../formats/json-file';
import { UnusableFile } from '../model/problem';
import { namesIn, readText } from './disk';
import { homeFile } from './home';
import type { Keeper } from './keeper';

/** An editor's documents with unsaved changes. They are read and changed in place of their files. */
export interface Buffers {
  read(path: string): string | undefined;
  write(path: string, text: string): Promise<void>;
}

/** One reading of the disk. Each file is read once, so an edit is made to the very text it was decided on. */
export class Files {
  private readonly texts = new Map<string, string | undefined>();

  private readonly listings = new Map<string, Set<string>>();

  constructor(
    private readonly buffers?: Pick<Buffers, 'read'>,
    /** Given where no edit will rest on this reading, so that the texts of tasks and plans need not be held. */
    private readonly showing?: { keeper: Keeper | undefined },
  ) {}

  get hasBuffers(): boolean {
    return this.buffers !== undefined;
  }

  hasUnsavedChanges(path: string): boolean {
    return this.buffers?.read(path) !== undefined;
  }

  get keeper(): Keeper | undefined {
    return this.showing?.keeper;
  }

  /** What `make` makes of a path and of those below it, which the keeper may have from an earlier reading. */
  kept<Value>(path: string, make: () => Value): Value {
    return this.keeper ? this.keeper.of(path, make) : make();
  }

  /** The same for a file's text. One file has only one `make`. */
  parsed<Value>(path: string, make: (text: string | undefined) => Value): Value {
    // The keeper notes how the file stands now, so a text read before will not do.
    return this.keeper ? this.keeper.of(path, () => make(readText(path))) : make(this.readInPassing(path));
  }

  /** For one of thousands, which is seldom wanted twice. */
  readInPassing(path: string): string | undefined {
    return this.showing ? readText(path) : this.read(path);
  }

  /** Most tasks have no record in the config folder, and one listing tells so sooner than a failed read for each. */
  recordsIn(folder: string): Set<string> {
    let names = this.listings.get(folder);
    if (!names) this.listings.set(folder, (names = new Set(namesIn(homeFile(folder)))));
    return names;
  }

  read(path: string): string | undefined {
    let text = this.texts.get(path);
    if (text === undefined && !this.texts.has(path))
      this.texts.set(path, (text = this.buffers?.read(path) ?? readText(path)));
    return text;
  }

  /** For a file that most tasks lack: a read that fails costs ten times as much as asking first. */
  readRare(path: string): string | undefined {
    return this.buffers || existsSync(path) ? this.readInPassing(path) : undefined;
  }

  /** A missing file reads as an empty object. */
  readJson<Value>(path: string, schema: v.GenericSchema<unknown, Value>): Value {
    return jsonIn(path, this.read(path) ?? '', schema);
  }
}

export function jsonIn<Value>(file: string, text: string, schema: v.GenericSchema<unknown, Value>): Value {
  const { value, fault } = parseJson(text, schema);
  if (fault) throw new UnusableFile({ file, ...fault });
  return value;
}
