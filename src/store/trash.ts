/** The trash, laid out as the original skill has it: moved folders whose names end in a stamp, and no index. */
import { basename, join } from 'node:path';
import { OWN_DIR, PROJECTS_DIR, TASK_TRASH_DIR, TASKS_DIR } from '../model/paths';
import { atOnce } from '../model/pausing';
import type { Project } from '../model/project';
import { stampOf } from '../model/time';
import type { Catalog } from './catalog';
import { exists, listFolder } from './disk';
import { idsOf, scanTasks } from './scan';

export interface TrashEntry {
  kind: 'task' | 'project';
  /** The folder's name in the trash, which selects it. */
  name: string;
  path: string;
  /** Where a restore puts it. */
  origin: string;
  project: string;
  /** `2027-01-31 23:59:00` */
  deleted: string;
}

const STAMPED = /^(.+)-(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)$/s;

export function taskTrashOf(project: Project): string {
  return join(project.dir, TASKS_DIR, TASK_TRASH_DIR);
}

export function projectTrashOf(root: string): string {
  return join(root, OWN_DIR, 'trash', 'projects');
}

export function freeTrashPath(trash: string, folder: string, now: Date): string {
  const path = join(trash, `${basename(folder)}-${stampOf(now)}`);
  return exists(path) ? freeTrashPath(trash, folder, new Date(now.getTime() + 1000)) : path;
}

export function listTrash(catalog: Catalog): TrashEntry[] {
  return [
    ...entriesIn(projectTrashOf(catalog.root), join(catalog.root, PROJECTS_DIR), undefined),
    ...catalog.projects.flatMap((project) => entriesIn(taskTrashOf(project), join(project.dir, TASKS_DIR), project)),
  ];
}

function entriesIn(trash: string, home: string, project: Project | undefined): TrashEntry[] {
  if (!exists(trash)) return [];
  return listFolder(trash).flatMap((entry): TrashEntry[] => {
    const folder = STAMPED.exec(entry.name)?.[1];
    if (folder === undefined || entry.isFile()) return [];
    return [
      {
        kind: project ? 'task' : 'project',
        name: entry.name,
        path: join(trash, entry.name),
        origin: join(home, folder),
        project: project?.name ?? folder,
        deleted: entry.name.replace(STAMPED, '$2-$3-$4 $5:$6:$7'),
      },
    ];
  });
}

/** Every id in the trash, the trash of trashed projects included. */
export function trashedIds(catalog: Catalog): string[] {
  const trashedProjects = entriesIn(projectTrashOf(catalog.root), '', undefined);
  return [
    ...catalog.projects.map(taskTrashOf),
    ...trashedProjects.flatMap(({ path }) => [join(path, TASKS_DIR), join(path, TASKS_DIR, TASK_TRASH_DIR)]),
  ]
    .filter(exists)
    .flatMap((dir) => idsOf(atOnce(scanTasks(catalog.files, dir, ''))));
}
