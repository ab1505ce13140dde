/** The layouts of planning-with-files, superpower-planning and context-task-planning. */
import { basename, dirname, join } from 'node:path';
import {
  DELEGATES_DIR,
  DESIGN_FILE,
  FINDINGS_FILE,
  PLAN_FILE,
  PLANNING_DIR,
  PROGRESS_FILE,
  ROLES_DIR,
  TASK_PLAN_FILE,
} from '../../model/paths';
import { taskStateSchema } from '../layouts/ctp-state';
import { parseOutline } from '../outline/parse';
import { boxMark } from '../plan-edits';
import { readChecklist, withAStep } from './checklist';
import { dateFrom, SOURCE_DIR, type Adapter, type ImportedTask, type Source } from './source';

const STATE = 'state.json';

function withMemory({ path, read, markdownIn }: Source, task: ImportedTask): ImportedTask {
  const dir = dirname(path);
  const isOwnFolder = dir.split(/[\\/]/).includes(PLANNING_DIR);
  const below = (name: string): string[] =>
    isOwnFolder ? markdownIn(join(dir, name), 2).map((file) => `${name}/${file}`) : [];
  const papers = { ...task.papers };
  const bring = (name: string, to: string): void => {
    const text = read(join(dir, name));
    if (text !== undefined) papers[to] = text;
  };
  for (const name of [FINDINGS_FILE, PROGRESS_FILE, DESIGN_FILE, ...below(ROLES_DIR)]) bring(name, name);
  if (isOwnFolder) for (const name of [PLAN_FILE, STATE, ...below(DELEGATES_DIR)]) bring(name, `${SOURCE_DIR}/${name}`);
  return { ...task, papers };
}

export const planningWithFiles: Adapter = (source) =>
  basename(source.path) === TASK_PLAN_FILE
    ? { from: 'planning-with-files', tasks: [withMemory(source, withAStep(readChecklist(source.path, source.text)))] }
    : undefined;

/** The dashboard says how far the work is. Until it has rows, `plan.md` is all there is. */
export const superpowerPlanning: Adapter = (source) => {
  const dir = dirname(source.path);
  if (![PROGRESS_FILE, PLAN_FILE].includes(basename(source.path))) return undefined;
  const progress = source.read(join(dir, PROGRESS_FILE)) ?? '';
  const { isDashboard, phases } = parseOutline(progress);
  const plan = source.read(join(dir, PLAN_FILE));
  if (!isDashboard && (basename(dir) !== PLANNING_DIR || plan === undefined)) return undefined;
  const usesPlan = plan !== undefined && (basename(source.path) === PLAN_FILE || !isDashboard || phases.length === 0);
  const task = usesPlan ? readChecklist(join(dir, PLAN_FILE), plan) : readChecklist(source.path, progress);
  const described = parseOutline(plan ?? source.read(join(dir, DESIGN_FILE)) ?? '');
  const title = described.title ?? task.title;
  const named = { ...task, id: title, home: dir, title, goal: described.goal ?? task.goal };
  return { from: 'superpower-planning', tasks: [withMemory(source, named)] };
};

/** `state.json` is the truth, and its Markdown only background. */
export const contextTaskPlanning: Adapter = (source) => {
  const dir = dirname(source.path);
  if (![STATE, TASK_PLAN_FILE].includes(basename(source.path))) return undefined;
  const text = source.read(join(dir, STATE)) ?? '';
  if (!text.includes('"slug"') || !text.includes('"phases"')) return undefined;
  const state = source.readJson(join(dir, STATE), taskStateSchema);
  const plan = source.read(join(dir, TASK_PLAN_FILE));
  const written = readChecklist(TASK_PLAN_FILE, plan ?? '');
  const bullets = (lines: string[]): string => lines.map((line) => `- ${line}`).join('\n');
  const unmirrored = (['non_goals', 'constraints', 'open_questions', 'edge_cases'] as const).flatMap((key) =>
    state[key].filter((line) => !plan?.includes(line)).map((line) => `${key}: ${line}`),
  );
  const task: ImportedTask = {
    id: state.slug,
    home: dir,
    title: state.title || state.slug,
    goal: state.goal || written.goal,
    background: `${bullets(unmirrored)}\n\n${plan ?? ''}`,
    steps: state.phases.map((phase) => ({
      text: phase.title || phase.id,
      mark: boxMark(phase.status === 'complete'),
      claim: phase.verification.join('; '),
      detail: bullets(phase.definition_of_done),
    })),
    criteria:
      state.acceptance_criteria.length > 0
        ? state.acceptance_criteria.map((line) => ({ text: line, mark: ' ' }))
        : written.criteria,
    commands: state.verify_commands,
    status: state.status === 'done' ? 'completed' : state.status === 'blocked' ? 'blocked' : undefined,
    reason: state.blockers.join('; '),
    created: dateFrom(state.created_at),
    ended: dateFrom(state.updated_at),
    papers: { ...(plan === undefined ? {} : written.papers), [`${SOURCE_DIR}/${STATE}`]: text },
  };
  return { from: 'context-task-planning', tasks: [withMemory(source, task)] };
};
