/** What only superpower-planning has: a state, stashes, an archive and a reset. */
import { t } from '@vscode/l10n';
import { join } from 'node:path';
import * as v from 'valibot';
import { PLANNING_DIR, shownFrom } from '../../model/paths';
import { onlyOne, type Catalog } from '../../store/catalog';
import { exists } from '../../store/disk';
import { shelvedOf } from '../../store/layouts/shelves';
import { dashboardState, type DashboardState } from '../../store/layouts/sp';
import { readMemory } from '../../store/memory';
import { assertWriter, planToEdit } from '../focus';
import { line, projectReference, text } from '../inputs';
import { defineOperation, defineQuery } from '../operation';
import { holdsAll, wordsOf } from '../../model/words';
import { planSubject } from './plan-subject';
import { planReference } from './plans';
import { clearOut, dashboardIn, entrySlug, isBlank, shelve, startAfresh, takeOut } from './sp-shelves';
import { note, workspaceOf } from './steering';

export const readDashboardState = defineQuery({
  describe: () => t('Say whether the dashboard in .planning/ is missing, empty, active or complete'),
  input: () => v.object({ project: v.optional(projectReference()) }),
  read(catalog, { project }): { state: DashboardState } {
    const workspace = workspaceOf(catalog, project);
    const plan = dashboardIn(catalog, workspace);
    return {
      state: plan ? dashboardState(catalog.files, plan) : exists(join(workspace, PLANNING_DIR)) ? 'empty' : 'missing',
    };
  },
});

export const listStashes = defineQuery({
  describe: () => t('List the stashed projects'),
  input: () => v.object({}),
  read: (catalog) => shelvedOf(catalog, 'stash'),
});

export const searchArchives = defineQuery({
  describe: () => t('List the archived projects, or those that hold some words'),
  input: () => v.object({ text: v.optional(line(t('Words that must all appear'))) }),
  read: (catalog, { text: words = '' }) =>
    shelvedOf(catalog, 'archive').filter(({ name, files }) =>
      holdsAll([name, ...files.map((file) => readMemory(catalog.files, file))].join('\n'), wordsOf(words)),
    ),
});

export const stashDashboard = defineOperation({
  chat: true,
  describe: () => t("Stash the dashboard's project, to make room for another"),
  input: () =>
    v.object({
      name: v.optional(line(t("The entry's name; by default, the plan's title"))),
      note: note(),
      files: v.optional(text(t('The files and branches that matter'))),
      id: planReference(),
    }),
  propose(context, { id, ...cover }) {
    const plan = planToEdit(context.catalog, id, 'superpower-planning');
    const path = shelve(context, plan, 'stash', cover);
    return { summary: t('Stash "{0}" in {1}', plan.title, shownFrom(context.catalog.root, path)), result: { path } };
  },
});

const keptIn = ({ root }: Catalog, path: string | undefined): string[] =>
  path === undefined ? [] : [t('What it replaces is kept in {0}.', shownFrom(root, path))];

export const restoreStash = defineOperation({
  chat: true,
  describe: () => t('Restore a stashed project; the one in its place is stashed'),
  input: () => v.object({ name: line(t("The stash's name or path")) }),
  propose(context, { name }) {
    const { catalog } = context;
    const all = shelvedOf(catalog, 'stash');
    const exact = all.filter((one) => [one.name, one.path, shownFrom(catalog.root, one.path)].includes(name));
    const matches =
      exact.length > 0
        ? exact
        : all.filter((one) => [name, entrySlug(name)].includes(one.name.replace(/^\d{4}-\d\d-\d\d-|\.md$/g, '')));
    const stash = onlyOne(
      matches,
      name,
      ({ path }) => shownFrom(catalog.root, path),
      t('There is no stash "{0}".', name),
    );
    const dir = join(stash.workspace, PLANNING_DIR);
    const present = dashboardIn(catalog, stash.workspace);
    if (present) assertWriter(planSubject(catalog, present));
    const stashed = present && !isBlank(catalog, present) ? shelve(context, present, 'stash', { note: '' }) : undefined;
    const replaced = stashed ?? clearOut(context, dir);
    const rest = takeOut(context, dir, stash);
    return {
      summary: t('Restore the stash {0}', stash.name),
      details: [...keptIn(catalog, replaced), t('Its snapshot is kept in {0}.', shownFrom(catalog.root, rest))],
      result: { dir, stashed: stashed ?? null },
    };
  },
});

export const resetDashboard = defineOperation({
  chat: true,
  describe: () => t('Empty the dashboard and its files; stashes and the archive stay'),
  input: () => v.object({ id: planReference() }),
  propose(context, { id }) {
    const { dir } = planToEdit(context.catalog, id, 'superpower-planning');
    const kept = clearOut(context, dir);
    startAfresh(context, dir);
    return { summary: t('Reset {0}', dir), details: keptIn(context.catalog, kept), result: { kept: kept ?? null } };
  },
});
