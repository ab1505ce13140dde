/** `plan-manager bind ID` or `unbind`, typed as the first line of a prompt. */
import { splitLines } from './lines';

export type BindOrder =
  | { verb: 'bind'; id: string; observe: boolean; steal: boolean; allow_dirty: boolean }
  | { verb: 'unbind' }
  /** It looks like an order, so the user must hear that it was not carried out. */
  | { verb: 'unclear'; why: string };

/** As it may be pasted: in backticks or a fence, after a shell's prompt sign, or with a full stop. */
const ORDER = /^[\s`$/]*plan[- ]manager\s+(bind|unbind)(?=[\s`.。]|$)(.*)$/i;
const FLAG = /(?<=\s)(?:--|[—–])(\S+)/g;
const FLAGS = ['observe', 'steal', 'allow-dirty'];

export function bindOrderIn(prompt: string): BindOrder | undefined {
  const lines = splitLines(prompt).filter((line) => !/^\s*(```\w*\s*)?$/.test(line));
  const at = lines.findIndex((line) => ORDER.test(line));
  const [, verb, tail = ''] = ORDER.exec(lines[at] ?? '') ?? [];
  if (verb === undefined) return undefined;
  // Further down, it may be part of something that was pasted.
  if (at > 0) return { verb: 'unclear', why: 'it counts only as the first line of a prompt' };
  const rest = tail.replace(/(?<![\s`.。])[\s`.。]+$/, '');
  const flags = [...rest.matchAll(FLAG)].map(([, name = '']) => name.toLowerCase());
  const id = rest
    .replace(FLAG, '')
    .trim()
    .replace(/^["'“](.*)["'”]$/, '$1');
  if (verb.toLowerCase() === 'unbind')
    return /\s/.test(id) ? { verb: 'unclear', why: 'unbind stands alone on its line' } : { verb: 'unbind' };
  if (id === '' || flags.some((flag) => !FLAGS.includes(flag)))
    return { verb: 'unclear', why: 'the form is: plan-manager bind ID [--observe] [--steal] [--allow-dirty]' };
  const has = (flag: string): boolean => flags.includes(flag);
  return { verb: 'bind', id, observe: has('observe'), steal: has('steal'), allow_dirty: has('allow-dirty') };
}
