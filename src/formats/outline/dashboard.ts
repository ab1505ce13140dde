import { blocksIn, type Block, type Document } from './blocks';
import { isFilledIn, isMarked } from './candidates';
import { columnOf, readMention, type Mention } from './mentions';

export function dashboardTasks(document: Document, dashboard: Block): Mention[] {
  const inside = blocksIn(document, dashboard);
  const log = inside.findIndex((block) => block.kind === 'heading' && /^(?:session|phase)\b/i.test(block.text));
  const blocks = log < 0 ? inside : inside.slice(0, log);
  // Further down, only a table with the dashboard's own columns goes on with it.
  const columnsOf = (row?: Block): string | undefined => row?.header?.map(({ text }) => text).join();
  const columns = columnsOf(blocks.find((block) => columnOf(block, 'status') >= 0));
  const rows = inside.filter(
    (block, at) => columnOf(block, 'status') >= 0 && (at < blocks.length || columnsOf(block) === columns),
  );
  const tasks = rows.map((row) => readMention(document, row)).filter(isFilledIn);
  if (tasks.length > 0) return tasks;
  const items = blocks.filter((block) => block.kind === 'item' && !block.holder);
  return items.map((item) => readMention(document, item)).filter((item) => isMarked(item) && isFilledIn(item));
}
