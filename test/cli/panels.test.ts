import MarkdownIt from 'markdown-it';
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { CLI, planOf, World } from '../support/world';

const FIXED = [
  'help',
  'config',
  'overview',
  'projects',
  'tasks',
  'ready-queue',
  'remote',
  'github-status',
  'trash',
  'panels',
];
const OTHERS = ['next', 'plans', 'health', 'analysis', 'docmap'];
const MARKUP = '<b>x</b> | $(alert) [go](command:x) `a` *b* _c_ &amp; \\';

describe('panels', () => {
  let world: World;
  let dir: string;
  const titleOf = (...args: string[]) => world.json('panel', ...args).title;
  beforeEach(() => {
    world = new World();
    dir = world.ready('APP-001', planOf(['run: `true`']), { title: 'First one' });
    world.task('APP-002', { title: MARKUP, notes: MARKUP, deadline: '2020-01-01' }, planOf([MARKUP]));
  });

  it('renders each one as Markdown and as JSON, with text kept as text', () => {
    const markdown = new MarkdownIt({ html: true });
    for (const name of [...FIXED, ...OTHERS, 'app', 'APP-002']) {
      const html = markdown.render(world.ok('panel', name));
      assert.ok(html.startsWith(`<h1>${markdown.utils.escapeHtml(titleOf(name))}</h1>`), name);
      assert.doesNotMatch(html, /<(a|b|code|em)\b/, name);
      if (['tasks', 'plans', 'app'].includes(name))
        assert.ok(html.includes(`<td>${markdown.utils.escapeHtml(MARKUP)}</td>`), name);
    }
  });

  it('picks a project or task by id, title, slug or the current folder', () => {
    assert.deepEqual(
      ['app-001', 'first one', 'app/APP-001'].map((name) => titleOf(name)),
      Array(3).fill('APP-001 First one'),
    );
    const from = (cwd: string) =>
      JSON.parse(world.exec('node', [CLI, 'panel', '--json'], world.path(cwd)).stdout).title;
    assert.deepEqual([dir, 'project/app', '.'].map(from), ['APP-001 First one', 'app', 'Dashboard']);
    world.refuses(/no panel, project or task "nope"/, 'panel', 'nope');
  });

  it('gives each role its own dashboard and advice', () => {
    const sections = () =>
      world
        .json('panel', 'overview')
        .blocks.map((block) => block.title)
        .filter(Boolean);
    assert.deepEqual(sections(), ['Projects', 'In progress', 'Ready queue', "What's next"]);
    assert.match(world.ok('panel', 'next'), /due on 2020-01-01.\n- APP-001 First one: Run it./);
    world.ok('role', 'strategist');
    assert.deepEqual(sections(), ['Projects', 'Plans to review', "What's next"]);
    assert.match(world.ok('panel', 'next'), /not approved.\n- Switch to executor/);
  });

  it("analyses a project's structure and plans", () => {
    world.write('project/app/README.md', 'Hello.');
    assert.match(
      world.ok('panel', 'analysis', 'app'),
      /Has\*\*: README\n- \*\*Lacks\*\*: a git repository, tests[^]*Step 1 has no check/,
    );
  });

  it("saves, runs and removes panels, including those that name the original's scripts", () => {
    const script = (name: string, ...args: string[]) => ({ title: 'Mine', script: name, args, description: '' });
    const stored = {
      version: '1.0.0',
      fixed: {
        overview: script('project-overview.py', '--root', '$ROOT', '--lang', '$LANG'),
        tasks: script('task-manage.py', 'list', '--root', '$ROOT'),
      },
      saved: {
        one: script('project-overview.py', '--root', '$ROOT', '--task', 'APP-001'),
        evil: script('task-manage.py', 'delete', 'APP-001', '--apply'),
      },
    };
    const file = world.write(join(world.configHome, 'panels.json'), JSON.stringify(stored, null, 2));
    assert.deepEqual([titleOf('overview'), titleOf('tasks')], ['Dashboard', 'Tasks']);
    assert.match(world.ok('panel', 'one'), /^# Mine[^]*Make the sample work/);
    world.refuses(/not something that a panel can show/, 'panel', 'evil');

    world.ok('panel', 'add', 'soon', 'tasks', '--status', 'ready', '--title', 'Soon', '--apply');
    assert.deepEqual([titleOf('soon'), world.json('panel', 'soon').blocks[0].rows.length], ['Soon', 1]);
    world.refuses(/is built in/, 'panel', 'add', 'tasks', 'help', '--apply');
    world.ok('panel', 'remove', 'soon', '--apply');
    assert.deepEqual(JSON.parse(world.read(file)), stored);
    assert.match(
      world.ok('panel', 'generate', '--script', 'ready-queue.py', '--args', '["--limit", "1"]', '--title', 'Once'),
      /^# Once[^]*APP-001/,
    );
  });

  it("writes DOCMAP.md on request, but not over the user's own", () => {
    world.ok('docmap', '--apply');
    assert.match(
      world.read('DOCMAP.md'),
      /^# Document Map\n\nGenerated: .*\n\n## Projects[^]*\| app \| active \| Be useful. \| 2 \|[^]*- APP-001 · ready · First one/,
    );
    world.ok('docmap', '--apply');
    world.write('DOCMAP.md', 'Mine');
    world.refuses(/left alone/, 'docmap', '--apply');
  });

  it('speaks Chinese by the locale or the config, and keeps the headings of plans in English', () => {
    world.env.LANG = 'zh_CN.UTF-8';
    assert.equal(titleOf('ready-queue'), '就绪队列');
    world.env.LANG = 'C';
    world.ok('config', 'set', 'language', 'zh', '--apply');
    world.refuses(/任务/, 'task', 'read', 'nope');
    world.ok('role', 'strategist');
    const template = world.read(
      world.json('plan', 'draft', world.json('task', 'create', '新任务', '--apply').id, '--apply').file,
    );
    assert.match(template, /## Goal\n<!-- \p{sc=Han}/u);
    assert.doesNotMatch(world.cli('task', 'update', '--help').stdout, /Usage|Options|display help/);
  });
});
