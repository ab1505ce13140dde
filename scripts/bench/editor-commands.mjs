/** One of each kind of thing that a user does in the editor. */
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SAMPLE } from './roots.mjs';
import { SETTLING_MS, timeUntil } from './window.mjs';

/** For what the one before left going. */
const PAUSE_MS = 1_000;

export async function timeCommands(world, { page, pageHas, ask, run }) {
  const { root } = world;
  const task = { root, task: join(root, SAMPLE.dir) };
  const ours = (name, target = { root }) => run(`planManager.${name}`, target);
  const input = page.locator('.quick-input-box input');
  const has = (selector, hasText) => () => page.locator(selector, { hasText }).filter({ visible: true }).count();

  const untilDone = (act) => timeUntil(() => true, act);
  /** The command is not waited for, since it ends only after the disk has been read again. */
  const until = (isShown, act) => timeUntil(isShown, () => void act().catch(console.error));
  const showing = (selector, name, target) =>
    until(
      () => pageHas(selector),
      () => ours(name, target),
    );
  const panel = (name, text) => showing(`text=${text}`, 'showPanel', { root, request: { name } });
  async function answering(name, target, text) {
    let began;
    async function answer() {
      await input.fill(text, { timeout: 10_000 });
      await sleep(PAUSE_MS);
      began = performance.now();
      await page.keyboard.press('Enter');
    }
    await Promise.all([ours(name, target), answer()]);
    return performance.now() - began;
  }
  async function thenEscape(timing) {
    const time = await timing;
    await page.keyboard.press('Escape');
    return time;
  }

  const actions = {
    'Open the overview': () => showing('.row', 'showOverview'),
    'Switch to the board': () => showing('.card', 'showBoard'),
    'Switch to the graph': () => showing('.node', 'showGraph'),
    'The dashboard panel': () => panel('overview', 'Plans to review'),
    'The panel of all tasks': () => panel('tasks', 'Held because'),
    'The queue panel': () => panel('ready-queue', 'Ready, but held'),
    Doctor: () => panel('health', 'Blocked or overdue'),
    'Review a plan': () => showing('text=Approve and Run', 'reviewPlan', task),
    'Open a plan, with its lenses': () =>
      until(has('.codelens-decoration > a', 'Approve'), () => ours('openTask', task)),
    'Complete an id': () =>
      untilDone(() =>
        run('vscode.executeCompletionItemProvider', { file: join(task.task, '.task') }, { position: [2, 13] }),
      ),
    'Approve a plan': () => untilDone(() => ours('approve', task)),
    'Set a priority': () => answering('setPriority', task, 'P0'),
    'Move a task up': () => untilDone(() => ours('moveUp', task)),
    'Block a task': () => answering('blockTask', task, 'Later'),
    'Reopen a task': () => untilDone(() => ours('reopenTask', task)),
    'Cancel a step': () => answering('cancelStep', { ...task, item: { kind: 'step', number: 2 } }, 'Not needed'),
    'Add a finding': () => answering('addFinding', task, 'Found'),
    'Create a task': () => answering('createTask', { root, project: 'p0' }, 'New'),
    'Delete a task': () => untilDone(() => ours('deleteTask', { root, task: join(root, 'project/p0/tasks/new') })),
    'List the tasks to pick from': () =>
      thenEscape(until(has('.quick-input-list .monaco-list-row'), () => ours('openTask', {}))),
    async Search() {
      await ours('search');
      return thenEscape(until(has('.quick-input-list .monaco-list-row'), () => input.fill('Found')));
    },
    'Group the tree by status': () =>
      until(has('.part.sidebar .monaco-list-row', /^pending\d/), () => ours('groupByStatus')),
  };

  // The first Markdown file starts VS Code's own extension for it.
  await run('vscode.open', { file: world.write('../other.md', '# Other\n') });
  await sleep(SETTLING_MS);
  const figures = [];
  for (const [name, time] of Object.entries(actions)) {
    await sleep(PAUSE_MS);
    await ask('watch');
    const took = await time();
    await sleep(PAUSE_MS);
    figures.push([name, `${Math.round(took).toLocaleString('en')} (${Math.round(await ask('longestBlock'))})`]);
  }
  return figures;
}
