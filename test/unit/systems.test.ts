/** The branches for Windows, as far as another system can take them. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { delimiter, join } from 'node:path';
import { mock } from 'node:test';
import { findProgram } from '../../src/platform/find-program';
import { identify, isSurelyAlive } from '../../src/execution/process-identity';
import { runTool } from '../../src/platform/tool';
import { replaceFile } from '../../src/store/disk';
import { World } from '../support/world';

describe('the system', () => {
  let world: World;
  beforeEach(() => void (world = new World()));

  /** Until the test ends. */
  function pretend(holder: object, key: string, value: string) {
    const before = Object.getOwnPropertyDescriptor(holder, key);
    Object.defineProperty(holder, key, { value, configurable: true, writable: true, enumerable: true });
    world.cleanups.push(() =>
      before ? Object.defineProperty(holder, key, before) : Reflect.deleteProperty(holder, key),
    );
  }

  it('is asked again, on Windows, to replace a file that someone has open', () => {
    const file = world.write('a', 'old');
    const renames = mock.method(fs, 'renameSync');
    world.cleanups.push(() => renames.mock.restore());
    renames.mock.mockImplementationOnce(() => {
      throw Object.assign(new Error('open elsewhere'), { code: 'EPERM' });
    });
    pretend(process, 'platform', 'win32');
    replaceFile(file, 'new');
    assert.deepEqual([world.files(), renames.mock.callCount()], [{ a: 'new' }, 2]);
  });

  it('never has a process killed by its id alone', () => {
    assert.equal(isSurelyAlive(identify(process.pid)), process.platform !== 'win32');
    pretend(process, 'platform', 'win32');
    assert.equal(isSurelyAlive(identify(process.pid)), false);
  });

  it('takes no program from the current folder', () => {
    const name = process.platform === 'win32' ? 'agent.cmd' : 'agent';
    const program = world.write(name, '');
    fs.chmodSync(program, 0o755);
    const cwd = process.cwd();
    process.chdir(world.root);
    world.cleanups.push(() => process.chdir(cwd));
    pretend(process.env, 'PATH', ['.', '', world.home].join(delimiter));
    assert.equal(findProgram('agent'), undefined);
    process.env.PATH = world.root;
    assert.equal(findProgram('agent')?.toLowerCase(), program.toLowerCase());
  });

  it("runs git on its folder's repository, even from inside another's hook", async () => {
    pretend(process.env, 'GIT_DIR', join(world.home, 'other.git'));
    await runTool({ command: ['git', 'init', '-q'], cwd: world.root });
    assert.ok(world.has('.git'));
    assert.match(
      (await runTool({ command: ['git', 'status'], cwd: world.path('gone') })).complaint,
      /gone does not exist/,
    );
  });
});
