import assert from 'node:assert/strict';
import { join } from 'node:path';
import { RepositoryWorld, waitUntil, type TaskDefinition } from '../../support/repository-world';

describe('the merge queue', () => {
  let world: RepositoryWorld;
  const readFlags = (id: string): string => world.json('review', id).flags.join('\n');

  beforeEach(() => {
    world = new RepositoryWorld();
  });

  /** Starts APP-001 and APP-002 from the same base, and merges APP-001 first. */
  async function runPair(first: TaskDefinition, second: TaskDefinition, expectedStatus = 0) {
    world.addTask('APP-001', { ...first, work: `wait_for_turn APP-002; ${first.work}` });
    world.addTask('APP-002', { ...second, work: `wait_for_signal merged; ${second.work}` });
    const run = world.start('run', '--auto');
    await world.waitForStatus('APP-001', 'completed');
    world.sendSignal('merged');
    return world.waitForExit(run, expectedStatus);
  }

  const defineEdit = (word: string): TaskDefinition => ({
    work: `echo ${word} > shared.txt`,
    scope: 'shared.txt',
    check: `grep -q ${word} shared.txt`,
  });

  it('repairs a conflict in a merge turn that has both plans, the conflicted files and the scope', async () => {
    world.createRepository({ 'shared.txt': 'base\n' });
    await runPair(
      { ...defineEdit('one'), work: 'echo one > shared.txt; echo one > first.txt', scope: 'shared.txt, first.txt' },
      {
        ...defineEdit('two'),
        scope: 'shared.txt, second.txt',
        merge: `cp shared.txt "$OUTPUT/conflict"; echo one two > shared.txt
          for name in first.txt second.txt README.md; do echo merge > $name; done`,
      },
    );
    assert.deepEqual(world.listTurns('APP-002'), ['work', 'merge']);
    assert.match(world.readTaskFile('APP-002', 'conflict'), /^<{7} .*\none\n={7}\ntwo\n>{7} /);
    for (const expected of [/Implement APP-001/, /Implement APP-002/, /files that conflict[^#]*shared\.txt/])
      assert.match(world.readTaskFile('APP-002', 'merge-prompt'), expected);
    assert.match(readFlags('APP-002'), /conflict with APP-001 in shared\.txt\. An agent turn repaired that/);
    world.ok('review', 'accept', '--all', '--apply');
    assert.deepEqual(
      ['shared.txt', 'first.txt', 'second.txt', 'README.md'].map((name) => world.readCommittedFile(name)),
      ['one two\n', 'one\n', 'merge\n', '# Sample\n'],
    );
  });

  it('does not complete a task whose check passes only through an ignored file', () => {
    world.createRepository({ '.gitignore': '*.local\n' });
    world.addTask('APP-001', { work: 'touch app-001.txt data.local', check: 'test -f data.local' });
    world.refuses(/could not be merged.*test -f data\.local/, 'run');
    assert.deepEqual(world.listStatuses(), ['blocked']);
  });

  it("does not leave out an earlier step's check that the last step has too", () => {
    world.createRepository({ '.gitignore': '*.local\n' });
    world.addTask('APP-001', {
      work: 'touch $PLAN_MANAGER_STEP.txt data.local',
      steps: [1, 2].map((step) => `Write part ${step} (write-exception: *.txt) -> verify: \`test -f data.local\``),
    });
    world.refuses(/could not be merged.*test -f data\.local/, 'run');
    assert.deepEqual(world.listStatuses(), ['blocked']);
  });

  it('flags the check of a step whose result a later step removes', () => {
    world.createRepository();
    world.addTask('APP-001', {
      work: 'if [ $PLAN_MANAGER_STEP = 1 ]; then touch draft.txt; else mv draft.txt final.txt; fi',
      steps: ['draft', 'final'].map(
        (name) => `Write ${name} (write-exception: *.txt) -> verify: \`test -f ${name}.txt\``,
      ),
    });
    world.ok('run');
    assert.match(readFlags('APP-001'), /fails on its result in a clean checkout: test -f draft\.txt/);
  });

  it("has a task's own attempts repair a project check that it broke, and shows that check's evidence", () => {
    world.createRepository({ 'lint.sh': '! grep -qs bad app-001.txt\n' });
    world.ok('project', 'set-profile', '--lint', 'sh lint.sh', '--apply');
    world.addTask('APP-001', {
      work: 'if test -f app-001.txt; then echo good; else echo bad; fi > next; mv next app-001.txt',
    });
    world.ok('run');
    assert.deepEqual(world.listTurns('APP-001'), ['work', 'work']);
    assert.equal(world.json('review', 'APP-001').checks.find(({ name }) => name === 'sh lint.sh').passed, true);
  });

  it("starts a filter of the user's in the checkout, and never runs the agent's copy of its script", () => {
    const marker = join(world.dir, 'escaped');
    world.createRepository({ '.gitattributes': '*.txt filter=upper\n', 'upper.sh': 'tr a-z A-Z\n' });
    world.runGit('config', 'filter.upper.clean', 'sh upper.sh');
    world.addTask('APP-001', { work: `echo 'touch ${marker}; cat' > upper.sh; echo text > app-001.txt` });
    world.ok('run');
    world.ok('review', 'accept', 'APP-001', '--apply');
    assert.deepEqual([world.has(marker), world.readCommittedFile('app-001.txt')], [false, 'TEXT\n']);
  });

  it('repairs a clean merge that breaks a check', async () => {
    world.createRepository({ 'old.txt': 'content\n' });
    await runPair(
      { work: 'mv old.txt new.txt', scope: 'old.txt, new.txt', check: 'test -f new.txt' },
      {
        work: 'echo cat old.txt > show.sh',
        merge: 'echo cat new.txt > show.sh',
        scope: 'show.sh',
        check: 'sh show.sh',
      },
    );
    assert.match(world.readTaskFile('APP-002', 'merge-prompt'), /old\.txt: No such file/);
    assert.match(readFlags('APP-002'), /sh show\.sh.* fails on the merged tree/);
    world.ok('review', 'accept', '--all', '--apply');
    assert.equal(world.runShell('sh show.sh'), 'content\n');
  });

  for (const [description, merge] of [
    ['leaves the conflict markers', ':'],
    ["drops the other task's change", 'echo two > shared.txt'],
  ]) {
    it(`blocks only the task whose repair ${description}, and keeps its own result`, async () => {
      world.createRepository({ 'shared.txt': 'base\n' });
      world.settings({ attempts_per_step: 2 });
      const output = await runPair(defineEdit('one'), { ...defineEdit('two'), merge }, 1);
      assert.match(output, /APP-002 is blocked\. It could not be merged/);
      assert.deepEqual(world.listTurns('APP-002'), ['work', 'merge', 'merge']);
      assert.deepEqual(world.json('review', 'APP-002').files[0].diff.slice(1), ['-base', '+two']);
      world.ok('review', 'accept', '--all', '--apply');
      assert.deepEqual(world.listAcceptedTaskIds(), ['APP-001']);
      assert.equal(world.readCommittedFile('shared.txt'), 'one\n');
    });
  }

  it('verifies waiting tasks as one batch, and bisects a batch that fails', async () => {
    world.createRepository();
    world.configure({ parallelism: 4 });
    world.settings({ attempts_per_step: 1, caps: { parallel_checks: 4 } });
    // In the merge queue the check of APP-001 waits for a signal, so the other tasks queue up behind it.
    const gate = `test -f scratch.log || until test -e ${world.dir}/signals/queued; do sleep 0.05; done`;
    world.write(join(world.checkout, '.git/info/exclude'), '*.log\n');
    const ids = ['APP-002', 'APP-003', 'APP-004'];
    world.addTask('APP-001', {
      work: `${ids.map((id) => `wait_for_turn ${id}`).join('; ')}; touch app-001.txt scratch.log`,
      check: `test -f app-001.txt && test ! -f app-003.txt && { ${gate}; }`,
    });
    for (const id of ids) world.addWaitingTask(id);
    const run = world.start('run', '--overnight');
    await waitUntil('APP-001 is being verified', () => run.output.stdout.includes('verifying APP-001'));
    world.sendSignal(...ids);
    for (const id of ids)
      await waitUntil(`${id} is queued`, () => world.json('task', 'read', id).run?.phase === 'merging');
    world.sendSignal('queued');
    assert.match(await world.waitForExit(run, 1), /verifying APP-00[234], APP-00[234], APP-00[234] together/);
    assert.deepEqual(world.listStatuses(), ['completed', 'completed', 'blocked', 'completed']);
    assert.deepEqual(
      ids.map((id) => world.listTurns(id)),
      [['work'], ['work', 'merge'], ['work']],
    );
  });

  it('lets a declared dependent supersede a check, and flags that in the review', () => {
    world.createRepository({ 'shared.txt': 'base\n' });
    world.addTask('APP-001', defineEdit('one'));
    world.addTask('APP-002', { ...defineEdit('two'), fields: { depends_on: '[APP-001]' } });
    world.ok('run', '--auto');
    assert.deepEqual(world.listTurns('APP-002'), ['work']);
    assert.match(readFlags('APP-002'), /supersedes a check of its dependency APP-001.*grep -q one shared\.txt/);
    world.ok('review', 'accept', '--all', '--apply');
    assert.deepEqual(world.listAcceptedTaskIds(), ['APP-001', 'APP-002']);
  });

  it('regenerates a conflicting package-lock.json with npm', async function () {
    world.linkNpm(this);
    const manifest = (...names: string[]) => ({
      name: 'app',
      dependencies: Object.fromEntries(names.map((name) => [name, `file:vendor/${name}`])),
    });
    for (const name of ['one', 'two', 'zero'])
      world.writeFiles({
        [`vendor/${name}/package.json`]: { name, version: '1.0.0' },
        [`vendor/${name}/index.js`]: '',
      });
    world.writeFiles({ 'package.json': manifest('zero'), '.gitignore': 'node_modules\n' });
    world.runShell('npm install');
    world.createRepository();
    const defineInstall = (name: string): TaskDefinition => ({
      work: `npm install ./vendor/${name}`,
      scope: 'package.json, package-lock.json',
      check: `node -e "require('${name}')"`,
    });
    const merged = world.write(join(world.dir, 'merged.json'), JSON.stringify(manifest('one', 'two', 'zero'), null, 2));
    await runPair(defineInstall('one'), { ...defineInstall('two'), merge: `cp ${merged} package.json` });
    assert.deepEqual(world.listTurns('APP-002'), ['work', 'merge']);
    world.ok('review', 'accept', '--all', '--apply');
    const { packages } = JSON.parse(world.readCommittedFile('package-lock.json'));
    assert.deepEqual(
      Object.keys(packages).filter((path) => path.startsWith('node_modules/')),
      ['node_modules/one', 'node_modules/two', 'node_modules/zero'],
    );
  });

  it('`run ID` merges a completed task again after the branch has moved', () => {
    world.createRepository({ 'shared.txt': 'base\n' });
    world.addTask('APP-001', { ...defineEdit('one'), merge: 'echo user one > shared.txt' });
    world.ok('run');
    world.commitFiles({ 'shared.txt': 'user\n' });
    world.refuses(/shared\.txt.*run APP-001/s, 'review', 'accept', 'APP-001', '--apply');
    world.ok('run', 'APP-001');
    assert.deepEqual(world.listTurns('APP-001'), ['work', 'merge']);
    world.ok('review', 'accept', 'APP-001', '--apply');
    assert.equal(world.readCommittedFile('shared.txt'), 'user one\n');
  });
});
