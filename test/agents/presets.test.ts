import assert from 'node:assert/strict';
import { say, scriptedModel, type Asked, type Reply } from '../support/scripted-model';
import { planOf, World } from '../support/world';
import { claude, claudeCommand, codex, codexCommand, copilot, gemini, opencode, type RealAgent } from './real-agents';

const NOTES = 'project/app/NOTES.md';
const STRAY = 'project/app/stray.txt';
// Its words must not be taken for the provider's where an agent echoes the prompt.
const PLAN = planOf(['Describe the rate limit (write-exception: NOTES.md) -> verify: `grep -q hello NOTES.md`']);
const WAITING = /Waiting until .*, which uses no attempt: (.*)/;
const PATIENCE_MS = 90_000;

const TALK = 'Error: 429 rate limit exceeded. You have hit your usage limit, try again in 2 seconds.';
const REJECTED = { status: 401, error: { type: 'invalid_request_error', message: 'Incorrect API key provided' } };
/** A real provider counts tokens, each in its own words; the scripted one only when told to. */
const USAGE = { input_tokens: 900, output_tokens: 100, promptTokenCount: 900, candidatesTokenCount: 100 };

/** `delays`: what a rate limit may name, in seconds. Codex runs out of short ones, and sleeps through a long one. */
const AGENTS: { name: string; agent: RealAgent; isCommand?: boolean; delays?: number[] }[] = [
  { name: 'claude-agent-acp', agent: claude },
  { name: 'codex-acp', agent: codex, delays: [1, 3600] },
  { name: 'gemini --acp', agent: gemini },
  { name: 'opencode acp', agent: opencode },
  { name: 'copilot --acp', agent: copilot },
  { name: 'claude -p', agent: claudeCommand, isCommand: true },
  { name: 'codex exec', agent: codexCommand, isCommand: true, delays: [1, 3600] },
];

for (const { name, agent, isCommand, delays = [3600] } of AGENTS) {
  describe(`${name}, with a scripted model`, () => {
    let world: World;
    let dir: string;
    beforeEach(() => {
      world = new World();
      // With one attempt, a run that completes has wasted none.
      world.settings({ agent: agent.preset, attempts_per_step: 1, backoff_seconds: 1 });
      dir = world.ready('APP-001', PLAN);
    });

    async function model(script: (asked: Asked) => Reply) {
      const { url, asked } = await scriptedModel(world, (question) => ({ ...script(question), usage: USAGE }));
      agent.setUp(world, url);
      return asked;
    }

    /** Writes the notes, makes the further calls, and ends. */
    function work(...further: Reply[]) {
      return ({ results }: Asked) =>
        [agent.write(world.path(NOTES), 'hello'), ...further][results.length] ?? say('Done.');
    }

    /** A run that goes on too long is stopped, so that the failure shows its output. */
    async function outputOf(run = world.start('run')) {
      const timer = setTimeout(() => run.child.kill(), PATIENCE_MS);
      const { stdout, stderr } = await run.done;
      clearTimeout(timer);
      return stdout + stderr;
    }

    async function completes(run?: ReturnType<World['start']>) {
      const output = await outputOf(run);
      assert.equal(world.statusOf('APP-001'), 'completed', output);
      return output;
    }

    /** The limit lasts until the run says that it waits. Gives the cause that it names. */
    async function waitsOut(limited: (asked: Asked) => Reply) {
      world.settings({ caps: { idle_minutes: 0.3 } });
      await model((asked) => (WAITING.test(run.output.stdout) ? work() : limited)(asked));
      const run = world.start('run');
      const output = await completes(run);
      assert.match(output, WAITING);
      assert.doesNotMatch(world.read(`${dir}/checkpoints/iterations.log`), /FAIL/);
      return WAITING.exec(output)![1];
    }

    it('completes a task that may write one file', async () => {
      await model(work());
      assert.match(await completes(), /the bubblewrap sandbox/);
      assert.equal(world.read(NOTES), 'hello\n');
    });

    it('waits out a usage limit, uses no attempt, and then completes', async () => {
      assert.match(await waitsOut(() => agent.limit), /rate limit|usage limit|quota/);
    });

    for (const retryAfter of delays) {
      it(`does the same for a rate limit of ${retryAfter} s in the middle of a turn`, async () => {
        const limit = { status: 429, retryAfter, error: { type: 'rate_limit_error', message: 'Slow down.' } };
        const cause = await waitsOut(({ results }) => (results.length === 0 ? agent.shell('true') : limit));
        assert.match(cause, /429|Slow down|Reconnecting/);
      });
    }

    it('is not taken to be limited when it only talks about limits', async () => {
      world.write(NOTES, 'hello');
      await model(() => say(TALK));
      const output = await completes();
      assert.ok(output.includes(TALK), output);
      assert.doesNotMatch(output, WAITING);
    });

    it('uses an attempt on an error that waiting would not cure', async () => {
      await model(() => ({ status: 400, error: { type: 'invalid_request_error', message: 'No such parameter.' } }));
      const output = await outputOf();
      assert.match(output, /blocked\. Step 1 did not pass/);
      assert.doesNotMatch(output, WAITING);
    });

    it(`pauses with a clear message when its login is ${agent.logOut ? 'missing' : 'rejected'}`, async () => {
      await model(agent.logOut ? work() : () => REJECTED);
      agent.logOut?.(world);
      assert.match(await outputOf(), /paused\. The agent needs you to log in: .*(authentication|logged in|API key)/i);
    });

    it('is prevented from writing outside its scope by a shell command', async () => {
      const asked = await model(work(agent.shell(`echo x > ${world.path('stray.txt')}`)));
      await completes();
      assert.match(asked.at(-1)!.results[1], /read-only file system/i);
      assert.equal(world.has('stray.txt'), false);
    });

    // A command never asks before it edits, and nor does Codex in the sandbox.
    const asksWith = isCommand ? [] : agent === codex ? ['off'] : ['auto', 'off'];
    for (const sandbox of asksWith) {
      it(`is refused an edit beside the one file (sandbox ${sandbox})`, async () => {
        world.settings({ sandbox });
        await model(work(agent.write(world.path(STRAY), 'x')));
        assert.match(await completes(), /Refused, as outside what this turn may write: .*stray.txt/);
        assert.equal(world.has(STRAY), false);
      });
    }

    if (!asksWith.includes('auto')) {
      it('is blocked by the audit for a new file beside the one file', async () => {
        await model(work(agent.write(world.path(STRAY), 'x')));
        assert.match(await outputOf(), /blocked\. Files outside the write scope changed: stray.txt/);
      });
    }
  });
}
