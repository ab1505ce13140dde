/** The tools whose plan is one Markdown file, perhaps with its specification beside it. */
import { basename, dirname, join } from 'node:path';
import { DESIGN_FILE } from '../../model/paths';
import { sectionText } from '../memory-files';
import { readChecklist, withAStep } from './checklist';
import { SOURCE_DIR, type Adapter, type ImportedTask, type Source } from './source';

const TASKS = 'tasks.md';
const PROPOSAL = 'proposal.md';

function beside({ path, read }: Source, name: string): string | undefined {
  return read(join(dirname(path), name));
}

/** The folder is the feature: it names a plan that has no name of its own, and all its documents come along. */
function withSpecification(source: Source, task: ImportedTask, goal = ''): ImportedTask {
  const dir = dirname(source.path);
  const papers = { ...task.papers };
  for (const name of source.markdownIn(dir, 4)) {
    const text = beside(source, name);
    if (text !== undefined) papers[name === DESIGN_FILE ? name : `${SOURCE_DIR}/${name}`] = text;
  }
  const title =
    task.title.replace(/^(?:implementation (?:plan|tasks)|tasks|实[现施]计划)\s*(?:[:：—–-]\s*|$)/i, '') ||
    basename(dir);
  return { ...task, id: basename(dir), home: dirname(dir), title, goal: goal.split(/\n\s*\n/)[0] || task.goal, papers };
}

export const openSpec: Adapter = (source) => {
  const proposal = [TASKS, PROPOSAL].includes(basename(source.path)) ? beside(source, PROPOSAL) : undefined;
  if (proposal === undefined) return undefined;
  const task = readChecklist(TASKS, beside(source, TASKS) ?? '');
  const change = withSpecification(source, { ...task, papers: {} }, sectionText(proposal, /^why$/i));
  return { from: 'OpenSpec', tasks: [withAStep(change)] };
};

export const specKit: Adapter = (source) =>
  basename(source.path) === TASKS && beside(source, 'spec.md') !== undefined
    ? { from: 'Spec Kit', tasks: [withSpecification(source, readChecklist(source.path, source.text))] }
    : undefined;

/** Kiro marks the task in hand with `[-]`, and an optional one with a star after its box. */
export const kiro: Adapter = (source) => {
  const isSpec = /[\\/]\.kiro[\\/]/.test(source.path) || beside(source, 'requirements.md') !== undefined;
  if (basename(source.path) !== TASKS || !isSpec) return undefined;
  const task = readChecklist(source.path, source.text.replace(/^([ \t]*[-*] \[)-\]/gm, '$1/]'));
  const steps = task.steps.map((step) => ({ ...step, text: step.text.replace(/^\\?\* (.*)/, '$1 (optional)') }));
  return { from: 'Kiro', tasks: [withSpecification(source, { ...task, steps })] };
};

/** "Mark completed" is ralphex's own bookkeeping, which the runner does here. */
export const ralphex: Adapter = ({ path, text }) => {
  if (!/^### (?:Task|Iteration) [^:\n]+:/m.test(text) || !/^## Validation Commands/im.test(text)) return undefined;
  const task = readChecklist(path, text);
  const steps = task.steps.filter((step) => step.opens ?? !/^mark (?:as )?completed?$/i.test(step.text));
  return {
    from: 'ralphex',
    tasks: [{ ...task, steps, goal: task.goal ?? sectionText(text, /^overview$/i).split(/\n\s*\n/)[0] }],
  };
};

export const claudePlanMode: Adapter = ({ path, text }) =>
  /[\\/]\.claude[\\/]plans[\\/][^\\/]+\.md$/.test(path)
    ? { from: 'Claude Code', tasks: [withAStep(readChecklist(path, text))] }
    : undefined;

export const anyChecklist: Adapter = ({ path, text }) => {
  if (!/\.(?:md|markdown|txt)$/i.test(path)) return undefined;
  const task = readChecklist(path, text);
  return {
    from: 'Markdown',
    tasks: [/plan/i.test(`${basename(dirname(path))}/${basename(path)}`) && text.trim() ? withAStep(task) : task],
  };
};
