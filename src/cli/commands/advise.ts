import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import { resolve } from 'node:path';
import * as v from 'valibot';
import type { Advice } from '../../formats/proposals';
import { line, projectReference, text } from '../../operations/inputs';
import { parseInput } from '../../operations/operation';
import { describeProposal, pickProposals, readAdviceOf } from '../../operations/proposals';
import { expandHome } from '../../store/home';
import type { AdviceRequest } from '../../strategist/advising';
import { bindOperation, bindQuery } from '../bind';
import { terminalDialogue } from '../dialogue';
import { addInput } from '../options';
import { globalsOf, sessionOf } from '../session';
import { print, printJson } from '../terminal';

export function register(program: Command): void {
  const advise = program.command('advise').description(t('Ask the agent for proposals, and pick from them'));
  bindJob(advise.command('analyse').alias('analyze'), 'analyse', t('Analyse a project'));
  bindJob(advise.command('discuss'), 'discuss', t("Discuss a project's direction"));
  bindJob(advise.command('review'), 'review', t("Review a project's open plans"));
  bindJob(advise.command('split'), 'split', t('Split a goal or a document into tasks'));
  bindQuery(advise.command('show'), readAdviceOf, { show: showAdvice });
  bindOperation(advise.command('pick'), pickProposals, { positionals: ['numbers'] });
}

function bindJob(command: Command, job: AdviceRequest['job'], description: string): void {
  const schema = v.object({
    text: v.optional(text(t('What is on your mind'))),
    file: v.optional(line(t('A document for the agent to work from'))),
    project: v.optional(projectReference()),
  });
  const collect = addInput(command.description(description), schema, ['text']);
  command.action(async () => {
    const { file, ...input } = parseInput(schema, collect());
    const { advise } = await import('../../strategist/advising');
    const request = { ...input, job, file: file && resolve(expandHome(file)) };
    const advice = await advise(sessionOf(command), request, terminalDialogue(command));
    if (globalsOf(command).json) printJson(advice);
    else print(showAdvice(advice));
  });
}

function showAdvice({ report, proposals }: Advice): string {
  const entries = proposals.map((proposal, at) => {
    const { label, detail } = describeProposal(proposal);
    return `${at + 1}. [${proposal.taken === undefined ? ' ' : 'x'}] ${label}${detail && `\n       ${detail}`}`;
  });
  const next = entries.length > 0 ? t('Try: {0}', 'plan-manager advise pick 1,2') : t('There are no proposals.');
  return [report, entries.join('\n'), next].filter(Boolean).join('\n\n');
}
