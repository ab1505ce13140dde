import { t } from '@vscode/l10n';
import { Refusal } from '../model/problem';
import { visible } from '../model/text';

const PAGE_CHARACTERS = 12_000;

/** Pages end between lines, unless one line is longer than a page. */
function split(text: string): string[] {
  const pages: string[] = [];
  let from = 0;
  while (text.length - from > PAGE_CHARACTERS) {
    const most = text.slice(from, from + PAGE_CHARACTERS);
    const page = most.slice(0, most.lastIndexOf('\n') + 1) || most.replace(/[\uD800-\uDBFF]$/, '');
    pages.push(page);
    from += page.length;
  }
  return [...pages, text.slice(from)];
}

/** Everything that a chat is sent goes through here, so that no answer can flood its context. */
export function pageOf(text: string, number = 1): string {
  const pages = split(visible(text));
  const page = pages[number - 1];
  if (page === undefined) throw new Refusal(t('There is no page {0}. The last is {1}.', number, pages.length));
  return pages.length === 1 ? page : `${page}\n${t('Page {0} of {1}.', number, pages.length)}`;
}
