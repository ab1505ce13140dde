/** What a verification log says of each command. Its results are free text, and whatever is unclear is no pass. */
import { oneLine } from '../lines';
import { MAX_CELL, rowsOf, VERIFICATION_LOG } from '../memory-files';

const TROUBLE = String.raw`(?:fail(?:s|ed|ing|ures?)?|errors?)`;
const NO_TROUBLE = new RegExp(
  String.raw`\b(?:0|no|zero|without) (?:tests? )?${TROUBLE}\b|\b${TROUBLE}\s*[:=]\s*0\b|(?<!\d)0\s*个?(?:失败|错误)|[无零](?:失败|错误)`,
  'g',
);
const BESIDE_THE_POINT = /\b(?:\d+|no) (?:tests? )?(?:skipped|ignored|warnings?|issues|problems|regressions)\b/g;
const DOUBT = new RegExp(
  String.raw`\b(?:${TROUBLE}|not|no|never|cannot|blocked|cancell?ed|skip\w*|timeout|timed out|non-?zero|pending|todo|` +
    String.raw`partial\w*|flaky|should|expected|will|would|to be|assum\w+|hope\w*|probably|likely|if|except|tbd|crash\w*|broken|` +
    String.raw`0 (?:tests? )?pass\w*)\b|n['’]t\b|\b(?:exit\w*|code|status|rc)\W+-?[1-9]|` +
    String.raw`[?？❌✗✘⏳]|~~|(?<![\d.])\d\d?(?:\.\d+)?%(?! cov)|失败|错误|[未不没]|跳过|超时|部分`,
  'u',
);
const SUCCESS =
  /\b(?:pass(?:es|ed|ing)?|ok|success(?:ful)?|succeeded|green|done|exit\w*(?: with)?(?: code| status)?\W+0)\b|^0$|[✅✓✔]|通过|成功/u;

export function isPass(result: string): boolean {
  const text = oneLine(result.replace(/[`*_]/g, '').toLowerCase());
  const rest = text.replace(NO_TROUBLE, 'ok').replace(BESIDE_THE_POINT, '');
  const isShort = [...rest.matchAll(/\b(\d+) ?(?:\/|of) ?(\d+)\b/g)].some(
    ([, part, all]) => part !== all || all === '0',
  );
  return SUCCESS.test(rest) && !DOUBT.test(rest) && !isShort;
}

export function isSameCommand(a: string, b: string): boolean {
  const keyOf = (command: string): string =>
    oneLine(
      oneLine(command)
        .slice(0, MAX_CELL)
        .replaceAll('`', '')
        .replace(/^\[[ xX]\] /, ''),
    );
  return keyOf(a) === keyOf(b);
}

const FULL_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d(?::[\d.]+)?(?:Z|[+-]\d\d:\d\d)$/;
const timeOf = (cell: string): number => (FULL_TIME.test(cell) ? Date.parse(cell) : NaN);

/** The result in a command's latest row: the last, unless full timestamps say that an earlier one is newer. */
export function latestResult(progress: string, command: string): string | undefined {
  let latest: { time: number; result: string } | undefined;
  for (const [stamp = '', logged = '', result = ''] of rowsOf(progress, VERIFICATION_LOG)) {
    const isOlder = latest !== undefined && timeOf(stamp) < latest.time;
    if (isSameCommand(logged, command) && !isOlder) latest = { time: timeOf(stamp), result };
  }
  return latest?.result;
}
