import { t } from '@vscode/l10n';
import MarkdownIt from 'markdown-it';
import * as vscode from 'vscode';
import { describeConfinement } from '../../execution/means';
import { withPlainLineEnds } from '../../formats/lines';
import type { Task } from '../../model/task';
import { visible } from '../../model/text';
import { reviewOf } from '../../operations/plan-review';
import type { Catalog } from '../../store/catalog';
import type { ReviewPage } from './messages';

// These would hide part of the text that is being approved, such as an address or the stars of a glob.
const markdown = new MarkdownIt({ html: false, breaks: true }).disable([
  'link',
  'image',
  'reference',
  'autolink',
  'emphasis',
]);
const ICONS = {
  error: 'error tone-bad',
  warning: 'warning tone-caution',
  hint: 'lightbulb tone-active',
  comment: 'comment',
};

interface Remark {
  line: number;
  kind: keyof typeof ICONS;
  text: string;
}

export function reviewPage(catalog: Catalog, task: Task): ReviewPage {
  const review = reviewOf(catalog, task);
  const remarks = [
    ...review.findings.map(({ line, level, message }): Remark => ({ line, kind: level, text: message })),
    ...review.comments.map(({ line, text, outdated }): Remark => ({
      line,
      kind: 'comment',
      text: outdated ? `${text} (${t('The line that this was written on has changed.')})` : text,
    })),
  ];
  return {
    kind: 'review',
    ...review,
    html: renderWithRemarks(visible(withPlainLineEnds(review.text)), remarks),
    // Finding out tries the sandbox, and an untrusted workspace runs nothing.
    confinement: vscode.workspace.isTrusted ? describeConfinement(catalog.user.settings) : '',
  };
}

/** Each remark goes right after the paragraph, heading or list entry that holds its line. */
function renderWithRemarks(text: string, remarks: Remark[]): string {
  const tokens = markdown.parse(text, {});
  let left = remarks;
  let end = 0;
  let html = '';
  let from = 0;
  tokens.forEach((token, at) => {
    if (token.type === 'inline') end = token.map?.[1] ?? end;
    if (token.type === 'heading_open' || token.type === 'heading_close') {
      // The page's own title is its only first-level heading.
      token.tag = token.tag === 'h1' || token.tag === 'h2' ? 'h2' : 'h3';
    }
    if (token.type !== 'paragraph_close' && token.type !== 'heading_close') return;
    html += markdown.renderer.render(tokens.slice(from, at + 1), markdown.options, {});
    html += left
      .filter(({ line }) => line <= end)
      .map(renderRemark)
      .join('');
    left = left.filter(({ line }) => line > end);
    from = at + 1;
  });
  return html + markdown.renderer.render(tokens.slice(from), markdown.options, {}) + left.map(renderRemark).join('');
}

function renderRemark({ kind, text }: Remark): string {
  const icon = `<span aria-hidden="true" class="codicon codicon-${ICONS[kind]}"></span>`;
  return `<div role="note" class="note ${kind}">${icon} ${markdown.utils.escapeHtml(visible(text))}</div>`;
}
