/** Panels as Markdown, for a tool and as resources. */
import { ResourceNotFoundError, ResourceTemplate, type McpServer } from '@modelcontextprotocol/server';
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { Refusal } from '../model/problem';
import { line } from '../operations/inputs';
import { fieldsOf, parseInput } from '../operations/operation';
import { panelAsMarkdown } from '../operations/panels/markdown';
import { panelFilters, settledPanel } from '../operations/panels/operations';
import type { PanelRequest } from '../operations/panels/panel';
import { builtInPanels } from '../operations/panels/registry';
import { readSavedPanels } from '../operations/panels/saved';
import { Catalog } from '../store/catalog';
import { Files } from '../store/files';
import { existingFolder } from '../store/roots';
import type { Action } from './action';
import { pageOf } from './pages';

const ADDRESS = 'plan-manager://panel/';
const mimeType = 'text/markdown';

async function markdownOf(catalog: Catalog, request: PanelRequest): Promise<string> {
  return panelAsMarkdown(await settledPanel(catalog, request));
}

export function showsPanel(): Action {
  const schema = v.object({ name: v.optional(line(t('A panel, project or task')), 'overview'), ...panelFilters() });
  return {
    description: `${t('A panel, project or task')}: ${[...builtInPanels().keys()].join(', ')}`,
    fields: fieldsOf(schema),
    call: (_session, input, catalog) => markdownOf(catalog, parseInput(schema, input)),
  };
}

export function registerPanels(server: McpServer, root: string): void {
  const list = (): { resources: { uri: string; name: string; title: string }[] } => ({
    resources: [
      ...[...builtInPanels()].filter(([, { about }]) => about === undefined),
      ...readSavedPanels(new Files()).saved,
    ].map(([name, { title }]) => ({ uri: ADDRESS + encodeURIComponent(name), name, title })),
  });
  const templates = {
    panel: new ResourceTemplate(`${ADDRESS}{name}`, { list }),
    'panel-page': new ResourceTemplate(`${ADDRESS}{name}/{page}`, { list: undefined }),
  };
  for (const [id, template] of Object.entries(templates)) {
    server.registerResource(
      id,
      template,
      { description: t('A panel, project or task'), mimeType },
      async (uri, { name, page }) => {
        try {
          const markdown = await markdownOf(new Catalog(existingFolder(root)), {
            name: decodeURIComponent(String(name)),
          });
          return { contents: [{ uri: uri.href, mimeType, text: pageOf(markdown, Number(page ?? 1)) }] };
        } catch (error) {
          // The protocol has a code for a wrong address. Any other tells the client that the server is broken.
          const isWrong = error instanceof Refusal || error instanceof URIError;
          throw isWrong ? new ResourceNotFoundError(uri.href, error.message) : error;
        }
      },
    );
  }
}
