import assert from 'node:assert/strict';
import { chmodSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { describeEachIsolation, ReviewProject, type Isolation } from '../../support/review-project';

function createNpmProject(isolation: Isolation, manifest: object, files: Record<string, string>) {
  const project = new ReviewProject(isolation, {
    '.gitignore': 'node_modules\ndist\n',
    'package.json': JSON.stringify({ name: 'app', private: true, ...manifest }),
    ...files,
  });
  const { world } = project;
  symlinkSync(realpathSync(which.sync('npm')), join(world.bin, 'npm'));
  world.write(join(world.home, '.npmrc'), 'offline=true\naudit=false\nfund=false\nupdate-notifier=false\n');
  return project;
}

describeEachIsolation('what builds, installs and linters write', (isolation) => {
  /** In place, the sandbox opens only the scope, which must therefore cover the package. */
  const selectScope = (worktreeScope: string, inPlaceScope: string) => [
    isolation === 'auto' ? worktreeScope : inPlaceScope,
  ];

  it('may be an ignored file that the check builds', () => {
    const project = new ReviewProject(isolation, { '.gitignore': 'program\n', 'main.sh': 'exit 1\n' });
    project.runTask('APP-001', 'echo "exit 0" > main.sh', {
      scope: ['main.sh'],
      check: 'cp main.sh program && sh program',
    });
    project.applyReview('accept', 'APP-001');
    assert.deepEqual([project.runGit('show', 'HEAD:main.sh'), project.getGitStatus()], ['exit 0\n', '']);
  });

  it("may be a workspace package's dist and node_modules", () => {
    const project = createNpmProject(
      isolation,
      { workspaces: ['packages/*'] },
      {
        'packages/core/package.json': '{"name": "core", "version": "1.0.0"}',
        'packages/core/src/index.js': 'old\n',
        'packages/core/dist/index.js': 'old\n',
      },
    );
    project.runTask('APP-001', 'cd packages/core && echo new > src/index.js && mkdir -p node_modules/dependency', {
      scope: selectScope('packages/core/src/**', 'packages/core/**'),
      check: 'cd packages/core && mkdir -p dist && cp src/index.js dist && grep -q new dist/index.js',
    });
    assert.deepEqual(
      project.listChangedFiles('APP-001').filter((name) => !name.includes('/dist/')),
      ['packages/core/src/index.js'],
    );
  });

  it("may be the link and the mode of a workspace package's executable, as npm ci sets them", () => {
    const project = createNpmProject(
      isolation,
      { workspaces: ['tool'] },
      {
        'tool/package.json': '{"name": "tool", "version": "1.0.0", "bin": "main.js"}',
        'tool/main.js': '#!/usr/bin/env node\n',
      },
    );
    chmodSync(project.resolvePath('tool/main.js'), 0o755);
    assert.equal(project.world.exec('npm', ['install'], project.resolvePath('.')).status, 0);
    project.world.commitAll(project.resolvePath('.'));
    project.runTask('APP-001', 'npm ci', { scope: selectScope('src/**', 'tool/**'), check: 'node_modules/.bin/tool' });
    assert.deepEqual([project.world.statusOf('APP-001'), project.getGitStatus()], ['completed', '']);
  });

  it('does not let a linter pass because it could not open the changed file for writing', () => {
    const project = createNpmProject(
      isolation,
      { scripts: { lint: 'sh lint.sh' } },
      { 'lint.sh': '(: >> src/a.txt) || exit 0\n! grep forbidden src/a.txt\n' },
    );
    project.addTask('APP-001', 'echo forbidden >> src/a.txt');
    project.world.agent('true');
    project.world.refuses(/APP-001 is blocked.*lint/, 'run');
  });
});
