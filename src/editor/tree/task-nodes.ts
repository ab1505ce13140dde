import { t } from '@vscode/l10n';
import { oneLine } from '../../formats/lines';
import { itemName } from '../../model/approval';
import { canMove } from '../../model/lifecycle';
import { isOpen, type Task } from '../../model/task';
import { itemLook } from '../../operations/looks';
import { isCurrent, itemViews, remarkOn, viewTask, type ItemView, type TaskView } from '../../operations/task-view';
import { hasMemory } from '../../store/memory';
import { tooltipOf } from '../plain-text';
import type { RootView } from '../root-view';
import { canOpenResult, canRunAgain } from '../task-actions';
import { iconOf } from './icons';
import { memoryNodes } from './memory-nodes';
import { folding, idOf, openAt, type Node } from './node';

/** The words that the menus' `when` clauses look for. */
function abilitiesOf({ catalog }: RootView, task: TaskView): string {
  const isIdle = isOpen(task) && !task.run;
  const abilities = {
    task: true,
    draft: isIdle && task.approval === 'missing',
    review: task.approval !== 'missing',
    approve: isIdle && ['none', 'unconfirmed', 'changed'].includes(task.approval),
    changed: task.approval === 'changed',
    run: isIdle && task.approval === 'approved' && !task.request,
    stop: task.run !== null,
    start: canMove(task.status, 'start'),
    complete: canMove(task.status, 'complete') && !task.run,
    block: canMove(task.status, 'block'),
    cancel: canMove(task.status, 'cancel'),
    reopen: canMove(task.status, 'reopen'),
    pause: task.activity === 'running' || task.activity === 'by-hand',
    paused: task.activity === 'paused' || task.activity === 'interrupted',
    open: isIdle,
    steps: isIdle && task.approval !== 'missing',
    ended: !isOpen(task),
    blocked: task.status === 'blocked',
    asking: task.request !== null,
    diff: task.to_review && !task.run,
    result: canOpenResult(catalog, task) && !task.run,
    rerun: canRunAgain(catalog, task),
    restorable: task.restorable && !task.run,
    note: isOpen(task) && task.approval === 'approved',
  };
  return Object.entries(abilities)
    .flatMap(([name, isAble]) => (isAble ? [name] : []))
    .join(' ');
}

export function taskNode(root: RootView, task: Task, showsProject = false): Node {
  const ref = root.refTo(task);
  return {
    ...ref,
    treeItem() {
      const view = viewTask(root.catalog, task);
      const { done, total } = view.progress;
      const progress = total > 0 && !view.run && isOpen(task) ? `${done}/${total}` : '';
      const description = [
        task.id,
        showsProject ? task.project : view.headline,
        progress,
        view.overdue ? t('overdue') : '',
      ]
        .filter(Boolean)
        .join(' · ');
      return {
        id: idOf(root, task.dir, task.status === 'in_progress'),
        label: oneLine(task.title),
        description,
        tooltip: tooltipOf(
          `${task.id} ${task.title}`,
          `${view.headline} · ${task.priority}`,
          ...new Set([view.need, ...view.holds]),
          task.description,
        ),
        accessibilityInformation: { label: `${task.title}, ${description}` },
        iconPath: iconOf(view.look),
        contextValue: abilitiesOf(root, view),
        collapsibleState: folding(total > 0 || hasMemory(task.dir), task.status === 'in_progress'),
        command: { title: t('Open'), command: 'planManager.openTask', arguments: [ref] },
      };
    },
    children() {
      const found = root.catalog.planOf(task);
      const view = viewTask(root.catalog, task);
      const items = itemViews(found, [...found.plan.steps, ...found.plan.criteria]);
      const owner = { dir: task.dir, reference: task.dir, key: [task.dir, task.status === 'in_progress'] };
      return [...items.map((item) => itemNode(root, view, item, found.file)), ...memoryNodes(root, owner)];
    },
  };
}

function itemNode(root: RootView, task: TaskView, item: ItemView, file: string): Node {
  const { kind, number, line } = item;
  const isRunning = isCurrent(task, item);
  const remark = remarkOn(item);
  const mayVerify = isOpen(task) && !task.run && task.approval === 'approved' && item.state !== 'cancelled';
  return {
    ...root.refTo(task),
    item: { kind, number },
    treeItem: () => ({
      id: idOf(root, task.dir, task.status === 'in_progress', kind, number),
      label: kind === 'step' ? `${number}. ${item.text}` : item.text,
      description: remark,
      tooltip: tooltipOf(itemName(item), item.text, item.verify && `verify: ${item.verify}`, item.evidence),
      accessibilityInformation: {
        label: [itemName(item), item.text, isRunning ? t('working') : remark].filter(Boolean).join(', '),
      },
      iconPath: iconOf(itemLook(item, isRunning)),
      contextValue: [mayVerify ? 'verify' : '', kind === 'step' && isOpen(task) && !task.run ? 'step' : ''].join(' '),
      command: openAt(file, line),
    }),
    children: () => [],
  };
}
