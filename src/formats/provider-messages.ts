/** What agents print when their provider refuses them. Only ask about a turn that has failed or done nothing. */
import { nextTimeIn } from '../model/time-zones';

const LIMIT =
  /\b(usage|rate|session|weekly|hour|daily)[ _-]?limit|hit your (\w+ )?limit|quota (is )?(exceeded|exhausted)|exceeded your .*quota|resource.exhausted|too many requests|overloaded|at capacity|high demand|\b(status|error|code|http)\W{0,3}(429|50[0234]|529)\b|rejected \(429\)|reconnecting\.\.\. \d|service unavailable|stream disconnected|connection (error|refused|reset)|exceeded retry limit/i;
const LOGIN =
  /\b(invalid|missing|incorrect|no) (x-)?api[ _-]?key|not (logged|signed) in|please (run )?\/?(log|sign) ?in|unauthori[sz]ed|authentication (failed|required|error)|credit balance is too low|\b(status|error|code|http)\W{0,3}401\b/i;

export function speaksOfLimit(message: string): boolean {
  return LIMIT.test(message);
}

export function speaksOfLogin(message: string): boolean {
  return LOGIN.test(message);
}

/** From the last line that speaks of either. What comes before may be anything, such as an echo of the prompt. */
export function complaintIn(output: string): string | undefined {
  const lines = output.trim().split('\n');
  const last = lines.map((line) => speaksOfLimit(line) || speaksOfLogin(line)).lastIndexOf(true);
  return last < 0 ? undefined : lines.slice(last).join('\n').trim();
}

/** Gemini gives the error that it is about to retry as a thought. */
export function errorInThought(thought: string): string | undefined {
  return /^\[Retry \d+\/\d+\] (.+?)(?:\. Retrying in \w+\.{3})?$/s.exec(thought.trimEnd())?.[1];
}

/** OpenCode only logs it. A `small` request is a side one, such as for a title. */
export function errorInLog(log: string): string | undefined {
  return [...log.matchAll(/message="stream error".* small=false .*error\.error="(.+)"/g)].at(-1)?.[1];
}

const UNIT_MS: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1_000 };

/** A time of day this far ahead has really just passed: the provider is late, and a day's wait would waste the night. */
const JUST_PASSED_MS = 23 * 3_600_000;
const JUST_PASSED_DATE_MS = 300 * 86_400_000;

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
/** As in `resets 9am (Europe/Paris)`, `again at 15:05 UTC` and `resets Jan 5, 9am`. */
const CLOCK_TIME = new RegExp(
  String.raw`(?:again at|resets?(?: at)?) (?:(${MONTHS.join('|')})[a-z]* (\d{1,2})(?:st|nd|rd|th)?,?(?: \d{4})?(?: at)? )?` +
    String.raw`(\d{1,2})(?::(\d\d))?(?: ?([ap]m))?(?: \(?([a-z]+/[\w/+-]+|UTC|GMT)(?![\w+-]))?`,
  'i',
);

/** When the message says that the limit ends. */
export function resetTimeIn(message: string, now: Date): number | undefined {
  const epoch = /\|(\d{10})\b/.exec(message)?.[1];
  if (epoch) return Number(epoch) * 1000;

  const span =
    /(?:again|retry|resets?)\D{0,12}(?:in|after) ((?:[\d.]{1,12} ?[a-z]+,? ?(?:and )?){1,6})/i.exec(message)?.[1] ?? '';
  const delay = [...span.matchAll(/([\d.]+) ?(ms|[dhms])/gi)].reduce(
    (sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit.toLowerCase()] ?? 1),
    0,
  );
  if (delay > 0) return now.getTime() + delay;

  const [, month, day, hour, minute, half, zone] = CLOCK_TIME.exec(message) ?? [];
  if (hour === undefined || (half === undefined && minute === undefined)) return undefined;
  const hourOfDay = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const date = month === undefined ? undefined : { month: MONTHS.indexOf(month.toLowerCase()), day: Number(day) };
  const next = nextTimeIn(zone, now, { hour: hourOfDay, minute: Number(minute ?? 0), date });
  return next - now.getTime() > (date ? JUST_PASSED_DATE_MS : JUST_PASSED_MS) ? undefined : next;
}
