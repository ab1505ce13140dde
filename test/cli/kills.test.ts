import fc from 'fast-check';
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { RepositoryWorld, waitUntil } from '../support/repository-world';
import { CLI, planOf, until, World } from '../support/world';

/** `KILLS=200 KILL_SEED=7` searches further. */
const KILLS = Number(process.env.KILLS ?? 10);
const KILL_SEED = Number(process.env.KILL_SEED ?? 1);
const STEPS = [1, 2, 3, 4];

/** It notes which steps were ticked when it was called, and leaves a daemon behind, as a careless agent would. */
const AGENT = `[ "$1" = daemon ] && { sleep 600; exit; }
setsid sh "$0" daemon >/dev/null 2>&1 </dev/null &
cd "$PLAN_MANAGER_TASK_DIR"
echo "$PLAN_MANAGER_STEP $(grep -c '^[0-9]. .x' plan.md)" >> turns
touch "done-$PLAN_MANAGER_STEP"`;

describe('a runner that is killed at a random moment', () => {
  const fractions = fc.sample(fc.noBias(fc.nat(999)), { numRuns: KILLS, seed: KILL_SEED });
  const lengths: Record<string, number> = {};

  function prepare(sandbox: string) {
    const world = new World();
    world.settings({ sandbox });
    world.agent(AGENT);
    const steps = STEPS.map((step) => `Step ${step} -> verify: \`test -f tasks/app-001/done-${step}\``);
    return { world, dir: world.ready('APP-001', planOf(steps, { criteria: ['Holds -> verify: `true`'] })) };
  }

  before(async () => {
    for (const sandbox of ['auto', 'off']) {
      const { world } = prepare(sandbox);
      const began = Date.now();
      assert.equal((await world.start('run').done).status, 0);
      lengths[sandbox] = Date.now() - began;
    }
  });

  fractions.forEach((fraction, at) => {
    const sandbox = at % 2 ? 'off' : 'auto';
    it(`resumes whole, ${fraction / 10}% of the way through (sandbox ${sandbox})`, async () => {
      const { world, dir } = prepare(sandbox);
      const run = world.start('run');
      await sleep((lengths[sandbox] * fraction) / 1000);
      run.child.kill('SIGKILL');
      await run.done;

      assert.deepEqual(
        JSON.parse(world.cli('doctor', '--json').stdout).problems.filter(({ kind }) => kind === 'file'),
        [],
      );
      const { status, stdout, stderr } = await world.start('run').done;
      assert.ok(status === 0 || /nothing to run\.\n/.test(stderr), stdout + stderr);
      assert.equal(world.json('task', 'read', 'APP-001').headline, 'completed');
      const turns = world.read(`${dir}/turns`).trim().split('\n');
      assert.deepEqual(
        [...new Set(turns)],
        STEPS.map((step) => `${step} ${step - 1}`),
        'each turn was at the first step not ticked',
      );
      assert.equal(world.read(`${dir}/checkpoints/iterations.log`).match(/step:.*result:OK/g)?.length, STEPS.length);
      assert.equal(world.cli('doctor').status, 0);
      const isGone = () =>
        !spawnSync('ps', ['-eo', 'args'], { encoding: 'utf8' }).stdout.includes(`${world.dir}/agent.sh`);
      await until('no process is left', isGone, 5_000);
    });
  });
});

const TASK_IDS = ['APP-001', 'APP-002', 'APP-003'];
const USER_STATUS = 'MM NOTES.md\n M shared.txt\n?? draft.txt\n';
const formatSharedFile = (firstLine: string, lastLine: string) => `${firstLine}\n-\n-\n-\n${lastLine}\n`;

/** Each of these kills costs a whole parallel run, so there are fewer. Returns fractions of a duration, in 0.1%. */
const sampleKillTimes = (seedOffset: number) =>
  fc.sample(fc.noBias(fc.nat(999)), { numRuns: Math.ceil(KILLS / 3), seed: KILL_SEED * 3 + seedOffset });

/** APP-001 and APP-002 edit one line, and APP-003 depends on APP-001. The user has edits of every kind. */
function createParallelWorld(sandbox: string, options = { shared: false }) {
  const world = new RepositoryWorld(options);
  world.settings({ sandbox });
  world.createRepository({ 'shared.txt': formatSharedFile('first', 'last'), 'NOTES.md': 'Notes\n' });
  world.runShell('echo staged >> NOTES.md; git add NOTES.md; echo unstaged >> NOTES.md; echo draft > draft.txt');
  world.writeFiles({ 'shared.txt': formatSharedFile('first', 'last, edited') });
  const startDaemon = 'setsid sleep 600 >/dev/null 2>&1 </dev/null &';
  // It writes the whole file, so that a repeated turn repairs one that a kill truncated.
  const replaceFirstLine = (line: string) => `printf '${formatSharedFile(line, 'last, edited')}' > shared.txt`;
  for (const [id, word] of [
    ['APP-001', 'one'],
    ['APP-002', 'two'],
  ]) {
    world.addTask(id, {
      work: `${startDaemon}
        wait_for_turn APP-001; wait_for_turn APP-002
        if grep -qE 'one|two' shared.txt && ! grep -qx 'first ${word}' shared.txt
        then ${replaceFirstLine('first one two')}
        else ${replaceFirstLine(`first ${word}`)}; fi`,
      merge: `${startDaemon} ${replaceFirstLine('first one two')}`,
      scope: 'shared.txt',
      check: `grep -q ${word} shared.txt`,
    });
  }
  world.addTask('APP-003', {
    work: 'grep -o one shared.txt > app-003.txt',
    check: 'grep -q one app-003.txt',
    fields: { depends_on: '[APP-001]' },
  });
  return world;
}

async function measureDuration(world: RepositoryWorld, ...args: string[]) {
  const startedAt = Date.now();
  await world.waitForExit(world.start(...args));
  return Date.now() - startedAt;
}

async function killAfter(world: RepositoryWorld, delayMs: number, ...args: string[]) {
  const { child, done } = world.start(...args);
  await sleep(delayMs);
  child.kill('SIGKILL');
  await done;
}

async function assertAllAccepted(world: RepositoryWorld) {
  assert.deepEqual(world.listAcceptedTaskIds().toSorted(), TASK_IDS);
  assert.deepEqual(
    ['shared.txt', 'app-003.txt', 'NOTES.md'].map((name) => world.readCommittedFile(name)),
    [formatSharedFile('first one two', 'last'), 'one\n', 'Notes\n'],
  );
  assert.equal(world.runGit('status', '--porcelain', '--', ':!tasks'), USER_STATUS);
  assert.equal(world.runGit('show', ':NOTES.md'), 'Notes\nstaged\n');
  assert.deepEqual(
    ['shared.txt', 'NOTES.md', 'draft.txt'].map((name) => world.readCheckoutFile(name)),
    [formatSharedFile('first one two', 'last, edited'), 'Notes\nstaged\nunstaged\n', 'draft\n'],
  );
  assert.deepEqual(world.json('review', 'list'), []);
  world.ok('doctor');
  await waitUntil('no process is left', () => world.listProcesses().length === 0).catch(() =>
    assert.deepEqual(world.listProcesses(), []),
  );
}

const COPY_OPTIONS = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true };
const ACCEPT_ALL = ['review', 'accept', '--all', '--apply'];

describe('a parallel run with a dependency and a conflict that is killed at a random moment', () => {
  let durationMs: number;

  before(async () => {
    const world = createParallelWorld('auto');
    durationMs = await measureDuration(world, 'run', '--auto');
    assert.equal(TASK_IDS.flatMap((id) => world.listTurns(id)).filter((turn) => turn === 'merge').length, 1);
  });

  sampleKillTimes(0).forEach((killTime, index) => {
    const sandbox = index % 2 ? 'off' : 'auto';
    it(`resumes whole, ${killTime / 10}% of the way through (sandbox ${sandbox})`, async () => {
      const world = createParallelWorld(sandbox);
      await killAfter(world, (durationMs * killTime) / 1000, 'run', '--auto');
      const hasStarted = world.listStatuses().some((status) => status !== 'ready');
      const { status, stdout, stderr } = await world.start(...(hasStarted ? ['resume'] : ['run', '--auto'])).done;
      assert.ok(status === 0 || /nothing to resume\.\n/.test(stderr), stdout + stderr);
      assert.deepEqual(world.listStatuses(), ['completed', 'completed', 'completed'], stdout + stderr);
      assert.equal(world.runGit('status', '--porcelain', '--', ':!tasks'), USER_STATUS);
      world.ok(...ACCEPT_ALL);
      await assertAllAccepted(world);
    });
  });
});

describe('`review accept --all` that is killed at a random moment', () => {
  const durationsMs = new Map<boolean, number>();
  let world: RepositoryWorld;
  let backup: string;

  /** Restores the state after the run, which is much faster than running again. */
  function restoreCompletedRun(hasHooks: boolean) {
    for (const directory of [world.root, world.home]) {
      rmSync(directory, { recursive: true });
      cpSync(join(backup, basename(directory)), directory, COPY_OPTIONS);
    }
    const hooks = { 'pre-commit': 'git diff --cached --check -- shared.txt', 'commit-msg': 'echo "Hook: ran" >> "$1"' };
    for (const [name, script] of Object.entries(hasHooks ? hooks : {}))
      world.writeExecutable(join(world.checkout, '.git/hooks', name), script);
  }

  async function assertRepetitionFinishes() {
    assert.ok([0, TASK_IDS.length].includes(world.listAcceptedTaskIds().length), 'HEAD has only some of the commits');
    const { status, stdout, stderr } = world.cli(...ACCEPT_ALL);
    assert.ok(status === 0 || /No completed task awaits review/.test(stderr), stdout + stderr);
    await assertAllAccepted(world);
  }

  before(async () => {
    world = createParallelWorld('auto', { shared: true });
    world.ok('run', '--auto');
    backup = join(world.dir, 'backup');
    for (const directory of [world.root, world.home])
      cpSync(directory, join(backup, basename(directory)), COPY_OPTIONS);
    for (const hasHooks of [false, true]) {
      restoreCompletedRun(hasHooks);
      durationsMs.set(hasHooks, await measureDuration(world, ...ACCEPT_ALL));
    }
  });

  after(() => world.dispose());

  sampleKillTimes(1).forEach((killTime, index) => {
    const hasHooks = index % 2 === 1;
    it(`finishes when repeated, ${killTime / 10}% of the way through (hooks: ${hasHooks})`, async () => {
      restoreCompletedRun(hasHooks);
      await killAfter(world, ((durationsMs.get(hasHooks) ?? 0) * killTime) / 1000, ...ACCEPT_ALL);
      await assertRepetitionFinishes();
      assert.equal(world.runGit('log', '--format=%B').match(/^Hook: ran$/gm)?.length ?? 0, hasHooks ? 3 : 0);
    });
  });

  // These intervals are too short for a random time to hit them reliably.
  for (const argument of ['commit-tree', 'update-ref', '--refresh']) {
    it(`finishes when repeated, after the first git call with ${argument}`, async () => {
      restoreCompletedRun(false);
      const wrapperDirectory = join(world.dir, 'wrapper');
      world.writeExecutable(
        join(wrapperDirectory, 'git'),
        `${world.bin}/git "$@"; status=$?
        case " $* " in *" ${argument} "*) kill -KILL $PPID;; esac
        exit $status`,
      );
      const { signal } = spawnSync(process.execPath, [CLI, ...ACCEPT_ALL], {
        cwd: world.root,
        env: { ...world.env, PATH: wrapperDirectory + delimiter + world.bin },
      });
      assert.equal(signal, 'SIGKILL');
      await assertRepetitionFinishes();
    });
  }
});
