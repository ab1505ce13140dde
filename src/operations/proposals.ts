/** The strategist's latest advice for a project. It is kept outside the repository until the user picks from it. */
import { t } from '@vscode/l10n';
import { join } from 'node:path';
import * as v from 'valibot';
import { formatRecord } from '../formats/json-file';
import { editProject } from '../formats/project-file';
import { adviceSchema, type Advice, type Proposed } from '../formats/proposals';
import { PROJECT_FILE } from '../model/paths';
import { Refusal } from '../model/problem';
import type { Project } from '../model/project';
import type { Catalog } from '../store/catalog';
import type { ChangeSet } from '../store/change-set';
import { addComment } from '../store/task-papers';
import { workDirOf } from '../store/work-records';
import { readablePlan } from './holds';
import { flag, line, projectReference } from './inputs';
import { defineOperation, defineQuery, type Context } from './operation';
import { registeredProject } from './projects';
import { stepOf } from './steps';
import { referenceTo } from './task-dependencies';
import { addTask } from './tasks';

function adviceFileOf(project: Project): string {
  return join(workDirOf(project.dir), 'advice.json');
}

export function keepAdvice(changes: ChangeSet, project: Project, advice: Advice): void {
  changes.write(adviceFileOf(project), formatRecord(advice));
}

export const readAdviceOf = defineQuery({
  describe: () => t("Show the strategist's latest advice for a project"),
  input: () => v.object({ project: v.optional(projectReference()) }),
  read(catalog, { project }): Advice {
    const { report, proposals } = catalog.files.readJson(
      adviceFileOf(registeredProject(catalog, project)),
      adviceSchema,
    );
    return { report, proposals };
  },
});

export function describeProposal(proposal: Proposed): { label: string; detail: string } {
  switch (proposal.kind) {
    case 'task': {
      const after = proposal.after.length > 0 ? t('After: {0}', proposal.after.join(', ')) : '';
      const detail = [proposal.priority, after, proposal.description].filter(Boolean).join(' · ');
      return { label: t('New task: {0}', proposal.title), detail };
    }
    case 'goal':
      return { label: t("Change the project's goal"), detail: proposal.text };
    case 'comment':
      return { label: t('Comment on the plan of {0}', proposal.task), detail: proposal.text };
  }
}

/** Why each proposal that could not be carried out could not. They are for the model, so in part in English. */
export function faultsIn(catalog: Catalog, proposals: Proposed[]): { at: number; message: string }[] {
  return proposals.flatMap((proposal, at) => {
    try {
      if (proposal.kind === 'comment') lineOf(catalog, proposal);
      for (const needed of proposal.kind === 'task' ? proposal.after : []) {
        if (typeof needed === 'string') catalog.findTask(needed);
        // Only looking back rules out cycles.
        else if (needed > at || proposals[needed - 1]?.kind !== 'task')
          throw new Refusal(`${needed} is not the number of an earlier task in the list.`);
      }
      return [];
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return [{ at, message: error.message }];
    }
  });
}

function lineOf(catalog: Catalog, { task, step }: Extract<Proposed, { kind: 'comment' }>): number {
  const { plan } = readablePlan(catalog, catalog.findTask(task));
  return step === undefined ? 1 : stepOf(plan, step).line;
}

export const pickProposals = defineOperation({
  describe: () => t("Carry out the proposals that you pick from the strategist's latest advice"),
  role: 'strategist',
  input: () =>
    v.object({
      numbers: v.optional(line(t('Their numbers, as in 1,3'))),
      all: flag(t('Pick all of them')),
      project: v.optional(projectReference()),
    }),
  propose(context, input) {
    const project = registeredProject(context.catalog, input.project);
    const { report, proposals } = readAdviceOf.read(context.catalog, input);
    const numbers = input.all
      ? proposals.map((_, at) => at + 1)
      : (input.numbers?.normalize('NFKC').match(/[^\s,、]+/g) ?? []).map(Number);
    if (numbers.length === 0 || numbers.some((number) => !proposals[number - 1]))
      throw new Refusal(t('Pick by number. There are {0} proposals.', proposals.length));
    // A task that has been deleted since counts as not picked, or those after it would wait for ever.
    for (const proposal of proposals)
      if (proposal.kind === 'task' && proposal.taken && context.catalog.matchingTasks(proposal.taken).length === 0)
        proposal.taken = undefined;
    const picked = proposals.filter((proposal, at) => numbers.includes(at + 1) && proposal.taken === undefined);
    for (const proposal of picked) proposal.taken = carryOut(context, project, proposal, proposals);
    keepAdvice(context.changes, project, { report, proposals });
    return {
      summary: t('Proposals to carry out: {0}', picked.length),
      details: picked.map((proposal) => describeProposal(proposal).label),
      result: { tasks: picked.flatMap(({ kind, taken }) => (kind === 'task' ? [taken] : [])) },
    };
  },
});

function carryOut(context: Context, project: Project, proposal: Proposed, all: Proposed[]): string {
  const { catalog, changes, now } = context;
  switch (proposal.kind) {
    case 'task': {
      const { title, description, priority } = proposal;
      const depends_on = [...neededIds(catalog, proposal, all)];
      return addTask(context, project, { title, description, priority, depends_on }).id;
    }
    case 'goal':
      changes.edit(join(project.dir, PROJECT_FILE), (current) => editProject(current, { goal: proposal.text }));
      return project.name;
    case 'comment': {
      const task = catalog.findTask(proposal.task);
      addComment(changes, task, catalog.planOf(task).text, lineOf(catalog, proposal), proposal.text, now);
      return task.id;
    }
  }
}

/** A task that was not picked hands on what it would have waited for, so that the order holds among the rest. */
function neededIds(catalog: Catalog, proposal: Proposed, all: Proposed[]): Set<string> {
  const ids = new Set<string>();
  const waiting = new Set(proposal.kind === 'task' ? proposal.after : []);
  for (const needed of waiting) {
    const earlier = typeof needed === 'number' ? all[needed - 1] : undefined;
    if (typeof needed === 'string') ids.add(referenceTo(catalog, catalog.findTask(needed)));
    else if (earlier?.taken !== undefined) ids.add(earlier.taken);
    else if (earlier?.kind === 'task') for (const further of earlier.after) waiting.add(further);
  }
  return ids;
}
