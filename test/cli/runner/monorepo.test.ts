import assert from 'node:assert/strict';
import { join } from 'node:path';
import { RepositoryWorld, type TaskDefinition } from '../../support/repository-world';
import { realClaude, say, shell } from '../../support/scripted-model';

const BUILD_SCRIPT = `#!/usr/bin/env node
const { cpSync, rmSync } = require('node:fs');
rmSync('dist', { recursive: true, force: true });
cpSync('src', 'dist', { recursive: true });
`;

const createManifest = (name: string, dependencies = {}) => ({
  name: `@sample/${name}`,
  version: '1.0.0',
  exports: { './*': './dist/*.js' },
  scripts: { build: 'sample-build' },
  dependencies,
  devDependencies: { '@sample/builder': '*' },
});

const MONOREPO_FILES = {
  '.gitignore': 'node_modules/\ndist/\n',
  'package.json': {
    name: 'sample',
    private: true,
    workspaces: ['packages/*'],
    scripts: { build: 'npm run build --workspaces --if-present', test: 'node --test' },
  },
  'packages/builder/package.json': { name: '@sample/builder', version: '1.0.0', bin: { 'sample-build': 'build.js' } },
  'packages/core/package.json': createManifest('core'),
  'packages/core/src/options.js': 'module.exports = { width: 80 };\n',
  'packages/prompts/package.json': createManifest('prompts', { '@sample/core': '*' }),
  'packages/prompts/src/width.js': "module.exports = require('@sample/core/options').width;\n",
  'packages/prompts/width.test.js': "require('node:assert').equal(require('@sample/prompts/width'), 80);\n",
  'vendor/pad/package.json': { name: 'pad', version: '1.0.0' },
  'vendor/pad/index.js': 'module.exports = (text) => ` ${text} `;\n',
  'NOTES.md': 'Notes\n',
};

/** A task that adds the module `<package>/<name>`, whose check loads it from the build output. */
function defineModule(module: string, expression: string, expected: string): TaskDefinition {
  const file = `packages/${module.replace('/', '/src/')}.js`;
  return {
    work: `echo "module.exports = ${expression};" > ${file}`,
    scope: file,
    check: `npm run -s build && node -p "require('@sample/${module}')" | grep -qx '${expected}'`,
  };
}

function defineOption(name: string): TaskDefinition {
  const file = 'packages/core/src/options.js';
  return {
    work: `echo 'module.exports = { width: 80, ${name}: true };' > ${file}`,
    merge: `echo 'module.exports = { width: 80, color: true, unicode: true };' > ${file}`,
    scope: file,
    check: `node -e "require('node:assert')(require('./${file}').${name})"`,
  };
}

const padded = defineModule('prompts/padded', "require('pad')('text')", ' text ');
const TASKS: Record<string, TaskDefinition> = {
  'APP-001': defineOption('color'),
  'APP-002': defineOption('unicode'),
  'APP-003': { ...defineModule('core/failing', '0', '1'), check: 'grep -q 1 packages/core/src/failing.js' },
  'APP-004': { scope: 'packages/core/src/theme.js' },
  'APP-005': {
    ...padded,
    work: `npm install ./vendor/pad --workspace packages/prompts && ${padded.work}`,
    scope: `${padded.scope}, packages/prompts/package.json, package-lock.json`,
  },
  'APP-006': defineModule('core/one', '1', '1'),
  'APP-007': {
    ...defineModule('core/two', "require('./one') + 1", '2'),
    fields: { depends_on: '[APP-006]' },
  },
  'APP-008': {
    ...defineModule('prompts/three', "require('@sample/core/two') + 1", '3'),
    fields: { depends_on: '[APP-007]' },
  },
};

describe('an overnight run in an npm monorepo, with default settings and Claude on a scripted model', () => {
  it('completes six of eight tasks while the user works, and commits a tree that builds and passes', async function () {
    this.timeout(600_000);
    const world = new RepositoryWorld();
    world.write(join(world.configHome, 'settings.json'), '{"agent": "claude"}');
    world.linkNpm(this);
    world.writeFiles(MONOREPO_FILES);
    world.writeExecutable(join(world.checkout, 'packages/builder/build.js'), '');
    world.writeFiles({ 'packages/builder/build.js': BUILD_SCRIPT });
    world.runShell('npm install');
    world.createRepository();
    for (const [id, definition] of Object.entries(TASKS)) world.addTask(id, definition);

    const mergedIds: string[] = [];
    await realClaude(world, ({ prompt, results }) => {
      const [, mergedId, workedId] = /merging the finished task (APP-\d+)|The task, (APP-\d+)/.exec(prompt) ?? [];
      if (results.length > 0) return say('Done.');
      if (workedId === 'APP-004') return say('{"question": "Which theme?"}');
      if (workedId === 'APP-006') {
        world.commitFiles({ 'CHANGELOG.md': 'Committed by the user\n' });
        world.runShell('echo staged >> NOTES.md; git add NOTES.md; echo unstaged >> NOTES.md; echo draft > draft.txt');
      }
      if (mergedId) mergedIds.push(mergedId);
      return shell(`${mergedId ? TASKS[mergedId].merge : TASKS[workedId].work}; echo debug > debug.js`);
    });
    const output = await world.waitForExit(world.start('run', '--overnight'), 1);
    assert.deepEqual(
      world.listStatuses(),
      ['completed', 'completed', 'blocked', 'in_progress', 'completed', 'completed', 'completed', 'completed'],
      output,
    );
    assert.doesNotMatch(output, /already fails/);
    assert.equal(mergedIds.length, 1);
    assert.equal(world.json('task', 'read', 'APP-004').request.text, 'Which theme?');

    world.ok('review', 'accept', '--all', '--apply');
    const acceptedIds = world.listAcceptedTaskIds();
    assert.deepEqual(acceptedIds.toSorted(), ['APP-001', 'APP-002', 'APP-005', 'APP-006', 'APP-007', 'APP-008']);
    assert.equal(world.runGit('status', '--porcelain', '--', ':!tasks'), 'MM NOTES.md\n?? draft.txt\n');
    assert.equal(world.runGit('show', ':NOTES.md'), 'Notes\nstaged\n');
    assert.equal(world.readCheckoutFile('NOTES.md'), 'Notes\nstaged\nunstaged\n');

    const clone = join(world.dir, 'clone');
    world.runGit('clone', '-q', '.', clone);
    world.runShell('npm ci && npm run build && npm test', clone);
    for (const id of acceptedIds) world.runShell(TASKS[id].check ?? 'false', clone);
    assert.deepEqual(
      ['CHANGELOG.md', 'debug.js', 'packages/core/src/failing.js'].map((name) => world.has(join(clone, name))),
      [true, false, false],
    );
  });
});
