/** Asks for one result over a few fresh turns: the agent's questions first, then repairs of what it gave. */
import { t } from '@vscode/l10n';
import { quotedSection, section } from '../formats/prompt-sections';
import { readQuestions, type Question } from '../formats/replies';
import { Refusal } from '../model/problem';
import type { Project } from '../model/project';
import { assertOutsideRun, assertRole } from '../model/roles';
import type { Session } from '../operations/operation';
import { Catalog } from '../store/catalog';
import { backgroundOf } from './background';
import { Consultant, type Listener } from './consultant';

const QUESTION_ROUNDS = 2;
const MAX_QUESTIONS = 5;
const REPAIRS = 2;
const MAX_ECHOED = 40_000;

export interface Dialogue extends Listener {
  /** Undefined where nobody can answer. A number names an option, and an empty answer leaves the choice to the agent. */
  ask: ((question: Question) => Promise<string>) | undefined;
}

export interface Reading<Value> {
  /** Undefined if the reply is of no use as it is. */
  value: Value | undefined;
  faults: string[];
}

/** Refuses before any turn is paid for. */
export function catalogForStrategist({ root, buffers, actor }: Session): Catalog {
  const catalog = new Catalog(root, buffers);
  assertOutsideRun(actor);
  assertRole(catalog.role, 'strategist');
  return catalog;
}

export function converse<Value>(
  catalog: Catalog,
  project: Project,
  dialogue: Dialogue,
  job: string[],
  read: (reply: string) => Reading<Value>,
): Promise<Value> {
  const brief = [...backgroundOf(catalog, project), ...job];
  return Consultant.engage(catalog, project, dialogue, (consultant) => takeTurns(consultant, dialogue, brief, read));
}

async function takeTurns<Value>(
  consultant: Consultant,
  dialogue: Dialogue,
  brief: string[],
  read: (reply: string) => Reading<Value>,
): Promise<Value> {
  const answers: string[] = [];
  let rounds = dialogue.ask ? QUESTION_ROUNDS : 0;
  let repair: string[] = [];
  let best: Reading<Value> | undefined;
  for (let repairs = 0; repairs <= REPAIRS;) {
    const prompt = [
      ...brief,
      ...quotedSection("The user's answers", answers.join('\n\n')),
      ...aboutAsking(rounds),
      ...repair,
    ];
    let reply: string;
    try {
      reply = await consultant.ask(prompt.join('\n\n'));
    } catch (error) {
      // A flawed result is worth more than none, and its flaws are shown.
      if (best?.value === undefined || dialogue.stop.aborted || !(error instanceof Refusal)) throw error;
      dialogue.onWarning(error.message);
      break;
    }
    const questions = rounds > 0 ? readQuestions(reply) : undefined;
    if (questions) {
      rounds--;
      for (const asked of questions.slice(0, MAX_QUESTIONS)) {
        const typed = (await dialogue.ask?.(asked)) || 'Decide for yourself.';
        answers.push(`Q: ${asked.question}\nA: ${asked.options[Number(typed.normalize('NFKC')) - 1] ?? typed}`);
      }
      continue;
    }
    const reading = read(reply);
    if (best?.value === undefined || (reading.value !== undefined && reading.faults.length <= best.faults.length))
      best = reading;
    if (reading.faults.length === 0) break;
    [rounds, repairs] = [0, repairs + 1];
    repair = [
      ...quotedSection('Your last reply', reply.slice(-MAX_ECHOED)),
      ...quotedSection('What is wrong with it', reading.faults.join('\n')),
      'Give the whole result again, with that mended.',
    ];
  }
  if (best?.value === undefined)
    throw new Refusal(t('The agent gave nothing usable in {0} tries: {1}', REPAIRS + 1, best?.faults.join(' ') ?? ''));
  return best.value;
}

function aboutAsking(rounds: number): string[] {
  return section(
    'If something is unclear',
    rounds > 0
      ? 'Ask only what the files cannot tell you and what would change your result: the goal, what is out of scope,' +
          ` constraints, open choices. To ask, give no result, and end your reply with up to ${MAX_QUESTIONS} questions:\n` +
          '{"questions": [{"question": "<one question>", "options": ["<a likely answer>", "<another>"]}]}'
      : 'You cannot ask now. Take the most likely reading, and say in your result what you assumed.',
  );
}
