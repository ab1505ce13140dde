import assert from 'node:assert/strict';
import { hasGh, localGithub } from '../support/github';
import { World } from '../support/world';

describe('GitHub', () => {
  let world: World;
  let github: Awaited<ReturnType<typeof localGithub>>;
  const run = async (...args: string[]) => {
    const { status, stdout, stderr } = await world.start(...args).done;
    assert.equal(status, 0, stdout + stderr);
    return stdout;
  };
  const repository = (name: string, origin?: string) => {
    world.commitAll(world.project(name));
    if (origin) world.git(`project/${name}`, 'remote', 'add', 'origin', origin);
  };
  const statuses = async () =>
    Object.fromEntries(
      JSON.parse(await run('github', 'status', '--json')).map((remote) => [remote.project, remote.status]),
    );

  before(function () {
    if (!hasGh && !process.env.CI) this.skip();
  });
  beforeEach(async () => {
    world = new World();
    github = await localGithub(world, 'acme');
    world.ok('config', 'set', 'github.owner', 'acme', '--apply');
  });

  it('tells the six statuses apart, changes nothing, and shows no token', async () => {
    github.add('next.js');
    repository('next.js', 'git@github.localhost:ACME/Next.js.git');
    repository('gone', 'https://secret-token@github.localhost/acme/gone');
    repository('fork', 'https://github.localhost/other/fork.git');
    repository('local');
    world.project('plain');
    const before = world.files();
    assert.deepEqual(await statuses(), {
      'next.js': 'ok',
      gone: 'repo_missing',
      fork: 'origin_mismatch',
      local: 'missing_origin',
      plain: 'not_git',
    });
    assert.doesNotMatch(await run('panel', 'remote'), /secret-token/);
    assert.doesNotMatch(await run('panel', 'overview'), /Remote/);
    world.ok('config', 'set', 'github.enabled', 'true', '--apply');
    assert.match(await run('panel', 'overview'), /\| next\.js \|.*\| ok \|/);
    assert.match(await run('panel', 'fork'), /Expected repository\*\*: acme\/fork/);
    github.state.isDown = true;
    assert.equal((await statuses())['next.js'], 'github_unknown');
    assert.deepEqual(world.files(), before);
  });

  it('previews each write, then creates, connects, lists and pushes', async () => {
    repository('app');
    assert.match(
      await run('github', 'create-repo', 'app'),
      /\$ gh repo create acme\/app --private\nThis was a preview/,
    );
    assert.match(
      await run('github', 'add-origin', 'app'),
      /\$ git remote add origin https:\/\/github.localhost\/acme\/app.git/,
    );
    assert.deepEqual([await statuses(), github.repositories.size], [{ app: 'missing_origin' }, 0]);

    await run('github', 'create-repo', 'app', '--apply');
    assert.match(await run('github', 'list'), /acme\/app +private/);
    await run('github', 'add-origin', 'app', '--owner', 'other', '--apply');
    await run('github', 'set-origin', 'app', '--apply');
    await run('github', 'push', 'app');
    assert.equal(world.git(github.bare('app'), 'branch'), '');
    await run('github', 'push', 'app', '--apply');
    assert.equal(world.git(github.bare('app'), 'rev-parse', 'main'), world.git('project/app', 'rev-parse', 'HEAD'));
    assert.deepEqual(await statuses(), { app: 'ok' });
  });

  it('keeps names as text in its commands', async () => {
    const name = '$(touch x); `y`';
    repository(name);
    await run('github', 'add-origin', name, '--apply');
    assert.equal(
      world.git(`project/${name}`, 'remote', 'get-url', 'origin'),
      'https://github.localhost/acme/-touch-x-y-.git\n',
    );
    world.refuses(/no branch "--force"/, 'github', 'push', name, '--branch=--force', '--apply');
    world.refuses(/GitHub name/, 'github', 'create-repo', name, '--owner=--public', '--apply');
  });

  it('never changes the repository around a project that has none of its own', () => {
    world.project('app');
    world.commitAll();
    world.refuses(/is not a git repository/, 'github', 'add-origin', 'app', '--apply');
  });
});
