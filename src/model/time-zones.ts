export interface ClockTime {
  hour: number;
  minute: number;
  /** The month counts from 0. */
  date?: { month: number; day: number };
}

/** The next moment at which a zone's clocks show a time. A zone that is not given, or not known, is the local one. */
export function nextTimeIn(zone: string | undefined, now: Date, { hour, minute, date }: ClockTime): number {
  const offsetAt = offsetsIn(zone);
  const today = new Date(now.getTime() + offsetAt(now.getTime()));
  const [year, month, day] = [today.getUTCFullYear(), today.getUTCMonth(), today.getUTCDate()];
  const after = (turns: number): number => {
    const shown = date
      ? Date.UTC(year + turns, date.month, date.day, hour, minute)
      : Date.UTC(year, month, day + turns, hour, minute);
    // The clocks may be changed between now and then.
    return shown - offsetAt(shown - offsetAt(shown));
  };
  return after(0) > now.getTime() ? after(0) : after(1);
}

/** How far ahead of UTC the zone is at each moment, in milliseconds. */
function offsetsIn(zone: string | undefined): (moment: number) => number {
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat('en-US', { timeZone: zone, timeZoneName: 'longOffset' });
  } catch {
    return offsetsIn(undefined);
  }
  return (moment) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(moment)) ?? [];
    return (sign === '-' ? -60_000 : 60_000) * (Number(hours) * 60 + Number(minutes));
  };
}
