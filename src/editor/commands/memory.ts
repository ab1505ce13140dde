/** Working memory and delegates. Their operations are loaded when one is first used. */
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { delegateStatusLabel, type DelegateStatus } from '../../formats/delegate-files';
import { oneLine } from '../../formats/lines';
import { Refusal } from '../../model/problem';
import { isOpen } from '../../model/task';
import { ask } from '../../operations/operation';
import { Catalog } from '../../store/catalog';
import { planEntriesOf } from '../../store/layouts/discovery';
import { delegatesIn, resultFileOf, type Delegate } from '../../store/memory';
import { notify } from '../notify';
import { showText } from '../shown-texts';
import type { StrategistLog } from '../strategist-dialogue';
import { openFile } from '../uris';
import type { Workspace } from '../workspace';
import { act, sessionFor } from './act';
import { askFor } from './questions';
import type { Commands } from './register';
import { pick, pickUnlessAlone, rootOf, taskOf, type Target } from './targets';

const memory = (): Promise<typeof import('../../operations/memory')> => import('../../operations/memory');
const delegates = (): Promise<typeof import('../../operations/delegates')> => import('../../operations/delegates');

const UNFINISHED: DelegateStatus[] = ['pending', 'running', 'blocked'];

/** Whose memory a command is about. `id` is what the operations take, and `label` what the user knows it by. */
interface Owner {
  root: string;
  id: string;
  label: string;
}

export function memoryCommands(workspace: Workspace, log: StrategistLog): Commands {
  async function ownerOf(target: Target, fits: NonNullable<Parameters<typeof taskOf>[2]> = isOpen): Promise<Owner> {
    if (target.plan !== undefined)
      return { root: (await rootOf(workspace, target)).dir, id: target.plan, label: target.plan };
    const plans = workspace.roots.flatMap(({ dir: root, catalog }) =>
      planEntriesOf(catalog).map(({ id, layout }) => ({
        value: { root, id, label: id },
        label: id,
        description: layout,
      })),
    );
    if (target.task === undefined && plans.length > 0) {
      const hasTasks = workspace.roots.some((root) => root.catalog.tasks.some((task) => fits(task, root)));
      const tasks = hasTasks ? [{ value: undefined, label: t('One of the tasks…') }] : [];
      const plan = await pickUnlessAlone<Owner | undefined>(t('Which plan?'), [...tasks, ...plans], '');
      if (plan) return plan;
    }
    const { root, task } = await taskOf(workspace, target, fits);
    return { root: root.dir, id: task.dir, label: task.id };
  }

  async function laneOf(
    target: Target,
    fits: (lane: Delegate) => boolean,
  ): Promise<{ root: string; id: string; name: string }> {
    if (target.lane) return { root: (await rootOf(workspace, target)).dir, ...target.lane };
    const choices = workspace.roots.flatMap(({ dir: root, catalog }) =>
      [...catalog.tasks.filter(isOpen), ...planEntriesOf(catalog)].flatMap((owner) =>
        delegatesIn(catalog.files, owner.dir)
          .filter(fits)
          .map((lane) => ({
            value: { root, id: 'layout' in owner ? owner.id : owner.dir, name: lane.id },
            label: oneLine(lane.title),
            description: `${owner.id} · ${lane.id} · ${delegateStatusLabel(lane.status)}`,
          })),
      ),
    );
    if (choices.length === 0) throw new Refusal(t('There is no delegate that this applies to.'));
    return pick(t('Which delegate?'), choices);
  }

  const adding = (name: 'addFinding' | 'addProgress' | 'addDesign') => async (target: Target) => {
    const { root, id, label } = await ownerOf(target);
    const operation = (await memory())[name];
    await act(operation, root, { id, text: await askFor(operation, 'text', `${label}: ${operation.describe()}`) });
  };

  const moving =
    (name: 'complete' | 'block' | 'resume' | 'cancel', from: DelegateStatus[]) => async (target: Target) => {
      const { root, ...lane } = await laneOf(target, ({ status }) => from.includes(status));
      const move = (await delegates()).DELEGATE_MOVES[name];
      const summary = name === 'resume' ? '' : await askFor(move, 'summary', `${lane.name}: ${move.describe()}`);
      await act(move, root, { ...lane, summary });
    };

  async function run(root: string, id: string, name?: string): Promise<void> {
    const { runDelegates } = await import('../../strategist/delegating');
    const { lanes, failures } = await log.consult(root, t('Running delegates'), (session, dialogue) =>
      runDelegates(session, { id, name }, dialogue),
    );
    for (const { dir, status } of lanes) if (status === 'complete') await openFile(resultFileOf(dir));
    if (failures.length > 0) notify('warning', failures.join('\n'));
  }

  return {
    addFinding: adding('addFinding'),
    logProgress: adding('addProgress'),
    addToDesign: adding('addDesign'),

    async logError(target) {
      const { root, id, label } = await ownerOf(target);
      const { addError } = await memory();
      const title = `${label}: ${addError.describe()}`;
      await act(addError, root, {
        id,
        text: await askFor(addError, 'text', title),
        attempt: Number(await askFor(addError, 'attempt', title, '1')),
        resolution: await askFor(addError, 'resolution', title),
      });
    },

    async showCatchUp(target) {
      const { root, id, label } = await ownerOf(target, () => true);
      const { catchUp } = await import('../../operations/context');
      const { text } = await ask(catchUp, new Catalog(root, sessionFor(root).buffers), { id });
      await showText(t('Catch-up on {0}', label), text);
    },

    async gatherCritical(target) {
      const { root, id } = await ownerOf(target);
      const { result } = await act((await memory()).gatherCritical, root, { id });
      notify('info', t('New critical items in the findings: {0}', result.gathered.length));
    },

    async createDelegate(target) {
      const { root, id, label } = await ownerOf(target);
      const { createDelegate } = await delegates();
      const question = await askFor(createDelegate, 'question', label);
      const { summary, result } = await act(createDelegate, root, { id, question });
      notify('info', t('Done: {0}', summary), {
        [t('Run')]: () =>
          vscode.commands.executeCommand('planManager.runDelegate', { root, lane: { id, name: result.id } }),
      });
    },

    async runDelegate(target) {
      const { root, id, name } = await laneOf(target, ({ status }) => UNFINISHED.includes(status));
      await run(root, id, name);
    },

    async runPendingDelegates(target) {
      const { root, id } = await ownerOf(
        target,
        (task, { catalog }) =>
          isOpen(task) && delegatesIn(catalog.files, task.dir).some(({ status }) => status === 'pending'),
      );
      await run(root, id);
    },

    completeDelegate: moving('complete', UNFINISHED),
    blockDelegate: moving('block', ['pending', 'running']),
    resumeDelegate: moving('resume', ['blocked']),
    cancelDelegate: moving('cancel', UNFINISHED),

    async promoteDelegate(target) {
      const { root, ...lane } = await laneOf(
        target,
        ({ status, promoted_findings }) => ['complete', 'blocked'].includes(status) && promoted_findings.length === 0,
      );
      const { summary } = await act((await delegates()).promoteDelegate, root, lane);
      notify('info', t('Done: {0}', summary));
    },
  };
}
