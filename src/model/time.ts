const SURELY_A_DATE = /^[1-9]\d{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])$/;

function pad(number: number): string {
  return String(number).padStart(2, '0');
}

/** `2027-01-31`, in local time. */
export function dateOf(time: Date): string {
  return `${time.getFullYear()}-${pad(time.getMonth() + 1)}-${pad(time.getDate())}`;
}

/** `23:59:00`, in local time. */
export function clockOf(time: Date): string {
  return `${pad(time.getHours())}:${pad(time.getMinutes())}:${pad(time.getSeconds())}`;
}

/** `2027-01-31 23:59`, in local time, for a sentence. */
export function dateAndTimeOf(time: Date): string {
  return `${dateOf(time)} ${clockOf(time).slice(0, 5)}`;
}

/** ISO 8601 with the local offset, as people read it in a log. */
export function timestampOf(time: Date): string {
  const offset = -time.getTimezoneOffset();
  const zone = `${offset < 0 ? '-' : '+'}${pad(Math.floor(Math.abs(offset) / 60))}:${pad(Math.abs(offset) % 60)}`;
  return `${dateOf(time)}T${clockOf(time)}${zone}`;
}

/** `2027-01-31T23:59:00Z`, as the `.planning/` layouts write a time. */
export function utcSecondsOf(time: Date): string {
  return time.toISOString().replace(/\.\d+/, '');
}

/** The fourteen digits that end the name of a folder in the trash. */
export function stampOf(time: Date): string {
  return `${dateOf(time)}${clockOf(time)}`.replace(/\D/g, '');
}

/** Reads a date that starts with its year, in any spelling. Other orders are ambiguous, and give undefined. */
export function readDate(text: string): string | undefined {
  if (SURELY_A_DATE.test(text)) return text;
  const match = /^(\d{4})\s*[-/.年]\s*(\d{1,2})\s*[-/.月]\s*(\d{1,2})\s*日?(?:[T ]\d.*)?$/.exec(text);
  if (!match) return undefined;
  const [year, month, day] = [Number(match[1]), Number(match[2]), Number(match[3])];
  const exists = month >= 1 && month <= 12 && day >= 1 && (day <= 28 || day <= new Date(year, month, 0).getDate());
  return exists ? `${year}-${pad(month)}-${pad(day)}` : undefined;
}

/** The next time that the clock shows this hour and minute. */
export function nextClockTime(now: Date, hour: number, minute: number): Date {
  const next = new Date(now);
  next.setHours(hour, minute, 0, 0);
  if (next <= now) next.setDate(next.getDate() + 1);
  return next;
}

/** `1:02:03`, or `2:03` under an hour. */
export function durationOf(milliseconds: number): string {
  const seconds = Math.max(Math.round(milliseconds / 1000), 0);
  const minutes = Math.floor(seconds / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${pad(minutes % 60)}`}:${pad(seconds % 60)}`;
}
