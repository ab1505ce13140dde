import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import { perform } from '../../operations/operation';
import { requestChanges } from '../../operations/steering';
import { acceptChanges } from '../../review/accept';
import { diffText, listChanges, readChanges, type ChangeReview } from '../../review/change-review';
import { openResult } from '../../review/opening';
import { openPullRequest } from '../../review/pull-requests';
import { discardChanges, restoreChanges, rewindTask, undoStrayWrites } from '../../review/undo';
import { bindOperation, bindQuery } from '../bind';
import { addInput } from '../options';
import { globalsOf, sessionOf } from '../session';
import { table } from '../table';
import { print, printJson } from '../terminal';

export function register(program: Command): void {
  const review = program.command('review').description(t('Review what tasks changed, and accept or undo it'));
  const byId = { positionals: ['id'] };
  bindQuery(review.command('list'), listChanges, {
    show: (tasks) =>
      table(tasks.map(({ id, project, headline, title }) => [id, project, headline, title])) || t('Nothing needs you.'),
  });
  bindQuery(review.command('show', { isDefault: true }), readChanges, { ...byId, show: showReview });
  bindOperation(review.command('accept'), acceptChanges, byId);
  bindOperation(review.command('request-changes'), requestChanges, { positionals: ['id', 'text'] });
  bindOperation(review.command('rewind'), rewindTask, { positionals: ['id', 'step'] });
  bindOperation(review.command('discard'), discardChanges, byId);
  bindOperation(review.command('undo-stray'), undoStrayWrites, byId);
  bindOperation(review.command('restore'), restoreChanges, byId);
  bindOperation(review.command('pull-request'), openPullRequest, byId);
  const open = review.command('open').description(openResult.describe());
  const collect = addInput(open, openResult.input(), ['id']);
  open.action(async () => {
    const { result } = await perform(openResult, sessionOf(open), collect() as { id: string });
    if (globalsOf(open).json) printJson(result);
    else print(result.path);
  });
}

function showReview({ task, files, checks, flags, usd, tokens, transcript }: ChangeReview): string {
  const stray = files.filter((file) => file.stray && !file.reverted);
  const reverted = files.filter((file) => file.reverted);
  return [
    `${task.id} ${task.title}: ${task.headline}`,
    ...task.holds,
    `${t('Cost')}: ${usd.toFixed(2)} USD${tokens > 0 ? `, ${t('Unpriced tokens')}: ${tokens}` : ''}`,
    `${t('Transcript')}: ${transcript}`,
    '',
    ...checks.flatMap(({ name, text, passed, checker, evidence }) => [
      `${passed ? '✓' : '✗'} ${name} ${text} ${checker && `(${checker})`}`,
      ...(evidence ? [evidence.replace(/^/gm, '    ')] : []),
    ]),
    ...(flags.length > 0 ? ['', `${t('Look twice at')}:`, ...flags.map((flag) => `  ${flag}`)] : []),
    ...(stray.length > 0 ? ['', `${t('Outside the write scope')}: ${stray.map((file) => file.name).join(', ')}`] : []),
    '',
    diffText(files.filter((file) => !file.reverted)) || t('{0} has no changes to review.', task.id),
    ...(reverted.length > 0 ? ['', `${t('Reverted')}:`, diffText(reverted)] : []),
  ].join('\n');
}
