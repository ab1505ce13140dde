import assert from 'node:assert/strict';
import { cpSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describeEachIsolation, ReviewProject, SEVEN_LINES } from '../../support/review-project';

describeEachIsolation('a pending review', (isolation) => {
  let project: ReviewProject;
  beforeEach(() => {
    project = new ReviewProject(isolation);
    project.runTask('APP-001', 'sed -i s/one/task/ src/a.txt', { check: 'grep -q task src/a.txt' });
  });

  for (const [description, move] of Object.entries({
    'a moved repository': () => {
      const { world } = project;
      renameSync(world.root, join(world.dir, 'moved'));
      world.root = join(world.dir, 'moved');
    },
    'a moved repository whose old path exists again': () => {
      const { world } = project;
      const oldDirectory = project.resolvePath('.');
      renameSync(world.root, join(world.dir, 'moved'));
      mkdirSync(oldDirectory, { recursive: true });
      world.root = join(world.dir, 'moved');
    },
    'a renamed task directory': () =>
      renameSync(project.resolvePath('tasks/app-001'), project.resolvePath('tasks/renamed')),
  }))
    it(`follows ${description}`, () => {
      project.openResult('APP-001');
      move();
      assert.deepEqual([project.listPendingIds(), project.listChangedFiles('APP-001')], [['APP-001'], ['src/a.txt']]);
      assert.equal(project.world.json('plan', 'read', 'APP-001').approved, true);
      assert.match(project.world.read(join(project.openResult('APP-001'), 'src/a.txt')), /^task\n/);
      project.applyReview('discard', 'APP-001');
      assert.equal(project.readFile('src/a.txt'), SEVEN_LINES);
      project.applyReview('restore', 'APP-001');
      project.commitFile('README.md', 'The branch moved.\n');
      project.applyReview('accept', 'APP-001');
      assert.equal(project.runGit('show', 'HEAD:src/a.txt'), SEVEN_LINES.replace('one', 'task'));
    });

  it('commits the rename of a task directory that git tracks', () => {
    project.runGit('add', 'tasks/app-001');
    project.runGit('commit', '-q', '-m', 'Add the task');
    renameSync(project.resolvePath('tasks/app-001'), project.resolvePath('tasks/renamed'));
    project.applyReview('accept', 'APP-001');
    assert.equal(project.runGit('ls-tree', '--name-only', 'HEAD', 'tasks/'), 'tasks/renamed\n');
  });

  it('stays with the original when the repository is copied', () => {
    const { world } = project;
    const copy = join(world.dir, 'copy');
    cpSync(world.root, copy, { recursive: true });
    assert.deepEqual(world.json('review', 'list', '--root', copy), []);
    assert.deepEqual(project.listPendingIds(), ['APP-001']);
  });
});
