/** Reads context-task-planning. Its `state.json` is the truth, and the Markdown adds only boxes, errors and places. */
import { t } from '@vscode/l10n';
import { phaseSpanOf } from '../../formats/layouts/ctp-mirrors';
import type { TaskState } from '../../formats/layouts/ctp-state';
import { parseWithoutPhases } from '../../formats/outline/parse';
import { isLive, type Fact, type InPlacePlan, type PlanEntry } from '../../model/layouts';
import type { Phase } from '../../model/outline';
import type { Problem } from '../../model/problem';
import type { Files } from '../files';
import { readMemory } from '../memory';
import { orProblem } from '../scan';
import { DEFAULT_SESSION, sessionsIn, writerIn } from './ctp-sessions';
import { planningRegistry, readTaskState } from './ctp-state';
import { readOutlined, type LayoutReader } from './reader';

function phasesOf(state: TaskState, text: string, { checkboxes }: InPlacePlan): Phase[] {
  return state.phases.map((phase, at) => {
    const { start, end } = phaseSpanOf(text, phase) ?? { start: 1, end: 1 };
    return {
      position: at + 1,
      label: phase.id,
      title: phase.title.toLowerCase() === phase.id ? '' : phase.title,
      status: phase.status,
      statusText: phase.status,
      shape: 'heading',
      line: start,
      endLine: end,
      boxes: checkboxes.filter(({ line }) => line > start && line <= end),
      reviews: [],
      fields: {},
    };
  });
}

function factsOf(files: Files, entry: PlanEntry, state: TaskState, problems: Problem[]): Fact[] {
  const { repo_scope, primary_repo, spec_context } = state;
  const worktrees = orProblem(problems, () => planningRegistry(files, entry.workspace).worktreesOf(entry.name)) ?? [];
  return [
    { label: t('Mode'), value: state.mode },
    { label: t('Acceptance criteria'), value: state.acceptance_criteria.join('; ') },
    { label: t('Open questions'), value: state.open_questions.join('; ') },
    {
      label: t('Repositories'),
      value: repo_scope.map((id) => (id === primary_repo ? `${id} (${t('primary')})` : id)).join(', '),
    },
    { label: t('Worktrees'), value: worktrees.map(({ checkout_path }) => checkout_path).join(', ') },
    { label: t('Spec'), value: spec_context.primary_ref },
  ].filter(({ value }) => value !== '');
}

export const ctpReader: LayoutReader = {
  pointerFile: '.active_task',
  boundName: (files, workspace, key) => sessionsIn(files, workspace).find((session) => session.key === key)?.slug,
  statusOf: (files, entry) => orProblem([], () => readTaskState(files, entry))?.status ?? 'active',
  read(files, entry) {
    const outlined = readOutlined(files, entry, parseWithoutPhases);
    const { workspace, name } = entry;
    const observers = sessionsIn(files, workspace).filter(({ slug, isWriter }) => slug === name && !isWriter);
    const bindings = { writer: writerIn(files, workspace, name), observers: observers.map(({ key }) => key) };
    const state = orProblem(outlined.problems, () => readTaskState(files, entry));
    if (!state) return { ...outlined, bindings };
    return {
      ...outlined,
      title: state.title || name,
      goal: state.goal,
      status: state.status,
      phases: phasesOf(state, readMemory(files, entry.file), outlined),
      nextStep: state.next_action,
      check: state.verify_commands.join('; '),
      blockers: state.blockers,
      bindings,
      facts: factsOf(files, entry, state, outlined.problems),
      traits: [
        ...outlined.traits,
        ...(state.spec_context.primary_ref === '' ? [] : ['spec-linked']),
        ...(isLive(state) && (bindings.writer ?? DEFAULT_SESSION) !== DEFAULT_SESSION ? ['other-writer'] : []),
      ],
    };
  },
};
