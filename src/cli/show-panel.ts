import type { Command } from 'commander';
import type { PanelRequest } from '../operations/panels/panel';
import { Catalog } from '../store/catalog';
import { globalsOf, sessionOf } from './session';
import { print, printJson } from './terminal';

export async function showPanel(command: Command, request: PanelRequest, title?: string): Promise<void> {
  const [{ settledPanel }, { panelAsMarkdown }] = await Promise.all([
    import('../operations/panels/operations'),
    import('../operations/panels/markdown'),
  ]);
  const built = await settledPanel(Catalog.toShow(sessionOf(command).root), request);
  const panel = { ...built, title: title ?? built.title };
  if (globalsOf(command).json) printJson(panel);
  else print(panelAsMarkdown(panel));
}
