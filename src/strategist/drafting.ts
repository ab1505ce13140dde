/** From a sentence, a task or a request for changes to a plan's text. Each gives the input of the operation that saves it. */
import { t } from '@vscode/l10n';
import { oneLine } from '../formats/lines';
import { titleOfDraft } from '../formats/plan-draft';
import { quotedSection, section } from '../formats/prompt-sections';
import { readDraft } from '../formats/replies';
import { Refusal } from '../model/problem';
import type { Project } from '../model/project';
import { assertOpen, type Task } from '../model/task';
import { visible } from '../model/text';
import { taskToRevise, type createDraftedTask, type saveDraft, type saveRevision } from '../operations/drafts';
import { lintPlan } from '../operations/lint';
import type { InputOf, Session } from '../operations/operation';
import { taskWithoutPlan } from '../operations/plans';
import { registeredProject } from '../operations/projects';
import { digestOf } from '../store/approvals';
import type { Catalog } from '../store/catalog';
import { readComments } from '../store/task-papers';
import { catalogForStrategist, converse, type Dialogue, type Reading } from './conversation';

const MAX_TITLE = 100;

const FORM = `End your reply with the whole plan between these two tags, each on a line of its own. Keep the headings in English.

<plan>
# Plan: <a short title>

## Goal
<one sentence: what is true afterwards>

## Success Criteria
- [ ] <an outcome> -> verify: \`<command>\`

## Approach
<where to look, what to use, what is out of scope, constraints, and what you assumed>

## Steps
1. [ ] <what to do> (write-exception: <path or glob>, <another>) -> verify: \`<command>\`

## Risks & Mitigations
- <risk> -> <mitigation>
</plan>

- A person approves the plan. Then each step goes to a fresh agent, with nobody watching, so make each small and complete.
- A check that is one code span and nothing else runs in the project folder, and passes on exit 0. It must fail before its step is done. Use a sentence only where no command can tell: a model judges it.
- A step can write only the paths that it names, relative to the project folder. Name whole packages or folders (src/auth/**), with their tests and docs, and never the whole project. Build output and caches need no mention.
- A step that is just a command is written as: run: \`<command>\`
- No step commits or pushes.`;

/** A finding that the plan had before is the user's choice, and is not sent for repair. */
function readPlan(reply: string, tolerated: string[]): Reading<string> {
  const found = readDraft(reply);
  // An agent that echoes its prompt ends with the form itself.
  if (found === undefined || found === readDraft(FORM))
    return { value: undefined, faults: ['It has no plan between <plan> and </plan>.'] };
  const draft = visible(found);
  const findings = lintPlan(draft).filter(({ message }) => !tolerated.includes(message));
  return {
    value: findings.some(({ rule, level }) => rule === 'format' && level === 'error') ? undefined : draft,
    faults: findings.map(({ line, message }) => `Line ${line} of the plan: ${message}`),
  };
}

function askForPlan(
  catalog: Catalog,
  project: Project,
  dialogue: Dialogue,
  job: string[],
  tolerated: string[] = [],
): Promise<string> {
  const brief = [...job, ...section('The form', FORM)];
  return converse(catalog, project, dialogue, brief, (reply) => readPlan(reply, tolerated));
}

function aboutTask(task: Task): string[] {
  return quotedSection(`The task, ${task.id}`, [task.title, task.description, task.notes].join('\n'));
}

export async function draftFromSentence(
  session: Session,
  projectName: string | undefined,
  sentence: string,
  dialogue: Dialogue,
): Promise<InputOf<typeof createDraftedTask>> {
  const catalog = catalogForStrategist(session);
  const project = registeredProject(catalog, projectName);
  const draft = await askForPlan(catalog, project, dialogue, quotedSection('Draft a plan for this wish', sentence));
  const title = Array.from(titleOfDraft(draft) ?? oneLine(sentence))
    .slice(0, MAX_TITLE)
    .join('');
  return { project: project.name, title, description: sentence, draft };
}

export async function draftForTask(
  session: Session,
  id: string,
  dialogue: Dialogue,
): Promise<InputOf<typeof saveDraft>> {
  const catalog = catalogForStrategist(session);
  const task = taskWithoutPlan(catalog, id);
  assertOpen(task);
  const job = [...aboutTask(task), 'Draft a plan for that task.'];
  return { id: task.dir, draft: await askForPlan(catalog, catalog.projectOf(task), dialogue, job) };
}

export async function revise(
  session: Session,
  id: string,
  request: string,
  dialogue: Dialogue,
): Promise<InputOf<typeof saveRevision>> {
  const catalog = catalogForStrategist(session);
  const task = taskToRevise(catalog, id);
  const { text } = catalog.planOf(task);
  const comments = readComments(catalog.files, task, text).map(
    ({ quote, text: comment, outdated }) =>
      `On "${quote}"${outdated ? ' (since changed, so perhaps settled)' : ''}: ${comment}`,
  );
  if (request === '' && comments.length === 0)
    throw new Refusal(t('Say what to change, or comment on the plan first.'));
  const job = [
    ...aboutTask(task),
    ...quotedSection('Its plan now', text),
    ...quotedSection("The user's comments on it", comments.join('\n')),
    ...quotedSection('What the user asks for', request),
    'Revise the plan to meet that. Keep every other line exactly as it is, and above all each ticked step.',
  ];
  const tolerated = lintPlan(text).map(({ message }) => message);
  const draft = await askForPlan(catalog, catalog.projectOf(task), dialogue, job, tolerated);
  return { id: task.dir, draft, digest: digestOf(text) };
}
