/** Decides which headings, items or rows are a plan's phases. */
import { blocksIn, type Block, type Document } from './blocks';
import { candidatesOf, isMarked, isWork, withFellows, holds, apartFrom } from './candidates';
import { dashboardTasks } from './dashboard';
import { columnOf, type Mention } from './mentions';
import { namedPhases } from './named-phases';
import { isPlanTitle, kindOf, type SectionKind } from './names';

/** Each phase is one or more mentions, in file order. */
export function findPhases(document: Document): { phases: Mention[][]; isDashboard: boolean } {
  const dashboards = document.blocks.filter((block) => block.kind === 'heading' && kindOf(block) === 'dashboard');
  if (dashboards.length > 0) {
    const tasks = dashboards.flatMap((dashboard) => dashboardTasks(document, dashboard));
    return { phases: alone(tasks), isDashboard: true };
  }
  for (const phases of readingsOf(document)) if (phases.length > 0) return { phases, isDashboard: false };
  return { phases: [], isDashboard: false };
}

/** The ways to read a plan, from the surest sign of a phase to the weakest. */
function* readingsOf(document: Document): Generator<Mention[][]> {
  const { headings, entries, upcoming } = candidatesOf(document);
  const isIn = (kind: SectionKind) => (mention: Mention) => kindOf(mention.block.section) === kind;
  const hasBoxes = ({ block, end }: Mention): boolean => blocksIn(document, { ...block, end }).some(({ box }) => box);
  const isNumbered = ({ label, block }: Mention): boolean => label.rank !== 'none' || /\d/.test(block.bullet ?? '');
  const subheadings = headings.filter(
    ({ block, field }) => block.level > 1 && (!kindOf(block) || (field && block.level > 2)),
  );
  const marked = (fits: (entry: Mention) => boolean): Mention[][] =>
    alone(
      withFellows(
        entries.filter((entry) => (entry.block.cells ? isWorkTable(entry.block) : isMarked(entry)) && fits(entry)),
        entries,
      ),
    );
  /** Where the sign of a phase is weak, boxes in another section are as much the plan. */
  const withStrays = (phases: Mention[][], peers = headings): Mention[][] => {
    const found = phases.flat();
    const [first] = found;
    if (!first) return phases;
    const strays =
      first.block.kind === 'item'
        ? [...entries, ...upcoming].filter(({ block }) => block.box)
        : peers.filter((peer) => peer.block.level === first.block.level && isWorkSection(peer.block) && hasBoxes(peer));
    const isApart = apartFrom(found);
    return [...phases, ...alone(strays.filter(isApart))].sort(
      ([a], [b]) => (a?.block.line ?? 0) - (b?.block.line ?? 0),
    );
  };

  yield namedPhases(headings, entries, 'phase', hasBoxes);
  const underPhases = headings.filter(
    (heading) => isIn('phases')(heading) && (!kindOf(heading.block) || isMarked(heading) || hasBoxes(heading)),
  );
  if (underPhases.some(({ block, field }) => !kindOf(block) || field)) yield alone(underPhases);
  yield marked((entry) => isIn('phases')(entry) || columnOf(entry.block, 'stage') >= 0);
  yield alone(entries.filter(isIn('phases')));
  yield withStrays(namedPhases(headings, entries, 'step', hasBoxes), []);
  yield withStrays(alone(withPeers(innermost(subheadings.filter(isMarked)), subheadings)));
  yield withStrays(
    alone(
      withPeers(
        subheadings.filter((heading) => isNumbered(heading) && hasBoxes(heading)),
        subheadings.filter((heading) => heading.block.level > 2 || hasBoxes(heading)),
      ),
    ),
  );
  yield withStrays(marked(isIn('steps')));
  const groups = alone(subheadings.filter((heading) => isIn('steps')(heading) && hasBoxes(heading)));
  if (groups.length > 1) yield groups;
  yield withStrays(marked((entry) => !!entry.block.cells || isWork(entry)));
  yield alone(subheadings.filter((heading) => isIn('steps')(heading) && heading.block.level > 2));
  yield alone(entries.filter((entry) => isIn('steps')(entry) && isNumbered(entry)));
  if (!document.blocks.some((block) => block.kind === 'heading' && block.level === 1 && isPlanTitle(block.text)))
    return;
  yield alone(subheadings.filter(isNumbered));
  const numbered = entries.filter(({ block }) => /\d/.test(block.bullet ?? ''));
  yield alone(numbered.filter(({ block }) => block.section === numbered[0]?.block.section));
}

function alone(mentions: Mention[]): Mention[][] {
  return outermost(mentions).map((mention) => [mention]);
}

function isWorkSection(heading: Block): boolean {
  return heading.kind === 'heading' && (kindOf(heading) ?? 'steps') === 'steps';
}

function isWorkTable(row: Block): boolean {
  return (
    columnOf(row, 'status') >= 0 &&
    (columnOf(row, 'phase') >= 0 || ['steps', 'phases'].includes(kindOf(row.section) ?? ''))
  );
}

function outermost(mentions: Mention[]): Mention[] {
  let last: Mention | undefined;
  return mentions.filter((mention) => (last && holds(last, mention) ? false : (last = mention)));
}

function innermost(mentions: Mention[]): Mention[] {
  return mentions.filter((mention, at) => !holds(mention, mentions[at + 1] ?? mention));
}

/** Where some of a run of numbered headings have a status, the others are phases too. */
function withPeers(chosen: Mention[], all: Mention[]): Mention[] {
  const sections = new Set(chosen.filter(({ label }) => label.rank !== 'none').map(({ block }) => block.section));
  const set = new Set(chosen);
  return all.filter((other) => set.has(other) || (other.label.rank !== 'none' && sections.has(other.block.section)));
}
