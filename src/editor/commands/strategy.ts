/** The commands in which the agent drafts, revises or advises. */
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Advice } from '../../formats/proposals';
import { createDraftedTask, saveDraft, saveRevision } from '../../operations/drafts';
import { ask } from '../../operations/operation';
import { draftPlan } from '../../operations/plans';
import { describeProposal, pickProposals, readAdviceOf } from '../../operations/proposals';
import { createTask } from '../../operations/tasks';
import { Catalog } from '../../store/catalog';
import type { AdviceRequest } from '../../strategist/advising';
import { notify } from '../notify';
import type { Panels } from '../panels/panels';
import { withoutIcons } from '../plain-text';
import type { RootView } from '../root-view';
import { showText } from '../shown-texts';
import type { StrategistLog } from '../strategist-dialogue';
import { openFile, uriOf } from '../uris';
import type { Workspace } from '../workspace';
import { act } from './act';
import { standing } from './plans';
import type { Commands } from './register';
import { answered, pick, projectOf, taskOf, withPlan, type Target } from './targets';

const drafting = (): Promise<typeof import('../../strategist/drafting')> => import('../../strategist/drafting');

export function strategistCommands(workspace: Workspace, panels: Panels, log: StrategistLog): Commands {
  async function startFromTemplate(root: RootView, id: string): Promise<void> {
    await openFile((await act(draftPlan, root.dir, { id })).result.file);
  }

  async function getAdvice(target: Target, title: string, request: () => Promise<AdviceRequest>): Promise<void> {
    const { root, project } = await projectOf(workspace, target);
    const asked = { ...(await request()), project: project.name };
    const { advise } = await import('../../strategist/advising');
    await offerAdvice(
      root,
      project.name,
      await log.consult(root.dir, title, (session, dialogue) => advise(session, asked, dialogue)),
    );
  }

  return {
    async draftTask(target) {
      const { root, project } = await projectOf(workspace, target);
      const sentence = await askLine(
        t('New Task in {0}', project.name),
        t('What do you want done? One sentence will do'),
        true,
      );
      if (!hasAgent(root) && !(await prefersAgent(false))) {
        const { result } = await act(createTask, root.dir, { project: project.name, title: sentence });
        return startFromTemplate(root, result.dir);
      }
      const { draftFromSentence } = await drafting();
      const drafted = await log.consult(root.dir, t('Drafting a plan'), (session, dialogue) =>
        draftFromSentence(session, project.name, sentence, dialogue),
      );
      const { result } = await act(createDraftedTask, root.dir, drafted);
      await workspace.refresh();
      panels.showReview(root, result);
    },

    async draftPlan(target) {
      const { root, task } = await taskOf(workspace, target, standing('missing'));
      if (!(await prefersAgent(hasAgent(root)))) return startFromTemplate(root, task.dir);
      const { draftForTask } = await drafting();
      const drafted = await log.consult(root.dir, t('Drafting a plan'), (session, dialogue) =>
        draftForTask(session, task.dir, dialogue),
      );
      await act(saveDraft, root.dir, drafted);
      await workspace.refresh();
      panels.showReview(root, task);
    },

    async revisePlan(target) {
      const { root, task } = await taskOf(workspace, target, withPlan);
      const request = await askLine(task.id, t('What should change? Leave it empty to send only the comments'), false);
      const { revise } = await drafting();
      const revision = await log.consult(root.dir, t('Revising the plan'), (session, dialogue) =>
        revise(session, task.dir, request, dialogue),
      );
      const { file, earlier } = (await act(saveRevision, root.dir, revision)).result;
      if (earlier === null) notify('info', t('The agent changed nothing.'));
      else await vscode.commands.executeCommand('vscode.diff', uriOf(earlier), uriOf(file), t('{0}: revised', task.id));
    },

    analyseProject: (target) => getAdvice(target, t('Analyse a project'), () => Promise.resolve({ job: 'analyse' })),

    reviewPlans: (target) =>
      getAdvice(target, t("Review a project's open plans"), () => Promise.resolve({ job: 'review' })),

    discussDirection: (target) =>
      getAdvice(target, t("Discuss a project's direction"), async () => ({
        job: 'discuss',
        text: await askLine(t("Discuss a project's direction"), t('What is on your mind'), false),
      })),

    splitGoal: (target) => getAdvice(target, t('Split a goal or a document into tasks'), askWhatToSplit),

    async showAdvice(target) {
      const { root, project } = await projectOf(workspace, target);
      await offerAdvice(root, project.name, ask(readAdviceOf, new Catalog(root.dir), { project: project.name }));
    },
  };
}

function hasAgent(root: RootView): boolean {
  return root.catalog.user.settings.agent !== undefined;
}

function prefersAgent(isChosen: boolean): Promise<boolean> {
  const agent = {
    value: true,
    label: t('Have the agent draft a plan'),
    description: isChosen ? '' : t('choose an agent first'),
  };
  const template = { value: false, label: t('Start a plan from the template') };
  return pick(t('Who writes the plan?'), isChosen ? [agent, template] : [template, agent]);
}

async function askLine(title: string, prompt: string, isNeeded: boolean): Promise<string> {
  const validateInput = (text: string): string | undefined =>
    isNeeded && text.trim() === '' ? t('It must not be empty.') : undefined;
  return answered(await vscode.window.showInputBox({ title, prompt, ignoreFocusOut: true, validateInput })).trim();
}

async function askWhatToSplit(): Promise<AdviceRequest> {
  const title = t('Split a goal or a document into tasks');
  const text = await askLine(title, t('The goal. Leave it empty to choose a document'), false);
  if (text !== '') return { job: 'split', text };
  return { job: 'split', file: answered((await vscode.window.showOpenDialog({ title }))?.[0]).fsPath };
}

async function offerAdvice(root: RootView, project: string, { report, proposals }: Advice): Promise<void> {
  if (report !== '') await showText(t('Advice on {0}', project), report);
  const items = proposals.flatMap((proposal, at) => {
    const { label, detail } = describeProposal(proposal);
    return proposal.taken === undefined
      ? [{ number: at + 1, label: withoutIcons(`${at + 1}. ${label}`), detail: withoutIcons(detail) }]
      : [];
  });
  if (items.length === 0) {
    notify('info', t('There are no proposals.'));
    return;
  }
  const options = {
    canPickMany: true,
    ignoreFocusOut: true,
    placeHolder: t('Pick the proposals to carry out'),
  } as const;
  const numbers = answered(await vscode.window.showQuickPick(items, options)).map(({ number }) => number);
  if (numbers.length > 0) await act(pickProposals, root.dir, { project, numbers: numbers.join(',') });
}
