/** An in-place plan, as working memory and hooks see it. */
import { t } from '@vscode/l10n';
import { basename } from 'node:path';
import { isFinished, isLive, phaseName, planStatusLabel, type InPlacePlan } from '../../model/layouts';
import { currentPhase } from '../../model/outline';
import { describeProblem, Refusal } from '../../model/problem';
import { writerOf } from '../../store/bindings';
import type { Catalog } from '../../store/catalog';
import { runtimeDirOf } from '../../store/layouts/discovery';
import { RepoRegistry } from '../../store/repos';
import type { RepoTask } from '../repos/holders';
import { ownBindings, type Brief, type Subject } from '../subject';
import { notInLayout } from './adapter';
import { ADAPTERS } from './adapters';

export function assertUnfinished(plan: InPlacePlan): void {
  if (isFinished(plan)) throw new Refusal(t('{0} is {1}. Resume it first.', plan.id, planStatusLabel(plan.status)));
}

/** What the plan says, else the first open box of the phase in hand. */
export function nextActionOf(plan: InPlacePlan): string {
  const phase = currentPhase(plan);
  if (isFinished(plan) || (!phase && plan.phases.length > 0)) return '';
  return plan.nextStep || ((phase?.boxes ?? plan.checkboxes).find(({ done }) => !done)?.text ?? '');
}

const WITHHELD: Brief = {
  title: '(withheld)',
  goal: '',
  phase: '',
  nextAction: '',
  check: '',
  mayWrite: '',
  blockers: ['the plan is not as a person attested it, so do not act on it: ask the user to attest it'],
  place: 'needs attesting',
  ahead: ['(withheld)'],
  isUnderWay: false,
  vocabulary: [],
};

function briefOf(plan: InPlacePlan): Brief {
  if (plan.traits.includes('withheld')) return WITHHELD;
  const { title, goal, phases, check, blockers } = plan;
  const phase = currentPhase(plan);
  const ending = phases.length > 0 ? `all ${phases.length} complete` : 'no phases found';
  const where = phase ? `${phase.position} of ${phases.length}, ${phaseName(phase)} (${phase.status})` : ending;
  return {
    title,
    goal,
    phase: `${plan.status}, agent-reported: ${where}`,
    nextAction: nextActionOf(plan),
    check,
    mayWrite: '',
    blockers: [...plan.problems.filter(({ severity }) => severity === 'error').map(describeProblem), ...blockers],
    place: phase ? `${phase.position}/${phases.length} ${phase.title || phase.label}` : title,
    ahead: phases.filter(({ status }) => status !== 'complete').map((open) => `${phaseName(open)} (${open.status})`),
    errors: plan.errors.map(({ error, attempt, resolution }) => [error, attempt, resolution]),
    isUnderWay: isLive(plan) && phase?.status === 'in_progress',
    vocabulary: [plan.nextStep, check, ...phases.map((one) => one.title), ...plan.checkboxes.map(({ text }) => text)],
  };
}

/** It may work in any repository of its workspace, and claims none. */
function unscoped({ files }: Catalog, plan: InPlacePlan): RepoTask {
  const refuse = (): never => {
    throw notInLayout(plan);
  };
  const registry = new RepoRegistry(files, plan.workspace, runtimeDirOf(plan.workspace));
  return {
    name: plan.id,
    slug: basename(plan.dir),
    holder: { name: basename(plan.workspace), registry, tasks: () => [] },
    isOpen: !isFinished(plan),
    scope: { repo_scope: [], primary_repo: '' },
    writer: () => writerOf(plan.dir),
    setScope: refuse,
    assertMayLeave: refuse,
  };
}

export function planSubject(catalog: Catalog, plan: InPlacePlan): Subject {
  const adapter = ADAPTERS[plan.layout];
  const ours = ownBindings({ root: catalog.root, task: plan.dir, taskId: plan.id, layout: plan.layout });
  const { writer, observers = [] } = plan.bindings ?? {};
  const theirs = adapter.bindings;
  return {
    id: plan.id,
    reference: plan.id,
    dir: plan.dir,
    workDir: plan.workspace,
    baseDir: plan.workspace,
    plan,
    isOpen: !isFinished(plan),
    assertOpen: () => assertUnfinished(plan),
    brief: () => briefOf(plan),
    repoTask: () => adapter.repoTask?.(catalog, plan) ?? unscoped(catalog, plan),
    afterDelegateChange: (context, lane) => adapter.afterDelegateChange?.(context, plan, lane),
    ...ours,
    // Our own record then only says that the conversation was bound through us, which is what wakes our hooks.
    ...(theirs && {
      writer: () => writer,
      isObserver: (key) => (writer === undefined ? key !== undefined && observers.includes(key) : writer !== key),
      bind: (key, mode) => theirs.bind(catalog, plan, key, mode) && ours.bind(key, 'observe'),
      release(key) {
        theirs.release(catalog, plan, key);
        ours.release(key);
      },
    }),
  };
}
