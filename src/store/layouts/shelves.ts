/** The stashed and archived projects of superpower-planning. */
import { join } from 'node:path';
import { entriesIn, sectionText } from '../../formats/memory-files';
import { DESIGN_FILE, FINDINGS_FILE, PLAN_FILE, PLANNING_DIR, PROGRESS_FILE } from '../../model/paths';
import type { Catalog } from '../catalog';
import { exists, listFolder } from '../disk';
import type { Files } from '../files';
import { readMemory } from '../memory';
import { orProblem } from '../scan';
import { workspacesOf } from './discovery';

export type Shelf = 'stash' | 'archive';

export const COVER_FILES: Record<Shelf, string> = { stash: 'snapshot.md', archive: 'summary.md' };
export const PROJECT_FILES = [DESIGN_FILE, PLAN_FILE, FINDINGS_FILE, PROGRESS_FILE];

export interface Shelved {
  shelf: Shelf;
  name: string;
  workspace: string;
  /** A folder, or the one file of an old entry. */
  path: string;
  isSingleFile: boolean;
  /** Its Markdown files, the cover first. */
  files: string[];
  /** The goal of a stash, or the summary of an archive. */
  about: string;
}

export function shelvedOf(catalog: Catalog, shelf: Shelf): Shelved[] {
  return workspacesOf(catalog).flatMap((workspace) => shelvedIn(catalog.files, workspace, shelf));
}

function shelvedIn(files: Files, workspace: string, shelf: Shelf): Shelved[] {
  const dir = join(workspace, PLANNING_DIR, shelf);
  return (orProblem([], () => listFolder(dir)) ?? [])
    .filter(
      (entry) => !entry.name.startsWith('.') && (entry.isDirectory() || (entry.isFile() && entry.name.endsWith('.md'))),
    )
    .map((entry): Shelved => {
      const path = join(dir, entry.name);
      const isSingleFile = entry.isFile();
      const papers = isSingleFile
        ? [path]
        : [COVER_FILES[shelf], ...PROJECT_FILES].map((name) => join(path, name)).filter(exists);
      const cover = papers[0] === undefined ? '' : readMemory(files, papers[0]);
      const [about = ''] = entriesIn(sectionText(cover, /^(current goal|summary)/i));
      return {
        shelf,
        name: isSingleFile ? entry.name.slice(0, -3) : entry.name,
        workspace,
        path,
        isSingleFile,
        files: papers,
        about,
      };
    })
    .sort((a, b) => (a.name < b.name ? 1 : -1));
}
