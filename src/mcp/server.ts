/** The MCP server. Its standard output is the protocol, so nothing here may print. */
import { McpServer, type CallToolResult } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { version } from '../../package.json';
import { messageOf, Refusal } from '../model/problem';
import { assertOutsideRun } from '../model/roles';
import type { Session } from '../operations/operation';
import type { RawInput } from '../operations/operation';
import { Catalog } from '../store/catalog';
import { existingFolder } from '../store/roots';
import { WatchingKeeper } from '../store/watching-keeper';
import { Offers } from './offers';
import { pageOf } from './pages';
import { registerPanels } from './panels';
import { INSTRUCTIONS, registerPrompts } from './prompts';
import { describeTool, inputOfTool, listed } from './tool-listing';
import { toolsFor, type Tool } from './tools';

/** A connected agent starts the server in every folder, and one with no root should cost it no error and no tokens. */
export function serveNothing(): void {
  serveStdio(() => new McpServer({ name: 'plan-manager', version }));
}

/** Whoever started the server, its callers are never a person. */
export function serve({ root, actor }: Session, language: string): void {
  const session: Session = { root, actor: actor === 'agent' ? 'agent' : 'chat' };
  const offers = new Offers();
  const keeper = new WatchingKeeper();
  const read = (): Promise<Catalog> => keeper.catchUp().then(() => Catalog.toShow(existingFolder(root), keeper));
  serveStdio(
    () => {
      const server = new McpServer({ name: 'plan-manager', version }, { instructions: INSTRUCTIONS });
      for (const [name, tool] of Object.entries(toolsFor(root, language))) {
        server.registerTool(
          name,
          {
            description: describeTool(tool),
            inputSchema: listed(inputOfTool(tool)),
            annotations: { readOnlyHint: true },
          },
          ({ action, page, ...input }) =>
            answer(async () => act(session, await read(), offers, tool, action, input), page),
        );
      }
      registerApply(server, offers);
      registerPanels(server, root);
      registerPrompts(server);
      return server;
    },
    { onerror: (error) => console.error(error) },
  );
}

async function act(
  session: Session,
  catalog: Catalog,
  offers: Offers,
  tool: Tool,
  name: string,
  given: RawInput,
): Promise<string> {
  const action = tool[name];
  if (!action) throw new Error(`No action ${name}`);
  const takes = (field: string): boolean => action.fields.some(({ key }) => key === field);
  const misuse = (message: string): Refusal =>
    new Refusal([message, ...action.fields.map(({ key, description }) => `${key}: ${description}`)].join('\n'));
  // Some models fill in every field of a tool, those of its other actions with blanks.
  const input = Object.fromEntries(Object.entries(given).filter(([key, value]) => takes(key) || !isBlank(value)));
  const missing = action.fields.find(({ key, isRequired }) => isRequired && input[key] === undefined);
  if (missing) throw misuse(t('{0} is required.', missing.key));
  const outcome = await action.call(session, input, catalog);
  // Only now, so that an operation is the one to refuse a field that it keeps from chats.
  const stray = Object.keys(input).find((key) => !takes(key));
  if (stray !== undefined) throw misuse(t('{0} takes no {1}.', name, stray));
  if (typeof outcome === 'string') return outcome;
  assertOutsideRun(session.actor);
  return [
    t('This is a preview. To do it, call apply with:'),
    JSON.stringify({ token: offers.add(outcome), summary: outcome.summary }),
    ...outcome.details,
  ].join('\n');
}

function isBlank(value: unknown): boolean {
  return Array.isArray(value) ? value.length === 0 : value === '' || value === false;
}

/** The only tool that changes anything, and so the only one that a client needs to ask about. */
function registerApply(server: McpServer, offers: Offers): void {
  server.registerTool(
    'apply',
    {
      description: t('Do what a preview showed, once the user agrees. The other tools only read and preview'),
      inputSchema: listed(v.object({ token: v.string(), summary: v.string() })),
    },
    ({ token, summary }, { mcpReq }) => answer(() => offers.take(token, summary).apply(mcpReq.signal)),
  );
}

async function answer(work: () => Promise<string>, page?: number): Promise<CallToolResult> {
  try {
    return { content: [{ type: 'text', text: pageOf(await work(), page) }] };
  } catch (error) {
    const needsPerson = error instanceof Refusal && error.remedy !== undefined && !error.remedy.startsWith('switch-');
    const hint = needsPerson ? [t('Only a person can settle this, in the editor or on the command line.')] : [];
    return { isError: true, content: [{ type: 'text', text: pageOf([messageOf(error), ...hint].join('\n')) }] };
  }
}
