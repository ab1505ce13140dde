/** The jobs that only propose: nothing changes in the project until the user picks. */
import { t } from '@vscode/l10n';
import { quotedSection, section } from '../formats/prompt-sections';
import { MAX_PROPOSALS, readAdvice, type Advice } from '../formats/proposals';
import { Refusal } from '../model/problem';
import type { Project } from '../model/project';
import { lintReportOf, openTasksWithPlans } from '../operations/lint';
import { change, type Session } from '../operations/operation';
import { registeredProject } from '../operations/projects';
import { faultsIn, keepAdvice } from '../operations/proposals';
import type { Catalog } from '../store/catalog';
import { catalogForStrategist, converse, type Dialogue, type Reading } from './conversation';

const MAX_DOCUMENT = 200_000;
const MAX_PLANS = 50;

const JOBS = {
  analyse:
    'Analyse the project. Report on its goal (propose one if it has none), its structure and what is missing, the state' +
    ' of its tasks, the quality of its plans, the gap between all that and the goal, and where it should go next.',
  discuss:
    "Help the user settle the project's direction. Find out whether its goal still holds and what the most valuable next" +
    ' step is. Report the options and the one that you advise. Propose the tasks for it, and a new goal if it has moved.',
  review:
    'Review the open plans, against the code. Is each goal clear? Can each check fail, and does it prove its step? Is a' +
    ' step missing or too large, or a write scope too wide or too narrow? Propose a comment for each fault.',
  split:
    "Split the user's words or document into tasks that can each be checked and accepted alone, in the order of their" +
    ' dependencies. Cover every requirement, and repeat no existing task. Report what you left out, and why.',
};

const FORM = `Write your report, then end your reply with one JSON object and nothing after it. It lists up to ${MAX_PROPOSALS} proposals, or none, of these kinds:
{"proposals": [
  {"kind": "task", "title": "<title>", "description": "<what, and how to tell that it is done>", "priority": "<P0 to P3>", "after": ["<an existing task's id, or as a number the place of an earlier proposal, from 1>"]},
  {"kind": "goal", "text": "<the project's new goal>"},
  {"kind": "comment", "task": "<id>", "step": <its number; leave out for the whole plan>, "text": "<what to change>"}
]}`;

export interface AdviceRequest {
  job: keyof typeof JOBS;
  project?: string;
  /** The user's own words. */
  text?: string;
  /** A requirements document. */
  file?: string;
}

export async function advise(session: Session, request: AdviceRequest, dialogue: Dialogue): Promise<Advice> {
  const { job, text = '', file } = request;
  const catalog = catalogForStrategist(session);
  const project = registeredProject(catalog, request.project);
  const document = file === undefined ? '' : documentAt(catalog, file);
  if (job === 'split' && (text + document).trim() === '') throw new Refusal(t('Give a goal or a file to split.'));
  const plans = job === 'review' || job === 'analyse' ? describePlans(catalog, project) : '';
  if (job === 'review' && plans === '') throw new Refusal(t('There is no open plan.'));
  const brief = [
    ...quotedSection('Open plans, with what lint finds', plans),
    ...quotedSection("The user's words", text),
    ...quotedSection('The document', document),
    ...section('Your job', JOBS[job]),
    ...section('The form', FORM),
  ];
  const { advice, dropped } = await converse(catalog, project, dialogue, brief, (reply) => readUsable(catalog, reply));
  if (dropped > 0)
    dialogue.onWarning(t('Proposals left out, from the first that the agent could not mend: {0}', dropped));
  await change(session, ({ changes }) => keepAdvice(changes, project, advice));
  return advice;
}

/** Proposals only refer back, so those before the first faulty one can stand. */
function readUsable(catalog: Catalog, reply: string): Reading<{ advice: Advice; dropped: number }> {
  const found = readAdvice(reply);
  if (typeof found === 'string') return { value: undefined, faults: [found] };
  const faults = faultsIn(catalog, found.proposals);
  const proposals = found.proposals.slice(0, faults[0]?.at);
  return {
    value: { advice: { ...found, proposals }, dropped: found.proposals.length - proposals.length },
    faults: faults.map(({ at, message }) => `Proposal ${at + 1}: ${message}`),
  };
}

function documentAt(catalog: Catalog, file: string): string {
  const text = catalog.files.read(file);
  if (text === undefined) throw new Refusal(t('The file {0} does not exist.', file));
  if (text.length > MAX_DOCUMENT)
    throw new Refusal(t('{0} is longer than {1} characters. Split it in parts.', file, MAX_DOCUMENT));
  return text;
}

function describePlans(catalog: Catalog, project: Project): string {
  return openTasksWithPlans(catalog, catalog.tasksOf(project))
    .slice(0, MAX_PLANS)
    .map((task) => lintReportOf(catalog, task))
    .flatMap(({ task, file, findings }) => [
      `${task}: ${file}`,
      ...findings.map(({ line, message }) => `  line ${line}: ${message}`),
    ])
    .join('\n');
}
