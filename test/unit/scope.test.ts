import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { objectionsTo } from '../../src/execution/permissions';
import { resolveGrant, Scope } from '../../src/model/scope';
import { Catalog } from '../../src/store/catalog';
import { placeOf } from '../../src/store/place';
import { World } from '../support/world';

describe('a write scope', () => {
  let world: World;
  const at = (path: string) => world.path(`project/app/${path}`);
  const place = () => {
    const catalog = new Catalog(world.root);
    return placeOf(catalog, catalog.findTask('APP-001'));
  };
  const allowedBy = (scope: Scope, paths: string[]) => paths.filter((path) => scope.allows(at(path)));

  beforeEach(() => {
    world = new World();
    world.task('APP-001');
    world.task('APP-002');
    world.task('WEB-001', { project: 'web' });
  });

  it("is the task's folder, less its plan, .task and checkpoints", () => {
    const paths = ['out.txt', 'a/b.txt', 'plan.md', 'PLAN.md', '.task', 'checkpoints/x', '../app-001-x/y'].map(
      (path) => `tasks/app-001/${path}`,
    );
    assert.deepEqual(allowedBy(Scope.of(place(), [], []), [...paths, 'README.md']), paths.slice(0, 2));
  });

  it('widens to files, folders and globs', () => {
    const scope = Scope.of(
      place(),
      ['a.md', 'lib/', 'src/*.{ts,js}', 'app/**/[id]/(x).tsx', '<root>/REPORT.md', 'pk/{a,b/c}'],
      [],
    );
    const inside = ['a.md', 'pk/b/c/x', 'lib/x/y', 'src/a.ts', 'src/.b.js', 'app/q/[id]/(x).tsx', '../../REPORT.md'];
    assert.deepEqual(
      allowedBy(scope, [...inside, 'a.md.bak', 'library/x', 'src/a/b.ts', 'src/a.md', 'app/q/i/x.tsx']),
      inside,
    );
  });

  it('never includes a sensitive path in a broad glob', () => {
    const sensitive = [
      '.project',
      'tasks/app-002/x',
      '.git/config',
      '.GIT/x',
      'src/.env.local',
      'certs/a.pem',
      '.claude/x',
      '.github/hooks/a.json',
      '../web/x',
      '../../STATE.json',
    ];
    const ordinary = ['src/a.ts', '.env.example', '.github/workflows/ci.yml', 'tasks/build.py', '../../notes.md'];
    assert.deepEqual(allowedBy(Scope.of(place(), ['**', '<root>/**'], []), [...sensitive, ...ordinary]), ordinary);
  });

  it('says why an exception is sensitive', () => {
    const expected = {
      '**': '',
      'tasks/**': '',
      '.project': 'project',
      '../web/**': 'project',
      'tasks/*/notes.md': 'task',
      '.git/**': 'git',
      '**/.env*': 'credentials',
      '/etc/hosts': 'outside',
      '~/.ssh/config': 'outside,credentials',
    };
    for (const [written, reasons] of Object.entries(expected))
      assert.equal(resolveGrant(place(), written).sensitive.join(), reasons, written);
  });

  it('opens a sensitive path only by its own yes, and only for that reason', () => {
    const paths = ['../web/x', '../web/.env'];
    assert.deepEqual(allowedBy(Scope.of(place(), ['../web/**'], []), paths), []);
    assert.deepEqual(allowedBy(Scope.of(place(), ['../web/**'], [at('../web/**')]), paths), ['../web/x']);
  });

  it('includes scratch folders, but not source folders of the same name', () => {
    world.write(at('package.json'), '{}');
    const scratch = ['node_modules/x/y.js', 'coverage/lcov.info', 'src/__pycache__/a.pyc'];
    assert.deepEqual(
      allowedBy(Scope.of(place(), [], []), [...scratch, 'src/coverage/a.ts', 'target/a.ts', 'coverage/.env']),
      scratch,
    );
  });

  it('judges an edit request by where it would really land', () => {
    world.write(at('src/main.js'), '');
    world.write(at('lib/deep/x.js'), '');
    symlinkSync(at('lib/deep'), at('src/link'));
    symlinkSync(at('not-yet.md'), at('src/dangling'));
    const scope = Scope.of(place(), ['src/**'], []);
    const isRefused = (path: string) =>
      objectionsTo({ toolCallId: '1', kind: 'edit', locations: [{ path }] }, scope).length > 0;
    const escapes = ['../README.md', 'link/x.js', 'link/../y.js', 'dangling'].map((path) => `${at('src')}/${path}`);
    assert.deepEqual([at('src/new/file.js'), 'src/main.js', ...escapes].filter(isRefused), escapes);
    assert.deepEqual(objectionsTo({ toolCallId: '1', kind: 'edit', title: 'Edit' }, scope), ['Edit']);
  });
});
