import { join, sep } from 'node:path';
import { TASK_FILE, TASKS_DIR } from '../model/paths';
import type { Project } from '../model/project';
import { namesIn, realPath, skimFiles, type Skim } from './disk';
import type { Files } from './files';
import { orProblem, scanFolders, type TaskScan } from './scan';

/** Beyond this many searches, parsing every task once costs less. */
const MAX_SEARCHES = 12;

interface Skimmed {
  names: string[];
  skims: Skim[];
}

/** Finds a few tasks without parsing the rest. Ids can clash, so every file is still read. */
export class TaskFinder {
  private readonly skimmed = new Map<string, Skimmed>();
  private readonly found = new Map<string, TaskScan[]>();

  constructor(private readonly files: Files) {}

  /** The tasks whose file or folder name mentions an id. Undefined where this is not the quickest way. */
  mentioning(projects: Project[], id: string): TaskScan[] | undefined {
    const known = this.found.get(id);
    if (known || this.found.size >= MAX_SEARCHES || !/^\w+-\d+$/.test(id)) return known;
    const mention = new RegExp(`${id}(?!\\d)`, 'gi');
    const scans = projects.map((project) => this.scanWhere(project, [mention], (name) => name.search(mention) >= 0));
    this.found.set(id, scans);
    return scans;
  }

  /** Those in progress are among them. Undefined until the project has been searched. */
  mayBeActiveIn(project: Project): TaskScan | undefined {
    // A quoted value may spell its letters as escapes. Two patterns are searched for far sooner than one with a choice.
    return this.skimmed.has(project.dir) ? this.scanWhere(project, [/progress/gi, /\\/g]) : undefined;
  }

  private scanWhere(project: Project, patterns: RegExp[], isNamed?: (name: string) => boolean): TaskScan {
    const { names, skims } = this.skim(project);
    const matching = filesMatching(skims, patterns);
    const dirs = names
      .filter((name, at) => matching.has(at) || isNamed?.(name))
      .map((name) => realPath(join(project.dir, TASKS_DIR, name)));
    return scanFolders(this.files, dirs, project.name);
  }

  private skim({ dir }: Project): Skimmed {
    let skimmed = this.skimmed.get(dir);
    if (!skimmed) {
      const tasksDir = dir + sep + TASKS_DIR + sep;
      const names = (orProblem([], () => namesIn(tasksDir)) ?? []).filter((name) => !name.startsWith('.'));
      const skims = skimFiles(names.map((name) => tasksDir + name + sep + TASK_FILE));
      this.skimmed.set(dir, (skimmed = { names, skims }));
    }
    return skimmed;
  }
}

/** By their positions among all the files. The patterns are ASCII, so each byte can stand for a character. */
function filesMatching(skims: Skim[], patterns: RegExp[]): Set<number> {
  const matching = new Set<number>();
  let before = 0;
  for (const { bytes, ends } of skims) {
    const text = bytes.toString('latin1');
    for (const pattern of patterns) {
      let file = 0;
      for (const { index } of text.matchAll(pattern)) {
        while (index >= (ends[file] ?? Infinity)) file++;
        matching.add(before + file);
      }
    }
    before += ends.length;
  }
  return matching;
}
