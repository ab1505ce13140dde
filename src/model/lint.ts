/** Heuristics for plan quality, in English and Chinese. They advise; only a person's approval decides. */

const VAGUE =
  /\b(works?( (correctly|properly|well|fine|as expected))?|is (good|better|clean|done|complete|ok|fine|correct|fast|robust)|looks? (good|right|fine|nice)|as expected|properly|correctly|improved?|better|cleaner|nicer?|high[- ]quality|user[- ]friendly|robust|no (issues|problems|bugs)|etc)\b|正常|完善|良好|更好|优化|合理|没有?问题|符合预期|好用|友好|稳定|高质量|完成/i;
const CONCRETE =
  /\d|`|["“「]|\w\.\w{1,5}\b|\w\/\w|--\w|\b(pass(es)?|exists?|contains?|returns?|prints?|exits?|lists?|shows?|equals?|rejects?)\b|通过|存在|包含|含|返回|输出|显示|列出|等于|拒绝|退出码/i;

/** Words of praise, with nothing that could be counted, named or run. */
export function isVague(text: string): boolean {
  return VAGUE.test(text) && !CONCRETE.test(text);
}

const ALWAYS_SUCCEEDS = /^(true|:|exit( 0)?|pwd|date|ls( -\w+)*|sleep .*|(echo|printf)( [^>]*)?)$/;
/** At the end of a pipe, these succeed whatever came before. */
const SWALLOWS_FAILURE = /^(cat|tee|head|tail|wc|sort|uniq|cut|tr)\b/;

/** Whether a shell command exits with 0 whatever it finds. */
export function cannotFail(command: string): boolean {
  // What is quoted or nested holds no operator of the command's own.
  const flat = command.replace(/\\.|'[^']*'|"(?:[^"\\]|\\.)*"|\$?\([^()]*\)/g, 'x').replace(/\s#.*|;\s*$/, '');
  if (/\bset -|\b(exit|return) [^0]|\b(if|for|while|until|case)\b/.test(flat)) return false;
  const last = flat.split(';').at(-1) ?? '';
  const [first = '', ...rest] = last.split(/(&&|\|\|)/).map((part) => part.trim());
  let isCertain = pipelineCannotFail(first);
  for (let at = 0; at < rest.length; at += 2) {
    const next = pipelineCannotFail(rest[at + 1] ?? '');
    isCertain = rest[at] === '&&' ? isCertain && next : isCertain || next;
  }
  return isCertain;
}

function pipelineCannotFail(pipeline: string): boolean {
  const commands = pipeline.split('|').map((command) => command.trim());
  const last = commands.at(-1) ?? '';
  return ALWAYS_SUCCEEDS.test(last) || (commands.length > 1 && SWALLOWS_FAILURE.test(last));
}

/** An exception that opens the whole project, root or home. */
export function isOverBroad(exception: string): boolean {
  return /^(<root>|~|\.\.?)?[/*]*$/.test(exception);
}

export type LintLevel = 'error' | 'warning' | 'hint';

const PENALTY: Record<LintLevel, number> = { error: 20, warning: 7, hint: 0 };

/** Out of 100. */
export function lintScore(findings: readonly { level: LintLevel }[]): number {
  return Math.max(
    findings.reduce((score, { level }) => score - PENALTY[level], 100),
    0,
  );
}
