/** Puts a superpower-planning project away, and takes one out. Files are only ever moved, so none is lost. */
import { t } from '@vscode/l10n';
import { basename, join } from 'node:path';
import { EMPTY_FINDINGS, type PlanDraft } from '../../formats/layouts/pwf-files';
import { coverText, progressText } from '../../formats/layouts/sp-files';
import { phaseName, type InPlacePlan } from '../../model/layouts';
import { currentPhase } from '../../model/outline';
import { DELEGATES_DIR, FINDINGS_FILE, PROGRESS_FILE, ROLES_DIR, TASK_PLAN_FILE } from '../../model/paths';
import { Refusal } from '../../model/problem';
import { dateOf } from '../../model/time';
import type { Catalog } from '../../store/catalog';
import { exists } from '../../store/disk';
import { planEntriesOf } from '../../store/layouts/discovery';
import { readPlan } from '../../store/layouts/plans';
import { COVER_FILES, PROJECT_FILES, type Shelf, type Shelved } from '../../store/layouts/shelves';
import { dashboardState } from '../../store/layouts/sp';
import { ledgersIn } from '../../store/memory';
import { assertPlain, assertSaved, editMemory } from '../memory-edits';
import type { Context } from '../operation';
import { freeFolder, MAX_SLUG_LENGTH, type Cover } from './adapter';

/** A dot folder, which no script takes for a plan or a stash. */
const KEPT_DIR = '.kept';

export function dashboardIn(catalog: Catalog, workspace: string): InPlacePlan | undefined {
  const entry = planEntriesOf(catalog).find(
    (plan) => plan.workspace === workspace && plan.layout === 'superpower-planning',
  );
  return entry && readPlan(catalog, entry);
}

/** The names of all that belongs to the project in a folder. */
function belongingsIn(dir: string): string[] {
  const ledgers = ledgersIn(dir).map((file) => basename(file));
  return [...PROJECT_FILES, ROLES_DIR, DELEGATES_DIR, ...ledgers].filter((name) => exists(join(dir, name)));
}

function coverOf(plan: InPlacePlan, shelf: Shelf, cover: Cover, date: string): string {
  const title = cover.name ?? plan.title;
  if (shelf === 'archive') {
    const sections = {
      Summary: cover.note || plan.goal || plan.title,
      'Key Decisions': cover.decisions ?? '',
      'Lessons Learned': cover.lessons ?? '',
      'Key Files Changed': cover.files ?? '',
    };
    return coverText(`Archive: ${title}`, { Date: date }, sections);
  }
  const phase = currentPhase(plan);
  const bullets = (lines: string[]): string => lines.map((line) => `- ${line}`).join('\n');
  const sections = {
    'Current Goal': plan.goal || plan.title,
    'Where We Stopped': cover.note || (phase ? phaseName(phase) : ''),
    'Next Steps': bullets(plan.phases.filter(({ status }) => status !== 'complete').map(phaseName)),
    'Open Questions / Blockers': bullets(plan.blockers),
    'Important Files / Branches': cover.files ?? '',
  };
  return coverText(`Stash: ${title}`, { Date: date, Status: 'paused' }, sections);
}

/** In any script, since an entry is found again by it. */
export function entrySlug(title: string): string {
  const words = title
    .normalize()
    .toLowerCase()
    .match(/[\p{L}\p{M}\d]+/gu) ?? ['project'];
  return Array.from(words.join('-')).slice(0, MAX_SLUG_LENGTH).join('').replace(/-$/, '');
}

function newEntry({ now }: Context, dir: string, shelf: string, title: string): string {
  const shelfDir = join(dir, shelf);
  return join(shelfDir, freeFolder(shelfDir, `${dateOf(now)}-${entrySlug(title)}`));
}

/** The project's files are written anew in the same change, so it is their text that is carried over. */
function carry({ catalog, changes }: Context, from: string, to: string): void {
  for (const name of belongingsIn(from)) {
    const path = join(from, name);
    if (PROJECT_FILES.includes(name)) {
      assertPlain(path);
      assertSaved(catalog, path);
      changes.write(join(to, name), catalog.files.read(path) ?? '');
      changes.write(path, null);
    } else changes.move(path, join(to, name));
  }
}

function assertUnshared(dir: string): void {
  const flatPlan = join(dir, TASK_PLAN_FILE);
  if (exists(flatPlan)) throw new Refusal(t('{0} shares these files, so they are left alone.', flatPlan));
}

export function isBlank(catalog: Catalog, plan: InPlacePlan | undefined): boolean {
  return !plan || dashboardState(catalog.files, plan) === 'empty';
}

/** Moves the project to a new entry, which it gives, and leaves an empty dashboard in its place. */
export function shelve(context: Context, plan: InPlacePlan, shelf: Shelf, cover: Cover): string {
  if (isBlank(context.catalog, plan)) throw new Refusal(t('There is nothing in {0} to put away.', plan.dir));
  assertUnshared(plan.dir);
  const entry = newEntry(context, plan.dir, shelf, cover.name ?? plan.title);
  editMemory(context, join(entry, COVER_FILES[shelf]), () => coverOf(plan, shelf, cover, dateOf(context.now)));
  carry(context, plan.dir, entry);
  startAfresh(context, plan.dir);
  return entry;
}

/** Empties `.planning/` of its project. Unless that is only our own empty dashboard, it is kept, and this says where. */
export function clearOut(context: Context, dir: string): string | undefined {
  const isOurBlank = (name: string): boolean =>
    name === PROGRESS_FILE && context.catalog.files.read(join(dir, name)) === progressText();
  if (belongingsIn(dir).every(isOurBlank)) return undefined;
  assertUnshared(dir);
  const entry = newEntry(context, dir, KEPT_DIR, 'replaced');
  carry(context, dir, entry);
  return entry;
}

/** An empty project gets no findings: the layout's script takes any but its own template for work in hand. */
export function startAfresh(context: Context, dir: string, draft?: PlanDraft): void {
  editMemory(context, join(dir, PROGRESS_FILE), () => progressText(draft));
  if (draft) editMemory(context, join(dir, FINDINGS_FILE), () => EMPTY_FINDINGS);
}

/** Into an emptied `.planning/`. What has no place there, such as the snapshot, is kept in the folder that this gives. */
export function takeOut(context: Context, dir: string, stash: Shelved): string {
  const { catalog, changes } = context;
  const isFolder = !stash.isSingleFile;
  if (isFolder) carry(context, stash.path, dir);
  // An old stash is only a snapshot, which tells the next session where things stood.
  else editMemory(context, join(dir, FINDINGS_FILE), () => catalog.files.read(stash.path) ?? '');
  if (!isFolder || !exists(join(stash.path, PROGRESS_FILE)))
    editMemory(context, join(dir, PROGRESS_FILE), () =>
      progressText({ title: stash.name, goal: stash.about, phases: [] }),
    );
  const rest = join(dir, KEPT_DIR, freeFolder(join(dir, KEPT_DIR), `stash-${basename(stash.path)}`));
  changes.move(stash.path, rest);
  return rest;
}
