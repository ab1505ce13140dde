import assert from 'node:assert/strict';
import { join } from 'node:path';
import { realClaude, say, shell } from '../support/scripted-model';
import { planOf, until, World } from '../support/world';

describe('running delegates', () => {
  let world: World;
  let dir: string;
  let began: string;
  const lane = (...args: string[]) => world.json('delegate', ...args, '--id', 'APP-001', '--apply');
  const RUN = ['delegate', 'run', '--id', 'APP-001'];
  const lanes = () => world.json('delegate', 'list', 'APP-001');
  const statuses = () => lanes().map(({ status }) => status);
  beforeEach(() => {
    world = new World();
    dir = world.task('APP-001', {}, planOf(['Look -> verify: `test -f a`']));
    for (const name of ['a', 'b', 'c']) lane('create', `Question ${name}`, '--name', name);
    // A package cache, which the sandbox leaves open.
    began = join(world.write(join(world.home, '.cache/keep'), ''), '../began');
  });

  it('takes every pending lane, and goes on past one that fails or gets no answer', () => {
    lane('create', 'Question d', '--name', 'd', '--start');
    world.agent(
      `case $(cat) in *'Question a'*) echo broken; exit 4;; *'Question c'*) printf '## Summary\\nYes\\n';; esac`,
    );
    world.refuses(/a: The agent failed[^]*b: The agent gave no answer/, ...RUN, '--all');
    assert.deepEqual(statuses(), ['blocked', 'blocked', 'complete', 'running']);
    assert.match(lanes()[0].summary, /The agent failed.*broken/);
    world.refuses(/no pending delegate/, ...RUN, '--all');
    world.refuses(/Name a delegate/, ...RUN);

    world.write(`${dir}/delegates/a/result.md`, '## Findings\r\nHalf of it\r\n');
    world.agent(`printf '## Summary\\nFound\\n## Findings\\nAll of it\\n'`);
    assert.equal(world.json(...RUN, 'a').summary, 'Found');
    assert.match(world.read(`${dir}/delegates/a/result.md`), /All of it\r\n\r\n## Findings\r\nHalf of it\r\n$/);
    lane('promote', 'a');
    assert.match(world.read(`${dir}/findings.md`), /> All of it\n/);
  });

  it('touches no lane while there is no agent', () => {
    world.refuses(/agent/, ...RUN, '--all');
    assert.deepEqual(statuses(), ['pending', 'pending', 'pending']);
  });

  it('ends at a usage limit, or waits it out when asked to', () => {
    world.settings({ backoff_seconds: 0.2 });
    world.agent('echo Usage limit reached; exit 1');
    world.refuses(/at a limit/, ...RUN, '--all');
    assert.deepEqual(statuses(), ['blocked', 'pending', 'pending']);
    assert.match(lanes()[0].summary, /Usage limit reached/);
    world.agent(`test -f ${began} || { touch ${began}; echo Usage limit reached; exit 1; }; echo Yes`);
    assert.match(world.cli(...RUN, '--all', '--wait').stderr, /Waiting until .*Usage limit reached/);
    assert.deepEqual(statuses(), ['blocked', 'complete', 'complete']);
  });

  it("keeps to a run's caps, as drafting does", () => {
    world.settings({ caps: { run_hours: 0.0001 } });
    world.agent('sleep 600');
    world.refuses(/cap of 0.0001 hours/, ...RUN, '--all');
    assert.deepEqual(statuses(), ['blocked', 'pending', 'pending']);
    world.refuses(/cap of 0.0001 hours/, 'plan', 'draft', '--from', 'Log in');
  });

  it('ends the turn of a lane that is cancelled, and all on Ctrl+C', async () => {
    world.agent(`grep -o 'Question .' >> ${began}; sleep 600`);
    const { child, done } = world.start(...RUN, '--all');
    const reaches = (name: string) => until(name, () => world.has(began) && world.read(began).includes(name));
    await reaches('Question a');
    lane('cancel', 'a');
    await reaches('Question b');
    child.kill('SIGINT');
    assert.equal((await done).status, 1);
    assert.deepEqual(statuses(), ['cancelled', 'blocked', 'pending']);
    assert.match(lanes()[1].summary, /stopped before/);
  });

  it('finds the sections of a real agent that spoke before it looked', async () => {
    await realClaude(world, ({ results }) =>
      results.length === 0 ? { ...shell('ls'), content: 'I will look.' } : say('## Summary\nOnly tasks'),
    );
    world.settings({ agent: 'claude' });
    assert.equal((await world.start(...RUN, 'a').done).status, 0);
    assert.match(world.read(`${dir}/delegates/a/result.md`), /I will look/);
    assert.equal(lanes()[0].summary, 'Only tasks');
  }).timeout(90_000);
});
