import fc from 'fast-check';
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { RepositoryWorld } from '../../support/repository-world';

/** `PROPERTY_RUNS=100 PROPERTY_SEED=7` searches further. A sequence takes seconds, so a failure is not shrunk. */
const SAMPLE_OPTIONS = {
  numRuns: Number(process.env.PROPERTY_RUNS ?? 2),
  seed: Number(process.env.PROPERTY_SEED ?? 1),
};

/** Step 1 appends the task's id to a line of `shared.txt`, and step 2 to a file of its own. */
const TASKS = [
  { id: 'APP-001', line: 'first', fields: {} },
  { id: 'APP-002', line: 'first', fields: {} },
  { id: 'APP-003', line: 'second', fields: { depends_on: '[APP-001]' } },
];
const LINES = ['first', 'second', 'third'];
const STATES = ['unstaged', 'staged', 'staged-only', 'committed'] as const;
type EditState = (typeof STATES)[number];

/** The second check also depends on `switch.txt`, which only the user edits. */
const listChecks = (id: string) => [
  `grep -q ${id} shared.txt`,
  `grep -q ${id} ${id}.txt && ! grep -q ${id} switch.txt`,
];

type Operation =
  | { kind: 'command'; args: string[] }
  | { kind: 'edit'; file: string; line: string; state: EditState }
  | { kind: 'toggle'; id: string; isCommitted: boolean };

const taskId = fc.constantFrom(...TASKS.map(({ id }) => id));
const toCommand = (...args: string[]): Operation => ({ kind: 'command', args });
const toReview = (...args: string[]) => toCommand('review', ...args, '--apply');
const run = fc.oneof(
  fc.constant(toCommand('run', '--overnight')),
  taskId.map((id) => toCommand('run', id)),
);
const edit = fc.record({
  kind: fc.constant('edit' as const),
  file: fc.constantFrom('shared.txt', 'shared.txt', 'shared.txt', 'APP-001.txt', 'untracked.txt'),
  line: fc.constantFrom(...LINES, 'third'),
  state: fc.constantFrom(...STATES),
});
const toggle = fc.record({ kind: fc.constant('toggle' as const), id: taskId, isCommitted: fc.boolean() });
const rewind = fc.tuple(taskId, fc.constantFrom('1', '2')).map(([id, step]) => toReview('rewind', id, step));
const undo = fc.oneof(
  rewind,
  taskId.map((id) => toReview('discard', id)),
);
/** A restore names the task of the preceding undo, since it would otherwise almost always be refused. */
const undoAndRestore = fc
  .tuple(undo, fc.array(edit, { maxLength: 1 }))
  .map(([first, edits]) => [first, ...edits, toReview('restore', first.kind === 'command' ? first.args[2] : '')]);
const single = fc.oneof(
  { weight: 2, arbitrary: run },
  { weight: 4, arbitrary: edit },
  { weight: 1, arbitrary: toggle },
  { weight: 2, arbitrary: taskId.map((id) => toReview('accept', id)) },
  { weight: 1, arbitrary: fc.constant(toReview('accept', '--all')) },
  { weight: 2, arbitrary: undo },
);
const sequence = fc
  .tuple(
    fc.array(edit, { maxLength: 2 }),
    run,
    fc.array(
      fc.oneof(
        { weight: 6, arbitrary: single.map((operation) => [operation]) },
        { weight: 1, arbitrary: undoAndRestore },
      ),
      { minLength: 4, maxLength: 8 },
    ),
  )
  .map(([edits, firstRun, rest]): Operation[] => [...edits, firstRun, ...rest.flat(), toReview('accept', '--all')]);

/** Applies operations to a repository, and tracks where each of the user's edits must be. */
class SequenceRunner {
  readonly log: string[] = [];
  private readonly world = new RepositoryWorld();
  private edits: { file: string; token: string; state: EditState }[] = [];
  private editCount = 0;

  constructor(isolation: string) {
    const { world } = this;
    world.settings({ isolation, attempts_per_step: 1 });
    world.createRepository({ 'shared.txt': LINES.map((line) => `${line}\n-\n-\n-\n`).join(''), 'switch.txt': '' });
    for (const { id, line, fields } of TASKS) {
      const [editLine, editFile] = [
        `grep -q ${id} shared.txt || sed -i '/^${line}/s/$/ ${id}/' shared.txt`,
        `grep -qs ${id} ${id}.txt || echo ${id} >> ${id}.txt`,
      ];
      world.addTask(id, {
        fields,
        steps: listChecks(id).map(
          (check, index) => `Step ${index + 1} (write-exception: shared.txt, ${id}.txt) -> verify: \`${check}\``,
        ),
        work: `if [ "$PLAN_MANAGER_STEP" = 1 ]; then ${editLine}; else ${editFile}; fi`,
        // It takes the other side of each conflict, and makes its own edits again.
        merge: `sed -i '/^<<<<<<</d; /^=======/,/^>>>>>>>/d' shared.txt ${id}.txt; ${editLine}; ${editFile}`,
      });
    }
  }

  apply(operation: Operation) {
    this.log.push(JSON.stringify(operation));
    if (operation.kind === 'command') this.runCommand(operation.args);
    else if (operation.kind === 'edit') this.editFile(operation);
    else {
      const isSet = this.readVersion('file', 'switch.txt').includes(operation.id);
      const files = { 'switch.txt': isSet ? '' : operation.id };
      this.world.writeFiles(files);
      if (operation.isCommitted) this.world.runGit('commit', '-q', '--allow-empty', '-m', 'Toggle', 'switch.txt');
    }
  }

  private readVersion(version: 'file' | 'index' | 'HEAD', file: string) {
    const { world } = this;
    if (version === 'file') return world.has(join(world.checkout, file)) ? world.readCheckoutFile(file) : '';
    return world.exec('git', ['show', `${version === 'HEAD' ? version : ''}:${file}`], world.checkout).stdout;
  }

  private editFile({ file, line, state }: Extract<Operation, { kind: 'edit' }>) {
    const { world } = this;
    const token = `<user-${++this.editCount}>`;
    const before = this.readVersion('file', file);
    const after =
      file === 'shared.txt' ? before.replace(new RegExp(`^${line}.*`, 'm'), `$& ${token}`) : `${before}${token}\n`;
    if (state === 'committed') world.commitFiles({ [file]: after });
    else world.writeFiles({ [file]: after });
    if (state === 'staged' || state === 'staged-only') world.runGit('add', file);
    if (state === 'staged-only') world.writeFiles({ [file]: before });
    if (state !== 'unstaged') {
      // `git add` replaces the index entry with the whole file.
      this.edits = this.edits.filter((other) => other.file !== file || other.state !== 'staged-only');
      for (const other of this.edits)
        if (other.file === file && other.state !== 'committed') other.state = state === 'committed' ? state : 'staged';
    }
    this.edits.push({ file, token, state });
  }

  private runCommand(args: string[]) {
    const { world } = this;
    const readHead = () => world.runGit('rev-parse', 'HEAD');
    const [head, statuses, acceptedCount] = [readHead(), world.listStatuses(), world.listAcceptedTaskIds().length];
    const switchContent = this.readVersion('file', 'switch.txt');
    const { status, stdout, stderr } = world.cli(...args);
    this.log.push(`exit code ${status}: ${args[0] === 'run' ? '' : stdout}${stderr}`);
    assert.ok(status === 0 || status === 1, 'unexpected exit code');
    assert.doesNotMatch(stderr, /^\s+at .*:\d+|fatal:/m);

    assert.equal(this.readVersion('file', 'switch.txt'), switchContent);
    for (const { file, token, state } of this.edits) {
      const versions = (['file', 'index', 'HEAD'] as const).filter((version) =>
        this.readVersion(version, file).includes(token),
      );
      const expected = {
        unstaged: ['file'],
        staged: ['file', 'index'],
        'staged-only': ['index'],
        committed: ['file', 'index', 'HEAD'],
      }[state];
      assert.deepEqual(versions, expected, `${state} edit ${token} of ${file} is in: ${versions.join(', ')}`);
    }

    if (args[1] !== 'accept' || status !== 0) return assert.equal(readHead(), head, 'HEAD moved');
    // Accepting a task that is not completed is an explicit choice to commit unverified changes.
    const verifiedIds = world
      .listAcceptedTaskIds()
      .slice(acceptedCount)
      .filter((id) => statuses[TASKS.findIndex((task) => task.id === id)] === 'completed');
    const clone = join(world.dir, `clone-${this.log.length}`);
    world.runGit('clone', '-q', '.', clone);
    for (const check of verifiedIds.flatMap(listChecks)) world.runShell(check, clone);
  }
}

for (const isolation of ['auto', 'none']) {
  describe(`random sequences of runs, user edits and review commands (isolation ${isolation})`, () => {
    fc.sample(fc.noBias(sequence), SAMPLE_OPTIONS).forEach((operations, index) => {
      it(`loses no edit and commits only passing trees (seed ${SAMPLE_OPTIONS.seed}, sequence ${index})`, () => {
        const runner = new SequenceRunner(isolation);
        try {
          for (const operation of operations) runner.apply(operation);
        } catch (error) {
          throw new Error(`${String(error)}\nAfter:\n${runner.log.join('\n')}`, { cause: error });
        }
      });
    });
  });
}
