/** What `@plan` says. It asks no model and writes nothing: its buttons are the editor's own commands. */
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { messageOf } from '../model/problem';
import { isOpen, runLabel } from '../model/task';
import { visible } from '../model/text';
import { escapeMarkdown, panelAsMarkdown } from '../operations/panels/markdown';
import { settledPanel } from '../operations/panels/operations';
import { prose, textOf, type Block } from '../operations/panels/panel';
import { viewTask, type TaskView } from '../operations/task-view';
import type { Catalog } from '../store/catalog';
import { Dismissed, rootOf, type Target } from './commands/targets';
import type { Workspace } from './workspace';

const MAX_ROWS = 50;

export async function answerInChat(
  workspace: Workspace,
  { command, prompt }: vscode.ChatRequest,
  stream: vscode.ChatResponseStream,
): Promise<void> {
  try {
    await workspace.refresh();
    const { catalog } = await rootOf(workspace, {});
    const words = prompt.trim() || undefined;
    // Each slash command is the name of a panel.
    const request = { name: command ?? words ?? 'overview', project: command && words };
    const panel = await settledPanel(catalog, request, vscode.workspace.isTrusted);
    stream.markdown(visible(panelAsMarkdown({ ...panel, blocks: panel.blocks.flatMap(fitted) })));
    for (const button of buttonsFor(catalog, words)) stream.button(button);
  } catch (error) {
    if (!(error instanceof Dismissed)) stream.markdown(escapeMarkdown(visible(messageOf(error))));
  }
}

/** The chat view is narrow: a table loses its empty columns, and the one-row table of settings becomes a line. */
function fitted(block: Block): Block[] {
  if (block.kind !== 'table' || block.rows.length === 0) return [block];
  const rows = block.rows.slice(0, MAX_ROWS);
  const isUsed = (_: unknown, column: number): boolean => rows.some((row) => textOf(row[column] ?? '') !== '');
  if (block.columns[0] === t('Root') && rows.length === 1)
    return prose(block.title, block.columns.map((name, at) => `${name}: ${textOf(rows[0]?.[at] ?? '')}`).join(' · '));
  const rest = block.rows.length - rows.length;
  return [
    { ...block, columns: block.columns.filter(isUsed), rows: rows.map((row) => row.filter(isUsed)) },
    ...(rest > 0 ? prose('', t('{0} more are not shown.', rest)) : []),
  ];
}

function buttonsFor(catalog: Catalog, subject: string | undefined): vscode.Command[] {
  const project = catalog.projects.find(({ name }) => name === subject)?.name;
  const [task, namesake] = subject === undefined || project ? [] : catalog.matchingTasks(subject);
  const view = task && !namesake ? viewTask(catalog, task) : undefined;
  const target: Target = { root: catalog.root, project, task: view?.dir };
  const offers: [isOffered: boolean, title: string, command: string][] = view
    ? offersFor(view)
    : [
        [true, t('New Task'), 'createTask'],
        [true, t('Run Queue'), 'runQueue'],
      ];
  return offers
    .filter(([isOffered]) => isOffered && vscode.workspace.isTrusted)
    .map(([, title, name]) => ({ title, command: `planManager.${name}`, arguments: [target] }));
}

function offersFor(view: TaskView): [boolean, string, string][] {
  const isIdle = isOpen(view) && !view.run;
  return [
    [isIdle && view.approval === 'missing', t('Write Plan'), 'draftPlan'],
    [view.approval !== 'missing', t('Review'), 'reviewPlan'],
    [isIdle && view.approval === 'approved' && !view.request, runLabel(view.status), 'run'],
    [view.request !== null, t('Answer'), 'answer'],
    [view.run !== null, t('Stop'), 'stop'],
    [view.to_review && !view.run, t('Review Changes'), 'reviewChanges'],
  ];
}
