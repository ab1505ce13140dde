/** What a plan says besides its phases: its title, goal, next step and errors. */
import type { LoggedError, Outline } from '../../model/outline';
import { scanMarkdown } from '../markdown-lines';
import { blocksIn, plainText, readDocument, type Block, type Document } from './blocks';
import { columnOf } from './mentions';
import { fieldOf, isPlaceholder, kindOf, kindOfName, type SectionKind } from './names';

const TITLE_LEAD = /^(?:task[ _]plan(?:\.md)?|plan|任[务務][计計][划劃畫])\s*[:：—–-]\s*/i;
const NOTHING =
  /^[\s(（]*(?:(?:none|no errors?|n\/a|nothing|暂?无|暫?無|なし|ninguno|nenhum)(?: yet| so far)?[\s)）.。]*|[—–-]*)$/i;

export function readSummary(
  document: Document,
  isInPhase: (block: Block) => boolean,
): Pick<Outline, 'title' | 'goal' | 'nextStep' | 'declaredCurrentPhase' | 'errors'> {
  const sections = document.blocks.filter((block) => block.kind === 'heading' && !isInPhase(block));
  const said = (kind: SectionKind): string | null =>
    placesSaying(document, isInPhase, kind).find((place) => place.said !== '')?.said ?? null;
  const heading = sections.find(({ level }) => level === 1);
  const title = plainText(heading?.text ?? '').replace(TITLE_LEAD, '');
  return {
    title: title === '' || isPlaceholder(title) ? null : title,
    goal: said('goal'),
    nextStep: said('next'),
    declaredCurrentPhase: said('current'),
    errors: errorsUnderAny(document, sections),
  };
}

/** Of a progress log, which is long. It is parsed only from its first heading for errors to the end. */
export function errorsLoggedIn(text: string): LoggedError[] {
  const { lines } = scanMarkdown(text);
  const first = lines.findIndex((line) => line.text.startsWith('#') && kindOfName(line.text) === 'errors');
  if (first < 0) return [];
  const document = readDocument(lines.map(({ raw }, at) => (at < first ? '' : raw)).join('\n'));
  return errorsUnderAny(
    document,
    document.blocks.filter(({ kind }) => kind === 'heading'),
  );
}

function errorsUnderAny(document: Document, headings: Block[]): LoggedError[] {
  return headings
    .filter((heading) => kindOf(heading) === 'errors')
    .flatMap((heading) => errorsUnder(document, heading));
}

/** The sections of a kind, and then the `Name: value` lines. A placeholder says nothing. */
export function placesSaying(
  document: Document,
  isInPhase: (block: Block) => boolean,
  kind: SectionKind,
): { block: Block; said: string }[] {
  const places = document.blocks.filter(
    (block) => !isInPhase(block) && !block.cells && !block.box && kindOfPlace(block) === kind,
  );
  return places
    .sort((a, b) => Number(b.kind === 'heading') - Number(a.kind === 'heading'))
    .map((block) => {
      const said =
        block.kind === 'heading' ? textUnder(document, block) : plainText(fieldOf(block.unwrapped)?.value ?? '');
      return { block, said: isPlaceholder(said) ? '' : said };
    });
}

function kindOfPlace(block: Block): SectionKind | undefined {
  return block.kind === 'heading' || (isAtTop(block) && fieldOf(block.text)) ? kindOf(block) : undefined;
}

function textUnder(document: Document, heading: Block): string {
  const own = blocksIn(document, heading).filter(
    (block) => block.section === heading && ['text', 'item'].includes(block.kind),
  );
  return [
    fieldOf(heading.text)?.value ?? '',
    ...own.map(({ bullet, text }) => (bullet && own.length > 1 ? `${bullet} ${text}` : text)),
  ]
    .map(plainText)
    .filter((line) => line !== '' && !isPlaceholder(line.replace(/^\S+ (?=\[)/, '')))
    .join('\n');
}

function errorsUnder(document: Document, heading: Block): LoggedError[] {
  return blocksIn(document, heading)
    .filter((block) => block.kind === 'row' || (block.kind === 'item' && !block.holder))
    .map((block) => {
      const cell = (at: number): string => plainText(block.cells?.[at]?.text ?? '');
      return {
        line: block.line + 1,
        error: block.cells ? cell(Math.max(0, columnOf(block, 'error'))) : plainText(block.unwrapped),
        attempt: cell(columnOf(block, 'attempt')),
        resolution: cell(columnOf(block, 'resolution')),
      };
    })
    .filter(({ error }) => !NOTHING.test(error) && !isPlaceholder(error));
}

/** Further down, "Goal:" is the goal of something else. */
function isAtTop({ section }: Block): boolean {
  return (
    !section ||
    section.level === 1 ||
    /context|overview|summary|status|snapshot|current|概[述况览]|状态|当前/i.test(section.text)
  );
}
