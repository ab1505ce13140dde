import * as vscode from 'vscode';
import { planStatusLabel } from '../model/layouts';
import { statusLabel } from '../model/task';
import { search, searchFor, type Hit } from '../operations/search';
import { notifyError } from './notify';
import { withoutIcons } from './plain-text';
import { inSlices } from '../store/slices';
import { openFile } from './uris';
import type { Workspace } from './workspace';

const TYPING_PAUSE_MS = 120;

export function showSearch(workspace: Workspace): void {
  const picker = vscode.window.createQuickPick<vscode.QuickPickItem & { hit: Hit }>();
  picker.placeholder = search.describe();
  let timer: NodeJS.Timeout | undefined;
  let searching = new AbortController();

  function abandon(): void {
    clearTimeout(timer);
    searching.abort();
  }

  async function update(stop: AbortSignal): Promise<void> {
    const text = picker.value.replace(/\p{Cc}/gu, ' ').trim();
    const hits: Hit[] = [];
    for (const { catalog } of text === '' ? [] : workspace.roots)
      hits.push(...(await inSlices(searchFor(catalog, text), stop)));
    picker.items = hits.map((hit) => ({
      hit,
      label: withoutIcons(hit.title),
      description: withoutIcons(
        [
          hit.id,
          ...(hit.layout ? [hit.layout, planStatusLabel(hit.status)] : [hit.project, statusLabel(hit.status)]),
        ].join(' · '),
      ),
      detail: withoutIcons(hit.excerpt),
      // The picker's own filter knows only the labels.
      alwaysShow: true,
    }));
  }

  picker.onDidChangeValue(() => {
    abandon();
    const { signal } = (searching = new AbortController());
    const report = (error: unknown): void => {
      if (!signal.aborted) notifyError(error);
    };
    timer = setTimeout(() => void update(signal).catch(report), TYPING_PAUSE_MS);
  });
  picker.onDidAccept(() => {
    const hit = picker.selectedItems[0]?.hit;
    if (!hit) return;
    picker.hide();
    openFile(hit.file, hit.line).catch(notifyError);
  });
  picker.onDidHide(() => {
    abandon();
    picker.dispose();
  });
  picker.show();
}
